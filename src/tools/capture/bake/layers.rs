//! Draws the layers of a frame, from which its maps are worked out.
//!
//! All layers have the frame's camera and are multiplied by their weight, so they line up and can be cross-faded.

use std::collections::{BTreeMap, BTreeSet};

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::{
    canvas::{Brushes, Subject, even_light},
    framing::Framing,
    kernels::{Compositor, Image, Kernel},
    plan::{BakePlan, Layout},
    sheet::SheetKind,
    shot::DepthRange,
    studio::Studio,
    volume::Volume,
};
use crate::{
    effect::{diagnostic::Result, source::Backdrop},
    engine::draw::MapPass,
    session::Session,
};

const DOWNSAMPLE: Kernel = Kernel { file: "layers", entry: "downsample" };
const CROSS_FADE: Kernel = Kernel { file: "layers", entry: "cross_fade" };
const DECODE_MOTION: Kernel = Kernel { file: "layers", entry: "decode_motion" };

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    /// The particles under the scene's lights, with coverage as alpha.
    Color,
    /// The viewport's picture, with the stage.
    Stage,
    /// The particles without any light but their own.
    Emitted,
    /// The particles under an even white light of 1.
    WhiteLit,
    /// What the [`MapPass`] of the same name draws.
    Normal,
    Depth,
    /// The way to the next frame that the velocities predict, in uv, with its weight in blue.
    Motion,
    /// The two halves of a [`SideLight`](super::volume::SideLight).
    RightTopBack,
    LeftBottomFront,
}

/// The layers of one frame.
pub struct Layers(BTreeMap<Layer, Image>);

impl std::ops::Index<Layer> for Layers {
    type Output = Image;

    fn index(&self, layer: Layer) -> &Image {
        &self.0[&layer]
    }
}

impl Layers {
    /// Cross-fades towards `other`. A `share` of 1 gives `other`.
    pub fn faded_to(&self, compositor: &mut Compositor<'_, '_>, other: &Self, share: f32) -> Self {
        Self(
            self.0
                .iter()
                .map(|(&layer, image)| (layer, compositor.run(CROSS_FADE, share, &[image, &other[layer]])))
                .collect(),
        )
    }
}

/// The layout matches `Downsampling` in `layers.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Downsampling {
    /// These two are those of the [`Layout`].
    feather: Vec2,
    padding: f32,
    /// Multiplies red, green and blue.
    scale: f32,
}

fn downsample(compositor: &mut Compositor<'_, '_>, picture: &Image, layout: &Layout, scale: f32) -> Image {
    let params = Downsampling { feather: layout.feather, padding: layout.padding as f32, scale };
    compositor.run_at_size(DOWNSAMPLE, params, &[picture], layout.cell)
}

/// Returns the depths that the depth layer holds as 0 and 1. They leave room for particles that the survey left out.
pub fn depth_layer_range(framing: &Framing) -> DepthRange {
    framing.depths.widened_by(framing.depths.length().max(framing.world_size().max_element()))
}

/// Draws the layers that a plan's sheets need.
pub struct LayerRenderer<'a> {
    framing: &'a Framing,
    wanted: BTreeSet<Layer>,
    /// This is `None` if no layer is drawn by a map pass.
    maps: Option<Brushes>,
    volume: Volume,
}

impl<'a> LayerRenderer<'a> {
    pub fn new(session: &Session, plan: &BakePlan, framing: &'a Framing) -> Result<Self> {
        use Layer::*;
        let mut wanted = BTreeSet::from([Color]);
        wanted.extend((plan.settings.backdrop == Backdrop::Stage).then_some(Stage));
        wanted.extend(plan.separates_emission().then_some(Emitted));
        wanted.extend(plan.sheets.iter().flat_map(|sheet| match sheet {
            SheetKind::Color | SheetKind::Emission => &[][..],
            SheetKind::Albedo => &[WhiteLit],
            SheetKind::Depth => &[Depth],
            SheetKind::Motion => &[Motion],
            SheetKind::Normal | SheetKind::SixWayA | SheetKind::SixWayB => &[Normal, Depth, RightTopBack],
        }));
        let has_map_pass = wanted.contains(&Depth) || wanted.contains(&Motion);
        let maps = has_map_pass.then(|| Brushes::for_maps(session.gpu(), session.compiled_scene())).transpose()?;
        Ok(Self { framing, wanted, maps, volume: Volume::default() })
    }

    /// Submits the layers of a frame, or only the colour of a picture between two frames. The session must stand
    /// `fraction` of a tick before that time.
    pub fn draw(&mut self, studio: &mut Studio, session: &mut Session, frame: f64, fraction: f64) -> Result<Layers> {
        let Self { framing, wanted, maps, volume } = self;
        let Studio { kernels, colors, lights, .. } = studio;
        let only_color = BTreeSet::from([Layer::Color]);
        let wanted = if frame.fract() == 0.0 { &*wanted } else { &only_color };
        let layout = &framing.layout;
        let size = layout.cell * layout.supersampling;
        let stage = wanted.contains(&Layer::Stage).then(|| session.draw_ahead(size, fraction)).transpose()?;
        session.with_moment(fraction, |moment| {
            let shot = framing.shot(frame, &moment.camera());
            let subject = Subject { moment, shot, size };
            kernels.submit(|compositor| {
                let mut layers = BTreeMap::new();
                if let Some(stage) = stage {
                    layers.insert(Layer::Stage, downsample(compositor, &stage.light.into(), layout, 1.0));
                }
                let lit = [
                    (Layer::Color, lights.lights()),
                    (Layer::Emitted, even_light(0.0)),
                    (Layer::WhiteLit, even_light(1.0)),
                ];
                for (layer, lights) in lit.into_iter().filter(|(layer, _)| wanted.contains(layer)) {
                    let picture = colors.draw_colors(compositor, subject, lights)?;
                    layers.insert(layer, downsample(compositor, &picture, layout, 1.0));
                }
                let Some(maps) = maps else { return Ok(Layers(layers)) };
                let depths = depth_layer_range(framing);
                let passes = [
                    (Layer::Normal, MapPass::Normal),
                    (Layer::Depth, MapPass::Depth { near: shot.lens.view_depth(depths.near), length: depths.length() }),
                    (Layer::Motion, MapPass::Motion { seconds: framing.fps.recip() as f32 }),
                ];
                for (layer, pass) in passes.into_iter().filter(|(layer, _)| wanted.contains(layer)) {
                    let picture = maps.draw_map(compositor, subject, pass)?;
                    layers.insert(layer, downsample(compositor, &picture, layout, MapPass::GAIN.recip()));
                }
                if let Some(motion) = layers.get_mut(&Layer::Motion) {
                    let drift = (framing.center_of(frame + 1.0) - framing.center_of(frame)) / framing.world_size();
                    *motion = compositor.run(DECODE_MOTION, drift, &[motion]);
                }
                if wanted.contains(&Layer::RightTopBack) {
                    let subject = Subject { size: layout.cell, ..subject };
                    let light = volume.light(compositor, maps, subject, framing.covering_depths)?;
                    layers.extend([
                        (Layer::RightTopBack, light.right_top_back),
                        (Layer::LeftBottomFront, light.left_bottom_front),
                    ]);
                }
                Ok(Layers(layers))
            })
        })
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(Downsampling, "tools/bake/layers.wgsl", "Downsampling",
        feather padding scale);
}
