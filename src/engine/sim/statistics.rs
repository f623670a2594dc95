//! Sums particles up in numbers that survive the rounding of another GPU.

use glam::DVec4;
use serde_json::{Value, json};

use crate::sim::Particles;

const FIELDS: [&str; 5] = ["position", "velocity", "age", "color", "sprite_size"];

/// For each emitter of each player: the mean and the standard deviation of some fields, over the
/// particles in which they are finite.
pub fn of(populations: &[Particles]) -> Value {
    let summary = |particles: &Particles, name: &str| {
        let column = particles.program.record.core(name);
        let finite = || particles.values(column).filter(|value| value.is_finite()).map(|value| value.as_dvec4());
        let count = finite().count().max(1) as f64;
        let mean = finite().sum::<DVec4>() / count;
        let deviation = (finite().map(|value| (value - mean) * (value - mean)).sum::<DVec4>() / count).map(f64::sqrt);
        let width = column.ty.width();
        (name.to_owned(), json!({ "mean": mean.to_array()[..width], "deviation": deviation.to_array()[..width] }))
    };
    let each = populations.iter().map(|particles| {
        json!({ "player": particles.player, "emitter": particles.emitter, "fields": FIELDS.iter().map(|name| summary(particles, name)).collect::<Value>() })
    });
    each.collect()
}

/// The largest difference between two sets of statistics, as a share of the field's spread, and where it is.
pub fn distance(recorded: &Value, found: &Value) -> (f64, String) {
    let mut worst = (0.0, String::new());
    for (at, own) in found.as_array().into_iter().flatten().enumerate() {
        for name in FIELDS {
            let numbers = |side: &Value, kind: &str| -> Vec<f64> {
                side["fields"][name][kind].as_array().into_iter().flatten().filter_map(Value::as_f64).collect()
            };
            let [old, new] = [&recorded[at], own].map(|side| [numbers(side, "mean"), numbers(side, "deviation")]);
            // A field that hardly varies is measured against its size instead.
            let largest = |values: &[f64]| values.iter().fold(0.0, |largest, value| value.abs().max(largest));
            let spread = largest(&old[1]).max(largest(&old[0]) * 0.02).max(1e-4);
            let (old, new) = (old.concat(), new.concat());
            let gaps = old.iter().zip(&new).map(|(old, new)| (old - new).abs() / spread);
            let gap = if old.len() == new.len() { gaps.fold(0.0, f64::max) } else { f64::MAX };
            if gap > worst.0 {
                worst = (gap, format!("`{name}` of emitter {} of player {}", own["emitter"], own["player"]));
            }
        }
    }
    worst
}
