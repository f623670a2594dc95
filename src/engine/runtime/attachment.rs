//! Carries a player along with a bone or node of a model.

use std::sync::Arc;

use glam::{Affine3A, Quat};

use super::model_state::ModelState;
use crate::effect::source::{ClipTime, Model, Transform};

/// A clip loops without a jump if no number of any node's matrix differs by more than this between its two ends.
const SEAM_TOLERANCE: f32 = 0.02;

impl ModelState {
    /// Returns a function like [`Self::clip_time`], on whose way through the latest tick the pose never jumps. Where a
    /// clip starts again in another pose than it ends in, the moments before that are given its first pose.
    pub fn unbroken_clip_time(&self, model: &Model) -> impl Fn(f32) -> Option<ClipTime> + use<> {
        let has_seam = |clip: usize| {
            let [first, last] = [0.0, model.clips[clip].duration]
                .map(|seconds| model.pose(Affine3A::IDENTITY, Some(ClipTime { clip, seconds })).node_matrices);
            first.iter().zip(last).any(|(first, last)| !first.abs_diff_eq(last, SEAM_TOLERANCE))
        };
        let end_after_jump = self.clip_time(1.0).filter(|end| self.wraps_around() && has_seam(end.clip));
        let state = *self;
        move |moment| {
            let time = state.clip_time(moment)?;
            let is_before_jump = end_after_jump.is_some_and(|end| time.seconds > end.seconds);
            Some(if is_before_jump { ClipTime { seconds: 0.0, ..time } } else { time })
        }
    }
}

/// The node that a player is attached to, over the latest tick.
#[derive(Clone, Debug)]
pub struct Anchor {
    /// The index of the model in the scene.
    pub model_index: usize,
    pub(super) model: Arc<Model>,
    /// `None` stands for the model's origin.
    pub(super) node: Option<usize>,
    pub(super) state: ModelState,
}

impl Anchor {
    /// Returns the matrix from the node to the world at the end of the tick.
    pub fn matrix(&self) -> Affine3A {
        self.matrix_at(self.state.clip_time(1.0))
    }

    fn matrix_at(&self, time: Option<ClipTime>) -> Affine3A {
        let placement = self.state.placement.affine();
        self.node.map_or(placement, |node| self.model.node_matrix(node, placement, time))
    }

    /// Whether the node can be somewhere else in the next tick without any input.
    pub(super) fn is_animated(&self) -> bool {
        self.state.clip.is_some() && self.node.is_some_and(|node| !self.model.is_node_static(node))
    }

    /// Returns a function that takes a transform which is relative to the node into the world, at a moment of the tick
    /// from 0 to 1.
    pub(super) fn carrier(&self) -> impl Fn(Transform, f32) -> Transform {
        let clip_time = self.state.unbroken_clip_time(&self.model);
        move |relative, moment| compose(self.matrix_at(clip_time(moment)), relative)
    }

    /// Takes a transform that is relative to the node into the world, at the end of the tick.
    pub(super) fn at_end(&self, relative: Transform) -> Transform {
        compose(self.matrix(), relative)
    }
}

/// Applies a parent's matrix to a transform. Any shear is dropped, because a player cannot have one.
fn compose(parent: Affine3A, child: Transform) -> Transform {
    let (scale, rotation, _) = (parent * Affine3A::from_quat(child.rotation)).to_scale_rotation_translation();
    let rotation = glam::Vec4::from(rotation).try_normalize().map_or(child.rotation, Quat::from_vec4);
    Transform { position: parent.transform_point3(child.position), rotation, scale: scale * child.scale }
}
