//! Records the compute passes that a [`TilePlan`] has laid out.

use std::cell::Cell;

use wgpu::{BindGroup, ComputePass};

use super::{
    accumulation::AccumulationBuffer,
    frame::Frame,
    item::Layer,
    renderer::ParticleRenderer,
    tile_plan::{CELL_BYTES, Pacing, Piece, Span, TilePlan, empty_bins},
};
use crate::{
    effect::diagnostic::Result,
    engine::gpu::{JobTable, PassTargets, Recorder},
};

/// One frame's tile plan, with the buffers and bind groups that its kernels use.
pub struct TilePasses {
    plan: TilePlan,
    table: BindGroup,
    bins: wgpu::Buffer,
    groups: TileGroups,
    /// Whether a span has been drawn since the frame last ended.
    has_begun: Cell<bool>,
}

/// Bind group 2 of each kind of kernel.
#[derive(Clone)]
pub struct TileGroups {
    /// The buffers that the groups hold, by which a later frame knows whether it can use the groups again.
    buffers: [wgpu::Buffer; 5],
    bin: BindGroup,
    blend: BindGroup,
    splat: BindGroup,
}

fn accumulation_of(renderer: &ParticleRenderer) -> &AccumulationBuffer {
    renderer.accumulation.as_ref().expect("a frame with tiles has prepared the accumulation buffer")
}

impl TileGroups {
    /// Binds the renderer's scratch buffers and `bins`, or returns the previous frame's groups if they hold the same.
    pub fn new(renderer: &ParticleRenderer, bins: &wgpu::Buffer) -> Self {
        let ParticleRenderer { gpu, draw_lists, cache, .. } = renderer;
        let buffers @ [records, list, index, bins, accumulation] = [
            &draw_lists.records.buffer,
            &draw_lists.list.buffer,
            &draw_lists.index.buffer,
            bins,
            &accumulation_of(renderer).buffer,
        ];
        let layouts = &cache.shared.layouts;
        let previous = renderer.tile_groups.as_ref().filter(|groups| groups.buffers.each_ref() == buffers);
        previous.cloned().unwrap_or_else(|| Self {
            buffers: buffers.map(Clone::clone),
            bin: gpu.bind_buffers(&layouts.binning, &[records, list, bins, accumulation]),
            blend: gpu.bind_buffers(&layouts.tiles, &[records, list, bins, accumulation]),
            splat: gpu.bind_buffers(&layouts.tiles, &[records, list, index, accumulation]),
        })
    }
}

impl TilePasses {
    /// `table` must hold the plan's batches.
    pub fn new(renderer: &ParticleRenderer, plan: TilePlan, table: &BindGroup, bins: &wgpu::Buffer) -> Self {
        Self {
            plan,
            table: table.clone(),
            bins: bins.clone(),
            groups: TileGroups::new(renderer, bins),
            has_begun: Cell::new(false),
        }
    }

    /// Makes the next span start afresh, so that the frame can be drawn again.
    pub fn end_frame(&self) {
        self.has_begun.set(false);
    }

    pub fn groups(&self) -> &TileGroups {
        &self.groups
    }

    pub fn spans(&self) -> &[Span] {
        &self.plan.spans
    }

    /// Returns whether tiles may have given up, given the value of the work counter after the frame.
    pub fn is_over_limit(&self, work: u32) -> bool {
        work > self.plan.work_limit
    }

    /// Waits for the GPU, and returns passes that draw the same frame in pieces that each fit a submission.
    pub fn paced(&self, recorder: &mut Recorder<'_>, frame: &Frame<'_>) -> Result<Self> {
        let runs = &self.plan.run_of_piece;
        let headers = recorder.read_now(&[(&self.bins, 0..runs.len() as u64 * CELL_BYTES)])?;
        let mut block_tiles = vec![0; frame.plan.items.len()];
        for (&run, header) in runs.iter().zip(headers.chunks(4)) {
            block_tiles[run] = header[3].max(block_tiles[run]);
        }
        let renderer @ ParticleRenderer { gpu, .. } = frame.renderer;
        let mut table = JobTable::new(gpu, &renderer.cache.shared.layouts.jobs);
        let mut bins = empty_bins(gpu);
        let pacing = Pacing::Measured(&block_tiles);
        let plan = TilePlan::new(
            gpu,
            &frame.plan.items,
            &frame.selection,
            accumulation_of(renderer),
            pacing,
            &mut table,
            &mut bins,
        );
        Ok(Self::new(renderer, plan, &table.upload(recorder), &bins.buffer))
    }

    /// Draws one span over `target`. `frame_group` holds the depth that its particles are tested against.
    pub fn draw_span(
        &self,
        recorder: &mut Recorder<'_>,
        frame: &Frame<'_>,
        span: &Span,
        target: PassTargets<'_>,
        frame_group: &BindGroup,
    ) -> Result<()> {
        let accumulation = accumulation_of(frame.renderer);
        let shared = &frame.renderer.cache.shared;
        let in_place_group = (span.layer != Layer::Cutout)
            .then(|| accumulation.in_place_group(&recorder.gpu, &shared.layouts, target.colors[0]))
            .flatten();
        for band in &span.bands {
            let is_first_of_frame = !self.has_begun.replace(true);
            accumulation.begin_band(recorder.encoder, is_first_of_frame);
            if is_first_of_frame {
                recorder.encoder.clear_buffer(&self.bins, 0, Some(self.plan.cleared_bytes));
            }
            frame.meter.record(
                recorder,
                &band.pieces,
                |piece| piece.cost,
                |recorder, chunk| {
                    recorder.compute("tiles", |pass| {
                        pass.set_bind_group(3, frame_group, &[]);
                        chunk.steps.iter().for_each(|piece| self.draw_piece(pass, frame, piece));
                        if let Some(group) = in_place_group.as_ref().filter(|_| chunk.is_last) {
                            AccumulationBuffer::composite_in_place(pass, shared, group, &self.table, band.composite);
                        }
                    });
                },
            )?;
            if in_place_group.is_none() {
                let pipeline =
                    if span.layer == Layer::Cutout { shared.cutout_quads() } else { &shared.composite().blended_quads };
                accumulation.composite_as_quads(recorder, shared, pipeline, target, &self.table, band.composite);
            }
        }
        Ok(())
    }

    fn draw_piece(&self, pass: &mut ComputePass<'_>, frame: &Frame<'_>, piece: &Piece) {
        let gpu_renderer = frame.gpu_renderer(piece.batch_key);
        pass.set_bind_group(1, gpu_renderer.group(piece.batch_key.buffer), &[]);
        if let Some(kernels) = &gpu_renderer.pipelines.tiles {
            pass.set_pipeline(&kernels.bin);
            pass.set_bind_group(2, &self.groups.bin, &[]);
            piece.dispatch.run(pass, &self.table);
            pass.set_pipeline(&kernels.blend);
            pass.set_bind_group(2, &self.groups.blend, &[]);
            pass.dispatch_workgroups_indirect(&self.bins, piece.header_offset);
        } else if let Some(kernel) = &gpu_renderer.pipelines.splat {
            pass.set_pipeline(kernel);
            pass.set_bind_group(2, &self.groups.splat, &[]);
            piece.dispatch.run(pass, &self.table);
        }
    }
}
