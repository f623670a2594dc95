//! Reads the GPU's counters through a ring of small readbacks, so that playing never waits for them.

use bytemuck::{Pod, Zeroable};

use super::{Simulation, simulation::PlayerSlot};
use crate::{
    diagnostic::Outcome,
    engine::gpu::{Readback, Recorder},
    runtime::{Counters, LinkCounters},
};

const RING: usize = 3;
/// Each pool costs a copy, so where there are more than this, they are not asked on every request.
const POOLS_A_REQUEST: usize = 64;

/// The twin of `State` in `job.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct State {
    spawned: [u32; 2],
    dropped: [u32; 2],
    slots: u32,
    alive: u32,
    peak_alive: u32,
    longest_life: f32,
    lately_dropped: [u32; 2],
    window_age: f32,
    most_missing: u32,
    children: u32,
    is_stopped: u32,
    loop_mark: u32,
    refused_events: u32,
    new_loop_mark: u32,
    new_refused_events: u32,
    first_fault: u32,
    most_turns: u32,
}

/// Counters on their way from the GPU. It holds all that is needed to make sense of them.
pub struct CounterReading {
    readback: Readback,
    /// How many ticks had run.
    tick: u32,
    /// For each pool, how many spawns each segment had been asked for.
    asked: Vec<Vec<u64>>,
    effects: Vec<EffectLayout>,
}

/// Where one effect's counters are in a reading.
struct EffectLayout {
    emitters: usize,
    segments: usize,
    /// The index of its first state and of its first queue's header.
    first_state: usize,
    first_header: usize,
    /// The emitter that raises the events of each link.
    link_parents: Vec<usize>,
}

/// The twin of a queue's header in `events.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct QueueHeader {
    length: u32,
    unused: [u32; 3],
    raised: [u32; 2],
    dropped: [u32; 2],
}

/// A reading that has arrived.
pub struct CounterValues {
    states: Vec<State>,
    headers: Vec<QueueHeader>,
    effects: Vec<EffectLayout>,
}

fn wide([low, high]: [u32; 2]) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

impl CounterReading {
    /// Blocks until it has arrived; see [`Readback::take`].
    pub fn take(self) -> Outcome<CounterValues> {
        let words = self.readback.take()?;
        let segments: usize = self.asked.iter().map(Vec::len).sum();
        let (states, headers) = words.split_at(segments * size_of::<State>() / 4);
        let (states, headers) = (bytemuck::cast_slice(states).to_vec(), bytemuck::cast_slice(headers).to_vec());
        Ok(CounterValues { states, headers, effects: self.effects })
    }
}

impl CounterValues {
    /// The counters of each emitter of a player that was there when they were read.
    pub fn of_player(&self, slot: PlayerSlot) -> impl Iterator<Item = Counters> {
        let layout = &self.effects[slot.effect];
        let headers = &self.headers[layout.first_header + slot.segment * layout.link_parents.len()..];
        (0..layout.emitters).map(move |emitter| {
            let state = &self.states[layout.first_state + emitter * layout.segments + slot.segment];
            let links = layout.link_parents.iter().zip(headers).filter(|(parent, _)| **parent == emitter);
            let links = links.map(|(_, header)| LinkCounters {
                raised: wide(header.raised),
                dropped: wide(header.dropped),
                length: header.length,
            });
            Counters {
                alive: state.alive,
                peak_alive: state.peak_alive,
                spawned: wide(state.spawned),
                dropped: wide(state.dropped),
                most_missing: state.most_missing.into(),
                longest_life: state.longest_life,
                loop_mark: Some(state.loop_mark).filter(|mark| *mark != 0),
                refused_events: state.refused_events,
                first_fault: state.first_fault.checked_sub(1),
                links: links.collect(),
            }
        })
    }
}

impl Simulation {
    /// The newest counters that have arrived, for each emitter of each player.
    pub fn counters(&self) -> &[Vec<Counters>] {
        &self.counters
    }

    /// How many ticks had run when those were taken.
    pub fn counted_at(&self) -> u32 {
        self.counted_at
    }

    /// Says how many ticks have run, idle ones included.
    pub fn set_clock(&mut self, ticks: u32) {
        self.clock = ticks;
    }

    /// Takes the counters that have arrived.
    pub fn collect_counters(&mut self) -> Outcome<()> {
        while let Some(reading) = self.readings.pop_front_if(|reading| reading.readback.is_ready()) {
            self.apply_reading(reading)?;
        }
        Ok(())
    }

    /// Asks for the present counters, if the ring has room.
    pub fn request_counters(&mut self, recorder: &mut Recorder<'_>) {
        self.requests += 1;
        if self.readings.len() < RING && self.requests.is_multiple_of(self.pools.len() / POOLS_A_REQUEST + 1) {
            let reading = self.start_reading_counters(recorder);
            self.readings.push_back(reading);
        }
    }

    /// Makes the counters exact. Only for a host that can wait.
    pub fn read_counters_now(&mut self, recorder: &mut Recorder<'_>) -> Outcome<()> {
        self.readings.clear();
        let reading = self.start_reading_counters(recorder);
        recorder.flush()?;
        self.apply_reading(reading)
    }

    pub fn start_reading_counters(&self, recorder: &mut Recorder<'_>) -> CounterReading {
        let states = self.pools.iter().map(|pool| (&pool.states, 0..(pool.segments.len() * size_of::<State>()) as u64));
        let headers = self.effects.iter().map(|effect| (&effect.queues.buffer, effect.queues.header_bytes()));
        let (mut next_state, mut next_header) = (0, 0);
        let effects = self.effects.iter().map(|effect| {
            let layout = EffectLayout {
                emitters: effect.pools.len(),
                segments: effect.segments,
                first_state: next_state,
                first_header: next_header,
                link_parents: effect.queues.links.iter().map(|link| link.parent).collect(),
            };
            next_state += layout.emitters * layout.segments;
            next_header += layout.link_parents.len() * layout.segments;
            layout
        });
        CounterReading {
            tick: self.clock,
            readback: Readback::of_buffers(recorder, &states.chain(headers).collect::<Vec<_>>()),
            asked: self.pools.iter().map(|pool| pool.segments.iter().map(|segment| segment.asked).collect()).collect(),
            effects: effects.collect(),
        }
    }

    fn apply_reading(&mut self, reading: CounterReading) -> Outcome<()> {
        let (tick, asked) = (reading.tick, reading.asked.clone());
        let values = reading.take()?;
        self.counted_at = tick;
        let mut states = &values.states[..];
        for (pool, asked) in self.pools.iter_mut().zip(asked) {
            let own = states.split_off(..asked.len()).unwrap_or_default();
            for ((segment, state), asked) in pool.segments.iter_mut().zip(own).zip(asked) {
                segment.bound = u64::from(segment.bound).min(u64::from(state.slots) + segment.asked - asked) as u32;
            }
            let tried = own.iter().filter(|state| state.spawned != [0; 2]);
            pool.most_turns = pool.most_turns.max(tried.map(|state| state.most_turns).max());
        }
        for (slot, counters) in self.players.iter().zip(&mut self.counters) {
            // An older reading shows whoever held the segment before.
            if let Some(slot) = slot.filter(|slot| slot.added_at == 0 || slot.added_at < tick) {
                counters.clear();
                counters.extend(values.of_player(slot));
            }
        }
        Ok(())
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::twin::assert_twins!(State, "engine/sim/job.wgsl", "State",
        spawned dropped slots alive peak_alive longest_life lately_dropped window_age most_missing children
        is_stopped loop_mark refused_events new_loop_mark new_refused_events first_fault most_turns);
}
