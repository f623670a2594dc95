//! Keeps the simulation's CPU copy of the counters up to date through a few small asynchronous readbacks, so that
//! playback never waits for the GPU.

use super::{
    counters::{CounterReadback, EffectLayout},
    layout::SegmentState,
    simulation::Simulation,
};
use crate::{
    effect::diagnostic::Result,
    engine::{
        gpu::{Readback, Recorder},
        runtime::Counters,
    },
};

const MAX_READBACKS_IN_FLIGHT: usize = 3;

/// Each pool costs one buffer copy. With more pools than this, some requests are skipped, so that the average number
/// of copies for each request stays below it.
const MAX_POOLS_PER_REQUEST: usize = 64;

impl Simulation {
    /// Returns the newest counters that have arrived from the GPU, by player and then by emitter.
    pub fn counters(&self) -> &[Vec<Counters>] {
        &self.counters
    }

    /// Returns how many ticks had run when the newest counters were copied.
    pub fn counters_tick(&self) -> u32 {
        self.counters_tick
    }

    /// Tells the simulation how many ticks have run, including those in which no emitter did anything.
    pub fn set_ticks_run(&mut self, ticks: u32) {
        self.ticks_run = ticks;
    }

    /// Applies the counter readbacks that have finished, without waiting for the others.
    pub fn collect_counters(&mut self) -> Result<()> {
        while let Some(reading) = self.counter_readbacks.pop_front_if(|reading| reading.readback.is_ready()) {
            self.apply_readback(reading)?;
        }
        Ok(())
    }

    /// Starts a readback of the current counters, unless too many are in flight already.
    pub fn request_counters(&mut self, recorder: &mut Recorder<'_>) {
        self.counter_requests += 1;
        if self.counter_readbacks.len() < MAX_READBACKS_IN_FLIGHT
            && self.counter_requests.is_multiple_of(self.pools.len() / MAX_POOLS_PER_REQUEST + 1)
        {
            let reading = self.start_reading_counters(recorder);
            self.counter_readbacks.push_back(reading);
        }
    }

    /// Reads the exact current counters. This blocks on the GPU, so it is only for a host that can wait.
    pub fn read_counters_now(&mut self, recorder: &mut Recorder<'_>) -> Result<()> {
        self.counter_readbacks.clear();
        let reading = self.start_reading_counters(recorder);
        recorder.flush()?;
        self.apply_readback(reading)
    }

    /// Records a copy of every segment state and event queue header.
    pub fn start_reading_counters(&self, recorder: &mut Recorder<'_>) -> CounterReadback {
        let states =
            self.pools.iter().map(|pool| (&pool.states, 0..(pool.segments.len() * size_of::<SegmentState>()) as u64));
        let headers = self.effects.iter().map(|effect| (&effect.queues.buffer, effect.queues.header_bytes()));
        let mut next_state = 0;
        let mut next_header = 0;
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
        CounterReadback {
            tick: self.ticks_run,
            readback: Readback::of_buffers(recorder, &states.chain(headers).collect::<Vec<_>>()),
            requested_spawns: self
                .pools
                .iter()
                .map(|pool| pool.segments.iter().map(|segment| segment.requested_spawns).collect())
                .collect(),
            effects: effects.collect(),
        }
    }

    /// Stores the counters of a readback, and uses them to tighten each segment's bound and each pool's cost estimate.
    fn apply_readback(&mut self, reading: CounterReadback) -> Result<()> {
        let tick = reading.tick;
        let requested_spawns = reading.requested_spawns.clone();
        let values = reading.take()?;
        self.counters_tick = tick;
        self.failed_leap = values.states.iter().filter_map(|state| state.first_failed_leap.checked_sub(1)).min();
        let mut states = &values.states[..];
        for (pool, requested_spawns) in self.pools.iter_mut().zip(requested_spawns) {
            let pool_states = states.split_off(..requested_spawns.len()).unwrap_or_default();
            for ((segment, state), requested_spawns) in pool.segments.iter_mut().zip(pool_states).zip(requested_spawns)
            {
                segment.alive_bound = u64::from(segment.alive_bound)
                    .min(u64::from(state.slots) + segment.requested_spawns - requested_spawns)
                    as u32;
            }
            pool.note_room_for_leaps(pool_states);
            let have_spawned = pool_states.iter().filter(|state| state.spawned != [0; 2]);
            pool.max_loop_iterations =
                pool.max_loop_iterations.max(have_spawned.map(|state| state.max_loop_iterations).max());
        }
        for (slot, counters) in self.players.iter().zip(&mut self.counters) {
            // A readback from before the player was added shows the segment's previous owner.
            if let Some(slot) = slot.filter(|slot| slot.added_at_tick == 0 || slot.added_at_tick < tick) {
                counters.clear();
                counters.extend(values.of_player(slot));
            }
        }
        Ok(())
    }
}
