//! The particle pool of one emitter: the GPU buffers that hold the particles of all its players. A pool grows with the
//! number of live particles, and not with the emitter's capacity.

use std::sync::Arc;

use super::{
    gpu_events::{LogBuffer, OUTBOX_LANES},
    kernels::{Kernels, TickKernel},
    layout::{CELL_BYTES, Lanes, SegmentState, index_cells},
    program_groups::ProgramGroups,
    trails::Trail,
};
use crate::{
    effect::{
        cook::{CookedEffect, CookedEmitter, LOOP_BUDGET},
        diagnostic::Result,
    },
    engine::gpu::{BLOCK_SIZE, Gpu},
};

/// One player's part of a pool. It holds the index of live particles, an index for each event that they can raise, and
/// then the particle records.
#[derive(Clone, Copy, Default)]
pub struct Segment {
    /// The offset, in cells, of the index of live particles.
    pub index_offset: u32,
    /// The offset, in cells, of the particle records.
    pub records_offset: u32,
    /// The number of blocks that are allocated to the segment.
    allocated_blocks: u32,
    /// Which of the pool's two ping-pong buffers holds the segment's current particles.
    pub buffer_index: usize,
    /// An upper bound on the slots in use. It is tightened whenever counters arrive from the GPU.
    pub alive_bound: u32,
    /// An upper bound like `alive_bound`, but never tightened, so that it does not depend on the timing of readbacks.
    pub deterministic_bound: u32,
    /// The running total of spawns that have been requested. It tells how many came after a counter readback began.
    pub(super) requested_spawns: u64,
}

impl Segment {
    /// Returns the number of workgroups that cover the segment's slots, which is at least one.
    pub fn workgroup_count(&self) -> u32 {
        self.alive_bound.div_ceil(BLOCK_SIZE).max(1)
    }

    /// Raises the bounds to allow for a tick that spawns up to `spawns` particles.
    pub(super) fn add_spawns(&mut self, spawns: u32, resets: bool, capacity: u32) {
        let after = |before: u32| if resets { spawns } else { before.saturating_add(spawns) }.min(capacity);
        self.alive_bound = after(self.alive_bound);
        self.deterministic_bound = after(self.deterministic_bound);
        self.requested_spawns += u64::from(spawns);
    }

    /// Copies the bounds and the buffer index of `other`, and keeps this segment's location in the pool.
    pub(super) fn copy_state_from(&mut self, other: Self) {
        *self = Self {
            index_offset: self.index_offset,
            records_offset: self.records_offset,
            allocated_blocks: self.allocated_blocks,
            ..other
        };
    }

    /// Marks the segment as empty. `requested_spawns` is kept, because readbacks in flight rely on it.
    pub(super) fn clear(&mut self) {
        self.alive_bound = 0;
        self.deterministic_bound = 0;
    }

    /// Returns the offset, in cells, of the index of the particles that raised one of the emitter's events.
    pub(super) fn event_index_offset(&self, event: usize) -> u32 {
        self.index_offset + index_cells(self.allocated_blocks) as u32 * (event as u32 + 1)
    }
}

/// The particles of one emitter for all its players, with the bind groups through which kernels reach them.
pub struct Pool {
    effect: Arc<CookedEffect>,
    emitter_index: usize,
    pub lanes: Lanes,
    pub segments: Vec<Segment>,
    /// The ping-pong buffers. A tick reads a segment from one and writes it to the other.
    pub buffers: [wgpu::Buffer; 2],
    /// The trail history of each renderer. It is `None` unless the renderer is an enabled trail.
    pub trails: Vec<Option<Trail>>,
    /// The highest number of loop iterations that one particle has run in a tick. It is `None` until the counters have
    /// shown a particle.
    pub(super) max_loop_iterations: Option<u32>,
    /// Whether the pool runs tick by tick although its kernel can leap, because a leap might fail.
    pub(super) avoids_leaps: bool,
    /// A `SegmentState` for each segment.
    pub(super) states: wgpu::Buffer,
    pub(super) kernel: Arc<TickKernel>,
    /// For each ping-pong buffer, the bind group that reads it and the one that writes it.
    pub(super) read_groups: [wgpu::BindGroup; 2],
    pub(super) write_groups: [wgpu::BindGroup; 2],
    pub(super) program_groups: ProgramGroups,
    /// The logs of the records that the program sends to the game, if it can send any.
    pub(super) gpu_events: Option<LogBuffer>,
}

impl Pool {
    pub(super) fn new(
        kernels: &Kernels,
        effect: &Arc<CookedEffect>,
        emitter_index: usize,
        kernel: &Arc<TickKernel>,
        players: usize,
        queues: &wgpu::Buffer,
    ) -> Result<Self> {
        let (gpu, emitter) = (&kernels.gpu, &effect.emitters[emitter_index]);
        let trails = Trail::for_renderers(kernels, emitter, players)?;
        let strip = emitter.program.layout.lanes;
        let event = strip + emitter.ribbon_lane_count() + trails.iter().flatten().count().div_ceil(4) as u32;
        let channels = if emitter.raises_events() { emitter.source.channels.len() as u32 } else { 0 };

        let gpu_events = LogBuffer::for_emitter(kernels, emitter, players)?;
        let outbox = if gpu_events.is_some() { OUTBOX_LANES } else { 0 };
        let states = gpu.storage_buffer("emitter states", (players * size_of::<SegmentState>()) as u64);
        let PingPong { buffers, read_groups, write_groups } = allocate(kernels, 0, &states);
        Ok(Self {
            effect: Arc::clone(effect),
            emitter_index,
            lanes: Lanes { strip, event, channels, total: event + channels + u32::from(channels > 0) + outbox },
            segments: vec![Segment::default(); players],
            program_groups: ProgramGroups::new(kernels, emitter, kernel, queues),
            gpu_events,
            kernel: Arc::clone(kernel),
            buffers,
            trails,
            max_loop_iterations: None,
            avoids_leaps: false,
            states,
            read_groups,
            write_groups,
        })
    }

    /// Takes over the particles and counters of a pool of the same emitter that has fewer segments.
    pub(super) fn migrate_from(&mut self, smaller: Self, kernels: &Kernels, encoder: &mut wgpu::CommandEncoder) {
        let trails = self.trails.iter().flatten().zip(smaller.trails.iter().flatten());
        let trails = trails.flat_map(|(new, old)| [(&new.history, &old.history), (&new.free_rows, &old.free_rows)]);
        let logs = self.gpu_events.iter().zip(&smaller.gpu_events).map(|(new, old)| (&new.buffer, &old.buffer));
        for (new, old) in trails.chain(logs).chain([(&self.states, &smaller.states)]) {
            encoder.copy_buffer_to_buffer(old, 0, new, 0, old.size());
        }
        self.segments[..smaller.segments.len()].copy_from_slice(&smaller.segments);
        self.write_groups = bind_for_writing(kernels, &smaller.buffers, &self.states);
        self.buffers = smaller.buffers;
        self.read_groups = smaller.read_groups;
        self.max_loop_iterations = smaller.max_loop_iterations;
    }

    /// Zeroes a segment's counters for a new player. A reset alone would keep some of the previous player's.
    pub(super) fn clear_segment(&mut self, segment: usize, encoder: &mut wgpu::CommandEncoder) {
        let bytes = size_of::<SegmentState>() as u64;
        encoder.clear_buffer(&self.states, segment as u64 * bytes, Some(bytes));
    }

    pub fn emitter(&self) -> &CookedEmitter {
        &self.effect.emitters[self.emitter_index]
    }

    /// Estimates an upper bound on the operations in one particle's tick. Until the program's loops have been measured,
    /// they are assumed to use their whole budget.
    pub(super) fn particle_cost(&self) -> u64 {
        let iterations =
            self.max_loop_iterations.map_or(LOOP_BUDGET, |measured| measured.saturating_mul(2).min(LOOP_BUDGET));
        self.emitter().program.shader.cost.with_iterations(iterations)
    }

    /// Returns the GPU memory that the pool's particles and trails take.
    pub fn bytes(&self) -> u64 {
        2 * self.buffers[0].size() + self.trails.iter().flatten().map(|trail| trail.history.size()).sum::<u64>()
    }

    /// Returns the number of indexes in each segment: one for the live particles, and one for each event that they can
    /// raise.
    pub fn index_count(&self) -> u64 {
        1 + if self.lanes.channels > 0 { self.emitter().source.events.len() as u64 } else { 0 }
    }

    /// Returns the cells that the particle records of `blocks` blocks take.
    pub(super) fn record_cells(&self, blocks: u32) -> u64 {
        u64::from(blocks) * u64::from(BLOCK_SIZE * self.lanes.total)
    }

    /// Returns the cells that segments with these numbers of blocks take together.
    fn total_cells(&self, block_counts: &[u32]) -> u64 {
        let used = block_counts.iter().filter(|allocated_blocks| **allocated_blocks > 0);
        used.map(|&allocated_blocks| {
            index_cells(allocated_blocks) * self.index_count() + self.record_cells(allocated_blocks)
        })
        .sum()
    }

    /// Makes sure that each segment has at least its `needed` blocks, and moves the particles to larger buffers if not.
    pub(super) fn reserve(
        &mut self,
        kernels: &Kernels,
        needed: &[u32],
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<()> {
        if self.segments.iter().zip(needed).all(|(segment, needed)| *needed <= segment.allocated_blocks) {
            return Ok(());
        }
        let (gpu, source) = (&kernels.gpu, &self.emitter().source);
        // Segments that are nearly full grow too, so that many players share one reallocation and reallocations are
        // rare.
        let with_headroom = |(segment, &needed): (&Segment, &u32)| match needed * 3 > segment.allocated_blocks * 2 {
            true => (needed * 2).min(source.capacity.div_ceil(BLOCK_SIZE)),
            false => segment.allocated_blocks,
        };
        let mut block_counts: Vec<_> = self.segments.iter().zip(needed).map(with_headroom).collect();
        if self.total_cells(&block_counts) * CELL_BYTES > gpu.max_buffer_size() {
            let describe = || format!("the particles of `{}`", source.id);
            let fits = gpu.check_fits(
                self.total_cells(needed) * CELL_BYTES,
                describe,
                "lower its capacity or rate, or use fewer players",
            );
            fits.map_err(|error| error.at(&source.capacity_span).with("emitterId", &*source.id))?;
            // Share the remaining space evenly, so that the next tick need not move everything again.
            let spare = (gpu.max_buffer_size() / CELL_BYTES - self.total_cells(needed))
                / self.total_cells(&[1])
                / needed.len() as u64;
            block_counts = needed
                .iter()
                .zip(&block_counts)
                .map(|(needed, with_headroom)| (needed + spare as u32).min(*with_headroom))
                .collect();
        }
        self.relocate(kernels, &block_counts, encoder)
    }

    /// Allocates new buffers with these numbers of blocks for the segments, and copies the particles over.
    fn relocate(&mut self, kernels: &Kernels, block_counts: &[u32], encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        let PingPong { buffers, read_groups, write_groups } = kernels
            .gpu
            .catch_errors(|| allocate(kernels, self.total_cells(block_counts) * CELL_BYTES, &self.states))?;
        let mut start = 0;
        for (index, &allocated_blocks) in block_counts.iter().enumerate() {
            let old = self.segments[index];
            let new = Segment {
                index_offset: start,
                records_offset: start + (index_cells(allocated_blocks) * self.index_count()) as u32,
                allocated_blocks,
                ..old
            };
            let blocks = old.workgroup_count().min(old.allocated_blocks);
            if blocks > 0 {
                let mut copy = |from: u32, to: u32, cells: u64| {
                    let (from, to) = (u64::from(from) * CELL_BYTES, u64::from(to) * CELL_BYTES);
                    encoder.copy_buffer_to_buffer(
                        &self.buffers[old.buffer_index],
                        from,
                        &buffers[old.buffer_index],
                        to,
                        cells * CELL_BYTES,
                    );
                };
                copy(old.index_offset, new.index_offset, index_cells(blocks));
                copy(old.records_offset, new.records_offset, self.record_cells(blocks));
            }
            self.segments[index] = new;
            start += self.total_cells(&[allocated_blocks]) as u32;
        }
        self.buffers = buffers;
        self.read_groups = read_groups;
        self.write_groups = write_groups;
        Ok(())
    }

    /// Returns the blocks that a segment's particles take now, which is 0 before its first tick.
    pub(super) fn blocks_in_use(&self, segment: usize) -> u32 {
        self.segments[segment].workgroup_count().min(self.segments[segment].allocated_blocks)
    }
}

/// The two particle buffers of a pool, with the bind groups that read and write each.
struct PingPong {
    buffers: [wgpu::Buffer; 2],
    read_groups: [wgpu::BindGroup; 2],
    write_groups: [wgpu::BindGroup; 2],
}

fn allocate(kernels: &Kernels, bytes: u64, states: &wgpu::Buffer) -> PingPong {
    let gpu: &Gpu = &kernels.gpu;
    let buffers = ["pool, buffer 0", "pool, buffer 1"].map(|label| gpu.storage_buffer(label, bytes));
    let read_groups = buffers.each_ref().map(|buffer| gpu.bind_buffers(&kernels.read_layout, &[buffer]));
    let write_groups = bind_for_writing(kernels, &buffers, states);
    PingPong { buffers, read_groups, write_groups }
}

fn bind_for_writing(kernels: &Kernels, buffers: &[wgpu::Buffer; 2], states: &wgpu::Buffer) -> [wgpu::BindGroup; 2] {
    buffers.each_ref().map(|buffer| kernels.gpu.bind_buffers(&kernels.write_layout, &[buffer, states]))
}
