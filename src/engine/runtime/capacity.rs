//! Computes how many slots an emitter needs in order to drop none of the particles that its schedule spawns.

use crate::effect::source::{Burst, Schedule, ScheduleArithmetic};

/// Returns a capacity that holds all that `schedule` spawns, if no particle lives longer than `seconds`.
pub fn required_capacity(schedule: &Schedule, rate_scale: f64, seconds: f64) -> u64 {
    // Rounding can move a birth at either end of the window into it.
    let seconds = if schedule.arithmetic == ScheduleArithmetic::Forgeax { seconds * (1.0 + 1e-9) } else { seconds };
    let period = schedule.loop_duration;
    // Jitter can move one more particle into the window.
    let most_at_rate = |rate: f64| (rate * seconds).ceil() + f64::from(rate > 0.0 && schedule.randomness > 0.0);
    let (spread, at_once): (Vec<&Burst>, Vec<&Burst>) =
        schedule.bursts.iter().partition(|burst| burst.spread_seconds > 0.0);

    // Spread bursts have two bounds: each is a rate while it lasts, and each is a whole burst in a longer window.
    let longest_spread = spread.iter().map(|burst| burst.spread_seconds).fold(0.0, f64::max);
    let as_rates = spread.iter().map(|burst| most_at_rate(burst.count as f64 / burst.spread_seconds) + 1.0).sum();
    let from_spread = most_in_window(&spread, period, seconds + longest_spread).min(as_rates);
    (most_at_rate(schedule.rate * rate_scale) + from_spread + most_in_window(&at_once, period, seconds)) as u64
}

/// Returns the most particles of all the bursts that start within any window of `seconds`.
fn most_in_window(bursts: &[&Burst], period: Option<f64>, seconds: f64) -> f64 {
    let mut bursts: Vec<_> = bursts
        .iter()
        .map(|burst| Burst { time: period.map_or(burst.time, |period| burst.time % period), ..**burst })
        .collect();
    bursts.sort_by(|a, b| a.time.total_cmp(&b.time));
    let running_totals: Vec<f64> = std::iter::once(0.0)
        .chain(bursts.iter().scan(0.0, |sum, burst| {
            *sum += burst.count as f64;
            Some(*sum)
        }))
        .collect();
    let spawns_before = |time: f64| {
        let (loops, time) = period.map_or((0.0, time), |period| ((time / period).floor(), time % period));
        loops * running_totals[bursts.len()] + running_totals[bursts.partition_point(|burst| burst.time < time)]
    };
    // Among all windows of that length, the one with the most spawns starts at a burst.
    bursts.iter().map(|burst| spawns_before(burst.time + seconds) - spawns_before(burst.time)).fold(0.0, f64::max)
}
