//! The buffer in which compute passes add up particles, and the passes that composite it over the colour target.
//! `accumulation.wgsl` defines its layout.

use std::ops::Range;

use glam::UVec2;
use wgpu::{BindGroup, BindingResource, BufferUsages, ComputePass, RenderPipeline, TextureUsages, TextureView};

use super::{layouts::Layouts, shared_pipelines::SharedPipelines};
use crate::engine::gpu::{Dispatch, Gpu, PassTargets, Recorder};

const HEADER_BYTES: u64 = 128;
const DRAW_ARGUMENT_BYTES: u64 = 16;
const WORK_COUNTER: Range<u64> = 16..20;
/// A patch is this many pixels wide, and at most as high.
const PATCH_SIZE: u32 = 8;
/// Every band but the last is a multiple of this many rows high, so that all bands start on the edge of a tile.
const BAND_ALIGNMENT: u32 = 16;

/// The accumulation buffer for one size of colour target. All its pixels are empty between two spans of a frame.
pub struct AccumulationBuffer {
    pub buffer: wgpu::Buffer,
    pub picture_size: UVec2,
    /// The number of rows that the buffer holds.
    band_rows: u32,
    read_group: BindGroup,
    write_group: BindGroup,
    /// The colour target, and the bind group that holds it if a kernel can blend into it.
    color: TextureView,
    in_place_group: Option<BindGroup>,
}

fn bind_in_place(gpu: &Gpu, layouts: &Layouts, buffer: &wgpu::Buffer, color: &TextureView) -> Option<BindGroup> {
    let is_writable = color.texture().usage().contains(TextureUsages::STORAGE_BINDING);
    let layout = layouts.composite_in_place.as_ref().filter(|_| is_writable)?;
    Some(gpu.bind_group(layout, [buffer.as_entire_binding(), BindingResource::TextureView(color)]))
}

impl AccumulationBuffer {
    pub fn new(gpu: &Gpu, layouts: &Layouts, color: &TextureView) -> Self {
        let picture_size = UVec2::new(color.texture().width(), color.texture().height());
        // A pixel takes four words, and a patch takes two.
        let patch_rows = if gpu.tuning.has_small_patches { 2 } else { u64::from(PATCH_SIZE) };
        let row_bytes = u64::from(picture_size.x.div_ceil(PATCH_SIZE)) * (u64::from(PATCH_SIZE) * 16 + 8 / patch_rows);
        let max_rows = (gpu.tuning.max_accumulation_bytes.min(gpu.max_buffer_size()) - HEADER_BYTES) / row_bytes;
        let band_rows = match picture_size.y.next_multiple_of(PATCH_SIZE) {
            all_rows if u64::from(all_rows) <= max_rows => all_rows,
            _ => (max_rows as u32 / BAND_ALIGNMENT).max(1) * BAND_ALIGNMENT,
        };
        let usage = BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let buffer = gpu.buffer("accumulation", HEADER_BYTES + row_bytes * u64::from(band_rows), usage);
        Self {
            picture_size,
            band_rows,
            read_group: gpu.bind_buffers(&layouts.accumulation_read, &[&buffer]),
            write_group: gpu.bind_buffers(&layouts.accumulation_write, &[&buffer]),
            color: color.clone(),
            in_place_group: bind_in_place(gpu, layouts, &buffer, color),
            buffer,
        }
    }

    /// Switches to another colour target of the same size. Returns false, and changes nothing, if the size differs.
    pub fn rebind(&mut self, gpu: &Gpu, layouts: &Layouts, color: &TextureView) -> bool {
        let is_same_size = self.color.texture().size() == color.texture().size();
        if is_same_size && self.color != *color {
            self.in_place_group = bind_in_place(gpu, layouts, &self.buffer, color);
            self.color = color.clone();
        }
        is_same_size
    }

    /// Returns the ranges of the picture's rows that must be drawn one after the other.
    pub fn bands(&self) -> Vec<Range<u32>> {
        let height = self.picture_size.y;
        (0..height).step_by(self.band_rows as usize).map(|first| first..height.min(first + self.band_rows)).collect()
    }

    /// Returns where the GPU counts the work that the frame's tiles have done.
    pub fn work_counter(&self) -> (&wgpu::Buffer, Range<u64>) {
        (&self.buffer, WORK_COUNTER)
    }

    /// Empties the list of touched patches, which every band of every span must start with. The first of a frame also
    /// resets the work counter.
    pub fn begin_band(&self, encoder: &mut wgpu::CommandEncoder, is_first_of_frame: bool) {
        encoder.clear_buffer(&self.buffer, 0, Some(if is_first_of_frame { HEADER_BYTES } else { DRAW_ARGUMENT_BYTES }));
    }

    /// Returns the bind group with which [`AccumulationBuffer::composite_in_place`] blends into `target`, if it can.
    pub fn in_place_group(&self, gpu: &Gpu, layouts: &Layouts, target: &TextureView) -> Option<BindGroup> {
        if *target == self.color {
            self.in_place_group.clone()
        } else {
            bind_in_place(gpu, layouts, &self.buffer, target)
        }
    }

    /// Blends the buffer over the colour target and empties it, in one dispatch.
    pub fn composite_in_place(
        pass: &mut ComputePass<'_>,
        shared: &SharedPipelines,
        group: &BindGroup,
        table: &BindGroup,
        band: Dispatch,
    ) {
        if let Some(pipeline) = &shared.composite().in_place {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(1, group, &[]);
            band.run(pass, table);
        }
    }

    /// Draws the buffer into `target` with one of the composite's render pipelines, and then empties it.
    pub fn composite_as_quads(
        &self,
        recorder: &mut Recorder<'_>,
        shared: &SharedPipelines,
        pipeline: &RenderPipeline,
        target: PassTargets<'_>,
        table: &BindGroup,
        band: Dispatch,
    ) {
        recorder.render("composite", target, |pass| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, table, &[band.offset]);
            pass.set_bind_group(1, &self.read_group, &[]);
            pass.draw_indirect(&self.buffer, 0);
        });
        recorder.compute("composite", |pass| {
            pass.set_pipeline(&shared.composite().clear);
            pass.set_bind_group(1, &self.write_group, &[]);
            band.run(pass, table);
        });
    }
}
