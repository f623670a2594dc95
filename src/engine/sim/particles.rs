//! Reads live particles back from the GPU, for dumps, state hashes and camera framing.

use std::sync::Arc;

use glam::Vec4;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::{
    events::EVENT_CELLS,
    layout::{CELL_BYTES, Lanes, index_cells},
    simulation::Simulation,
    trails::history_row,
};
use crate::{
    effect::{
        cook::{Bits, Column, Program, fingerprint},
        diagnostic::Result,
    },
    engine::gpu::{BLOCK_SIZE, Readback, Recorder},
};

/// The live particles of one emitter of one player, in birth order.
#[derive(Clone)]
pub struct Particles {
    pub player: usize,
    pub emitter: usize,
    pub program: Arc<Program>,
    /// The number of words in one particle record.
    stride: usize,
    records: Vec<u32>,
    /// The word of a record that holds the particle's event generation, if the emitter can raise events.
    generation: Option<usize>,
    /// For each trail renderer and each particle, the bits of the recorded positions, oldest first.
    trails: Vec<Vec<Vec<[u32; 3]>>>,
    /// The words of the events that the emitter has raised, and from which no child has been spawned yet.
    events: Vec<u32>,
}

impl Particles {
    pub fn len(&self) -> usize {
        self.records.len() / self.stride
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// Returns the bits of one field of the particle with this rank, which is its position in birth order.
    pub fn bits(&self, rank: usize, column: &Column) -> Bits {
        column.read(&self.records[rank * self.stride..])
    }

    pub fn id(&self, rank: usize) -> u32 {
        self.bits(rank, self.program.layout.core("id"))[0]
    }

    /// Returns the position in birth order of the particle with this id, if it is alive.
    pub fn rank_of(&self, id: u32) -> Option<usize> {
        let word = self.program.layout.core("id").word_offset?;
        self.records.chunks(self.stride).position(|record| record[word] == id)
    }

    /// Returns a copy of the particles with these ranks, in this order, without their trails and events.
    pub fn subset(&self, ranks: &[u32]) -> Self {
        let records = ranks
            .iter()
            .flat_map(|rank| &self.records[*rank as usize * self.stride..][..self.stride])
            .copied()
            .collect();
        Self { program: Arc::clone(&self.program), records, trails: Vec::new(), events: Vec::new(), ..*self }
    }

    /// Appends at most `max_count` particles of `other`, at an even stride. Both sets must come from the same emitter.
    pub fn append_sample(&mut self, other: &Self, max_count: usize) {
        self.records
            .extend(other.records.chunks(self.stride).step_by(other.len().div_ceil(max_count).max(1)).flatten());
    }

    /// Returns one field of every particle, converted to floats and padded with zeros.
    pub fn values<'a>(&'a self, column: &'a Column) -> impl Iterator<Item = Vec4> + 'a {
        (0..self.len()).map(|rank| Vec4::from(self.bits(rank, column).map(|word| column.ty.number(word) as f32)))
    }

    /// Returns the named field of `VfxParticle` for every particle.
    pub fn field(&self, name: &str) -> Vec<Vec4> {
        self.values(self.program.layout.core(name)).collect()
    }

    /// Returns a particle's recorded positions in the emitter's trail with index `trail`, oldest first.
    #[cfg(test)]
    pub fn trail(&self, trail: usize, rank: usize) -> Vec<glam::Vec3> {
        self.trails[trail][rank].iter().map(|point| glam::Vec3::from(point.map(f32::from_bits))).collect()
    }

    /// Returns the content hash, prefixed with the indices of the player and the emitter.
    pub fn digest(&self) -> Option<Vec<u8>> {
        let owner = [self.player as u32, self.emitter as u32];
        self.content_hash().map(|contents| [bytemuck::cast_slice(&owner), &contents[..]].concat())
    }

    /// Hashes the value of every field, whether it is stored or not, so that the pool's layout makes no difference.
    /// Returns `None` if there is neither a particle nor an event.
    pub fn content_hash(&self) -> Option<[u8; 32]> {
        if self.is_empty() && self.events.is_empty() {
            return None;
        }
        let mut hasher = Sha256::new();
        let mut words = vec![self.len() as u32];
        for rank in 0..self.len() {
            for column in &self.program.layout.columns {
                words.extend_from_slice(&self.bits(rank, column)[..column.ty.width()]);
            }
            words.push(self.generation.map_or(0, |word| self.records[rank * self.stride + word]));
            for history in self.trails.iter().map(|trail| &trail[rank]) {
                words.push(history.len() as u32);
                words.extend_from_slice(history.as_flattened());
            }
            hasher.update(bytemuck::cast_slice(&words));
            words.clear();
        }
        hasher.update(bytemuck::cast_slice(&self.events));
        Some(hasher.finalize().into())
    }
}

/// Hashes the fields and trail histories of all live particles, and the pending events.
pub fn state_hash(populations: &[Particles]) -> String {
    fingerprint(populations.par_iter().filter_map(Particles::digest).collect::<Vec<_>>())
}

/// A readback is closed once it is larger than this. Many small emitters then share one readback, while large ones do
/// not have to fit in one buffer together.
const READBACK_SPLIT_BYTES: u64 = 32 << 20;

/// A readback of particles that may still be in flight. It carries its own layout, so it can be decoded even after the
/// simulation has changed.
pub struct ParticleReadback {
    batches: Vec<(Readback, Vec<SegmentLayout>)>,
}

/// Describes the part of a readback that belongs to one emitter of one player.
struct SegmentLayout {
    player: usize,
    emitter: usize,
    program: Arc<Program>,
    lanes: Lanes,
    trails: Vec<TrailLayout>,
    /// The length in cells of each copied range, in order: the index, the records, each trail's history, and each
    /// queue's header and events.
    part_cells: Vec<usize>,
}

struct TrailLayout {
    points: u32,
    row_word: u32,
}

impl ParticleReadback {
    /// Renumbers the players from 0, in the order in which they are read.
    pub fn renumbered(mut self) -> Self {
        let mut players = 0;
        for layout in self.batches.iter_mut().flat_map(|(_, layouts)| layouts) {
            players += usize::from(layout.emitter == 0);
            layout.player = players - 1;
        }
        self
    }

    /// Blocks until the readback has finished, and decodes it; see [`Readback::take`].
    pub fn take(self) -> Result<Vec<Particles>> {
        let mut populations = Vec::new();
        for (readback, layouts) in self.batches {
            readback.decode(|words| {
                let mut rest: &[[u32; 4]] = bytemuck::cast_slice(words);
                for layout in layouts {
                    let parts = layout.part_cells.iter().map(|cells| rest.split_off(..*cells).unwrap_or_default());
                    populations.push(unpack(&layout, &parts.collect::<Vec<_>>()));
                }
            })?;
        }
        Ok(populations)
    }
}

impl Simulation {
    /// Reads the particles of every emitter for which `wanted(player, emitter)` is true, and makes the counters exact.
    /// This blocks on the GPU, so it is only for a host that can wait.
    pub fn read_particles_now(
        &mut self,
        recorder: &mut Recorder<'_>,
        wanted: impl Fn(usize, usize) -> bool,
    ) -> Result<Vec<Particles>> {
        // Exact counters tighten the bounds, so that only the slots in use are copied.
        self.read_counters_now(recorder)?;
        let players = self.counters.iter().enumerate();
        let emitters = players.flat_map(|(player, emitters)| (0..emitters.len()).map(move |emitter| (player, emitter)));
        let reading =
            self.start_reading_particles(recorder, emitters.filter(|&(player, emitter)| wanted(player, emitter)));
        recorder.flush()?;
        reading.take()
    }

    /// Records copies of the particles of `emitters`, which yields pairs of a player index and an emitter index.
    pub fn start_reading_particles(
        &self,
        recorder: &mut Recorder<'_>,
        emitters: impl Iterator<Item = (usize, usize)>,
    ) -> ParticleReadback {
        let mut emitters = emitters.peekable();
        let mut batches = Vec::new();
        let mut layouts = Vec::new();
        let mut parts = Vec::new();
        let mut bytes = 0;
        while let Some((player, emitter)) = emitters.next() {
            let pool = &self.pools[self.locate(player, emitter).0];
            let ranges = self.copy_ranges(player, emitter);
            let trails = pool.trails.iter().flatten();
            bytes += ranges.iter().map(|(_, range)| range.end - range.start).sum::<u64>();
            layouts.push(SegmentLayout {
                player,
                emitter,
                program: Arc::clone(&pool.emitter().program),
                lanes: pool.lanes,
                trails: trails.map(|trail| TrailLayout { points: trail.points, row_word: trail.row_word }).collect(),
                part_cells: ranges.iter().map(|(_, range)| ((range.end - range.start) / CELL_BYTES) as usize).collect(),
            });
            parts.extend(ranges);
            if bytes > READBACK_SPLIT_BYTES || emitters.peek().is_none() {
                batches
                    .push((Readback::of_buffers(recorder, &std::mem::take(&mut parts)), std::mem::take(&mut layouts)));
                bytes = 0;
            }
        }
        ParticleReadback { batches }
    }

    /// Returns the buffer ranges to copy for one emitter of one player, in the order of [`SegmentLayout::part_cells`].
    fn copy_ranges(&self, player: usize, emitter: usize) -> Vec<(&wgpu::Buffer, std::ops::Range<u64>)> {
        let (pool, segment_index) = self.locate(player, emitter);
        let pool = &self.pools[pool];
        let effect = &self.effects[self.player_slot(player).effect];
        let segment = &pool.segments[segment_index];
        let cells = |start: u64, length: u64| {
            if segment.alive_bound == 0 { 0..0 } else { start * CELL_BYTES..(start + length) * CELL_BYTES }
        };
        let buffer = &pool.buffers[segment.buffer_index];
        let mut parts = vec![
            (buffer, cells(segment.index_offset.into(), index_cells(segment.workgroup_count()))),
            (buffer, cells(segment.records_offset.into(), pool.record_cells(segment.workgroup_count()))),
        ];
        parts.extend(pool.trails.iter().flatten().map(|trail| {
            let length = u64::from(trail.rows) * u64::from(trail.points + 1);
            (&trail.history, cells(segment_index as u64 * length, length))
        }));
        let queues = &effect.queues;
        let links = (0..queues.links.len()).filter(|&link| queues.links[link].parent == emitter);
        for link in links {
            let bytes = queues.queue_bytes(&effect.queue_bounds, segment_index, link);
            parts.extend([(&queues.buffer, bytes.header), (&queues.buffer, bytes.events)]);
        }
        parts
    }
}

/// Decodes the copied ranges of one segment into a dense list of its live particles.
fn unpack(layout: &SegmentLayout, parts: &[&[[u32; 4]]]) -> Particles {
    let [index, cells, rest @ ..] = parts else { unreachable!("every segment has an index and records") };
    let block = BLOCK_SIZE as usize;
    let lanes = layout.lanes.total as usize;
    let [slots, alive, ..] = index.first().copied().unwrap_or_default();
    // The index entry of block `b` is at cell `4 + 4 * b`, and starts with one bit for each of the block's 256 slots.
    let is_alive =
        |slot: &usize| index[4 + slot / block * 4..].as_flattened()[slot % block / 32] >> (slot % 32) & 1 == 1;
    let mut records = Vec::with_capacity(alive as usize * lanes);
    for slot in (0..slots as usize).filter(is_alive) {
        records.extend((0..lanes).map(|lane| cells[(slot / block * lanes + lane) * block + slot % block]));
    }
    let records = records.into_flattened();
    let (histories, queues) = rest.split_at(layout.trails.len());
    let trails = layout.trails.iter().zip(histories).map(|(trail, history)| {
        let rows = records.chunks(lanes * 4).map(|record| record[trail.row_word as usize]);
        rows.map(|row| history_row(history, trail.points, row)).collect()
    });
    // The first word of a queue's header is the number of events in the queue.
    let events = queues
        .as_chunks()
        .0
        .iter()
        .flat_map(|[header, events]| events.iter().take(header[0][0] as usize * EVENT_CELLS as usize));
    Particles {
        player: layout.player,
        emitter: layout.emitter,
        program: Arc::clone(&layout.program),
        stride: lanes * 4,
        generation: (layout.lanes.channels > 0).then_some(layout.lanes.event as usize * 4 + 1),
        events: events.flatten().copied().collect(),
        trails: trails.collect(),
        records,
    }
}
