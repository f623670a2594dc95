//! Keeps a reload quick after long play, by restarting players shortly before the playhead.
//!
//! The restart is recorded as an ordinary input. The timeline shows it, and seeks, repros and saved
//! scenes play it like any other, so what is shown is still exactly what the inputs give.

use std::time::{Duration, Instant};

use crate::engine::runtime::{Counters, PlayerState};

/// A reload that would take longer than this to reach the playhead restarts players on the way.
pub const SAVE_TIME_LIMIT: Duration = Duration::from_secs(1);
/// The same for each step of a drag, which must keep up with the pointer.
pub const DRAG_TIME_LIMIT: Duration = Duration::from_millis(50);

/// The least and the most seconds of an effect's own time that play between the restart and the playhead.
const MIN_RUN_UP: f64 = 5.0;
const MAX_RUN_UP: f64 = 90.0;
/// The first submissions of a reload include one-off costs, and the GPU has not yet caught up with them.
const UNTIMED_SUBMISSIONS: u32 = 3;

/// Estimates how long the rest of a reload will take, from how fast it has gone.
#[derive(Default)]
pub struct ReloadTimer {
    submissions: u32,
    /// When timing began, and the tick that had been reached then.
    start: Option<(Instant, u32)>,
}

impl ReloadTimer {
    /// Notes that one more submission has simulated up to `tick`. Says whether reaching `target` will exceed `limit`.
    pub fn will_exceed(&mut self, tick: u32, target: u32, limit: Duration) -> bool {
        self.submissions += 1;
        if self.submissions < UNTIMED_SUBMISSIONS {
            return false;
        }
        let (started, first_tick) = *self.start.get_or_insert_with(|| (Instant::now(), tick));
        let (elapsed, done) = (started.elapsed(), tick.saturating_sub(first_tick));
        let total = target.saturating_sub(first_tick);
        done > 0
            && elapsed >= limit / 8
            && elapsed.as_secs_f64() * f64::from(total) > limit.as_secs_f64() * f64::from(done)
    }
}

/// The seconds for which a birth can have an effect, counting the children that it leads to.
pub fn longest_life(player: &PlayerState, counters: &[Counters]) -> f64 {
    let lives = counters.iter().map(|counters| f64::from(counters.longest_life));
    let events = player.effect.events();
    lives.fold(0.0, f64::max) * f64::from(1 + events.map(|event| event.recursion_depth).max().unwrap_or(0))
}

/// The tick on which to restart a player whose cycle began at `cycle_start`, so that it has its full
/// population again by `target`. `None` where that would not save at least half of the ticks.
pub fn restart_tick(player: &PlayerState, counters: &[Counters], cycle_start: u32, target: u32) -> Option<u32> {
    // A restart takes `ctx.time` back, so an effect that reads it would show another moment.
    let reads_time = player.effect.emitters.iter().any(|emitter| emitter.program.reads_time);
    if !player.playing || player.delta <= 0.0 || reads_time {
        return None;
    }
    let ticks = |seconds: f64| (seconds / player.delta).round();
    let schedules = || player.effect.emitters.iter().map(|emitter| &emitter.source.schedule);
    let last_burst = schedules().map(|schedule| schedule.last_burst_time()).fold(0.0, f64::max);
    let run_up = ticks(last_burst + (longest_life(player, counters) * 1.5).clamp(MIN_RUN_UP, MAX_RUN_UP));

    // Leaving out whole rounds of a motion or a loop keeps the playhead at the same moment of it.
    let longest_loop = schedules().filter_map(|schedule| schedule.loop_duration).reduce(f64::max);
    let period = player.motion_rig.as_ref().map(|mover| mover.period(player.home)).or(longest_loop);
    let period = period.map_or(1.0, |seconds| seconds / player.delta).max(1.0);
    let left_out = ((f64::from(target.checked_sub(cycle_start)?) - run_up) / period).floor() * period;
    (left_out >= run_up).then(|| cycle_start + left_out.round() as u32)
}
