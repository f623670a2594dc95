//! An equal-area histogram of directions on the sphere, which the Lab draws as a heat map.

use std::f32::consts::TAU;

use glam::Vec3;

use super::{
    charts::directions_and_axis,
    shape::{
        Quantity, Shape,
        directions::{azimuth_around, polar_angles},
    },
};
use crate::engine::sim::Particles;

/// The density of directions in cells of equal solid angle. The cells form rings around the axis, and each ring is
/// divided into sectors.
pub struct DirectionMap {
    pub axis: Vec3,
    /// The largest angle from the axis that the map covers, in radians.
    pub max_angle: f32,
    pub rings: usize,
    pub sectors: usize,
    /// The relative density of each cell, ring by ring from the axis outwards. A uniform distribution has 1 in
    /// every cell.
    pub densities: Vec<f32>,
}

impl DirectionMap {
    /// Bins the particles' directions. Returns `None` if they all have the same direction, or have none.
    pub fn from_particles(particles: &Particles, shapes: &[Shape; 2], quantity: Quantity) -> Option<Self> {
        let (mut directions, axis) = directions_and_axis(particles, shapes, quantity);
        directions.retain(|direction| direction.is_finite());
        let max_angle = *polar_angles(&directions, axis).last().filter(|max_angle| **max_angle > 1e-3)?;
        let max_angle = if max_angle > 3.0 { std::f64::consts::PI } else { max_angle };
        // Each cell should get enough particles for its colour to mean something.
        let rings = ((directions.len() as f64 / 60.0).sqrt() as usize).clamp(3, 24);
        let sectors = rings.max(6);
        let azimuth_of = azimuth_around(axis);
        let mut densities = vec![0.0; rings * sectors];
        for direction in &directions {
            let ring = (((1.0 - direction.dot(axis)) / (1.0 - max_angle.cos()) * rings as f64) as usize).min(rings - 1);
            let sector = ((azimuth_of(*direction).to_angle() as f32 / TAU + 0.5) * sectors as f32) as usize % sectors;
            densities[ring * sectors + sector] += (rings * sectors) as f32 / directions.len() as f32;
        }
        Some(Self { axis: axis.as_vec3(), max_angle: max_angle as f32, rings, sectors, densities })
    }

    /// Returns the direction at a point of the map. `ring_fraction` runs from 0 to 1 over the rings, and
    /// `sector_fraction` over the sectors.
    pub fn direction(&self, ring_fraction: f32, sector_fraction: f32) -> Vec3 {
        let cos_polar = 1.0 - ring_fraction * (1.0 - self.max_angle.cos());
        let (sin_azimuth, cos_azimuth) = ((sector_fraction - 0.5) * TAU).sin_cos();
        let (x, y) = self.axis.any_orthonormal_pair();
        self.axis * cos_polar + (x * cos_azimuth + y * sin_azimuth) * (1.0 - cos_polar * cos_polar).max(0.0).sqrt()
    }
}
