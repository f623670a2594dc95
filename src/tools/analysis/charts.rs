//! Turns particles into the numbers of the Lab's charts.

use std::{f32::consts::TAU, fmt};

use glam::{DVec3, Vec3, Vec4};

use super::shape::{
    Form, Quantity, Shape,
    directions::{around, axis_of, polar_angles, seen_from},
    moments::{quantile, sorted},
};
use crate::{
    cook::{Column, Program},
    sim::Particles,
};

const BINS: usize = 32;
/// No chart looks at more particles than this.
const MOST: usize = 65_536;

/// One number of each particle.
#[derive(Clone, Debug, PartialEq)]
pub enum Measure {
    /// These two are of the emission's direction, about its own axis.
    PolarCosine,
    Azimuth,
    /// From the centre of the positions; for a cylinder, from its axis.
    Radius,
    Speed,
    Component(Column, usize),
}

impl fmt::Display for Measure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PolarCosine => out.write_str("polar cosine"),
            Self::Azimuth => out.write_str("azimuth"),
            Self::Radius => out.write_str("radius"),
            Self::Speed => out.write_str("speed"),
            Self::Component(column, at) => out.write_str(&column.component_title(*at)),
        }
    }
}

fn vector(particles: &Particles, rank: usize, column: &Column) -> Vec3 {
    Vec4::from(particles.bits(rank, column).map(f32::from_bits)).truncate()
}

fn ranks(particles: &Particles) -> impl Iterator<Item = usize> {
    (0..particles.len()).step_by(particles.len().div_ceil(MOST).max(1))
}

/// The directions of the particles, and the axis that they gather on.
fn directions(particles: &Particles, shapes: &[Shape; 2], quantity: Quantity) -> (Vec<DVec3>, DVec3) {
    let (shape, column) = (&shapes[quantity as usize], particles.program.record.core(&quantity.to_string()));
    let points: Vec<_> = ranks(particles).map(|rank| vector(particles, rank, column).as_dvec3()).collect();
    let apex = shape.apex(quantity);
    let axis = if apex == shape.centre {
        shape.axis.as_dvec3().normalize()
    } else {
        axis_of(&seen_from(apex.as_dvec3(), &points))
    };
    (points.iter().map(|point| (point - apex.as_dvec3()).try_normalize().unwrap_or(DVec3::NAN)).collect(), axis)
}

impl Measure {
    /// Those that need no shape: the speed, and each component of each field that the program uses.
    pub fn of_fields(program: &Program) -> Vec<Self> {
        let mut columns: Vec<_> = program.record.columns.iter().filter(|column| column.word.is_some()).collect();
        columns.sort_by_key(|column| {
            ["id", "age", "lifetime"].iter().position(|name| *name == column.title()).unwrap_or(3)
        });
        let components =
            columns.into_iter().flat_map(|column| (0..column.ty.width()).map(|at| Self::Component(column.clone(), at)));
        let mut all: Vec<_> = components.collect();
        all.insert(2, Self::Speed);
        all
    }

    pub fn all(program: &Program) -> Vec<Self> {
        [vec![Self::PolarCosine, Self::Azimuth, Self::Radius], Self::of_fields(program)].concat()
    }

    /// Whether it gets a histogram without being asked for.
    pub fn is_charted(&self) -> bool {
        match self {
            Self::Component(column, at) => {
                column.is_custom || *at == 0 && ["lifetime", "sprite_size", "mesh_scale"].contains(&&*column.name)
            }
            _ => true,
        }
    }

    /// Its value for one particle; NaN for those that need a shape.
    pub fn value(&self, particles: &Particles, rank: usize) -> f64 {
        match self {
            Self::Speed => vector(particles, rank, particles.program.record.core("velocity")).length().into(),
            Self::Component(column, at) => column.ty.number(particles.bits(rank, column)[*at]),
            _ => f64::NAN,
        }
    }

    /// `quantity` is the vector whose direction is meant.
    pub fn of(&self, particles: &Particles, shapes: &[Shape; 2], quantity: Quantity) -> Series {
        let (shape, mut power) = (&shapes[Quantity::Position as usize], 1);
        let values = match self {
            Self::PolarCosine | Self::Azimuth => {
                let (ways, axis) = directions(particles, shapes, quantity);
                let around = around(axis);
                let value = |way: DVec3| {
                    if *self == Self::Azimuth {
                        around(way).to_angle().to_degrees() + way.x * 0.0
                    } else {
                        way.dot(axis)
                    }
                };
                ways.into_iter().map(|way| value(way) as f32).collect()
            }
            Self::Radius => {
                power = shape.form.dimensions().unwrap_or(1);
                let offsets = ranks(particles)
                    .map(|rank| vector(particles, rank, particles.program.record.core("position")) - shape.centre);
                offsets
                    .map(|offset| {
                        if shape.form == Form::Cylinder { offset.reject_from(shape.axis) } else { offset }.length()
                    })
                    .collect()
            }
            _ => ranks(particles).map(|rank| self.value(particles, rank) as f32).collect(),
        };
        Series { values, power }
    }
}

/// One measure of many particles, always of the same ones and in the same order.
pub struct Series {
    pub values: Vec<f32>,
    /// A uniform sampler makes this power of the value uniform.
    power: i32,
}

pub struct Histogram {
    pub range: [f32; 2],
    /// The share of the particles in each bin, and what a uniform sampler would give. A constant has no bins.
    pub shares: Vec<f32>,
    pub expected: Vec<f32>,
}

impl Series {
    /// The least and the greatest finite value.
    pub fn range(&self) -> [f32; 2] {
        let finite = || self.values.iter().copied().filter(|value| value.is_finite());
        [f32::min, f32::max].map(|pick| finite().reduce(pick).unwrap_or(0.0))
    }

    pub fn histogram(&self) -> Histogram {
        let range @ [low, high] = self.range();
        let bins = if high - low > high.abs().max(low.abs()) * 1e-5 { BINS } else { 0 };
        let mut shares = vec![0.0; bins];
        for value in self.values.iter().filter(|value| bins > 0 && value.is_finite()) {
            shares[(((value - low) / (high - low) * BINS as f32) as usize).min(BINS - 1)] +=
                1.0 / self.values.len() as f32;
        }
        let edge = |at: usize| f64::from(low + (high - low) * at as f32 / BINS as f32).powi(self.power);
        let even = |at: usize| {
            if self.power == 1 {
                1.0 / BINS as f32
            } else {
                ((edge(at + 1) - edge(at)) / (edge(BINS) - edge(0))) as f32
            }
        };
        Histogram { range, shares, expected: (0..bins).map(even).collect() }
    }
}

/// For each of some spans of age: the age, and the 10th, 50th and 90th percentile of `series`.
pub fn over_age(ages: &Series, series: &Series) -> Vec<[f32; 4]> {
    let ([_, oldest], mut bins) = (ages.range(), vec![Vec::new(); BINS]);
    for (age, value) in ages.values.iter().zip(&series.values).filter(|(_, value)| value.is_finite()) {
        bins[((age / oldest * BINS as f32) as usize).min(BINS - 1)].push(f64::from(*value));
    }
    let filled = bins.into_iter().map(sorted).enumerate().filter(|(_, values)| !values.is_empty());
    filled
        .map(|(at, values)| {
            let [low, middle, high] = [0.1, 0.5, 0.9].map(|share| quantile(&values, share) as f32);
            [(at as f32 + 0.5) / BINS as f32 * oldest, low, middle, high]
        })
        .collect()
}

/// Directions counted in cells of equal area, in rings from the axis outwards.
pub struct DirectionMap {
    pub axis: Vec3,
    /// The greatest angle from the axis.
    pub reach: f32,
    pub rings: usize,
    pub sectors: usize,
    /// Ring by ring; an even spread has 1 in every cell.
    pub densities: Vec<f32>,
}

impl DirectionMap {
    /// `None` where all particles have one direction, or none.
    pub fn of(particles: &Particles, shapes: &[Shape; 2], quantity: Quantity) -> Option<Self> {
        let (mut ways, axis) = directions(particles, shapes, quantity);
        ways.retain(|way| way.is_finite());
        let reach = *polar_angles(&ways, axis).last().filter(|reach| **reach > 1e-3)?;
        let reach = if reach > 3.0 { std::f64::consts::PI } else { reach };
        // Each cell should get enough particles for its colour to mean something.
        let rings = ((ways.len() as f64 / 60.0).sqrt() as usize).clamp(3, 24);
        let (sectors, around) = (rings.max(6), around(axis));
        let mut densities = vec![0.0; rings * sectors];
        for way in &ways {
            let ring = (((1.0 - way.dot(axis)) / (1.0 - reach.cos()) * rings as f64) as usize).min(rings - 1);
            let sector = ((around(*way).to_angle() as f32 / TAU + 0.5) * sectors as f32) as usize % sectors;
            densities[ring * sectors + sector] += (rings * sectors) as f32 / ways.len() as f32;
        }
        Some(Self { axis: axis.as_vec3(), reach: reach as f32, rings, sectors, densities })
    }

    /// The direction at a place of the map: `out` and `round` run from 0 to 1 over the rings and the sectors.
    pub fn direction(&self, out: f32, round: f32) -> Vec3 {
        let (cosine, (sine, turn)) = (1.0 - out * (1.0 - self.reach.cos()), ((round - 0.5) * TAU).sin_cos());
        let (x, y) = self.axis.any_orthonormal_pair();
        self.axis * cosine + (x * turn + y * sine) * (1.0 - cosine * cosine).max(0.0).sqrt()
    }
}
