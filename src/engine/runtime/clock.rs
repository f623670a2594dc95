//! Turns the time between frames into whole ticks.

use super::schedule::TickRate;

/// Carries the fraction of a tick from frame to frame.
#[derive(Clone, Debug)]
pub struct FrameClock {
    rate: TickRate,
    fraction: f64,
}

impl FrameClock {
    pub fn new(rate: TickRate) -> Self {
        Self { rate, fraction: 0.0 }
    }

    /// The ticks that fall due in the next `seconds`.
    pub fn advance(&mut self, seconds: f64) -> u32 {
        // The nudge keeps a display at the tick rate from alternating between none and two.
        let due = self.fraction + seconds * self.rate.hz();
        let whole = (due + 1e-9).floor();
        self.fraction = due - whole;
        whole as u32
    }

    pub fn seconds_to_next_tick(&self) -> f64 {
        (1.0 - self.fraction) / self.rate.hz()
    }
}
