//! Counts the particles that a schedule owes, in decimal arithmetic.
//!
//! Rates and times count as the decimals that were written. In binary floats, 12 ticks of 1/60 s
//! fall short of 0.2 s, and a rate of 60 skips a particle now and then.

use rust_decimal::{Decimal, prelude::ToPrimitive};

use crate::source::Schedule;

/// The decimal that `value` was read from. One too large to hold is as good as endless.
pub fn decimal(value: f64) -> Decimal {
    const ENDLESS: f64 = 1e18;
    value.clamp(0.0, ENDLESS).to_string().parse().unwrap_or_default()
}

/// Ticks a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TickRate(f64);

impl Default for TickRate {
    fn default() -> Self {
        Self(60.0)
    }
}

impl TickRate {
    /// `None` outside 0.001 to 100,000.
    pub fn new(hz: f64) -> Option<Self> {
        (0.001..=1e5).contains(&hz).then_some(Self(hz))
    }

    pub fn hz(self) -> f64 {
        self.0
    }
}

/// What one tick spawns: the rate's particles, then the bursts'.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Births {
    pub count: u32,
    /// How many of them come from the rate.
    pub steady: u32,
    /// When in the tick, from 0 to 1, the first of those is due, and the time between two.
    pub first_moment: f32,
    pub moment_step: f32,
}

/// One emitter's clock. Its unit is the tick at time scale 1.
#[derive(Clone, Debug)]
pub struct Spawner {
    hz: Decimal,
    /// The same as a float, to which a decimal is slow to convert.
    float_hz: f64,
    rate: Decimal,
    /// Each burst's next firing and count, the soonest last.
    due: Vec<(Decimal, u64)>,
    loop_ticks: Option<Decimal>,
    elapsed: Decimal,
    /// The fraction of a particle that is carried over, times `hz`.
    owed: Decimal,
}

impl Spawner {
    pub fn new(schedule: &Schedule, rate: TickRate) -> Self {
        let hz = decimal(rate.hz());
        let mut due: Vec<_> = schedule.bursts.iter().map(|burst| (decimal(burst.time) * hz, burst.count)).collect();
        due.sort_by(|a, b| b.cmp(a));
        let shortest_loop = Decimal::new(1, 12);
        Self {
            hz,
            float_hz: hz.as_f64(),
            rate: decimal(schedule.rate),
            due,
            loop_ticks: schedule.loop_duration.map(|seconds| (decimal(seconds) * hz).max(shortest_loop)),
            elapsed: Decimal::ZERO,
            owed: Decimal::ZERO,
        }
    }

    pub fn elapsed_seconds(&self) -> f64 {
        self.elapsed.as_f64() / self.float_hz
    }

    /// Whether it will never spawn again.
    pub fn is_spent(&self) -> bool {
        self.rate.is_zero() && self.due.is_empty()
    }

    /// Moves the clock on by `step` ticks.
    pub fn advance(&mut self, step: Decimal, rate_scale: Decimal) -> Births {
        let carried = self.owed;
        let added = self.rate.saturating_mul(step).saturating_mul(rate_scale);
        let (steady, owed) = whole_and_rest(carried.saturating_add(added), self.hz);
        self.owed = owed;
        self.elapsed = self.elapsed.saturating_add(step);

        let fired = self.due.iter().rev().take_while(|(time, _)| *time <= self.elapsed).count();
        let mut count = steady;
        for (time, each) in self.due.split_off(self.due.len() - fired) {
            let mut firings = 1;
            if let Some(period) = self.loop_ticks {
                let (more, since_last) = whole_and_rest(self.elapsed - time, period);
                firings = more.saturating_add(1);
                let next = (self.elapsed - since_last).saturating_add(period);
                self.due.insert(self.due.partition_point(|(time, _)| *time > next), (next, each));
            }
            count = count.saturating_add(firings.saturating_mul(each));
        }
        // Children of events are counted on top of this, in 32 bits.
        let clamp = |count: u64| count.min(1 << 31) as u32;
        let added = added.as_f64();
        let share = |part: f64| if steady == 0 { 0.0 } else { (part / added) as f32 };
        Births {
            count: clamp(count),
            steady: clamp(steady),
            first_moment: share((self.hz - carried).as_f64()),
            moment_step: share(self.float_hz),
        }
    }
}

fn whole_and_rest(amount: Decimal, unit: Decimal) -> (u64, Decimal) {
    let rest = amount % unit;
    let whole = (amount - rest).checked_div(unit).and_then(|whole| whole.round().to_u64());
    (whole.unwrap_or(u64::MAX), rest)
}

/// A capacity that holds all that `schedule` spawns, if no particle lives longer than `seconds`.
pub fn capacity_to_hold(schedule: &Schedule, rate_scale: f64, seconds: f64) -> u64 {
    // The fullest window of that length is one that starts with a burst.
    let period = schedule.loop_duration;
    let mut bursts: Vec<_> =
        schedule.bursts.iter().map(|b| (period.map_or(b.time, |period| b.time % period), b.count as f64)).collect();
    bursts.sort_by(|a, b| a.0.total_cmp(&b.0));
    let totals: Vec<f64> = std::iter::once(0.0)
        .chain(bursts.iter().scan(0.0, |sum, burst| {
            *sum += burst.1;
            Some(*sum)
        }))
        .collect();
    let before = |time: f64| {
        let (loops, time) = period.map_or((0.0, time), |period| ((time / period).floor(), time % period));
        loops * totals[bursts.len()] + totals[bursts.partition_point(|burst| burst.0 < time)]
    };
    let fullest = bursts.iter().map(|(start, _)| before(start + seconds) - before(*start)).fold(0.0, f64::max);
    ((schedule.rate * rate_scale * seconds).ceil() + fullest) as u64
}
