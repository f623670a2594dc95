//! Converts elapsed wall-clock time into the number of ticks to run in each frame.

use std::time::{Duration, Instant};

use crate::engine::runtime::{FrameClock, MAX_QUEUED_TICKS, TickRate};

/// A frame runs no more ticks than fit in about this time, because the window shares the GPU's queue.
const MAX_FRAME_SECONDS: f64 = 0.4;
/// The warning that playback is slow stays up for this long after the last slow frame.
const STALL_NOTICE_DURATION: Duration = Duration::from_secs(3);

pub struct FramePacer {
    clock: FrameClock,
    /// When ticks were last counted, or `None` while the clock is stopped.
    last_frame: Option<Instant>,
    last_ticks: u32,
    last_stalled: Option<Instant>,
}

impl FramePacer {
    pub fn new(rate: TickRate) -> Self {
        Self { clock: FrameClock::new(rate), last_frame: None, last_ticks: 0, last_stalled: None }
    }

    /// Stops the clock until the next call of [`FramePacer::take_due_ticks`]. Returns true if it was running.
    pub fn stop(&mut self) -> bool {
        self.last_frame.take().is_some()
    }

    /// The ticks that have fallen due since the last call.
    pub fn take_due_ticks(&mut self) -> u32 {
        let frame_seconds =
            self.last_frame.replace(Instant::now()).map_or(0.0, |last_frame| last_frame.elapsed().as_secs_f64());
        let mut due = self.clock.advance(frame_seconds);
        if due as usize > MAX_QUEUED_TICKS {
            self.last_stalled = self.last_frame;
        }
        if frame_seconds > MAX_FRAME_SECONDS && self.last_ticks > 0 {
            due = ((f64::from(self.last_ticks) * MAX_FRAME_SECONDS / frame_seconds) as u32).max(1);
        }
        self.last_ticks = due.min(MAX_QUEUED_TICKS as u32);
        due
    }

    pub fn until_next_tick(&self) -> Duration {
        let remaining = |last_frame: Instant| {
            Duration::from_secs_f64(self.clock.seconds_to_next_tick()).saturating_sub(last_frame.elapsed())
        };
        self.last_frame.map_or(Duration::ZERO, remaining)
    }

    pub fn is_stalling(&self) -> bool {
        self.last_stalled.is_some_and(|stalled| stalled.elapsed() < STALL_NOTICE_DURATION)
    }
}
