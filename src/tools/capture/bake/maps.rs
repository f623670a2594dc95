//! Works out each map of a frame from its layers, on the GPU.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3, Vec4};

use super::{
    flow::{Neighbours, corrected_motion},
    kernels::{Compositor, Image, Kernel, MapImage, halved},
    layers::{Layer, Layers},
    plan::{BakePlan, SheetFormat},
    sheet::{NO_DEPTH, SheetKind},
};
use crate::effect::source::{Alpha, Backdrop, Environment};

const GRADE: Kernel = Kernel { file: "maps", entry: "grade" };
const RAISE_ALPHA: Kernel = Kernel { file: "maps", entry: "raise_alpha" };
const DIVIDE_BY_ALPHA: Kernel = Kernel { file: "maps", entry: "divide_by_alpha" };
const DIVIDE_BY_WEIGHT: Kernel = Kernel { file: "maps", entry: "divide_by_weight" };
const SUBTRACT_EMISSION: Kernel = Kernel { file: "maps", entry: "subtract_emission" };
const NORMAL_MAP: Kernel = Kernel { file: "maps", entry: "normal_map" };
const NORMALIZE: Kernel = Kernel { file: "maps", entry: "normalize_vectors" };
const SIX_WAY_MAP: Kernel = Kernel { file: "maps", entry: "six_way_map" };
const PULL: Kernel = Kernel { file: "fill", entry: "pull" };
const FILL_LAST_LEVEL: Kernel = Kernel { file: "fill", entry: "fill_last_level" };
const PUSH: Kernel = Kernel { file: "fill", entry: "push" };

/// The layout matches `Grading` in `maps.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Grading {
    /// The factor by which the exposure multiplies the light.
    gain: f32,
    /// The index of a variant of `ToneMap`.
    tone_map: u32,
}

/// Exposes and tone-maps a picture as the viewport does.
pub fn graded(compositor: &mut Compositor<'_, '_>, light: &Image, environment: &Environment) -> Image {
    compositor.run(
        GRADE,
        Grading { gain: environment.exposure.exp2(), tone_map: environment.tone_map as u32 },
        &[light],
    )
}

/// Carries an image's values out to the pixels where its alpha says that they are unknown. An image in which nothing is
/// known becomes `blank`.
fn filled(compositor: &mut Compositor<'_, '_>, image: &Image, blank: Vec3) -> Image {
    if image.size() == UVec2::ONE {
        return compositor.run(FILL_LAST_LEVEL, blank.extend(1.0), &[image]);
    }
    let coarse = compositor.run_at_size(PULL, (), &[image], halved(image.size()));
    let coarse = filled(compositor, &coarse, blank);
    compositor.run(PUSH, (), &[image, &coarse])
}

/// Divides premultiplied colours by their alpha, and carries them out under the clear pixels.
fn straight(compositor: &mut Compositor<'_, '_>, premultiplied: &Image) -> MapImage {
    let raised = compositor.run(RAISE_ALPHA, (), &[premultiplied]);
    let colors = compositor.run(DIVIDE_BY_ALPHA, (), &[&raised]);
    MapImage::new(filled(compositor, &colors, Vec3::ZERO), &raised)
}

/// The layers from which one frame's maps are made.
pub struct FrameLayers<'a> {
    pub plan: &'a BakePlan,
    pub environment: &'a Environment,
    pub layers: &'a Layers,
    /// Only the motion map needs these.
    pub neighbours: Option<Neighbours<'a>>,
}

impl FrameLayers<'_> {
    /// Returns one map. Motion, emission and depth are not yet scaled to their range over all frames.
    pub fn map(&self, compositor: &mut Compositor<'_, '_>, sheet: SheetKind) -> MapImage {
        let layers = self.layers;
        let green_up = if self.plan.is_green_down() { -1.0 } else { 1.0 };
        match sheet {
            SheetKind::Color => self.color(compositor),
            SheetKind::Albedo if self.plan.separates_emission() => {
                let reflected =
                    compositor.run(SUBTRACT_EMISSION, (), &[&layers[Layer::WhiteLit], &layers[Layer::Emitted]]);
                straight(compositor, &reflected)
            }
            // Without a map of its own, the glow would be lost, so it stays in the albedo.
            SheetKind::Albedo => straight(compositor, &layers[Layer::WhiteLit]),
            SheetKind::Emission => MapImage::opaque(layers[Layer::Emitted].clone()),
            SheetKind::Normal => {
                let inputs = [Layer::Normal, Layer::Depth, Layer::RightTopBack, Layer::LeftBottomFront];
                let normals = compositor.run(NORMAL_MAP, (), &inputs.map(|layer| &layers[layer]));
                let normals = filled(compositor, &normals, Vec3::Z);
                MapImage {
                    scale: Vec4::new(0.5, 0.5 * green_up, 0.5, 0.0),
                    offset: Vec3::splat(0.5).extend(1.0),
                    ..MapImage::opaque(compositor.run(NORMALIZE, (), &[&normals]))
                }
            }
            SheetKind::Depth => {
                let depths = compositor.run(DIVIDE_BY_WEIGHT, (), &[&layers[Layer::Depth]]);
                MapImage::opaque(filled(compositor, &depths, Vec3::splat(NO_DEPTH)))
            }
            SheetKind::Motion => {
                let predicted = compositor.run(DIVIDE_BY_WEIGHT, (), &[&layers[Layer::Motion]]);
                let predicted = filled(compositor, &predicted, Vec3::ZERO);
                let neighbours = self.neighbours.expect("the pictures around a frame are drawn for its motion");
                let motion = corrected_motion(compositor, &predicted, &layers[Layer::Color], neighbours);
                let motion = filled(compositor, &motion, Vec3::ZERO);
                // The motion is in uv, which runs downwards.
                MapImage { scale: Vec4::new(1.0, -green_up, 0.0, 0.0), ..MapImage::opaque(motion) }
            }
            SheetKind::SixWayA => self.six_way(compositor, Layer::RightTopBack, Vec3::new(1.0, 1.0, -1.0)),
            SheetKind::SixWayB => self.six_way(compositor, Layer::LeftBottomFront, Vec3::new(-1.0, -1.0, 1.0)),
        }
    }

    fn color(&self, compositor: &mut Compositor<'_, '_>) -> MapImage {
        let settings = &self.plan.settings;
        let light = &self.layers[if settings.backdrop == Backdrop::Stage { Layer::Stage } else { Layer::Color }];
        let color = match self.plan.format {
            SheetFormat::Exr => light.clone(),
            _ => graded(compositor, light, self.environment),
        };
        match (settings.backdrop, settings.alpha) {
            (Backdrop::Transparent, Alpha::Straight) => straight(compositor, &color),
            (Backdrop::Transparent, Alpha::Premultiplied) => MapImage::new(color, light),
            _ => MapImage::opaque(color),
        }
    }

    /// `light_signs` says on which side each of the three lights is, along the picture's right, up and front.
    fn six_way(&self, compositor: &mut Compositor<'_, '_>, side_light: Layer, light_signs: Vec3) -> MapImage {
        let inputs = [Layer::Normal, Layer::Depth, side_light].map(|layer| &self.layers[layer]);
        let light = compositor.run(SIX_WAY_MAP, light_signs.extend(0.0), &inputs);
        MapImage::new(filled(compositor, &light, Vec3::ONE), &self.layers[Layer::Color])
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(Grading, "tools/bake/maps.wgsl", "Grading", gain tone_map);
}
