//! Reads live particles back from the GPU, for dumps, hashes and framing.

use std::sync::Arc;

use glam::Vec4;
use sha2::{Digest, Sha256};

use super::{
    Simulation,
    pool::{CELL, Pool, index_cells},
};
use crate::{
    cook::{Bits, Column, Program},
    diagnostic::Outcome,
    gpu::{BLOCK, Readback},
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

impl Simulation {
    /// Waits for the particles of each player's emitter that `wanted` picks. The counters become exact too.
    pub fn read_particles(&mut self, wanted: impl Fn(usize, usize) -> bool) -> Outcome<Vec<Particles>> {
        self.read_counters()?;
        let seats = self
            .counters
            .iter()
            .enumerate()
            .flat_map(|(player, emitters)| (0..emitters.len()).map(move |emitter| (player, emitter)));
        let mut all = Vec::new();
        // Many small emitters share one wait, and large ones do not share one buffer.
        let (mut batch, mut bytes) = (Vec::new(), 0);
        for (player, emitter) in seats.filter(|(player, emitter)| wanted(*player, *emitter)) {
            let parts = self.parts(player, emitter);
            bytes += parts.iter().map(|(_, range)| range.end - range.start).sum::<u64>();
            batch.push((player, emitter, parts));
            if bytes > 32 << 20 {
                self.read_batch(&std::mem::take(&mut batch), &mut all)?;
                bytes = 0;
            }
        }
        self.read_batch(&batch, &mut all)?;
        Ok(all)
    }

    /// The index, the records, each trail's history and each queue, in that order.
    fn parts(&self, player: usize, emitter: usize) -> Vec<Part<'_>> {
        let (pool, at) = self.seat(player, emitter);
        let (pool, counters) = (&self.pools[pool], &self.counters[player][emitter]);
        let (segment, is_empty) = (&pool.segments[at], counters.alive == 0);
        let cells = |start: u64, length: u64| if is_empty { 0..0 } else { start * CELL..(start + length) * CELL };
        let side = &pool.sides[segment.side];
        let mut parts = vec![
            (side, cells(segment.start.into(), index_cells(segment.groups()))),
            (side, cells(segment.records.into(), pool.record_cells(segment.groups()))),
        ];
        parts.extend(pool.trails.iter().flatten().map(|trail| {
            let length = u64::from(trail.rows) * u64::from(trail.points + 1);
            (&trail.history, cells(at as u64 * length, length))
        }));
        let effect = self.show.cast[player];
        let queues = &self.queues[effect];
        let links = (0..queues.links.len()).filter(|&link| queues.links[link].parent == emitter).zip(&counters.links);
        parts.extend(links.map(|(link, counted)| {
            (&queues.buffer, queues.waiting_bytes(&self.waiting[effect], at, link, counted.length))
        }));
        parts
    }

    fn read_batch(&self, batch: &[(usize, usize, Vec<Part<'_>>)], all: &mut Vec<Particles>) -> Outcome<()> {
        let gpu = &self.kernels.gpu;
        let parts: Vec<_> = batch.iter().flat_map(|(_, _, parts)| parts.iter().cloned()).collect();
        let words = Readback::of_buffers(gpu, &parts).wait(gpu)?;
        let mut rest: &[[u32; 4]] = bytemuck::cast_slice(&words);
        for (player, emitter, parts) in batch {
            let mut next = |(_, range): &Part<'_>| {
                rest.split_off(..((range.end - range.start) / CELL) as usize).unwrap_or_default()
            };
            let parts: Vec<_> = parts.iter().map(&mut next).collect();
            all.push(unpack(&self.pools[self.seat(*player, *emitter).0], *player, *emitter, &parts));
        }
        Ok(())
    }
}

type Part<'a> = (&'a wgpu::Buffer, std::ops::Range<u64>);

fn unpack(pool: &Pool, player: usize, emitter: usize, parts: &[&[[u32; 4]]]) -> Particles {
    let (index, cells, block, lanes) = (parts[0], parts[1], BLOCK as usize, pool.lanes.total as usize);
    let [slots, alive, ..] = index.first().copied().unwrap_or_default();
    // The entry of block b is at cell 4 + 4 b, and starts with its 256 bits.
    let is_alive =
        |slot: &usize| index[4 + slot / block * 4..].as_flattened()[slot % block / 32] >> (slot % 32) & 1 == 1;
    let mut records = Vec::with_capacity(alive as usize * lanes * 4);
    for slot in (0..slots as usize).filter(is_alive) {
        records.extend((0..lanes).flat_map(|lane| cells[(slot / block * lanes + lane) * block + slot % block]));
    }
    let trails: Vec<Vec<_>> = pool
        .trails
        .iter()
        .flatten()
        .zip(&parts[2..])
        .map(|(trail, history)| {
            records.chunks(lanes * 4).map(|record| trail.row(history, record[trail.row_word as usize])).collect()
        })
        .collect();
    Particles {
        player,
        emitter,
        program: Arc::clone(&pool.emitter().program),
        stride: lanes * 4,
        generation: (pool.lanes.channels > 0).then_some(pool.lanes.event as usize * 4 + 1),
        events: parts[2 + trails.len()..].concat().into_flattened(),
        records,
        trails,
    }
}
