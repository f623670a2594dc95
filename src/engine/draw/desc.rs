//! What a host says about one frame.

use wgpu::TextureView;

use super::{Lights, View, view::GpuView};
use crate::{
    cook::{Column, Record},
    runtime::Runtime,
    sim::Simulation,
    source::Camera,
};

/// One picture of the particles: from where, into what, and under which lights.
#[derive(Clone, Copy)]
pub struct FrameDesc<'a> {
    /// The camera.
    pub view: View,
    /// The textures that are drawn into.
    pub targets: Targets<'a>,
    /// What falls on lit smoke and on meshes.
    pub lights: Lights<'a>,
    /// [`DrawStyle::Shaded`], except in a debugger.
    pub style: DrawStyle<'a>,
}

/// The host's own textures, all of one size and with the [`TargetFormats`](super::TargetFormats) that the engine was given.
#[derive(Clone, Copy)]
pub struct Targets<'a> {
    /// Holds the host's scene. If it is `Rgba16Float` with `STORAGE_BINDING`, and the device has
    /// `TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES`, tiny additive sprites take a faster path.
    pub color: &'a TextureView,
    /// Holds the depth of that scene. Sprites fade softly against it if it has `TEXTURE_BINDING` and one sample.
    pub depth: &'a TextureView,
    /// With this, `depth` is only read: it is copied here before opaque particles write to it.
    /// Both then need the usages for that copy. Without it, opaque particles write to `depth`.
    pub scratch_depth: Option<&'a TextureView>,
}

/// What is drawn of the particles. All but `Shaded` clear the colour target first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum DrawStyle<'a> {
    /// The effect as its author made it.
    #[default]
    Shaded,
    /// Adds 1 to the red channel for each layer on a pixel.
    Overdraw,
    /// The same for the edges of triangles. It needs the device feature `POLYGON_MODE_LINE`.
    Wireframe,
    /// A dot for each particle.
    Dots(&'a Coloring),
    /// An arrow along the velocity of some of the particles.
    Arrows(&'a Coloring),
}

/// What dots and arrows are coloured by.
#[derive(Clone, Debug, PartialEq)]
pub struct Coloring {
    /// A field of the particle, such as `velocity` or `custom.heat`.
    pub field: String,
    /// One of its components; `None` is its length.
    pub component: Option<usize>,
    /// The values at the cold and the hot end.
    pub range: [f32; 2],
}

impl Default for Coloring {
    fn default() -> Self {
        Self { field: "velocity".to_owned(), component: None, range: [0.0, 1.0] }
    }
}

impl Coloring {
    pub(crate) fn column<'a>(&self, record: &'a Record) -> Option<&'a Column> {
        record.columns.iter().find(|column| column.title() == self.field)
    }
}

/// The particles that a frame shows.
#[derive(Clone, Copy)]
pub struct Population<'a> {
    pub runtime: &'a Runtime,
    pub simulation: &'a Simulation,
    /// Whether a renderer is to be drawn, given the indices of its player, its emitter and itself.
    pub shows: &'a dyn Fn(usize, usize, usize) -> bool,
    /// The picture's camera, if it may see emitters that the camera which culls does not.
    pub wider_view: Option<Camera>,
}

impl Population<'_> {
    pub(super) fn draws(&self, player: usize, emitter: usize) -> bool {
        self.runtime.is_drawn(player, emitter)
            || self.wider_view.is_some_and(|camera| self.runtime.runs_in_view_of(&camera, player, emitter))
    }
}

/// All that planning a frame needs.
#[derive(Clone, Copy)]
pub(super) struct FrameParams<'a> {
    pub population: Population<'a>,
    pub desc: FrameDesc<'a>,
    pub view: GpuView,
}
