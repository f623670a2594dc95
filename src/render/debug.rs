//! The views that show how a picture is made, in place of the picture.

use wgpu::{BindGroup, BindingResource::TextureView as Texture, BufferUsages, Color, ComputePipeline, LoadOp};

use super::{
    Sight,
    frame::FrameLayouts,
    particles::{Attachments, Drawing, Marks},
    pipeline::cover,
    targets::Targets,
};
use crate::{
    cook::{Column, Record},
    diagnostic::Outcome,
    gpu::{Gpu, Recorder},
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
}

/// What the dots and the arrows are coloured by.
#[derive(Clone, Debug, PartialEq)]
pub struct Coloring {
    /// A [`Column::title`], and a component of it; `None` is its length.
    pub field: String,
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
    /// What a view starts with: dots by age, and arrows by speed.
    pub fn of(view: DebugView) -> Self {
        if view == DebugView::Field {
            Self { field: "age".to_owned(), component: Some(0), ..Self::default() }
        } else {
            Self::default()
        }
    }

    pub fn column<'a>(&self, record: &'a Record) -> Option<&'a Column> {
        record.columns.iter().find(|column| column.title() == self.field)
    }
}

pub struct Debugger {
    show: ComputePipeline,
    marks: Marks,
}

impl Debugger {
    pub fn new(gpu: &Gpu, layouts: &FrameLayouts) -> Self {
        Self {
            show: gpu.kernel(&gpu.engine_shader("render/debug.wgsl", &[]), "show_pixel", &[]),
            marks: Marks::new(gpu, layouts),
        }
    }

    /// Reads the lit stage and the G-buffer, and writes `targets.picture`. The groups are the frame's bare and full one.
    pub fn draw(
        &self,
        recorder: &mut Recorder<'_>,
        sight: &Sight<'_>,
        particles: &Drawing<'_>,
        targets: &Targets,
        [bare, full]: [&BindGroup; 2],
    ) -> Outcome<()> {
        let (gpu, (view, coloring)) = (recorder.gpu, sight.debug);
        let target = Attachments {
            name: "particles",
            colors: &[&targets.hdr],
            color_load: LoadOp::Clear(Color::TRANSPARENT),
            depth: &targets.stage_depth,
            depth_load: None,
        };
        match view {
            DebugView::Overdraw | DebugView::Wireframe => {
                particles.draw_counted(recorder, target, full, view == DebugView::Wireframe && view.works_on(gpu))?;
            }
            DebugView::Velocity | DebugView::Field => {
                recorder.copy(&targets.stage_depth, &targets.depth);
                let target = Attachments { depth: &targets.depth, depth_load: Some(LoadOp::Load), ..target };
                self.marks.draw(recorder, target, bare, sight, (coloring, view == DebugView::Velocity))?;
            }
            _ => {}
        }
        let numbers = [Camera::NEAR, sight.camera.position.distance(sight.camera.target), DebugView::HOTTEST.log2()]
            .map(f32::to_bits);
        let choice =
            gpu.filled("debug view", &[[view as u32, numbers[0], numbers[1], numbers[2]]], BufferUsages::UNIFORM);
        let textures = [&targets.hdr, &targets.stage]
            .into_iter()
            .chain(&targets.gbuffer)
            .chain([&targets.stage_depth, &targets.picture]);
        let group = gpu.bind(
            &self.show.get_bind_group_layout(0),
            std::iter::once(choice.as_entire_binding()).chain(textures.map(Texture)),
        );
        recorder.compute("debug view", |pass| cover(pass, &self.show, &group, &targets.picture));
        Ok(())
    }
}
