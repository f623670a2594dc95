//! The validation that all formats share, after which a model cannot make its users panic.

use std::collections::HashSet;

use rayon::prelude::*;

use super::ModelFile;
use crate::effect::{
    diagnostic::{Diagnostic, Result},
    source::{AnimatedProperty, Clip, Geometry, Interpolation, ModelNode, ModelParts, SkinWeights, Track},
};

impl SkinWeights {
    /// Keeps the four strongest of a vertex's influences, each a joint and its weight, and scales them to add up to 1.
    /// A vertex that nothing pulls on follows the joint `fallback`.
    pub(super) fn strongest(influences: &mut Vec<(u16, f32)>, fallback: u16) -> Self {
        influences.retain(|(_, weight)| weight.is_normal() && *weight > 0.0);
        influences.sort_by(|a, b| b.1.total_cmp(&a.1));
        influences.truncate(4);
        if influences.is_empty() {
            influences.push((fallback, 1.0));
        }
        let total: f32 = influences.iter().map(|(_, weight)| weight).sum();
        let mut strongest = Self::default();
        for (slot, (joint, weight)) in influences.drain(..).enumerate() {
            strongest.joints[slot] = joint;
            strongest.weights[slot] = weight / total;
        }
        strongest
    }
}

/// Refuses parts that cannot be drawn, and leaves out the tracks and lights that cannot be used.
pub(super) fn check_parts(file: &ModelFile<'_>, parts: &mut ModelParts, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    if let Some(node) = parts.nodes.iter().find(|node| !node.rest_matrix.is_finite()) {
        return Err(file.error(format_args!("the transform of the node `{}` is not finite", node.name)));
    }
    if parts.skins.iter().flat_map(|skin| &skin.joints).any(|joint| !joint.inverse_bind_matrix.is_finite()) {
        return Err(file.error("the bind matrix of a joint is not finite"));
    }
    let faults = parts.primitives.par_iter().find_map_first(|primitive| {
        let joint_count = primitive.skin.map(|skin| parts.skins[skin].joints.len());
        geometry_fault(&primitive.geometry, joint_count)
    });
    if let Some(fault) = faults {
        return Err(file.error(fault));
    }
    parts.lights.retain(|light| light.color.is_finite() && light.intensity.is_finite());
    let mut names = HashSet::new();
    for (index, clip) in parts.clips.iter_mut().enumerate() {
        let (usable, damaged): (Vec<_>, Vec<_>) =
            std::mem::take(&mut clip.tracks).into_iter().partition(|track| is_usable(track, &parts.nodes[track.node]));
        // A scene chooses a clip by its name, so each needs one of its own.
        let mut name = if clip.name.is_empty() { format!("clip {index}") } else { clip.name.clone() };
        while !names.insert(name.clone()) {
            name += &format!(" {index}");
        }
        if let Some(track) = damaged.first() {
            let node = &parts.nodes[track.node].name;
            let message =
                format!("the clip `{name}` of `{}` has damaged keyframes for `{node}`", file.name.name).into();
            warnings.push(Diagnostic { message, ..file.error("") }.warning());
        }
        *clip = Clip::new(name, usable);
    }
    Ok(())
}

/// Says what is wrong with a geometry whose skin, if it has one, has `joint_count` joints.
fn geometry_fault(geometry: &Geometry, joint_count: Option<usize>) -> Option<&'static str> {
    let mut offsets = geometry.morph_targets.iter().flat_map(|target| &target.position_offsets);
    let mut joints = geometry.skin_weights.iter().flat_map(|weights| weights.joints);
    if geometry.indices.iter().any(|&index| index as usize >= geometry.vertices.len()) {
        Some("a triangle names a vertex that is not there")
    } else if geometry.vertices.iter().any(|vertex| !vertex.position.is_finite())
        || offsets.any(|offset| !offset.is_finite())
    {
        Some("a vertex is not finite")
    } else if joint_count.is_some_and(|count| joints.any(|joint| usize::from(joint) >= count)) {
        Some("a vertex names a joint that its skin does not have")
    } else {
        None
    }
}

fn is_usable(track: &Track, node: &ModelNode) -> bool {
    let width = match track.property {
        AnimatedProperty::Translation | AnimatedProperty::Scale => 3,
        AnimatedProperty::Rotation => 4,
        AnimatedProperty::MorphWeights => node.rest_morph_weights.len(),
    };
    let values_per_key = if track.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
    !track.times.is_empty()
        && track.times.is_sorted()
        && track.values.len() == track.times.len() * values_per_key * width
        && track.times.iter().chain(&*track.values).all(|number| number.is_finite())
}
