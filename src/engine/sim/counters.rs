//! Copies the GPU's particle and event counters to the CPU, and decodes them for each player.

use bytemuck::{Pod, Zeroable};

use super::{effect_pools::PlayerSlot, layout::SegmentState};
use crate::{
    effect::diagnostic::Result,
    engine::{
        gpu::Readback,
        runtime::{Counters, LinkCounters},
    },
};

/// A readback of all counters that may still be in flight. It carries its own layout, so it can be decoded even after
/// the simulation has changed.
pub struct CounterReadback {
    pub(super) readback: Readback,
    /// The number of ticks that had run when the copy was recorded.
    pub(super) tick: u32,
    /// For each pool and segment, the value of `Segment::requested_spawns` when the copy was recorded.
    pub(super) requested_spawns: Vec<Vec<u64>>,
    pub(super) effects: Vec<EffectLayout>,
}

/// The location of one effect's counters in a readback.
pub(super) struct EffectLayout {
    pub(super) emitters: usize,
    pub(super) segments: usize,
    /// The indices of the effect's first segment state and of its first queue header.
    pub(super) first_state: usize,
    pub(super) first_header: usize,
    /// For each event link, the emitter that raises its events.
    pub(super) link_parents: Vec<usize>,
}

/// The header of an event queue, as `events.wgsl` lays it out.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct QueueHeader {
    length: u32,
    unused: [u32; 3],
    raised: [u32; 2],
    dropped: [u32; 2],
}

/// The contents of a counter readback that has finished.
pub struct CounterValues {
    pub(super) states: Vec<SegmentState>,
    headers: Vec<QueueHeader>,
    effects: Vec<EffectLayout>,
}

/// Joins the two words of a 64-bit GPU counter.
pub(super) fn join_words([low, high]: [u32; 2]) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

impl CounterReadback {
    /// Blocks until the readback has finished, and decodes it; see [`Readback::take`].
    pub fn take(self) -> Result<CounterValues> {
        let words = self.readback.take()?;
        let segments: usize = self.requested_spawns.iter().map(Vec::len).sum();
        let (states, headers) = words.split_at(segments * size_of::<SegmentState>() / 4);
        let (states, headers) = (bytemuck::cast_slice(states).to_vec(), bytemuck::cast_slice(headers).to_vec());
        Ok(CounterValues { states, headers, effects: self.effects })
    }
}

impl CounterValues {
    /// Returns the counters of each emitter of a player. The player must have existed when the copy was recorded.
    pub fn of_player(&self, slot: PlayerSlot) -> impl Iterator<Item = Counters> {
        let layout = &self.effects[slot.effect];
        let headers = &self.headers[layout.first_header + slot.segment * layout.link_parents.len()..];
        (0..layout.emitters).map(move |emitter| {
            let state = &self.states[layout.first_state + emitter * layout.segments + slot.segment];
            let links = layout.link_parents.iter().zip(headers).filter(|(parent, _)| **parent == emitter);
            let links = links.map(|(_, header)| LinkCounters {
                raised: join_words(header.raised),
                dropped: join_words(header.dropped),
                length: header.length,
            });
            Counters {
                alive: state.alive,
                peak_alive: state.peak_alive,
                spawned: join_words(state.spawned),
                dropped: join_words(state.dropped),
                most_missing: state.peak_shortfall.into(),
                longest_life: state.longest_life,
                loop_mark: Some(state.loop_mark).filter(|mark| *mark != 0),
                refused_events: state.refused_events,
                first_fault: state.first_fault.checked_sub(1),
                links: links.collect(),
            }
        })
    }
}
