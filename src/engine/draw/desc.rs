//! The description of one frame that a host passes to the engine: the camera, the targets, the lights and the style.

use wgpu::TextureView;

use super::{
    lights::Lights,
    view::{GpuView, View},
};
use crate::{
    effect::{
        cook::{Column, ParticleLayout},
        source::Camera,
    },
    engine::{runtime::Runtime, sim::Simulation},
};

/// Describes one frame of particles: its camera, its render targets and its lights.
#[derive(Clone, Copy)]
pub struct FrameDesc<'a> {
    /// The camera.
    pub view: View,
    /// The textures that are drawn into.
    pub targets: Targets<'a>,
    /// The lights that fall on lit smoke and on meshes.
    pub lights: Lights<'a>,
    /// What is drawn. Use [`DrawStyle::Shaded`] unless you want a debug view.
    pub style: DrawStyle<'a>,
}

/// The host's render targets. They must all have one size, and the [`TargetFormats`](crate::TargetFormats) that the
/// engine was created with.
#[derive(Clone, Copy)]
pub struct Targets<'a> {
    /// The colour target, which holds the host's scene. If it is `Rgba16Float` with `STORAGE_BINDING`, and the device
    /// has `TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES`, billboards are composited over it a little faster. Distortions
    /// are drawn only if it has `TEXTURE_BINDING`.
    pub color: &'a TextureView,
    /// The depth of the host's scene. If it has `TEXTURE_BINDING` and one sample, sprites fade softly against it and
    /// are blended in screen tiles. Otherwise they are drawn as quads, which is slower and loses faint light,
    /// and decals and distortions are left out.
    pub depth: &'a TextureView,
    /// A second depth texture that keeps `depth` unchanged. If it is given, `depth` is copied into it and opaque
    /// particles write to the copy, so both textures need the usages for that copy. Otherwise opaque particles write to
    /// `depth`.
    pub scratch_depth: Option<&'a TextureView>,
}

/// How particles are drawn. Every style except `Shaded` clears the colour target first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum DrawStyle<'a> {
    /// The effect as its author made it.
    #[default]
    Shaded,
    /// Adds 1 to the red channel for each layer on a pixel.
    Overdraw,
    /// Adds 1 to the red channel for each triangle edge on a pixel. This needs the device feature `POLYGON_MODE_LINE`.
    Wireframe,
    /// A dot for each particle.
    Dots(&'a Coloring),
    /// An arrow along the velocity of some of the particles.
    Arrows(&'a Coloring),
}

/// Chooses the particle field that gives dots and arrows their colour.
#[derive(Clone, Debug, PartialEq)]
pub struct Coloring {
    /// A field of the particle, such as `velocity` or `custom.heat`.
    pub field: String,
    /// The component of the field to show, or `None` to show the field's length.
    pub component: Option<usize>,
    /// The values at the cold end and at the hot end of the colour ramp.
    pub range: [f32; 2],
}

impl Default for Coloring {
    fn default() -> Self {
        Self { field: "velocity".to_owned(), component: None, range: [0.0, 1.0] }
    }
}

impl Coloring {
    /// Finds the chosen field in a particle layout, if the layout has that field.
    pub(crate) fn column<'a>(&self, layout: &'a ParticleLayout) -> Option<&'a Column> {
        layout.columns.iter().find(|column| column.title() == self.field)
    }
}

/// The particles that a frame shows.
#[derive(Clone, Copy)]
pub struct Population<'a> {
    pub runtime: &'a Runtime,
    pub simulation: &'a Simulation,
    /// Returns whether a renderer is visible, given the indices of the player, the emitter and the renderer.
    pub is_renderer_visible: &'a dyn Fn(usize, usize, usize) -> bool,
    /// The frame's camera, if it may see emitters that the culling camera does not. Such emitters are drawn too.
    pub render_camera: Option<Camera>,
}

impl Population<'_> {
    /// Returns whether one emitter of one player is drawn in this frame.
    pub(super) fn is_emitter_drawn(&self, player: usize, emitter: usize) -> bool {
        self.runtime.is_drawn(player, emitter)
            || self.render_camera.is_some_and(|camera| self.runtime.runs_in_view_of(&camera, player, emitter))
    }
}

/// The inputs from which a frame is planned.
#[derive(Clone, Copy)]
pub(super) struct FrameParams<'a> {
    pub population: Population<'a>,
    pub desc: FrameDesc<'a>,
    pub view: GpuView,
}
