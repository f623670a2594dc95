//! The samples that were taken of one emitter, and the shapes that were fitted to them.

use std::sync::Arc;

use glam::{Vec4, Vec4Swizzles};
use serde_json::{Value, json};

use super::{
    charts::Measure,
    shape::{Quantity, Shape},
};
use crate::engine::sim::Particles;

/// A large sample of one emitter's particles, and the shapes that they fill when they spawn.
pub struct EmitterAnalysis {
    /// The index of the effect in the compiled scene.
    pub effect: usize,
    /// The index of the emitter in that effect.
    pub emitter: usize,
    pub id: String,
    /// Particles as `vfx_spawn` leaves them.
    pub spawn_sample: Arc<Particles>,
    /// Particles of every age, collected during the play-through.
    pub lifetime_sample: Particles,
    /// The tick at which the emitter showed the most of itself in the play-through.
    pub fullest_tick: u32,
    /// Whether the seed changes the particles' initial positions or velocities.
    pub is_random: bool,
    /// The fitted shapes, indexed by [`Quantity`].
    pub shapes: [Shape; 2],
}

impl EmitterAnalysis {
    /// Fits shapes to a spawn sample. The sample repeats the same births under a new seed after every
    /// `births_per_seed` particles, so two particles that far apart differ only in their seed.
    pub(super) fn new(effect: usize, id: &str, spawn_sample: Particles, births_per_seed: usize) -> Self {
        let shape = |quantity: Quantity| {
            let values = spawn_sample.field(&quantity.to_string());
            // Any distribution of speeds is valid, so velocities count as a random sample only if their direction
            // is random.
            let differs = |(value, other): (&Vec4, &Vec4)| match quantity {
                Quantity::Velocity => value.normalize_or_zero().distance(other.normalize_or_zero()) > 1e-5,
                Quantity::Position => value != other && value.is_finite(),
            };
            let pairs = || values.iter().zip(values.iter().skip(births_per_seed));
            let points: Vec<_> = values.iter().map(|value| value.xyz()).collect();
            let shape = Shape::fit(&points, births_per_seed, quantity, pairs().any(differs));
            (shape, pairs().any(|(value, other)| value != other && value.is_finite()))
        };
        let ((velocity, is_velocity_random), (position, is_position_random)) =
            rayon::join(|| shape(Quantity::Velocity), || shape(Quantity::Position));
        Self {
            effect,
            emitter: spawn_sample.emitter,
            id: id.to_owned(),
            lifetime_sample: spawn_sample.subset(&[]),
            fullest_tick: 1,
            spawn_sample: Arc::new(spawn_sample),
            is_random: is_velocity_random || is_position_random,
            shapes: [velocity, position],
        }
    }

    pub(super) fn to_json(&self) -> Value {
        let histograms = Measure::all(&self.spawn_sample.program).into_iter().filter(Measure::is_charted_by_default).map(|measure| {
            let series = measure.series(&self.spawn_sample, &self.shapes, Quantity::Velocity);
            let histogram = series.histogram();
            (measure.to_string(), json!({ "min": histogram.range[0], "max": histogram.range[1], "shares": histogram.frequencies, "expected": histogram.expected }))
        });
        json!({ "emitter": self.id, "samples": self.spawn_sample.len(), "velocity": self.shapes[0], "position": self.shapes[1], "histograms": histograms.collect::<Value>() })
    }
}
