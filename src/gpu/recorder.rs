//! Records named passes, and times them on the GPU.

use wgpu_profiler::{GpuProfiler, GpuProfilerSettings};

use super::Gpu;
use crate::diagnostic::Outcome;

/// When the GPU ran one pass, in seconds from an arbitrary start.
#[derive(Clone, Debug)]
pub struct PassTime {
    pub name: String,
    pub seconds: std::ops::Range<f64>,
}

/// Collects the times of passes, a frame at a time. Without timestamps on the device, it has none.
pub struct Timer {
    profiler: GpuProfiler,
}

impl Timer {
    pub fn new(gpu: &Gpu) -> Self {
        let settings = GpuProfilerSettings { enable_debug_groups: false, ..Default::default() };
        Self { profiler: GpuProfiler::new(&gpu.device, settings).expect("the default settings are valid") }
    }

    /// Ends the frame that the passes since the last call belong to.
    pub fn end_frame(&mut self, gpu: &Gpu) {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.profiler.resolve_queries(&mut encoder);
        gpu.submit([encoder.finish()]);
        self.profiler.end_frame().expect("every pass closes its own query");
    }

    /// The passes of the newest frame that the GPU has finished since the last call.
    pub fn finished(&mut self, gpu: &Gpu) -> Option<Vec<PassTime>> {
        let frames = std::iter::from_fn(|| self.profiler.process_finished_frame(gpu.queue.get_timestamp_period()));
        let passes = frames.last()?.into_iter();
        Some(passes.filter_map(|pass| Some(PassTime { seconds: pass.time?, name: pass.label })).collect())
    }
}

/// A command encoder whose passes are timed if there is a timer.
pub struct Recorder<'a> {
    pub gpu: &'a Gpu,
    pub encoder: wgpu::CommandEncoder,
    timer: Option<&'a Timer>,
}

impl<'a> Recorder<'a> {
    pub fn new(gpu: &'a Gpu, timer: Option<&'a Timer>) -> Self {
        Self { gpu, encoder: gpu.device.create_command_encoder(&Default::default()), timer }
    }

    fn timed(
        &mut self,
        name: &str,
        pass: impl FnOnce(&mut wgpu::CommandEncoder, Option<&wgpu_profiler::GpuProfilerQuery>),
    ) {
        let query = self.timer.map(|timer| timer.profiler.begin_pass_query(name, &mut self.encoder));
        pass(&mut self.encoder, query.as_ref());
        if let Some((timer, query)) = self.timer.zip(query) {
            timer.profiler.end_query(&mut self.encoder, query);
        }
    }

    pub fn compute(&mut self, name: &str, record: impl FnOnce(&mut wgpu::ComputePass<'_>)) {
        self.timed(name, |encoder, query| {
            let timestamp_writes = query.and_then(|query| query.compute_pass_timestamp_writes());
            record(
                &mut encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(name), timestamp_writes }),
            );
        });
    }

    /// Draws into `colors` and `depth`. With no `depth_load`, depth is only tested, and may be sampled too.
    pub fn render(
        &mut self,
        name: &str,
        (colors, load): (&[&wgpu::TextureView], wgpu::LoadOp<wgpu::Color>),
        (depth, depth_load): (&wgpu::TextureView, Option<wgpu::LoadOp<f32>>),
        record: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) {
        let store = wgpu::StoreOp::Store;
        let attach = |&view| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load, store },
            })
        };
        let colors: Vec<_> = colors.iter().map(attach).collect();
        let depth_ops = depth_load.map(|load| wgpu::Operations { load, store });
        self.timed(name, |encoder, query| {
            record(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some(name),
                color_attachments: &colors,
                depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                    view: depth,
                    depth_ops,
                    stencil_ops: None,
                }),
                timestamp_writes: query.and_then(|query| query.render_pass_timestamp_writes()),
                ..Default::default()
            }));
        });
    }

    pub fn copy(&mut self, from: &wgpu::TextureView, to: &wgpu::TextureView) {
        let (from, to) = (from.texture(), to.texture());
        self.encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
    }

    /// Ends a piece of a long job: submits what has been recorded, and goes on with a new encoder.
    /// It waits for that piece, so that the window's own frames get their turn between pieces.
    pub fn end_piece(&mut self) -> Outcome<()> {
        let next = self.gpu.device.create_command_encoder(&Default::default());
        let submission = self.gpu.submit([std::mem::replace(&mut self.encoder, next).finish()]);
        self.gpu.wait(Some(submission))
    }

    pub fn submit(self) {
        self.gpu.submit([self.encoder.finish()]);
    }
}
