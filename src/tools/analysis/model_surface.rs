//! Recognises particles that are born on a model's surface, and tests whether they cover it evenly.
//!
//! The surface is cut into patches, each of which is what lies nearest to one point of it. The share of the particles
//! in each patch is then compared with its share of the area.

use std::collections::HashSet;

use glam::{IVec3, Vec3};

use super::shape::{Bias, Form, Quantity, Shape};
use crate::{
    effect::source::{Aabb, Model, Pose},
    engine::sim::Particles,
};

/// The number of points that stand for the surface's area.
const REFERENCE_POINTS: usize = 32_768;
const PATCHES: usize = 48;
/// A particle is on the surface if it is within about this share of the model's size of it.
const NEARNESS: f32 = 1.0 / 24.0;
/// Uneven cover is reported if the densest quarter of the patches has this many times the density of the sparsest.
const MIN_VISIBLE_RATIO: f64 = 1.6;
/// Velocities follow the surface if their mean direction in some patch is this far from that of all.
const MIN_DIRECTION_SHIFT: f32 = 0.3;

/// Points that cover a posed model evenly.
pub struct ModelSurface {
    points: Vec<Vec3>,
}

impl ModelSurface {
    /// Returns `None` if the model has no area.
    pub fn new(model: &Model, pose: &Pose) -> Option<Self> {
        let mut triangles = Vec::new();
        for primitive in &model.primitives {
            let vertices = model.posed_vertices(primitive, pose);
            let corners = primitive.geometry.indices.as_chunks::<3>().0.iter();
            triangles.extend(corners.map(|corners| corners.map(|index| vertices[index as usize].position)));
        }
        let area = |[a, b, c]: &[Vec3; 3]| f64::from((b - a).cross(c - a).length());
        let area_per_point = triangles.iter().map(area).sum::<f64>() / REFERENCE_POINTS as f64;
        let mut points = Vec::new();
        let mut area_so_far = 0.0;
        for triangle @ [a, b, c] in triangles.iter().filter(|_| area_per_point.is_normal()) {
            area_so_far += area(triangle);
            while (points.len() as f64 + 0.5) * area_per_point < area_so_far {
                // These two steps are those of the R2 sequence, which fills a square evenly.
                let [u, v] =
                    [0.754_877_666, 0.569_840_291].map(|step: f64| (points.len() as f64 * step).fract() as f32);
                points.push(a.lerp(b.lerp(*c, v), u.sqrt()));
            }
        }
        (points.len() >= PATCHES).then_some(Self { points })
    }

    /// Corrects the shapes that were fitted to a spawn sample, if its particles lie on this surface.
    pub fn recognize(&self, sample: &Particles, shapes: &mut [Shape; 2]) {
        let [positions, velocities] = ["position", "velocity"]
            .map(|field| Vec::from_iter(sample.field(field).into_iter().map(|value| value.truncate())));
        let position = &mut shapes[Quantity::Position as usize];
        if position.form == Form::Point || !self.holds(&positions) {
            return;
        }
        let patches = self.patches_of(&positions);
        let ratio = density_ratio(&patches, &self.patches_of(&self.points));
        position.form = Form::Surface;
        position.stretch = None;
        position.one_sided.clear();
        position.biases =
            Vec::from_iter((position.is_tested && ratio > MIN_VISIBLE_RATIO).then_some(Bias::UnevenSurface { ratio }));
        // Velocities along the normals have whatever bias the model's form gives them.
        if directions_depend_on_patch(&patches, &velocities) {
            shapes[Quantity::Velocity as usize].biases.clear();
            shapes[Quantity::Velocity as usize].one_sided.clear();
        }
    }

    /// Whether nearly all of `positions` are near the surface.
    fn holds(&self, positions: &[Vec3]) -> bool {
        let bounds = Aabb::around(self.points.iter().copied());
        let voxel_size = bounds.min.distance(bounds.max) * NEARNESS;
        let voxel = |point: &Vec3| ((point - bounds.min) / voxel_size).floor().as_ivec3();
        let touched: HashSet<_> = self.points.iter().map(voxel).collect();
        let neighbours =
            |voxel: IVec3| (0..27).map(move |index| voxel + IVec3::new(index % 3, index / 3 % 3, index / 9) - 1);
        let near: HashSet<_> = touched.into_iter().flat_map(neighbours).collect();
        positions.iter().filter(|position| near.contains(&voxel(position))).count() * 20 >= positions.len() * 19
    }

    /// Returns the patch of each position.
    fn patches_of(&self, positions: &[Vec3]) -> Vec<usize> {
        let centres: [Vec3; PATCHES] = std::array::from_fn(|patch| self.points[patch * self.points.len() / PATCHES]);
        let patch_of = |position: &Vec3| {
            let distances = centres.map(|centre| centre.distance_squared(*position));
            (0..PATCHES).min_by(|a, b| distances[*a].total_cmp(&distances[*b])).unwrap_or(0)
        };
        positions.iter().map(patch_of).collect()
    }
}

/// Divides the density of the particles in the densest quarter of the patches by that in the sparsest. Both arguments
/// list a patch for each point.
fn density_ratio(particles: &[usize], reference: &[usize]) -> f64 {
    #[derive(Clone, Copy, Default)]
    struct Patch {
        particles: f64,
        area: f64,
    }
    let mut patches = [Patch::default(); PATCHES];
    particles.iter().for_each(|patch| patches[*patch].particles += 1.0);
    reference.iter().for_each(|patch| patches[*patch].area += 1.0);
    let density = |patches: &[Patch]| {
        patches.iter().map(|patch| patch.particles).sum::<f64>().max(1.0)
            / patches.iter().map(|patch| patch.area).sum::<f64>().max(1.0)
    };
    patches.sort_by(|a, b| density(&[*a]).total_cmp(&density(&[*b])));
    density(&patches[PATCHES - PATCHES / 4..]) / density(&patches[..PATCHES / 4])
}

fn directions_depend_on_patch(patches: &[usize], velocities: &[Vec3]) -> bool {
    let mut sums = [glam::Vec4::ZERO; PATCHES];
    for (patch, velocity) in patches.iter().zip(velocities) {
        sums[*patch] += velocity.normalize_or_zero().extend(1.0);
    }
    let mean = |sum: glam::Vec4| sum.truncate() / sum.w;
    let overall = mean(sums.iter().sum());
    // A patch with few particles has a mean that is mostly noise.
    sums.into_iter().any(|sum| sum.w >= 200.0 && mean(sum).distance(overall) > MIN_DIRECTION_SHIFT)
}
