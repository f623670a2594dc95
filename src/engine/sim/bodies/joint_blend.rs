//! Places a part of a collider by a blend of joints, and bounds how far its skinned triangles stray from that place.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};

use super::shape::{Influences, ShapePose, weighted_sum};
use crate::effect::source::Aabb;

/// How much one matrix of a pose counts in a blend.
struct Share {
    matrix: usize,
    /// The mean of its weights in the part's vertices.
    weight: f32,
    /// No vertex has a weight that differs from the mean by more than this.
    spread: f32,
}

/// The mean of the joints that pull on a part's vertices.
pub struct JointBlend(Vec<Share>);

impl JointBlend {
    /// The blend of a part that follows one of [`ShapePose::matrices`] rigidly.
    pub fn rigid(matrix: u32) -> Self {
        Self(vec![Share { matrix: matrix as usize, weight: 1.0, spread: 0.0 }])
    }

    pub fn mean_of(vertices: &[Influences]) -> Self {
        let share = |(matrix, weight)| {
            let spreads = vertices.iter().map(|vertex| (vertex.weight_of(matrix) - weight as f32).abs());
            Share { matrix: matrix as usize, weight: weight as f32, spread: spreads.fold(0.0, f32::max) }
        };
        Self(mean_weights(vertices).into_iter().map(share).collect())
    }

    pub fn matrix(&self, pose: &ShapePose) -> Affine3A {
        weighted_sum(self.0.iter().map(|share| (pose.matrices[share.matrix], share.weight)))
    }

    /// Returns a bound on the distance between a vertex in `bounds` as it is skinned, and as the blend places it.
    ///
    /// `difference` gives the matrix of a joint minus that of the blend. A vertex's weights differ from the mean ones by
    /// amounts that add up to zero, so that distance is the sum of those amounts times these differences.
    pub fn greatest_error(&self, bounds: Aabb, difference: impl Fn(usize) -> Affine3A) -> f32 {
        let errors = self.0.iter().filter(|share| share.spread > 0.0).map(|share| {
            let offsets = bounds.transformed(difference(share.matrix));
            offsets.min.abs().max(offsets.max.abs()) * share.spread
        });
        errors.sum::<Vec3>().length()
    }
}

/// Returns the mean weight of each matrix that pulls on any of these vertices.
pub fn mean_weights(vertices: &[Influences]) -> BTreeMap<u32, f64> {
    let mut means = BTreeMap::new();
    for (matrix, weight) in vertices.iter().flat_map(Influences::pulling) {
        *means.entry(matrix).or_default() += f64::from(weight) / vertices.len() as f64;
    }
    means
}
