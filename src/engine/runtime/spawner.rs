//! Runs an emitter's clock, and computes how many particles its schedule spawns in each step.

use std::{cmp::Reverse, collections::BinaryHeap};

use rust_decimal::Decimal;

use super::{
    arithmetic::{Number, Quotient},
    clock::TickRate,
};
use crate::effect::source::{Burst, Emitter, Schedule, ScheduleArithmetic};

/// The limit on the spawns of one step. It leaves headroom in 32 bits, because the children of events are added.
const MAX_BIRTHS: u32 = 1 << 31;
/// A loop is lengthened to this many units of time, so that the number of its rounds can be counted.
const SHORTEST_LOOP: f64 = 1e-12;

/// The particles that one step spawns. Those that are spaced over the step come first, and those of bursts that fire
/// all at once follow.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Births {
    pub count: u32,
    /// The number of particles that come from the continuous rate, from spread bursts or from distance travelled.
    pub from_rate: u32,
    /// The fraction of the step, from 0 to 1, at which the first of those particles is due.
    pub first_subtick: f32,
    /// The fraction of the step between two of those particles.
    pub subtick_step: f32,
}

impl Births {
    /// Returns `count` particles, of which the first is due at the fraction `first` of the step, and the others follow
    /// `interval` apart.
    pub(super) fn spaced(count: u32, first: f64, interval: f64) -> Self {
        if count == 0 {
            return Self::default();
        }
        let count = count.min(MAX_BIRTHS);
        Self { count, from_rate: count, first_subtick: first as f32, subtick_step: interval as f32 }
    }

    /// Returns these particles together with `more`. If both have spaced particles, those share the step evenly.
    pub(super) fn merged_with(self, more: Self) -> Self {
        let spaced = match (self.from_rate, more.from_rate) {
            (_, 0) => self,
            (0, _) => more,
            (own, other) => Self::evenly(own.saturating_add(other)),
        };
        Self { count: self.count.saturating_add(more.count).min(MAX_BIRTHS), ..spaced }
    }

    fn evenly(count: u32) -> Self {
        let interval = f64::from(count).recip();
        Self::spaced(count, interval, interval)
    }
}

/// One advance of an emitter's clock.
#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    /// A run of `count` ticks, each of which is stretched by `scale`.
    Ticks { scale: Decimal, count: u32 },
    /// The step of the warm-up with this index.
    Warmup(u32),
}

/// What the player contributes to a step.
#[derive(Clone, Copy)]
pub(super) struct SpawnSettings {
    pub seed: u32,
    pub rate_scale: Decimal,
}

/// The clock and the spawn accumulators of one emitter, in the arithmetic that its schedule uses.
#[derive(Clone, Debug)]
pub(super) enum Spawner {
    Exact(Accumulator<Decimal>),
    Forgeax(Accumulator<f64>),
}

impl Spawner {
    pub fn new(emitter: &Emitter, rate: TickRate) -> Self {
        match emitter.schedule.arithmetic {
            ScheduleArithmetic::Exact => Self::Exact(Accumulator::new(emitter, rate)),
            ScheduleArithmetic::Forgeax => Self::Forgeax(Accumulator::new(emitter, rate)),
        }
    }

    pub fn elapsed_seconds(&self) -> f64 {
        match self {
            Self::Exact(accumulator) => accumulator.elapsed_seconds,
            Self::Forgeax(accumulator) => accumulator.elapsed_seconds,
        }
    }

    /// Returns whether every burst has spawned its last particle.
    pub fn has_finished_bursts(&self) -> bool {
        match self {
            Self::Exact(accumulator) => accumulator.pending_bursts.is_empty(),
            Self::Forgeax(accumulator) => accumulator.pending_bursts.is_empty(),
        }
    }

    /// Returns whether a spread burst had begun and not ended when the latest step ended.
    pub fn is_spreading(&self) -> bool {
        match self {
            Self::Exact(accumulator) => accumulator.is_spreading,
            Self::Forgeax(accumulator) => accumulator.is_spreading,
        }
    }

    /// Advances the clock, and returns the particles that fall due.
    pub fn advance(&mut self, schedule: &Schedule, step: Step, settings: SpawnSettings) -> Births {
        match (self, step) {
            (Self::Exact(accumulator), Step::Ticks { scale, count }) => {
                accumulator.advance(schedule, scale.saturating_mul(count.into()), settings)
            }
            (Self::Forgeax(accumulator), Step::Ticks { scale, count }) => {
                // A player of ForgeaX holds its time scale in single precision.
                let length = 1.0 / accumulator.hz * f64::from(scale.as_f64() as f32);
                // Each addition rounds, so a run of ticks must be summed one tick at a time.
                let ticks = (0..count).map(|_| accumulator.advance(schedule, length, settings));
                let sum = |sum: Births, next: Births| Births {
                    count: sum.count.saturating_add(next.count).min(MAX_BIRTHS),
                    ..next
                };
                ticks.reduce(sum).unwrap_or_default()
            }
            (Self::Exact(accumulator), Step::Warmup(index)) => accumulator.warm_up(schedule, index, settings),
            (Self::Forgeax(accumulator), Step::Warmup(index)) => accumulator.warm_up(schedule, index, settings),
        }
    }
}

/// A burst that has particles left to spawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct PendingBurst {
    /// The bits of a time in seconds before which the burst spawns nothing more. The bits of non-negative floats are
    /// in the same order as their values.
    quiet_until: u64,
    index: usize,
    /// The particles that the burst has spawned in all loops so far.
    spawned: u128,
}

impl PendingBurst {
    /// `seconds` is when the burst is next due. A margin allows for the rounding of either arithmetic.
    fn new(index: usize, spawned: u128, seconds: f64) -> Reverse<Self> {
        Reverse(Self { quiet_until: (seconds.abs() * (1.0 - 1e-9)).to_bits(), index, spawned })
    }
}

/// How far a burst has come at some time.
#[derive(Default)]
struct BurstProgress {
    /// The particles that are due in all loops so far.
    due: u128,
    /// The number of loops in which the burst is complete.
    completed: u64,
    /// Whether the window of a spread burst is open.
    is_open: bool,
    /// The units of time since the newest particle of a spread burst was due.
    since_last_birth: f64,
}

/// Makes evenly spaced particles come early by random amounts, with ForgeaX's hash.
#[derive(Clone, Copy)]
struct Jitter {
    randomness: f64,
    key: u32,
}

impl Jitter {
    /// Returns the fraction of its slot, from 0 to 1, at which the particle with this index is due.
    fn due_fraction(self, index: u64) -> f64 {
        let mut bits = self.key ^ (index as u32).wrapping_mul(0x9e37_79b9);
        bits = (bits ^ bits >> 16).wrapping_mul(0x7feb_352d);
        bits = (bits ^ bits >> 15).wrapping_mul(0x846c_a68b);
        1.0 - self.randomness + self.randomness * f64::from(bits ^ bits >> 16) / 4_294_967_296.0
    }

    /// Returns whether the particle of the slot that has partly passed is due already.
    fn is_early(self, slots: &Quotient<f64>) -> bool {
        self.randomness > 0.0 && self.due_fraction(slots.whole) <= slots.remainder
    }
}

/// The state of a schedule in one kind of number.
#[derive(Clone, Debug)]
pub(super) struct Accumulator<N> {
    hz: f64,
    /// The units of time in one second.
    second: N,
    /// A copy of `second` as a float, because converting a decimal is slow.
    float_second: f64,
    rate: N,
    loop_length: Option<N>,
    /// The FNV-1a hash of the emitter's id, which sets its jitter apart from that of the player's other emitters.
    id_hash: u32,
    elapsed: N,
    elapsed_seconds: f64,
    /// The continuous rate has one slot for each particle. These are the slots that have passed, and the fraction of
    /// the next one, multiplied by `second`.
    rate_slots: u64,
    remainder: N,
    /// Whether the particle of the slot that has partly passed has been spawned.
    has_spawned_early: bool,
    pending_bursts: BinaryHeap<Reverse<PendingBurst>>,
    is_spreading: bool,
}

impl<N: Number> Accumulator<N> {
    fn new(emitter: &Emitter, rate: TickRate) -> Self {
        let schedule = &emitter.schedule;
        let second = N::units_per_second(rate.hz());
        let loop_length = |seconds| {
            let (length, shortest) = (N::from_authored(seconds).times(second), N::from_authored(SHORTEST_LOOP));
            if length < shortest { shortest } else { length }
        };
        let fnv_1a = |hash: u32, unit: u16| (hash ^ u32::from(unit)).wrapping_mul(16_777_619);
        let bursts = schedule.bursts.iter().enumerate();
        Self {
            hz: rate.hz(),
            second,
            float_second: second.to_f64(),
            rate: N::from_authored(schedule.rate),
            loop_length: schedule.loop_duration.map(loop_length),
            id_hash: emitter.id.encode_utf16().fold(2_166_136_261, fnv_1a),
            elapsed: N::ZERO,
            elapsed_seconds: 0.0,
            rate_slots: 0,
            remainder: N::ZERO,
            has_spawned_early: false,
            pending_bursts: bursts.map(|(index, burst)| PendingBurst::new(index, 0, burst.time)).collect(),
            is_spreading: false,
        }
    }

    /// Converts seconds of the effect's JSON to units of time.
    fn duration(&self, seconds: f64) -> N {
        N::from_authored(seconds).times(self.second)
    }

    fn warm_up(&mut self, schedule: &Schedule, index: u32, settings: SpawnSettings) -> Births {
        let length = N::part_length(self.duration(schedule.warmup_seconds), index, schedule.warmup_steps());
        self.advance(schedule, length, settings)
    }

    fn advance(&mut self, schedule: &Schedule, length: N, settings: SpawnSettings) -> Births {
        let previous = self.elapsed;
        self.elapsed = previous.plus(length);
        self.elapsed_seconds = self.elapsed.to_f64() / self.float_second;
        let jitter = Jitter { randomness: schedule.randomness, key: settings.seed ^ self.id_hash };
        let added = self.rate.times(self.elapsed.minus(previous)).times(N::from_decimal(settings.rate_scale));
        let mut births = self.advance_rate(added, jitter);

        let mut still_pending = Vec::new();
        self.is_spreading = false;
        while let Some(&Reverse(PendingBurst { index, spawned, .. })) =
            self.pending_bursts.peek().filter(|next| f64::from_bits(next.0.quiet_until) <= self.elapsed_seconds)
        {
            self.pending_bursts.pop();
            let burst = &schedule.bursts[index];
            let BurstProgress { due, completed, is_open, since_last_birth } = self.burst_progress(burst, index, jitter);
            let count = due.saturating_sub(spawned).try_into().unwrap_or(u32::MAX);
            births = births.merged_with(if burst.spread_seconds > 0.0 {
                let interval = burst.spread_seconds * self.float_second / burst.count as f64 / length.to_f64();
                let first = 1.0 - since_last_birth / length.to_f64() - (f64::from(count) - 1.0) * interval;
                // Jitter, or a step that reaches into two loops, can put that estimate outside the step.
                if (-1e-6..=1.0 + 1e-6).contains(&first) {
                    Births::spaced(count, first, interval)
                } else {
                    Births::evenly(count)
                }
            } else {
                Births { count, ..Births::default() }
            });
            self.is_spreading |= is_open;
            if completed == 0 || self.loop_length.is_some() {
                let next_start = burst.time + completed as f64 * schedule.loop_duration.unwrap_or(0.0);
                still_pending.push(PendingBurst::new(index, due.max(spawned), next_start));
            }
        }
        self.pending_bursts.extend(still_pending);

        births
    }

    /// Moves the continuous rate on by `added`, which is a number of slots multiplied by `second`.
    fn advance_rate(&mut self, added: N, jitter: Jitter) -> Births {
        let carried = self.remainder;
        let was_early = u64::from(self.has_spawned_early);
        let first_index = self.rate_slots.wrapping_add(was_early);
        let Quotient { whole, remainder } = carried.plus(added).divided_by(self.second);
        self.rate_slots = self.rate_slots.wrapping_add(whole);
        self.remainder = remainder;
        self.has_spawned_early = jitter.randomness > 0.0
            && jitter.is_early(&Quotient { whole: self.rate_slots, remainder: remainder.to_f64() / self.float_second });
        let count = whole.saturating_add(self.has_spawned_early.into()).saturating_sub(was_early);
        let count = count.min(MAX_BIRTHS.into()) as u32;
        let (slot, added) = (self.float_second, added.to_f64());
        // This is the distance from the end of the slot that had partly passed to the first particle, in slots.
        let shift = was_early as f64 + jitter.due_fraction(first_index) - 1.0;
        Births::spaced(count, (self.second.minus(carried).to_f64() + shift * slot) / added, slot / added)
    }

    /// Returns how far the burst with this index has come by now.
    fn burst_progress(&self, burst: &Burst, index: usize, jitter: Jitter) -> BurstProgress {
        let start = self.duration(burst.time);
        if self.elapsed < start {
            return BurstProgress::default();
        }
        let since_first = self.elapsed.minus(start);
        // A window is no longer than the loop, so only the newest firing can be incomplete.
        let Quotient { whole: earlier_firings, remainder: since_newest } = match self.loop_length {
            Some(loop_length) => since_first.divided_by(loop_length),
            None => Quotient { whole: 0, remainder: since_first },
        };
        let window = self.duration(burst.spread_seconds);
        let due_in_newest = if since_newest >= window {
            burst.count
        } else {
            let key = jitter.key ^ (index as u32 + 1).wrapping_mul(0x85eb_ca6b) ^ earlier_firings as u32;
            let slots = N::slots_passed(since_newest, burst.count, window);
            slots.whole.saturating_add(Jitter { key, ..jitter }.is_early(&slots).into()).min(burst.count)
        };
        BurstProgress {
            due: u128::from(earlier_firings) * u128::from(burst.count) + u128::from(due_in_newest),
            completed: earlier_firings.saturating_add((due_in_newest == burst.count).into()),
            is_open: since_newest < window,
            since_last_birth: since_newest.to_f64() - window.to_f64() * due_in_newest as f64 / burst.count as f64,
        }
    }
}
