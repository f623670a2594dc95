//! Reads the GPU's counters through a ring of small readbacks, so that playing never waits for them.

use bytemuck::{Pod, Zeroable};

use super::Simulation;
use crate::{
    diagnostic::Outcome,
    gpu::Readback,
    runtime::{Counters, LinkCounters},
};

const RING: usize = 3;
/// Each pool costs a copy, so where there are more than this, they are not asked on every poll.
const POOLS_A_POLL: usize = 64;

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

/// Counters on their way, and how many spawns each segment had been asked for when they left.
pub(super) struct Reading {
    readback: Readback,
    asked: Vec<u64>,
    tick: u32,
}

fn wide([low, high]: [u32; 2]) -> u64 {
    u64::from(high) << 32 | u64::from(low)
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

    /// Takes the counters that have arrived, and asks for the present ones if the ring has room.
    pub fn poll_counters(&mut self) -> Outcome<()> {
        self.kernels.gpu.poll()?;
        while self.readings.front_mut().is_some_and(|reading| reading.readback.is_ready()) {
            self.take_oldest()?;
        }
        self.polls += 1;
        if self.readings.len() < RING && self.polls.is_multiple_of(self.pools.len() / POOLS_A_POLL + 1) {
            self.ask();
        }
        Ok(())
    }

    /// Like [`Simulation::poll_counters`], but waits while the ring is full, which keeps a long
    /// seek from running far ahead of the GPU.
    pub fn pace(&mut self) -> Outcome<()> {
        if self.readings.len() >= RING - 1 {
            self.take_oldest()?;
        }
        self.poll_counters()
    }

    /// Waits for the exact counters of the last tick.
    pub fn read_counters(&mut self) -> Outcome<()> {
        self.readings.clear();
        self.ask();
        self.take_oldest()
    }

    fn ask(&mut self) {
        let states = self.pools.iter().map(|pool| (&pool.states, 0..(pool.segments.len() * size_of::<State>()) as u64));
        let headers = self.queues.iter().map(|queues| (&queues.buffer, queues.header_bytes()));
        self.readings.push_back(Reading {
            tick: self.clock,
            readback: Readback::of_buffers(&self.kernels.gpu, &states.chain(headers).collect::<Vec<_>>()),
            asked: self.pools.iter().flat_map(|pool| &pool.segments).map(|segment| segment.asked).collect(),
        });
    }

    fn take_oldest(&mut self) -> Outcome<()> {
        let Some(Reading { readback, asked, tick }) = self.readings.pop_front() else { return Ok(()) };
        let words = readback.wait(&self.kernels.gpu)?;
        self.counted_at = tick;
        let (states, headers) = words.split_at(asked.len() * size_of::<State>() / 4);
        let (states, headers): (&[State], &[[[u32; 2]; 4]]) =
            (bytemuck::cast_slice(states), bytemuck::cast_slice(headers));

        let segments = self.pools.iter_mut().flat_map(|pool| &mut pool.segments);
        for ((segment, state), asked) in segments.zip(states).zip(asked) {
            segment.bound = u64::from(segment.bound).min(u64::from(state.slots) + segment.asked - asked) as u32;
        }
        let first_states = starts(self.pools.iter().map(|pool| pool.segments.len()));
        let first_headers =
            starts(self.queues.iter().map(|queues| queues.header_bytes().end as usize / size_of_val(&[[0_u32; 2]; 4])));
        for (pool, first) in self.pools.iter_mut().zip(&first_states) {
            let tried = states[*first..][..pool.segments.len()].iter().filter(|state| state.spawned != [0; 2]);
            pool.most_turns = pool.most_turns.max(tried.map(|state| state.most_turns).max());
        }
        for (player, &effect) in self.show.cast.iter().enumerate() {
            let queues = &self.queues[effect];
            for emitter in 0..self.counters[player].len() {
                let (pool, segment) = self.seat(player, emitter);
                let links = (0..queues.links.len()).filter(|&link| queues.links[link].parent == emitter);
                let links = links.map(|link| headers[first_headers[effect] + queues.queue(segment, link)]);
                let state = &states[first_states[pool] + segment];
                self.counters[player][emitter] = Counters {
                    alive: state.alive,
                    peak_alive: state.peak_alive,
                    spawned: wide(state.spawned),
                    dropped: wide(state.dropped),
                    most_missing: state.most_missing.into(),
                    longest_life: state.longest_life,
                    loop_mark: Some(state.loop_mark).filter(|mark| *mark != 0),
                    refused_events: state.refused_events,
                    first_fault: state.first_fault.checked_sub(1),
                    links: links
                        .map(|[[length, _], _, raised, dropped]| LinkCounters {
                            raised: wide(raised),
                            dropped: wide(dropped),
                            length,
                        })
                        .collect(),
                };
            }
        }
        Ok(())
    }
}

/// Where each of some runs starts when they follow each other.
fn starts(lengths: impl Iterator<Item = usize>) -> Vec<usize> {
    lengths.scan(0, |end, length| Some(std::mem::replace(end, *end + length))).collect()
}

#[test]
fn layout_matches_the_shader() {
    crate::gpu::twin::assert_twins!(State, "sim/job.wgsl", "State",
        spawned dropped slots alive peak_alive longest_life lately_dropped window_age most_missing children
        is_stopped loop_mark refused_events new_loop_mark new_refused_events first_fault most_turns);
}
