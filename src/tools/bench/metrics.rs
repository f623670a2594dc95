//! Helpers that all workloads share for summarising times and reading the memory use.

use std::time::Duration;

use serde_json::{Value, json};

pub(crate) fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

/// Rounds to `digits` decimal places.
pub(super) fn rounded(value: f64, digits: i32) -> f64 {
    (value * 10_f64.powi(digits)).round() / 10_f64.powi(digits)
}

/// Returns the median and the nearest-rank 95th percentile of the samples, as a JSON object.
pub(crate) fn summary(samples: impl Iterator<Item = f64>) -> Value {
    let mut samples: Vec<_> = samples.collect();
    samples.sort_by(f64::total_cmp);
    let count = samples.len();
    let median = f64::midpoint(samples[(count - 1) / 2], samples[count / 2]);
    json!({ "median": rounded(median, 4), "p95": rounded(samples[(count * 95).div_ceil(100) - 1], 4) })
}

/// Returns the resident set size of the process, or `None` on systems without Linux's `/proc`.
pub(super) fn resident_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(kilobytes.trim_end_matches("kB").trim().parse::<u64>().ok()? << 10)
}
