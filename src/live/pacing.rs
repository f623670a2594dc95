//! Turns wall time into the ticks of each frame.

use std::time::{Duration, Instant};

use crate::runtime::{FrameClock, MAX_QUEUED_TICKS, TickRate};

/// The window shares the GPU's queue, so a frame takes no more ticks than fit in about this long.
const LONGEST_FRAME: f64 = 0.4;
/// How long it is said that time runs slow, after it last did.
const STALL_SHOWN: Duration = Duration::from_secs(3);

pub struct Pacing {
    clock: FrameClock,
    /// When ticks were last counted; `None` while the clock stands.
    last: Option<Instant>,
    last_ticks: u32,
    last_stalled: Option<Instant>,
}

impl Pacing {
    pub fn new(rate: TickRate) -> Self {
        Self { clock: FrameClock::new(rate), last: None, last_ticks: 0, last_stalled: None }
    }

    /// The time from now to the next call of [`Pacing::due`] is owed to no tick. Says whether the clock ran.
    pub fn stop(&mut self) -> bool {
        self.last.take().is_some()
    }

    /// The ticks that have fallen due since the last call.
    pub fn due(&mut self) -> u32 {
        let took = self.last.replace(Instant::now()).map_or(0.0, |last| last.elapsed().as_secs_f64());
        let mut due = self.clock.advance(took);
        if due as usize > MAX_QUEUED_TICKS {
            self.last_stalled = self.last;
        }
        if took > LONGEST_FRAME && self.last_ticks > 0 {
            due = ((f64::from(self.last_ticks) * LONGEST_FRAME / took) as u32).max(1);
        }
        self.last_ticks = due.min(MAX_QUEUED_TICKS as u32);
        due
    }

    pub fn until_next_tick(&self) -> Duration {
        let left =
            |last: Instant| Duration::from_secs_f64(self.clock.seconds_to_next_tick()).saturating_sub(last.elapsed());
        self.last.map_or(Duration::ZERO, left)
    }

    pub fn is_stalling(&self) -> bool {
        self.last_stalled.is_some_and(|stalled| stalled.elapsed() < STALL_SHOWN)
    }
}
