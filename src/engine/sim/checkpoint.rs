//! Saves a simulation's state to a GPU buffer and restores it, so that a seek need not start from tick 0.

use super::{
    events::QueueBounds,
    layout::{CELL_BYTES, index_cells},
    pool::Segment,
    simulation::Simulation,
};
use crate::{effect::diagnostic::Result, engine::gpu::Recorder};

/// A copy of the particles, counters, pending events and trail histories after one tick.
pub struct SimulationCheckpoint {
    buffer: wgpu::Buffer,
    segments: Vec<Vec<Segment>>,
    queue_bounds: Vec<QueueBounds>,
}

/// A range of bytes in a buffer.
struct BufferRange<'a> {
    buffer: &'a wgpu::Buffer,
    offset: u64,
    length: u64,
}

impl Simulation {
    /// Lists the buffer ranges that hold state. A pool may have been reallocated between a save and its restore, but it
    /// never shrinks, so the same segments give the same lengths.
    fn state_ranges(&self) -> Vec<BufferRange<'_>> {
        let mut ranges = Vec::new();
        for pool in &self.pools {
            for segment in pool.segments.iter().filter(|segment| segment.deterministic_bound > 0) {
                let buffer = &pool.buffers[segment.buffer_index];
                let cells = |first: u32, count: u64| BufferRange {
                    buffer,
                    offset: u64::from(first) * CELL_BYTES,
                    length: count * CELL_BYTES,
                };
                ranges.push(cells(segment.index_offset, index_cells(segment.workgroup_count())));
                ranges.push(cells(segment.records_offset, pool.record_cells(segment.workgroup_count())));
            }
        }
        ranges.extend(self.whole_buffers().map(|buffer| BufferRange { buffer, offset: 0, length: buffer.size() }));
        ranges
    }

    /// Lists the buffers that are saved in full: the counters, the trail histories, the event queues and the logs of GPU
    /// events.
    fn whole_buffers(&self) -> impl Iterator<Item = &wgpu::Buffer> {
        let trails = self
            .pools
            .iter()
            .flat_map(|pool| pool.trails.iter().flatten())
            .flat_map(|trail| [&trail.history, &trail.free_rows]);
        let queues = self
            .effects
            .iter()
            .map(|effect| &effect.queues)
            .filter(|queues| !queues.links.is_empty())
            .map(|queues| &queues.buffer);
        let logs = self.pools.iter().flat_map(|pool| &pool.gpu_events).map(|logs| &logs.buffer);
        self.pools.iter().map(|pool| &pool.states).chain(trails).chain(queues).chain(logs)
    }

    /// Returns the size of the checkpoint that [`Simulation::save`] would create now.
    pub fn state_bytes(&self) -> u64 {
        self.state_ranges().iter().map(|range| range.length).sum()
    }

    /// Records the copies that save the current state.
    pub fn save(&self, recorder: &mut Recorder<'_>) -> Result<SimulationCheckpoint> {
        let gpu = &self.kernels.gpu;
        let usage = wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
        let buffer = gpu.catch_errors(|| gpu.buffer("checkpoint", self.state_bytes(), usage))?;
        let mut saved_offset = 0;
        for BufferRange { buffer: source, offset, length } in self.state_ranges() {
            recorder.encoder.copy_buffer_to_buffer(source, offset, &buffer, saved_offset, length);
            saved_offset += length;
        }
        Ok(SimulationCheckpoint {
            buffer,
            segments: self.pools.iter().map(|pool| pool.segments.clone()).collect(),
            queue_bounds: self.effects.iter().map(|effect| effect.queue_bounds.clone()).collect(),
        })
    }

    /// Restores a checkpoint that this simulation saved or, given `None`, the state before the first tick. The counters
    /// are stale until they are read again.
    pub fn restore(&mut self, encoder: &mut wgpu::CommandEncoder, saved: Option<&SimulationCheckpoint>) {
        self.counter_readbacks.clear();
        self.bodies.invalidate_areas();
        self.failed_leap = None;
        for (pool_index, pool) in self.pools.iter_mut().enumerate() {
            for (segment_index, segment) in pool.segments.iter_mut().enumerate() {
                segment.copy_state_from(
                    saved.map_or_else(Segment::default, |saved| saved.segments[pool_index][segment_index]),
                );
            }
        }
        match saved {
            Some(saved) => {
                self.effects
                    .iter_mut()
                    .zip(&saved.queue_bounds)
                    .for_each(|(effect, saved)| effect.queue_bounds.clone_from(saved));
                let mut saved_offset = 0;
                for BufferRange { buffer: target, offset, length } in self.state_ranges() {
                    encoder.copy_buffer_to_buffer(&saved.buffer, saved_offset, target, offset, length);
                    saved_offset += length;
                }
            }
            None => {
                self.effects.iter_mut().for_each(|effect| effect.queue_bounds.clear());
                self.whole_buffers().for_each(|buffer| encoder.clear_buffer(buffer, 0, None));
            }
        }
    }
}
