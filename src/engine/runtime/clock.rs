//! The tick rate, and the clock that converts the time between frames into a whole number of fixed-length ticks.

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

/// A fixed-timestep accumulator, which carries the leftover fraction of a tick from one frame to the next.
#[derive(Clone, Debug)]
pub struct FrameClock {
    rate: TickRate,
    fraction: f64,
}

impl FrameClock {
    pub fn new(rate: TickRate) -> Self {
        Self { rate, fraction: 0.0 }
    }

    /// Advances the clock by `seconds`, and returns the number of ticks that fall due.
    pub fn advance(&mut self, seconds: f64) -> u32 {
        // The epsilon keeps a display that refreshes at the tick rate from alternating between no tick and two.
        let due = self.fraction + seconds * self.rate.hz();
        let whole = (due + 1e-9).floor();
        self.fraction = due - whole;
        whole as u32
    }

    pub fn seconds_to_next_tick(&self) -> f64 {
        (1.0 - self.fraction) / self.rate.hz()
    }
}
