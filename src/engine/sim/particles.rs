//! Reads live particles back from the GPU, for dumps, hashes and framing.

use std::sync::Arc;

use glam::Vec4;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::{
    Simulation,
    events::EVENT_CELLS,
    pool::{CELL, Lanes, index_cells},
    trails::history_row,
};
use crate::{
    cook::{Bits, Column, Program, fingerprint},
    diagnostic::Outcome,
    engine::gpu::{BLOCK, Readback, Recorder},
};

/// The live particles of one emitter of one player, in birth order.
#[derive(Clone)]
pub struct Particles {
    pub player: usize,
    pub emitter: usize,
    pub program: Arc<Program>,
    /// The words of one record.
    stride: usize,
    records: Vec<u32>,
    /// The word that holds a particle's generation, where that matters.
    generation: Option<usize>,
    /// For each trail renderer and particle, its positions from the oldest.
    trails: Vec<Vec<Vec<[u32; 3]>>>,
    /// The events that it has raised and that no child has been born from yet.
    events: Vec<u32>,
}

impl Particles {
    pub fn len(&self) -> usize {
        self.records.len() / self.stride
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// One field of the particle with this rank.
    pub fn bits(&self, rank: usize, column: &Column) -> Bits {
        column.read(&self.records[rank * self.stride..])
    }

    pub fn id(&self, rank: usize) -> u32 {
        self.bits(rank, self.program.record.core("id"))[0]
    }

    pub fn rank_of(&self, id: u32) -> Option<usize> {
        let word = self.program.record.core("id").word?;
        self.records.chunks(self.stride).position(|record| record[word] == id)
    }

    /// The particles with these ranks, in this order, without their trails and events.
    pub fn only(&self, ranks: &[u32]) -> Self {
        let records = ranks
            .iter()
            .flat_map(|rank| &self.records[*rank as usize * self.stride..][..self.stride])
            .copied()
            .collect();
        Self { program: Arc::clone(&self.program), records, trails: Vec::new(), events: Vec::new(), ..*self }
    }

    /// Adds at most `most` of `other`, spread evenly. Both must be of one emitter.
    pub fn add_some(&mut self, other: &Self, most: usize) {
        self.records.extend(other.records.chunks(self.stride).step_by(other.len().div_ceil(most).max(1)).flatten());
    }

    /// One field of every particle, as floats and then zeros.
    pub fn values<'a>(&'a self, column: &'a Column) -> impl Iterator<Item = Vec4> + 'a {
        (0..self.len()).map(|rank| Vec4::from(self.bits(rank, column).map(|word| column.ty.number(word) as f32)))
    }

    /// A field of `VfxParticle` for every particle.
    pub fn field(&self, name: &str) -> Vec<Vec4> {
        self.values(self.program.record.core(name)).collect()
    }

    /// The history of a particle in the emitter's `trail`th trail, oldest first.
    #[cfg(test)]
    pub fn trail(&self, trail: usize, rank: usize) -> Vec<glam::Vec3> {
        self.trails[trail][rank].iter().map(|point| glam::Vec3::from(point.map(f32::from_bits))).collect()
    }

    /// Like [`Particles::contents`], and covers whose they are too.
    pub fn digest(&self) -> Option<Vec<u8>> {
        let owner = [self.player as u32, self.emitter as u32];
        self.contents().map(|contents| [bytemuck::cast_slice(&owner), &contents[..]].concat())
    }

    /// A hash of every value, whether stored or not, so the layout of a pool makes no difference.
    /// `None` where there is neither a particle nor an event.
    pub fn contents(&self) -> Option<[u8; 32]> {
        if self.is_empty() && self.events.is_empty() {
            return None;
        }
        let mut hasher = Sha256::new();
        let mut words = vec![self.len() as u32];
        for rank in 0..self.len() {
            for column in &self.program.record.columns {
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

/// A hash of every live particle's values, trail history and pending events.
pub fn state_hash(populations: &[Particles]) -> String {
    fingerprint(populations.par_iter().filter_map(Particles::digest).collect::<Vec<_>>())
}

/// Many small emitters share one readback, and large ones do not share one buffer.
const READBACK_BYTES: u64 = 32 << 20;

/// Particles on their way from the GPU. It holds all that is needed to make sense of them.
pub struct ParticleReading {
    batches: Vec<(Readback, Vec<SegmentLayout>)>,
}

/// What is read of one emitter of one player.
struct SegmentLayout {
    player: usize,
    emitter: usize,
    program: Arc<Program>,
    lanes: Lanes,
    trails: Vec<TrailLayout>,
    /// The cells of each part: the index, the records, each trail's history, and each queue's header and events.
    part_cells: Vec<usize>,
}

struct TrailLayout {
    points: u32,
    row_word: u32,
}

impl ParticleReading {
    /// Numbers the players from 0, in the order in which they are read.
    pub fn renumbered(mut self) -> Self {
        let mut players = 0;
        for layout in self.batches.iter_mut().flat_map(|(_, layouts)| layouts) {
            players += usize::from(layout.emitter == 0);
            layout.player = players - 1;
        }
        self
    }

    /// Blocks until they have arrived; see [`Readback::take`].
    pub fn take(self) -> Outcome<Vec<Particles>> {
        let mut all = Vec::new();
        for (readback, layouts) in self.batches {
            let words = readback.take()?;
            let mut rest: &[[u32; 4]] = bytemuck::cast_slice(&words);
            for layout in layouts {
                let parts = layout.part_cells.iter().map(|cells| rest.split_off(..*cells).unwrap_or_default());
                all.push(unpack(&layout, &parts.collect::<Vec<_>>()));
            }
        }
        Ok(all)
    }
}

impl Simulation {
    /// Reads the particles of each player's emitter that `wanted` picks, and makes the counters exact.
    /// Only for a host that can wait.
    pub fn read_particles_now(
        &mut self,
        recorder: &mut Recorder<'_>,
        wanted: impl Fn(usize, usize) -> bool,
    ) -> Outcome<Vec<Particles>> {
        // Exact counters tighten the bounds, so that only the slots in use are copied.
        self.read_counters_now(recorder)?;
        let players = self.counters.iter().enumerate();
        let emitters = players.flat_map(|(player, emitters)| (0..emitters.len()).map(move |emitter| (player, emitter)));
        let reading =
            self.start_reading_particles(recorder, emitters.filter(|&(player, emitter)| wanted(player, emitter)));
        recorder.flush()?;
        reading.take()
    }

    /// `emitters` gives a player and one of its emitters at a time.
    pub fn start_reading_particles(
        &self,
        recorder: &mut Recorder<'_>,
        emitters: impl Iterator<Item = (usize, usize)>,
    ) -> ParticleReading {
        let mut emitters = emitters.peekable();
        let (mut batches, mut layouts, mut parts, mut bytes) = (Vec::new(), Vec::new(), Vec::new(), 0);
        while let Some((player, emitter)) = emitters.next() {
            let (pool, own) = (&self.pools[self.seat(player, emitter).0], self.parts(player, emitter));
            let trails = pool.trails.iter().flatten();
            bytes += own.iter().map(|(_, range)| range.end - range.start).sum::<u64>();
            layouts.push(SegmentLayout {
                player,
                emitter,
                program: Arc::clone(&pool.emitter().program),
                lanes: pool.lanes,
                trails: trails.map(|trail| TrailLayout { points: trail.points, row_word: trail.row_word }).collect(),
                part_cells: own.iter().map(|(_, range)| ((range.end - range.start) / CELL) as usize).collect(),
            });
            parts.extend(own);
            if bytes > READBACK_BYTES || emitters.peek().is_none() {
                batches
                    .push((Readback::of_buffers(recorder, &std::mem::take(&mut parts)), std::mem::take(&mut layouts)));
                bytes = 0;
            }
        }
        ParticleReading { batches }
    }

    /// The buffers and ranges of [`SegmentLayout::part_cells`].
    fn parts(&self, player: usize, emitter: usize) -> Vec<(&wgpu::Buffer, std::ops::Range<u64>)> {
        let (pool, at) = self.seat(player, emitter);
        let (pool, effect) = (&self.pools[pool], &self.effects[self.slot(player).effect]);
        let segment = &pool.segments[at];
        let cells =
            |start: u64, length: u64| if segment.bound == 0 { 0..0 } else { start * CELL..(start + length) * CELL };
        let side = &pool.sides[segment.side];
        let mut parts = vec![
            (side, cells(segment.start.into(), index_cells(segment.groups()))),
            (side, cells(segment.records.into(), pool.record_cells(segment.groups()))),
        ];
        parts.extend(pool.trails.iter().flatten().map(|trail| {
            let length = u64::from(trail.rows) * u64::from(trail.points + 1);
            (&trail.history, cells(at as u64 * length, length))
        }));
        let queues = &effect.queues;
        let links = (0..queues.links.len()).filter(|&link| queues.links[link].parent == emitter);
        parts.extend(
            links.flat_map(|link| queues.queue_bytes(&effect.waiting, at, link)).map(|bytes| (&queues.buffer, bytes)),
        );
        parts
    }
}

fn unpack(layout: &SegmentLayout, parts: &[&[[u32; 4]]]) -> Particles {
    let (index, cells, block, lanes) = (parts[0], parts[1], BLOCK as usize, layout.lanes.total as usize);
    let [slots, alive, ..] = index.first().copied().unwrap_or_default();
    // The entry of block b is at cell 4 + 4 b, and starts with its 256 bits.
    let is_alive =
        |slot: &usize| index[4 + slot / block * 4..].as_flattened()[slot % block / 32] >> (slot % 32) & 1 == 1;
    let mut records = Vec::with_capacity(alive as usize * lanes * 4);
    for slot in (0..slots as usize).filter(is_alive) {
        records.extend((0..lanes).flat_map(|lane| cells[(slot / block * lanes + lane) * block + slot % block]));
    }
    let (histories, queues) = parts[2..].split_at(layout.trails.len());
    let trails = layout.trails.iter().zip(histories).map(|(trail, history)| {
        let rows = records.chunks(lanes * 4).map(|record| record[trail.row_word as usize]);
        rows.map(|row| history_row(history, trail.points, row)).collect()
    });
    // A queue's header starts with how many events it holds.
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
