//! The views that show how a picture is made, in place of the picture.

use wgpu::{BindingResource::TextureView as Texture, BufferUsages, ComputePipeline};

use super::{renderer::StageView, targets::StageTargets};
use crate::{
    Coloring, DrawStyle,
    engine::{
        draw::pipeline::cover,
        gpu::{Gpu, Recorder},
    },
    source::Camera,
};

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
}

impl DebugView {
    /// The layers at which the overdraw view is hottest.
    pub const HOTTEST: f32 = 256.0;

    /// Whether a device can draw it.
    pub fn works_on(self, gpu: &Gpu) -> bool {
        self != Self::Wireframe || gpu.device.features().contains(wgpu::Features::POLYGON_MODE_LINE)
    }

    /// What a view is coloured by at first: dots by age, and arrows by speed.
    pub fn first_coloring(self) -> Coloring {
        match self {
            Self::Field => Coloring { field: "age".to_owned(), component: Some(0), ..Coloring::default() },
            _ => Coloring::default(),
        }
    }

    /// Whether it shows particles rather than one of the stage's buffers.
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

pub struct Debugger {
    show: ComputePipeline,
}

impl Debugger {
    pub fn new(gpu: &Gpu) -> Self {
        Self { show: gpu.kernel(&gpu.engine_shader("stage/debug.wgsl", &[]), "show_pixel", &[]) }
    }

    /// Reads the particles, the lit stage and the G-buffer, and writes `targets.picture`.
    pub fn draw(
        &self,
        recorder: &mut Recorder<'_>,
        StageView { camera, debug: view, .. }: &StageView<'_>,
        targets: &StageTargets,
    ) {
        let gpu = &recorder.gpu;
        let numbers =
            [Camera::NEAR, camera.position.distance(camera.target), DebugView::HOTTEST.log2()].map(f32::to_bits);
        let choice =
            gpu.filled("debug view", &[[*view as u32, numbers[0], numbers[1], numbers[2]]], BufferUsages::UNIFORM);
        let textures = [&targets.hdr, &targets.stage]
            .into_iter()
            .chain(&targets.gbuffer)
            .chain([&targets.stage_depth, &targets.picture]);
        let group = gpu.bind(
            &self.show.get_bind_group_layout(0),
            std::iter::once(choice.as_entire_binding()).chain(textures.map(Texture)),
        );
        recorder.compute("debug view", |pass| cover(pass, &self.show, &group, &targets.picture));
    }
}
