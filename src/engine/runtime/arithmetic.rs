//! The two kinds of number in which a schedule can be computed.
//!
//! Our own arithmetic takes rates and times as the decimals that the author wrote. ForgeaX's is in binary floats, where
//! 12 ticks of 1/60 s fall short of 0.2 s, and a rate of 60 skips a particle now and then.

use rust_decimal::{Decimal, prelude::ToPrimitive};

/// A rate or a time above this is effectively infinite, and is clamped so that products of them can be represented.
const MAX_VALUE: f64 = 1e18;

/// Recovers the decimal that `value` was parsed from.
pub fn decimal(value: f64) -> Decimal {
    value.clamp(0.0, MAX_VALUE).to_string().parse().unwrap_or_default()
}

/// The result of dividing one amount by another.
pub(super) struct Quotient<N> {
    /// The whole part, saturated to 64 bits.
    pub whole: u64,
    pub remainder: N,
}

/// A non-negative number whose operations saturate. Each kind counts time in a unit of its own.
pub(super) trait Number: Copy + PartialOrd {
    const ZERO: Self;

    /// Converts a number of the effect's JSON.
    fn from_authored(value: f64) -> Self;
    fn from_decimal(value: Decimal) -> Self;
    fn to_f64(self) -> f64;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn divided_by(self, unit: Self) -> Quotient<Self>;

    /// Returns the number of this kind's units of time in one second.
    fn units_per_second(hz: f64) -> Self;
    /// Returns the length of the step with this `index`, when `total` is divided into `steps` equal ones.
    fn part_length(total: Self, index: u32, steps: u32) -> Self;
    /// Returns how many of the `count` equal slots of a `window` have passed after `elapsed`. The remainder is a
    /// fraction of a slot.
    fn slots_passed(elapsed: Self, count: u64, window: Self) -> Quotient<f64>;
}

/// The unit of time is one tick, so that a tick has an exact length at any tick rate.
impl Number for Decimal {
    const ZERO: Self = Self::ZERO;

    fn from_authored(value: f64) -> Self {
        decimal(value)
    }

    fn from_decimal(value: Decimal) -> Self {
        value
    }

    fn to_f64(self) -> f64 {
        self.as_f64()
    }

    fn plus(self, other: Self) -> Self {
        self.saturating_add(other)
    }

    fn minus(self, other: Self) -> Self {
        self.saturating_sub(other)
    }

    fn times(self, other: Self) -> Self {
        self.saturating_mul(other)
    }

    fn divided_by(self, unit: Self) -> Quotient<Self> {
        let remainder = self % unit;
        let whole = (self - remainder).checked_div(unit).and_then(|whole| whole.round().to_u64());
        Quotient { whole: whole.unwrap_or(u64::MAX), remainder }
    }

    fn units_per_second(hz: f64) -> Self {
        decimal(hz)
    }

    fn part_length(total: Self, index: u32, steps: u32) -> Self {
        // The ends of the steps are rounded and not their lengths, so that the lengths add up to the total.
        let end_of = |step: u32| (total * Self::from(step) / Self::from(steps)).round_dp(12);
        end_of(index + 1) - end_of(index)
    }

    fn slots_passed(elapsed: Self, count: u64, window: Self) -> Quotient<f64> {
        let Quotient { whole, remainder } = elapsed.times(count.into()).divided_by(window);
        Quotient { whole, remainder: remainder.as_f64() / window.as_f64() }
    }
}

/// The unit of time is one second, and every operation is the one that ForgeaX performs.
impl Number for f64 {
    const ZERO: Self = 0.0;

    fn from_authored(value: f64) -> Self {
        value.min(MAX_VALUE)
    }

    fn from_decimal(value: Decimal) -> Self {
        value.as_f64()
    }

    fn to_f64(self) -> f64 {
        self
    }

    fn plus(self, other: Self) -> Self {
        self + other
    }

    fn minus(self, other: Self) -> Self {
        self - other
    }

    fn times(self, other: Self) -> Self {
        self * other
    }

    fn divided_by(self, unit: Self) -> Quotient<Self> {
        let whole = (self / unit).floor();
        Quotient { whole: whole as u64, remainder: (self - whole * unit).max(0.0) }
    }

    fn units_per_second(_: f64) -> Self {
        1.0
    }

    fn part_length(total: Self, _: u32, steps: u32) -> Self {
        total / f64::from(steps)
    }

    fn slots_passed(elapsed: Self, count: u64, window: Self) -> Quotient<f64> {
        (count as f64 / window * elapsed).divided_by(1.0)
    }
}
