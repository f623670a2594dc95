//! The debug views, which replace the finished picture with overdraw, wireframes, particle data or a G-buffer
//! channel.

use bytemuck::{Pod, Zeroable};
use glam::{U8Vec3, Vec4};
use wgpu::{BindingResource::TextureView as Texture, BufferUsages, ComputePipeline};

use super::targets::StageTargets;
use crate::{
    Coloring, DrawStyle, Recorder,
    effect::source::Camera,
    engine::gpu::{Gpu, pipeline::dispatch_per_pixel},
};

/// Selects what the viewport shows. `debug.wgsl` depends on the order of the variants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum DebugView {
    #[default]
    Shaded,
    Overdraw,
    Wireframe,
    Velocity,
    /// A dot for each particle, in the colour of a field.
    Field,
    Albedo,
    Normal,
    Roughness,
    Metallic,
    Emissive,
    Depth,
    /// What particles collide with. [`DistanceFieldPass`](super::DistanceFieldPass) draws it over the stage's picture.
    DistanceField,
}

impl DebugView {
    /// The sRGB colours of the overdraw view. The first is for one layer, and each of the others is for twice as many as
    /// the one before it, or more.
    pub const OVERDRAW_COLORS: [[u8; 3]; 9] = [
        [48, 72, 168],
        [32, 136, 216],
        [24, 184, 168],
        [104, 204, 64],
        [240, 228, 56],
        [252, 152, 28],
        [232, 52, 40],
        [236, 96, 224],
        [255, 255, 255],
    ];

    /// Whether the device has the features that this view needs.
    pub fn is_supported_by(self, gpu: &Gpu) -> bool {
        self != Self::Wireframe || gpu.device.features().contains(wgpu::Features::POLYGON_MODE_LINE)
    }

    /// The default colouring of the view: dots are coloured by age, and arrows by speed.
    pub fn default_coloring(self) -> Coloring {
        match self {
            Self::Field => Coloring { field: "age".to_owned(), component: Some(0), ..Coloring::default() },
            _ => Coloring::default(),
        }
    }

    /// Whether the view shows particles rather than one of the stage's buffers.
    pub(super) fn shows_particles(self) -> bool {
        matches!(self, Self::Shaded | Self::Overdraw | Self::Wireframe | Self::Velocity | Self::Field)
    }

    pub(super) fn particle_style(self, coloring: &Coloring, can_draw_lines: bool) -> DrawStyle<'_> {
        match self {
            Self::Wireframe if can_draw_lines => DrawStyle::Wireframe,
            Self::Overdraw | Self::Wireframe => DrawStyle::Overdraw,
            Self::Velocity => DrawStyle::Arrows(coloring),
            Self::Field => DrawStyle::Dots(coloring),
            _ => DrawStyle::Shaded,
        }
    }
}

/// The uniform of the debug pass. Its layout matches `DebugParams` in `debug.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct DebugParams {
    view: u32,
    near: f32,
    mid_grey_distance: f32,
    padding: f32,
    overdraw_colors: [Vec4; DebugView::OVERDRAW_COLORS.len()],
}

/// The compute pass that writes a debug view in place of post-processing.
pub struct DebugPass {
    pipeline: ComputePipeline,
}

impl DebugPass {
    pub fn new(gpu: &Gpu) -> Self {
        Self { pipeline: gpu.compute_pipeline(&gpu.engine_shader("stage/debug.wgsl", &[]), "debug_pixel", &[]) }
    }

    /// Reads the particles, the lit stage and the G-buffer, and writes `targets.picture`.
    pub fn draw(&self, recorder: &mut Recorder<'_>, view: DebugView, camera: &Camera, targets: &StageTargets) {
        let gpu = &recorder.gpu;
        let params = DebugParams {
            view: view as u32,
            near: Camera::NEAR,
            mid_grey_distance: camera.position.distance(camera.target),
            padding: 0.0,
            overdraw_colors: DebugView::OVERDRAW_COLORS
                .map(|color| (U8Vec3::from(color).as_vec3() / 255.0).extend(1.0)),
        };
        let uniform = gpu.buffer_with_data("debug view", &[params], BufferUsages::UNIFORM);
        let textures = [&targets.hdr, &targets.antialiased]
            .into_iter()
            .chain(&targets.gbuffer)
            .chain([&targets.stage_depth, &targets.picture]);
        let group = gpu.bind_group(
            &self.pipeline.get_bind_group_layout(0),
            std::iter::once(uniform.as_entire_binding()).chain(textures.map(Texture)),
        );
        recorder.compute("debug view", |pass| dispatch_per_pixel(pass, &self.pipeline, &group, &targets.picture));
    }
}
