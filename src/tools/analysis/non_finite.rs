//! Finds particle fields that are NaN or infinite.

use std::fmt;

use crate::{effect::cook::Column, engine::sim::Particles};

/// A particle field whose value is NaN or infinite.
#[derive(Clone, Debug, PartialEq)]
pub struct NonFiniteValue {
    /// The id of the particle, if it is known.
    pub particle: Option<u32>,
    pub field: String,
    pub value: f32,
    /// The number of ticks that had run, which is 0 straight after `vfx_spawn`.
    pub tick: u32,
}

impl NonFiniteValue {
    /// Describes a value that the GPU's counters noticed, but that was gone before the particles were read back.
    pub(super) fn transient(tick: u32) -> Self {
        Self { particle: None, field: String::new(), value: f32::NAN, tick }
    }
}

impl fmt::Display for NonFiniteValue {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let when = if self.tick == 0 { "at birth".to_owned() } else { format!("at tick {}", self.tick) };
        match self.particle {
            Some(id) => write!(out, "`{}` of particle {id} is {} {when}", self.field, self.value),
            None => write!(out, "A value is NaN or infinite {when}"),
        }
    }
}

/// Finds the first non-finite value, in birth order, among the fields that must be finite.
pub fn first_non_finite(particles: &Particles, tick: u32) -> Option<NonFiniteValue> {
    let layout = &particles.program.layout;
    let checked: Vec<&Column> = layout.columns.iter().filter(|column| column.must_be_finite()).collect();
    (0..particles.len()).find_map(|rank| {
        checked.iter().find_map(|column| {
            let value =
                particles.bits(rank, column).map(f32::from_bits).into_iter().find(|value| !value.is_finite())?;
            Some(NonFiniteValue { particle: Some(particles.id(rank)), field: column.title(), value, tick })
        })
    })
}
