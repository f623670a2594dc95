//! Copies a simulation's state aside on the GPU, and back.

use super::{
    Simulation,
    events::Waiting,
    pool::{CELL, Segment, index_cells},
};
use crate::{diagnostic::Outcome, engine::gpu::Recorder};

/// The live ranges, counters, pending events and trail rows of one tick.
pub struct Saved {
    buffer: wgpu::Buffer,
    segments: Vec<Vec<Segment>>,
    waiting: Vec<Waiting>,
}

impl Simulation {
    /// Each buffer, offset and length that holds state. A pool may have moved between a save and
    /// its restore, but it never shrinks, so the same segments give the same lengths.
    fn state_ranges(&self) -> Vec<(&wgpu::Buffer, u64, u64)> {
        let mut ranges = Vec::new();
        for pool in &self.pools {
            for segment in pool.segments.iter().filter(|segment| segment.most > 0) {
                let (side, blocks) = (&pool.sides[segment.side], segment.groups());
                ranges.push((side, u64::from(segment.start) * CELL, index_cells(blocks) * CELL));
                ranges.push((side, u64::from(segment.records) * CELL, pool.record_cells(blocks) * CELL));
            }
        }
        ranges.extend(self.whole_buffers().map(|buffer| (buffer, 0, buffer.size())));
        ranges
    }

    fn whole_buffers(&self) -> impl Iterator<Item = &wgpu::Buffer> {
        let trails = self
            .pools
            .iter()
            .flat_map(|pool| pool.trails.iter().flatten())
            .flat_map(|trail| [&trail.history, &trail.free]);
        let queues = self
            .effects
            .iter()
            .map(|effect| &effect.queues)
            .filter(|queues| !queues.links.is_empty())
            .map(|queues| &queues.buffer);
        self.pools.iter().map(|pool| &pool.states).chain(trails).chain(queues)
    }

    /// What [`Simulation::save`] would take now.
    pub fn state_bytes(&self) -> u64 {
        self.state_ranges().iter().map(|(_, _, length)| length).sum()
    }

    /// Records a copy of the state.
    pub fn save(&self, recorder: &mut Recorder<'_>) -> Outcome<Saved> {
        let gpu = &self.kernels.gpu;
        let usage = wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
        let buffer = gpu.attempt(|| gpu.buffer("checkpoint", self.state_bytes(), usage))?;
        let mut at = 0;
        for (source, offset, length) in self.state_ranges() {
            recorder.encoder.copy_buffer_to_buffer(source, offset, &buffer, at, length);
            at += length;
        }
        Ok(Saved {
            buffer,
            segments: self.pools.iter().map(|pool| pool.segments.clone()).collect(),
            waiting: self.effects.iter().map(|effect| effect.waiting.clone()).collect(),
        })
    }

    /// Returns to a state that this simulation saved or, with none, to that before its first tick.
    /// The counters are stale until they are read.
    pub fn restore(&mut self, encoder: &mut wgpu::CommandEncoder, saved: Option<&Saved>) {
        self.readings.clear();
        for (index, pool) in self.pools.iter_mut().enumerate() {
            for (at, segment) in pool.segments.iter_mut().enumerate() {
                segment.hold(saved.map_or_else(Segment::default, |saved| saved.segments[index][at]));
            }
        }
        match saved {
            Some(saved) => {
                self.effects
                    .iter_mut()
                    .zip(&saved.waiting)
                    .for_each(|(effect, saved)| effect.waiting.clone_from(saved));
                let mut at = 0;
                for (target, offset, length) in self.state_ranges() {
                    encoder.copy_buffer_to_buffer(&saved.buffer, at, target, offset, length);
                    at += length;
                }
            }
            None => {
                self.effects.iter_mut().for_each(|effect| effect.waiting.clear());
                self.whole_buffers().for_each(|buffer| encoder.clear_buffer(buffer, 0, None));
            }
        }
    }
}
