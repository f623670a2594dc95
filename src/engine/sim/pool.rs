//! The memory of one emitter, for all its players. It grows with the population, not the capacity.

use std::sync::Arc;

use wgpu::BindingResource;

use super::{
    counters::State,
    fields,
    kernels::{Kernels, TickKernel, interface_binding},
    trails::Trail,
};
use crate::{
    cook::{CookedEffect, CookedEmitter, Interface, LOOP_BUDGET, NUMBERS_BINDING},
    diagnostic::Outcome,
    engine::gpu::{BLOCK, Gpu},
};

/// The bytes of one `vec4<u32>`, the unit in which kernels address a pool.
pub(super) const CELL: u64 = 16;

/// How the lanes of a record are shared between the program and the engine.
#[derive(Clone, Copy)]
pub struct Lanes {
    /// The first of those that hold a word for each trail.
    pub trail: u32,
    /// The first of those that hold raised events.
    pub event: u32,
    /// The channels on which particles can raise events.
    pub channels: u32,
    pub total: u32,
}

/// One player's part of a pool: its indexes, and then its records.
#[derive(Clone, Copy, Default)]
pub struct Segment {
    /// The cell at which its index of the living starts.
    pub start: u32,
    /// The cell at which its records start.
    pub records: u32,
    /// The blocks for which it has room.
    room: u32,
    /// Which of the pool's two buffers holds its particles.
    pub side: usize,
    /// No more slots than this are in use. It tightens when counters arrive.
    pub bound: u32,
    /// Like `bound` but never tightened, so it does not depend on timing.
    pub most: u32,
    /// All spawns ever asked for, which tells how many came after a reading of the counters.
    pub(super) asked: u64,
}

impl Segment {
    /// The workgroups that cover its slots; at least one.
    pub fn groups(&self) -> u32 {
        self.bound.div_ceil(BLOCK).max(1)
    }

    /// Allows for a tick that spawns up to `spawns` particles.
    pub(super) fn allow(&mut self, spawns: u32, resets: bool, capacity: u32) {
        let after = |before: u32| if resets { spawns } else { before.saturating_add(spawns) }.min(capacity);
        (self.bound, self.most) = (after(self.bound), after(self.most));
        self.asked += u64::from(spawns);
    }

    /// Takes on the population of `other`, and stays where it is in the pool.
    pub(super) fn hold(&mut self, other: Self) {
        *self = Self { start: self.start, records: self.records, room: self.room, ..other };
    }

    /// Forgets its particles. It keeps counting the spawns that were asked for, which readings in flight rely on.
    pub(super) fn empty(&mut self) {
        (self.bound, self.most) = (0, 0);
    }

    /// The cell at which the index of the particles that raised one of its events starts.
    pub(super) fn raisers(&self, link: usize) -> u32 {
        self.start + index_cells(self.room) as u32 * (link as u32 + 1)
    }
}

/// The length of an index, as `index.wgsl` lays it out, kept to whole cache lines.
pub fn index_cells(blocks: u32) -> u64 {
    (4 * (u64::from(blocks) + 2)).next_multiple_of(8)
}

pub struct Pool {
    effect: Arc<CookedEffect>,
    index: usize,
    pub lanes: Lanes,
    pub segments: Vec<Segment>,
    /// A tick reads a segment from one and writes it to the other.
    pub sides: [wgpu::Buffer; 2],
    /// One for each renderer; only an enabled trail has any.
    pub trails: Vec<Option<Trail>>,
    /// The most turns that one particle's loops have made in a tick, once counters have shown any particle.
    pub(super) most_turns: Option<u32>,
    pub(super) states: wgpu::Buffer,
    pub(super) kernel: Arc<TickKernel>,
    pub(super) reading: [wgpu::BindGroup; 2],
    pub(super) writing: [wgpu::BindGroup; 2],
    /// The event queues, the program's numbers, and what the program has declared.
    pub(super) declared: wgpu::BindGroup,
}

impl Pool {
    pub(super) fn new(
        kernels: &Kernels,
        (effect, index): (&Arc<CookedEffect>, usize),
        kernel: &Arc<TickKernel>,
        players: usize,
        queues: &wgpu::Buffer,
    ) -> Outcome<Self> {
        let (gpu, emitter) = (&kernels.gpu, &effect.emitters[index]);
        let trails = Trail::for_renderers(kernels, emitter, players)?;
        let trail = emitter.program.record.lanes;
        let event = trail + trails.iter().flatten().count().div_ceil(4) as u32;
        let channels = if emitter.raises_events() { emitter.source.channels.len() as u32 } else { 0 };

        let fields = emitter.program.uses(Interface::ForceFields).then(|| fields::upload(gpu, emitter));
        let declared = emitter.program.interfaces.iter().filter_map(|&interface| {
            let resource = match interface {
                Interface::SceneDepth => BindingResource::TextureView(kernels.scene_depth()),
                Interface::Noise => BindingResource::TextureView(kernels.noise()),
                Interface::ForceFields | Interface::Camera => fields.as_ref()?.as_entire_binding(),
            };
            Some((interface_binding(interface)?.0, resource))
        });
        let numbers = gpu.filled("numbers", &*emitter.program.numbers, wgpu::BufferUsages::UNIFORM);
        let own = [(0, queues.as_entire_binding()), (NUMBERS_BINDING, numbers.as_entire_binding())];
        let states = gpu.storage("emitter states", (players * size_of::<State>()) as u64);
        let (sides, reading, writing) = allocate(kernels, 0, &states);
        Ok(Self {
            effect: Arc::clone(effect),
            index,
            lanes: Lanes { trail, event, channels, total: event + channels + u32::from(channels > 0) },
            segments: vec![Segment::default(); players],
            declared: gpu.sparse_bind(&kernel.layout, own.into_iter().chain(declared)),
            kernel: Arc::clone(kernel),
            sides,
            trails,
            most_turns: None,
            states,
            reading,
            writing,
        })
    }

    /// Continues from a pool of the same emitter that has fewer segments.
    pub(super) fn take_over(&mut self, smaller: Self, kernels: &Kernels, encoder: &mut wgpu::CommandEncoder) {
        let trails = self.trails.iter().flatten().zip(smaller.trails.iter().flatten());
        let trails = trails.flat_map(|(new, old)| [(&new.history, &old.history), (&new.free, &old.free)]);
        for (new, old) in trails.chain([(&self.states, &smaller.states)]) {
            encoder.copy_buffer_to_buffer(old, 0, new, 0, old.size());
        }
        self.segments[..smaller.segments.len()].copy_from_slice(&smaller.segments);
        self.writing = bind_writing(kernels, &smaller.sides, &self.states);
        (self.sides, self.reading, self.most_turns) = (smaller.sides, smaller.reading, smaller.most_turns);
    }

    /// Clears what a reset would keep of the counters of a segment's last player.
    pub(super) fn clear_segment(&mut self, segment: usize, encoder: &mut wgpu::CommandEncoder) {
        let bytes = size_of::<State>() as u64;
        encoder.clear_buffer(&self.states, segment as u64 * bytes, Some(bytes));
    }

    pub fn emitter(&self) -> &CookedEmitter {
        &self.effect.emitters[self.index]
    }

    /// About the most operations that one particle's tick takes. Until its loops have been seen to run,
    /// they are taken to use their whole budget.
    pub(super) fn particle_cost(&self) -> u64 {
        let turns = self.most_turns.map_or(LOOP_BUDGET, |seen| seen.saturating_mul(2).min(LOOP_BUDGET));
        self.emitter().program.shader.cost.with_turns(turns)
    }

    /// The bytes that it holds on the GPU.
    pub fn bytes(&self) -> u64 {
        2 * self.sides[0].size() + self.trails.iter().flatten().map(|trail| trail.history.size()).sum::<u64>()
    }

    /// The indexes that each segment has.
    pub fn index_count(&self) -> u64 {
        1 + if self.lanes.channels > 0 { self.emitter().source.events.len() as u64 } else { 0 }
    }

    pub(super) fn record_cells(&self, blocks: u32) -> u64 {
        u64::from(blocks) * u64::from(BLOCK * self.lanes.total)
    }

    fn cells(&self, rooms: &[u32]) -> u64 {
        let used = rooms.iter().filter(|room| **room > 0);
        used.map(|&room| index_cells(room) * self.index_count() + self.record_cells(room)).sum()
    }

    /// Makes room for `needed` blocks in each segment, and moves the particles if it must.
    pub(super) fn reserve(
        &mut self,
        kernels: &Kernels,
        needed: &[u32],
        encoder: &mut wgpu::CommandEncoder,
    ) -> Outcome<()> {
        if self.segments.iter().zip(needed).all(|(segment, needed)| *needed <= segment.room) {
            return Ok(());
        }
        let (gpu, source) = (&kernels.gpu, &self.emitter().source);
        // Segments that are nearly full grow too, so that many players move together and seldom.
        let roomy = |(segment, &needed): (&Segment, &u32)| match needed * 3 > segment.room * 2 {
            true => (needed * 2).min(source.capacity.div_ceil(BLOCK)),
            false => segment.room,
        };
        let mut rooms: Vec<_> = self.segments.iter().zip(needed).map(roomy).collect();
        if self.cells(&rooms) * CELL > gpu.largest_buffer() {
            let what = || format!("the particles of `{}`", source.id);
            let fits =
                gpu.check_fits(self.cells(needed) * CELL, what, "lower its capacity or rate, or use fewer players");
            fits.map_err(|error| error.at(&source.capacity_place).with("emitterId", &*source.id))?;
            // Share what is left evenly, so that the next tick need not move everything again.
            let spare = (gpu.largest_buffer() / CELL - self.cells(needed)) / self.cells(&[1]) / needed.len() as u64;
            rooms = needed.iter().zip(&rooms).map(|(needed, roomy)| (needed + spare as u32).min(*roomy)).collect();
        }
        self.relocate(kernels, &rooms, encoder)
    }

    fn relocate(&mut self, kernels: &Kernels, rooms: &[u32], encoder: &mut wgpu::CommandEncoder) -> Outcome<()> {
        let (sides, reading, writing) =
            kernels.gpu.attempt(|| allocate(kernels, self.cells(rooms) * CELL, &self.states))?;
        let mut start = 0;
        for (at, &room) in rooms.iter().enumerate() {
            let old = self.segments[at];
            let new = Segment { start, records: start + (index_cells(room) * self.index_count()) as u32, room, ..old };
            let blocks = old.groups().min(old.room);
            let parts =
                [(old.start, new.start, index_cells(blocks)), (old.records, new.records, self.record_cells(blocks))];
            for (from, to, cells) in parts.into_iter().filter(|_| blocks > 0) {
                let (from, to) = (u64::from(from) * CELL, u64::from(to) * CELL);
                encoder.copy_buffer_to_buffer(&self.sides[old.side], from, &sides[old.side], to, cells * CELL);
            }
            self.segments[at] = new;
            start += self.cells(&[room]) as u32;
        }
        (self.sides, self.reading, self.writing) = (sides, reading, writing);
        Ok(())
    }

    /// The blocks that a segment's particles take now; none before its first tick.
    pub(super) fn blocks_in_use(&self, segment: usize) -> u32 {
        self.segments[segment].groups().min(self.segments[segment].room)
    }
}

type Sides = ([wgpu::Buffer; 2], [wgpu::BindGroup; 2], [wgpu::BindGroup; 2]);

fn allocate(kernels: &Kernels, bytes: u64, states: &wgpu::Buffer) -> Sides {
    let gpu: &Gpu = &kernels.gpu;
    let sides = ["pool, side 0", "pool, side 1"].map(|label| gpu.storage(label, bytes));
    let reading = sides.each_ref().map(|side| gpu.bind_buffers(&kernels.reading, &[side]));
    let writing = bind_writing(kernels, &sides, states);
    (sides, reading, writing)
}

fn bind_writing(kernels: &Kernels, sides: &[wgpu::Buffer; 2], states: &wgpu::Buffer) -> [wgpu::BindGroup; 2] {
    sides.each_ref().map(|side| kernels.gpu.bind_buffers(&kernels.writing, &[side, states]))
}
