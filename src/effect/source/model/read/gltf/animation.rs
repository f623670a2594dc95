//! Reads the animations of a glTF as clips.

use std::{collections::BTreeMap, sync::Arc};

use gltf::json::{
    animation::{self, Property},
    validation::Checked,
};

use super::{Document, accessor::ANY_TYPE, item, nodes::NodeTree};
use crate::effect::{
    diagnostic::Result,
    source::{AnimatedProperty, Clip, Interpolation, ModelNode, Track, limits},
};

impl Document<'_> {
    pub(super) fn read_clips(&self, tree: &NodeTree, nodes: &[ModelNode]) -> Result<Vec<Clip>> {
        // Many tracks have the same times, so they share what has been read.
        let mut read: BTreeMap<_, Arc<[f32]>> = BTreeMap::new();
        let mut number_count = 0_usize;
        let mut numbers = |index, width: usize| {
            let accessor = self.accessor(index, &[width], ANY_TYPE)?;
            number_count = number_count.saturating_add(accessor.count.saturating_mul(width));
            self.file.check(limits::KEYFRAME_NUMBERS, number_count)?;
            Result::<_>::Ok(Arc::clone(read.entry(index).or_insert_with(|| accessor.all_floats().collect())))
        };
        let mut clips = Vec::new();
        for source in &self.root.animations {
            let mut tracks = Vec::new();
            for channel in &source.channels {
                let node = tree.index_of(self.file, channel.target.node)?;
                let (property, width) = match channel.target.path {
                    Checked::Valid(Property::Translation) => (AnimatedProperty::Translation, 3),
                    Checked::Valid(Property::Rotation) => (AnimatedProperty::Rotation, 4),
                    Checked::Valid(Property::Scale) => (AnimatedProperty::Scale, 3),
                    Checked::Valid(Property::MorphTargetWeights) if !nodes[node].rest_morph_weights.is_empty() => {
                        (AnimatedProperty::MorphWeights, 1)
                    }
                    _ => continue,
                };
                let sampler = item(self.file, &source.samplers, channel.sampler, "animation sampler")?;
                let interpolation = match sampler.interpolation {
                    Checked::Valid(animation::Interpolation::Step) => Interpolation::Step,
                    Checked::Valid(animation::Interpolation::CubicSpline) => Interpolation::CubicSpline,
                    _ => Interpolation::Linear,
                };
                let (times, values) = (numbers(sampler.input, 1)?, numbers(sampler.output, width)?);
                tracks.push(Track { node, property, interpolation, times, values });
            }
            clips.push(Clip::new(source.name.clone().unwrap_or_default(), tracks));
        }
        Ok(clips)
    }
}
