//! Summarizes particles as means and standard deviations, which can be compared between GPUs that round differently.

use glam::DVec4;
use serde_json::{Value, json};

use super::particles::Particles;

const FIELDS: [&str; 5] = ["position", "velocity", "age", "color", "sprite_size"];

/// Computes, for each emitter of each player, the mean and the standard deviation of a few fields. Values that are not
/// finite are left out.
pub fn of(populations: &[Particles]) -> Value {
    let summary = |particles: &Particles, name: &str| {
        let column = particles.program.layout.core(name);
        let finite = || particles.values(column).filter(|value| value.is_finite()).map(|value| value.as_dvec4());
        let count = finite().count().max(1) as f64;
        let mean = finite().sum::<DVec4>() / count;
        let deviation = (finite().map(|value| (value - mean) * (value - mean)).sum::<DVec4>() / count).map(f64::sqrt);
        let width = column.ty.width();
        (name.to_owned(), json!({ "mean": mean.to_array()[..width], "deviation": deviation.to_array()[..width] }))
    };
    let summaries = populations.iter().map(|particles| {
        json!({ "player": particles.player, "emitter": particles.emitter, "fields": FIELDS.iter().map(|name| summary(particles, name)).collect::<Value>() })
    });
    summaries.collect()
}

/// The mean and the standard deviation of each component of one field.
struct Moments {
    mean: Vec<f64>,
    deviation: Vec<f64>,
}

impl Moments {
    fn read(summary: &Value, field: &str) -> Self {
        let numbers = |key: &str| {
            summary["fields"][field][key].as_array().into_iter().flatten().filter_map(Value::as_f64).collect()
        };
        Self { mean: numbers("mean"), deviation: numbers("deviation") }
    }
}

/// Returns the largest difference between two summaries, as a fraction of the field's spread, and a description of the
/// field in which it occurs.
pub fn distance(recorded: &Value, found: &Value) -> (f64, String) {
    let mut worst = (0.0, String::new());
    for (index, summary) in found.as_array().into_iter().flatten().enumerate() {
        for name in FIELDS {
            let old = Moments::read(&recorded[index], name);
            let new = Moments::read(summary, name);
            // A field that hardly varies is measured against its magnitude instead.
            let largest = |values: &[f64]| values.iter().fold(0.0, |largest, value| value.abs().max(largest));
            let spread = largest(&old.deviation).max(largest(&old.mean) * 0.02).max(1e-4);
            let old = [old.mean, old.deviation].concat();
            let new = [new.mean, new.deviation].concat();
            let differences = old.iter().zip(&new).map(|(old, new)| (old - new).abs() / spread);
            let difference = if old.len() == new.len() { differences.fold(0.0, f64::max) } else { f64::MAX };
            if difference > worst.0 {
                worst =
                    (difference, format!("`{name}` of emitter {} of player {}", summary["emitter"], summary["player"]));
            }
        }
    }
    worst
}
