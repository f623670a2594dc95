//! Computes how many particles an emitter's schedule spawns in each tick, in decimal arithmetic.
//!
//! Rates and times are taken as the decimals that the author wrote. In binary floats, 12 ticks of 1/60 s fall short of
//! 0.2 s, and a rate of 60 skips a particle now and then.

use rust_decimal::{Decimal, prelude::ToPrimitive};

use crate::effect::source::Schedule;

/// Recovers the decimal that `value` was parsed from. A value too large for a `Decimal` is clamped to one that is
/// effectively infinite.
pub fn decimal(value: f64) -> Decimal {
    const MAX_VALUE: f64 = 1e18;
    value.clamp(0.0, MAX_VALUE).to_string().parse().unwrap_or_default()
}

/// The number of simulation ticks in one second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TickRate(f64);

impl Default for TickRate {
    fn default() -> Self {
        Self(60.0)
    }
}

impl TickRate {
    /// Returns `None` unless `hz` is between 0.001 and 100,000.
    pub fn new(hz: f64) -> Option<Self> {
        (0.001..=1e5).contains(&hz).then_some(Self(hz))
    }

    pub fn hz(self) -> f64 {
        self.0
    }
}

/// The particles that one tick spawns. Those from the continuous rate come first, and those from bursts follow.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Births {
    pub count: u32,
    /// The number of particles that come from the continuous rate.
    pub from_rate: u32,
    /// The fraction of the tick, from 0 to 1, at which the first particle from the continuous rate is due.
    pub first_subtick: f32,
    /// The fraction of the tick between two consecutive particles from the continuous rate.
    pub subtick_step: f32,
}

/// The next firing of a burst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct PendingBurst {
    /// The time of the firing, in ticks.
    time: Decimal,
    count: u64,
}

/// The clock and spawn accumulator of one emitter. Its unit of time is one tick at time scale 1.
#[derive(Clone, Debug)]
pub struct Spawner {
    hz: Decimal,
    /// A copy of `hz` as a float, because converting a decimal is slow.
    float_hz: f64,
    rate: Decimal,
    /// The next firing of each burst, with the soonest last.
    pending_bursts: Vec<PendingBurst>,
    loop_ticks: Option<Decimal>,
    elapsed: Decimal,
    /// The fraction of a particle that is carried over to the next tick, multiplied by `hz`.
    remainder: Decimal,
}

impl Spawner {
    pub fn new(schedule: &Schedule, rate: TickRate) -> Self {
        let hz = decimal(rate.hz());
        let mut pending_bursts: Vec<_> = schedule
            .bursts
            .iter()
            .map(|burst| PendingBurst { time: decimal(burst.time) * hz, count: burst.count })
            .collect();
        pending_bursts.sort_by(|a, b| b.cmp(a));
        let shortest_loop = Decimal::new(1, 12);
        Self {
            hz,
            float_hz: hz.as_f64(),
            rate: decimal(schedule.rate),
            pending_bursts,
            loop_ticks: schedule.loop_duration.map(|seconds| (decimal(seconds) * hz).max(shortest_loop)),
            elapsed: Decimal::ZERO,
            remainder: Decimal::ZERO,
        }
    }

    pub fn elapsed_seconds(&self) -> f64 {
        self.elapsed.as_f64() / self.float_hz
    }

    /// Returns whether the schedule will never spawn again.
    pub fn has_finished_spawning(&self) -> bool {
        self.rate.is_zero() && self.pending_bursts.is_empty()
    }

    /// Advances the clock by `step` ticks, and returns the particles that fall due.
    pub fn advance(&mut self, step: Decimal, rate_scale: Decimal) -> Births {
        let carried = self.remainder;
        let added = self.rate.saturating_mul(step).saturating_mul(rate_scale);
        let (steady, remainder) = div_rem(carried.saturating_add(added), self.hz);
        self.remainder = remainder;
        self.elapsed = self.elapsed.saturating_add(step);

        let fired = self.pending_bursts.iter().rev().take_while(|burst| burst.time <= self.elapsed).count();
        let mut count = steady;
        for PendingBurst { time, count: per_firing } in self.pending_bursts.split_off(self.pending_bursts.len() - fired)
        {
            let mut firings = 1;
            if let Some(period) = self.loop_ticks {
                let (repeats, since_last) = div_rem(self.elapsed - time, period);
                firings = repeats.saturating_add(1);
                let next = (self.elapsed - since_last).saturating_add(period);
                self.pending_bursts.insert(
                    self.pending_bursts.partition_point(|burst| burst.time > next),
                    PendingBurst { time: next, count: per_firing },
                );
            }
            count = count.saturating_add(firings.saturating_mul(per_firing));
        }
        // Leave headroom in 32 bits, because the children of events are added to this count.
        let clamp = |count: u64| count.min(1 << 31) as u32;
        let added = added.as_f64();
        let tick_fraction = |part: f64| if steady == 0 { 0.0 } else { (part / added) as f32 };
        Births {
            count: clamp(count),
            from_rate: clamp(steady),
            first_subtick: tick_fraction((self.hz - carried).as_f64()),
            subtick_step: tick_fraction(self.float_hz),
        }
    }
}

/// Returns the whole quotient, saturated to 64 bits, and the remainder.
fn div_rem(amount: Decimal, unit: Decimal) -> (u64, Decimal) {
    let rest = amount % unit;
    let whole = (amount - rest).checked_div(unit).and_then(|whole| whole.round().to_u64());
    (whole.unwrap_or(u64::MAX), rest)
}

/// Returns a capacity that holds all that `schedule` spawns, if no particle lives longer than `seconds`.
pub fn required_capacity(schedule: &Schedule, rate_scale: f64, seconds: f64) -> u64 {
    // Among all time windows of that length, the one with the most spawns starts at a burst.
    let period = schedule.loop_duration;
    let mut bursts: Vec<_> = schedule
        .bursts
        .iter()
        .map(|burst| (period.map_or(burst.time, |period| burst.time % period), burst.count as f64))
        .collect();
    bursts.sort_by(|a, b| a.0.total_cmp(&b.0));
    let running_totals: Vec<f64> = std::iter::once(0.0)
        .chain(bursts.iter().scan(0.0, |sum, burst| {
            *sum += burst.1;
            Some(*sum)
        }))
        .collect();
    let spawns_before = |time: f64| {
        let (loops, time) = period.map_or((0.0, time), |period| ((time / period).floor(), time % period));
        loops * running_totals[bursts.len()] + running_totals[bursts.partition_point(|burst| burst.0 < time)]
    };
    let max_burst_spawns =
        bursts.iter().map(|(start, _)| spawns_before(start + seconds) - spawns_before(*start)).fold(0.0, f64::max);
    ((schedule.rate * rate_scale * seconds).ceil() + max_burst_spawns) as u64
}
