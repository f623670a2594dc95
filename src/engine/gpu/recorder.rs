//! Records named passes and uploads into a host's command encoder.

use wgpu::{BufferUsages, LoadOp, TextureView};
use wgpu_profiler::{GpuProfiler, GpuProfilerQuery};

use super::Gpu;
use crate::effect::diagnostic::Result;

/// Wraps a host's command encoder while the engine records into it. [`Engine::recorder`](crate::Engine::recorder)
/// creates one.
pub struct Recorder<'a> {
    pub(crate) gpu: Gpu,
    /// The host's encoder. The host may record its own commands into it between the engine's passes.
    pub encoder: &'a mut wgpu::CommandEncoder,
    /// If this is set, the profiler times each of the engine's passes under the pass's name.
    pub profiler: Option<&'a GpuProfiler>,
    /// The number of passes that have been recorded.
    pub(crate) pass_count: usize,
}

/// The attachments of a render pass, and their load operations.
#[derive(Clone, Copy)]
pub struct PassTargets<'a> {
    /// The colour attachments.
    pub colors: &'a [&'a TextureView],
    /// Whether the colour attachments are cleared or loaded.
    pub color_load: LoadOp<wgpu::Color>,
    /// The depth attachment.
    pub depth: &'a TextureView,
    /// Whether the depth attachment is cleared or loaded. With `None` it is read-only, so the pass may also sample it.
    pub depth_load: Option<LoadOp<f32>>,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(gpu: &Gpu, encoder: &'a mut wgpu::CommandEncoder) -> Self {
        Self { gpu: gpu.clone(), encoder, profiler: None, pass_count: 0 }
    }

    /// Records a pass inside a profiler query, if there is a profiler.
    fn with_timing(&mut self, name: &str, pass: impl FnOnce(&mut wgpu::CommandEncoder, Option<&GpuProfilerQuery>)) {
        self.pass_count += 1;
        let query = self.profiler.map(|profiler| profiler.begin_pass_query(name, self.encoder));
        pass(self.encoder, query.as_ref());
        if let Some((profiler, query)) = self.profiler.zip(query) {
            profiler.end_query(self.encoder, query);
        }
    }

    /// Records one compute pass.
    pub fn compute(&mut self, name: &str, record: impl FnOnce(&mut wgpu::ComputePass<'_>)) {
        self.with_timing(name, |encoder, query| {
            let timestamp_writes = query.and_then(|query| query.compute_pass_timestamp_writes());
            record(
                &mut encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(name), timestamp_writes }),
            );
        });
    }

    /// Records one render pass.
    pub fn render(&mut self, name: &str, targets: PassTargets<'_>, record: impl FnOnce(&mut wgpu::RenderPass<'_>)) {
        let store = wgpu::StoreOp::Store;
        let attach = |&view| {
            let ops = wgpu::Operations { load: targets.color_load, store };
            Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
        };
        let colors: Vec<_> = targets.colors.iter().map(attach).collect();
        let depth_ops = targets.depth_load.map(|load| wgpu::Operations { load, store });
        let depth = wgpu::RenderPassDepthStencilAttachment { view: targets.depth, depth_ops, stencil_ops: None };
        self.with_timing(name, |encoder, query| {
            record(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some(name),
                color_attachments: &colors,
                depth_stencil_attachment: Some(depth),
                timestamp_writes: query.and_then(|query| query.render_pass_timestamp_writes()),
                ..Default::default()
            }));
        });
    }

    /// Copies the whole of one texture to another.
    pub fn copy(&mut self, from: &TextureView, to: &TextureView) {
        let (from, to) = (from.texture(), to.texture());
        self.encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
    }

    /// Writes bytes to the start of each buffer. Unlike a write through the queue, this write happens at the current
    /// point of the encoder, so commands that were recorded earlier still see the old contents.
    pub fn write(&mut self, writes: &[(&wgpu::Buffer, &[u8])]) {
        let size = writes.iter().map(|(_, bytes)| bytes.len() as u64).sum();
        if size == 0 {
            return;
        }
        let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
        let descriptor = wgpu::BufferDescriptor { label: Some("upload"), size, usage, mapped_at_creation: true };
        let staging = self.gpu.device.create_buffer(&descriptor);
        let mut offset = 0;
        for (target, bytes) in writes.iter().filter(|(_, bytes)| !bytes.is_empty()) {
            let length = bytes.len() as u64;
            // Mapping fails only if the device is lost, and the host learns of that from wgpu.
            let Ok(mut mapped) = staging.get_mapped_range_mut(offset..offset + length) else { return };
            mapped.copy_from_slice(bytes);
            self.encoder.copy_buffer_to_buffer(&staging, offset, target, 0, length);
            offset += length;
        }
        staging.unmap();
    }

    /// Writes as [`Recorder::write`] does, unless `last` says that the buffers hold these bytes already. A write
    /// costs a staging buffer and a barrier between passes, and most uniforms are the same in frame after frame.
    pub(crate) fn write_if_changed(&mut self, last: &mut LastWrite, writes: &[(&wgpu::Buffer, &[u8])]) {
        let bytes = writes.iter().map(|(_, bytes)| *bytes).collect::<Vec<_>>().concat();
        if last.0 != bytes {
            self.write(writes);
            last.0 = bytes;
        }
    }

    /// See [`Gpu::flush`].
    pub(crate) fn flush(&mut self) -> Result<()> {
        self.gpu.flush(self.encoder)
    }
}

/// The bytes that [`Recorder::write_if_changed`] last wrote to one set of buffers.
#[derive(Default)]
pub struct LastWrite(Vec<u8>);
