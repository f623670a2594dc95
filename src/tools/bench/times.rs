//! Sums up measured times.

use std::time::Duration;

use serde_json::{Value, json};

pub(super) fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

pub(super) fn rounded(value: f64, digits: i32) -> f64 {
    (value * 10_f64.powi(digits)).round() / 10_f64.powi(digits)
}

/// The median, and the 95th percentile by nearest rank.
pub(super) fn summary(samples: impl Iterator<Item = f64>) -> Value {
    let mut samples: Vec<_> = samples.collect();
    samples.sort_by(f64::total_cmp);
    let count = samples.len();
    let median = f64::midpoint(samples[(count - 1) / 2], samples[count / 2]);
    json!({ "median": rounded(median, 4), "p95": rounded(samples[(count * 95).div_ceil(100) - 1], 4) })
}
