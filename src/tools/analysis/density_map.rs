//! An equal-area histogram over a sphere of directions or over a disc, which the Lab draws as a heat map.

use std::f32::consts::{PI, TAU};

use glam::{DVec3, Mat3, Vec3};

use super::{
    charts::{directions_and_axis, unstretched_offsets},
    shape::{
        Form, Quantity, Shape,
        directions::{azimuth_around, polar_angles},
    },
};
use crate::engine::sim::Particles;

/// The number of rings of equal width in a disc's radial profile.
const PROFILE_RINGS: usize = 20;
/// A circle has no width, so it is shown as a ring whose inner radius is this share of its outer one.
const CIRCLE_INNER_SHARE: f32 = 0.85;

/// What a map covers.
pub enum MapSurface {
    /// The directions within `max_angle` radians of the axis.
    Cap { max_angle: f32 },
    /// A flat ring around the axis, or the cross-section of a cylinder.
    Disc {
        inner_radius: f32,
        outer_radius: f32,
        /// The relative density in rings of equal width, from the inner radius to the outer. A circle has none.
        profile: Vec<f32>,
    },
}

/// The density of a sample in cells of equal area. The cells form rings around the axis, and each ring is divided into
/// sectors.
pub struct DensityMap {
    pub surface: MapSurface,
    axis: Vec3,
    /// The matrix that stretches the round map into the shape that was measured.
    stretch: Mat3,
    pub rings: usize,
    pub sectors: usize,
    /// The relative density of each cell, ring by ring from the axis outwards. A uniform distribution has 1 in
    /// every cell.
    pub densities: Vec<f32>,
}

impl DensityMap {
    /// Bins the particles: a flat shape as it is seen along its axis, and any other by direction. Returns `None` if they
    /// all have the same direction, or have none.
    pub fn from_particles(particles: &Particles, shapes: &[Shape; 2], quantity: Quantity) -> Option<Self> {
        let shape = &shapes[quantity as usize];
        if shape.form.is_flat() {
            return Self::of_disc(unstretched_offsets(particles, shape, quantity, shape.centre), shape);
        }
        let (mut directions, axis) = directions_and_axis(particles, shapes, quantity);
        directions.retain(|direction| direction.is_finite());
        let max_angle = *polar_angles(&directions, axis).last().filter(|max_angle| **max_angle > 1e-3)? as f32;
        let max_angle = if max_angle > 3.0 { PI } else { max_angle };
        let area_within = |direction: DVec3| (1.0 - direction.dot(axis)) / (1.0 - f64::from(max_angle).cos());
        let rings = ring_count(directions.len());
        Some(
            Self::empty(MapSurface::Cap { max_angle }, axis, shape, rings, rings.max(6))
                .filled(&directions, area_within),
        )
    }

    fn of_disc(mut offsets: Vec<DVec3>, shape: &Shape) -> Option<Self> {
        offsets.retain(|offset| offset.is_finite());
        let axis = shape.axis.as_dvec3().normalize();
        let radius = |offset: DVec3| offset.reject_from_normalized(axis).length();
        let radii = || offsets.iter().map(|offset| radius(*offset));
        let outer = radii().reduce(f64::max).filter(|outer| *outer > 0.0)?;
        let inner = radii().reduce(f64::min).filter(|inner| *inner > outer * 0.05).unwrap_or(0.0);
        let is_circle =
            inner > outer * 0.98 || shape.form == Form::Circle && inner > outer * f64::from(CIRCLE_INNER_SHARE);
        let inner = if is_circle { outer * f64::from(CIRCLE_INNER_SHARE) } else { inner };
        let area_within = |radius: f64| (radius * radius - inner * inner) / (outer * outer - inner * inner);
        let mut profile = vec![0.0; if is_circle { 0 } else { PROFILE_RINGS }];
        let edge = |ring: usize| area_within(inner + (outer - inner) * ring as f64 / PROFILE_RINGS as f64);
        for radius in radii().filter(|_| !is_circle) {
            let ring = (((radius - inner) / (outer - inner) * PROFILE_RINGS as f64) as usize).min(PROFILE_RINGS - 1);
            profile[ring] += ((edge(ring + 1) - edge(ring)) * offsets.len() as f64).recip() as f32;
        }
        let sectors = ring_count(offsets.len()).max(6);
        let rings = if is_circle { 1 } else { ring_count(offsets.len()) };
        let surface = MapSurface::Disc { inner_radius: inner as f32, outer_radius: outer as f32, profile };
        Some(Self::empty(surface, axis, shape, rings, sectors).filled(&offsets, |offset| area_within(radius(offset))))
    }

    fn empty(surface: MapSurface, axis: DVec3, shape: &Shape, rings: usize, sectors: usize) -> Self {
        let stretch = shape.stretch.unwrap_or(Mat3::IDENTITY);
        Self { surface, axis: axis.as_vec3(), stretch, rings, sectors, densities: vec![0.0; rings * sectors] }
    }

    /// Counts the points. `area_within` gives the share of the map that is nearer to the axis than a point is.
    fn filled(mut self, points: &[DVec3], area_within: impl Fn(DVec3) -> f64) -> Self {
        let (azimuth_of, Self { rings, sectors, .. }) = (azimuth_around(self.axis.as_dvec3().normalize()), &self);
        let (rings, sectors) = (*rings, *sectors);
        for point in points {
            let ring = ((area_within(*point) * rings as f64) as usize).min(rings - 1);
            let sector = ((azimuth_of(*point).to_angle() as f32 / TAU + 0.5) * sectors as f32) as usize % sectors;
            self.densities[ring * sectors + sector] += (rings * sectors) as f32 / points.len() as f32;
        }
        self
    }

    /// Returns how far from the axis a circle lies that encloses this share of the map: as an angle on a cap, and as a
    /// radius on a disc.
    pub fn distance_enclosing(&self, area_share: f32) -> f32 {
        match self.surface {
            MapSurface::Cap { max_angle } => 2.0 * (area_share.sqrt() * (max_angle / 2.0).sin()).min(1.0).asin(),
            MapSurface::Disc { inner_radius: inner, outer_radius: outer, .. } => {
                (inner * inner + (outer * outer - inner * inner) * area_share).sqrt()
            }
        }
    }

    /// Returns the point of the measured shape at a `distance` from the axis, and a share of the way around it. On a cap,
    /// that is a direction.
    pub fn point(&self, distance: f32, turn_share: f32) -> Vec3 {
        let (sin_azimuth, cos_azimuth) = ((turn_share - 0.5) * TAU).sin_cos();
        let (x, y) = self.axis.any_orthonormal_pair();
        let outwards = x * cos_azimuth + y * sin_azimuth;
        self.stretch
            * match self.surface {
                MapSurface::Cap { .. } => self.axis * distance.cos() + outwards * distance.sin(),
                MapSurface::Disc { .. } => outwards * distance,
            }
    }
}

/// Returns the number of rings that gives each cell enough points for its colour to mean something.
fn ring_count(points: usize) -> usize {
    ((points as f64 / 60.0).sqrt() as usize).clamp(3, 24)
}
