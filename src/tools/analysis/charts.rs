//! Computes the data of the Lab's charts from particles: series of measures, histograms and percentiles by age.

use std::fmt;

use glam::{DVec3, Mat3, Vec3, Vec4};

use super::shape::{
    Form, Quantity, Shape,
    directions::{azimuth_around, directions_from, symmetry_axis},
    statistics::{quantile, sorted},
};
use crate::{
    effect::cook::{Column, Program},
    engine::sim::Particles,
};

const BIN_COUNT: usize = 32;
/// A chart subsamples its particles down to this number.
const MAX_CHART_SAMPLES: usize = 65_536;

/// A scalar variable that can be measured on each particle.
#[derive(Clone, Debug, PartialEq)]
pub enum Measure {
    /// The cosine of the angle between the particle's direction and the axis of the emission.
    PolarCosine,
    /// The angle of the particle's direction around the axis of the emission, in degrees.
    Azimuth,
    /// The distance from the centre of the positions or, for a cylinder, from its axis.
    Radius,
    Speed,
    /// One component of a particle field.
    Component(Column, usize),
}

impl fmt::Display for Measure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PolarCosine => out.write_str("polar cosine"),
            Self::Azimuth => out.write_str("azimuth"),
            Self::Radius => out.write_str("radius"),
            Self::Speed => out.write_str("speed"),
            Self::Component(column, index) => out.write_str(&column.component_title(*index)),
        }
    }
}

fn read_vec3(particles: &Particles, rank: usize, column: &Column) -> Vec3 {
    Vec4::from(particles.bits(rank, column).map(f32::from_bits)).truncate()
}

/// Returns the ranks of an evenly spaced subsample of the particles.
fn sampled_ranks(particles: &Particles) -> impl Iterator<Item = usize> {
    (0..particles.len()).step_by(particles.len().div_ceil(MAX_CHART_SAMPLES).max(1))
}

/// Returns each sampled particle's position or velocity relative to `origin`, as it was before `shape` was stretched.
pub(super) fn unstretched_offsets(
    particles: &Particles,
    shape: &Shape,
    quantity: Quantity,
    origin: Vec3,
) -> Vec<DVec3> {
    let column = particles.program.layout.core(&quantity.to_string());
    let rounding = shape.stretch.map_or(Mat3::IDENTITY, |stretch| stretch.inverse());
    sampled_ranks(particles).map(|rank| (rounding * (read_vec3(particles, rank, column) - origin)).as_dvec3()).collect()
}

/// Returns the direction of each sampled particle, which is NaN if it has none, and the directions' axis of
/// symmetry.
pub(super) fn directions_and_axis(
    particles: &Particles,
    shapes: &[Shape; 2],
    quantity: Quantity,
) -> (Vec<DVec3>, DVec3) {
    let shape = &shapes[quantity as usize];
    let apex = shape.apex(quantity);
    let offsets = unstretched_offsets(particles, shape, quantity, apex);
    let axis = if apex == shape.centre {
        shape.axis.as_dvec3().normalize()
    } else {
        symmetry_axis(&directions_from(DVec3::ZERO, &offsets))
    };
    (offsets.iter().map(|offset| offset.try_normalize().unwrap_or(DVec3::NAN)).collect(), axis)
}

impl Measure {
    /// Lists the measures that need no fitted shape: the speed, and each component of each field that the program
    /// uses.
    pub fn field_measures(program: &Program) -> Vec<Self> {
        let mut columns: Vec<_> = program.layout.columns.iter().filter(|column| column.word_offset.is_some()).collect();
        columns.sort_by_key(|column| {
            ["id", "age", "lifetime"].iter().position(|name| *name == column.title()).unwrap_or(3)
        });
        let components = columns
            .into_iter()
            .flat_map(|column| (0..column.ty.width()).map(|index| Self::Component(column.clone(), index)));
        let mut all: Vec<_> = components.collect();
        all.insert(2, Self::Speed);
        all
    }

    pub fn all(program: &Program) -> Vec<Self> {
        [vec![Self::PolarCosine, Self::Azimuth, Self::Radius], Self::field_measures(program)].concat()
    }

    /// Whether the measure gets a histogram by default.
    pub fn is_charted_by_default(&self) -> bool {
        match self {
            Self::Component(column, index) => {
                column.is_custom || *index == 0 && ["lifetime", "sprite_size", "mesh_scale"].contains(&&*column.name)
            }
            _ => true,
        }
    }

    /// Returns the measure's value for one particle, or NaN if the measure needs a fitted shape.
    pub fn value(&self, particles: &Particles, rank: usize) -> f64 {
        match self {
            Self::Speed => read_vec3(particles, rank, particles.program.layout.core("velocity")).length().into(),
            Self::Component(column, index) => column.ty.number(particles.bits(rank, column)[*index]),
            _ => f64::NAN,
        }
    }

    /// Evaluates the measure on a subsample of the particles. `quantity` selects the vector whose direction the
    /// angular measures describe.
    pub fn series(&self, particles: &Particles, shapes: &[Shape; 2], quantity: Quantity) -> Series {
        let shape = &shapes[Quantity::Position as usize];
        let mut uniform_power = 1;
        let values = match self {
            Self::PolarCosine | Self::Azimuth => {
                let (directions, axis) = directions_and_axis(particles, shapes, quantity);
                let azimuth_of = azimuth_around(axis);
                let value = |direction: DVec3| {
                    if *self == Self::Azimuth {
                        // Adding `x * 0.0` keeps the result NaN for a particle that has no direction.
                        azimuth_of(direction).to_angle().to_degrees() + direction.x * 0.0
                    } else {
                        direction.dot(axis)
                    }
                };
                directions.into_iter().map(|direction| value(direction) as f32).collect()
            }
            Self::Radius => {
                uniform_power = shape.form.dimensions().unwrap_or(1);
                let offsets = unstretched_offsets(particles, shape, Quantity::Position, shape.centre)
                    .into_iter()
                    .map(DVec3::as_vec3);
                offsets
                    .map(|offset| {
                        if shape.form == Form::Cylinder { offset.reject_from(shape.axis) } else { offset }.length()
                    })
                    .collect()
            }
            _ => sampled_ranks(particles).map(|rank| self.value(particles, rank) as f32).collect(),
        };
        Series { values, uniform_power }
    }
}

/// The values of one measure for many particles. All series of one set of particles use the same subsample in the
/// same order, so they can be paired.
pub struct Series {
    pub values: Vec<f32>,
    /// If the shape is sampled uniformly, the values raised to this power have a uniform distribution.
    uniform_power: i32,
}

/// The distribution of a series over bins of equal width. A constant series has no bins.
pub struct Histogram {
    /// The minimum and maximum value.
    pub range: [f32; 2],
    /// The fraction of the particles in each bin.
    pub frequencies: Vec<f32>,
    /// The fraction that a uniform sampler would put in each bin.
    pub expected: Vec<f32>,
}

impl Series {
    /// Returns the minimum and maximum of the finite values.
    pub fn range(&self) -> [f32; 2] {
        let finite = || self.values.iter().copied().filter(|value| value.is_finite());
        [f32::min, f32::max].map(|extreme| finite().reduce(extreme).unwrap_or(0.0))
    }

    pub fn histogram(&self) -> Histogram {
        let range @ [low, high] = self.range();
        let bins = if high - low > high.abs().max(low.abs()) * 1e-5 { BIN_COUNT } else { 0 };
        let mut shares = vec![0.0; bins];
        for value in self.values.iter().filter(|value| bins > 0 && value.is_finite()) {
            shares[(((value - low) / (high - low) * BIN_COUNT as f32) as usize).min(BIN_COUNT - 1)] +=
                1.0 / self.values.len() as f32;
        }
        let edge =
            |index: usize| f64::from(low + (high - low) * index as f32 / BIN_COUNT as f32).powi(self.uniform_power);
        let uniform_frequency = |index: usize| {
            if self.uniform_power == 1 {
                1.0 / BIN_COUNT as f32
            } else {
                ((edge(index + 1) - edge(index)) / (edge(BIN_COUNT) - edge(0))) as f32
            }
        };
        Histogram { range, frequencies: shares, expected: (0..bins).map(uniform_frequency).collect() }
    }
}

/// Bins the particles by age. Each row holds the central age of a non-empty bin, and then the 10th, 50th and 90th
/// percentiles of `series` in that bin.
pub fn percentiles_by_age(ages: &Series, series: &Series) -> Vec<[f32; 4]> {
    let [_, max_age] = ages.range();
    let mut bins = vec![Vec::new(); BIN_COUNT];
    for (age, value) in ages.values.iter().zip(&series.values).filter(|(_, value)| value.is_finite()) {
        bins[((age / max_age * BIN_COUNT as f32) as usize).min(BIN_COUNT - 1)].push(f64::from(*value));
    }
    let filled = bins.into_iter().map(sorted).enumerate().filter(|(_, values)| !values.is_empty());
    filled
        .map(|(index, values)| {
            let [low, median, high] = [0.1, 0.5, 0.9].map(|probability| quantile(&values, probability) as f32);
            [(index as f32 + 0.5) / BIN_COUNT as f32 * max_age, low, median, high]
        })
        .collect()
}
