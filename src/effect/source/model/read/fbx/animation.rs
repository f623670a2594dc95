//! Reads the animation stacks of an FBX as clips. ufbx bakes their layers, pivots and curves into linear keyframes.

use std::collections::HashMap;

use super::{allocator, geometry::blend_channels, index_of, quat, vec3};
use crate::effect::{
    diagnostic::Result,
    source::{AnimatedProperty, Clip, Interpolation, ModelFile, Track, limits},
};

pub fn read_clips(file: &ModelFile<'_>, scene: &ufbx::Scene) -> Result<Vec<Clip>> {
    let (mut clips, mut number_count) = (Vec::new(), 0);
    for stack in &scene.anim_stacks {
        let options = ufbx::BakeOpts {
            temp_allocator: allocator(),
            result_allocator: allocator(),
            trim_start_time: true,
            key_reduction_enabled: true,
            ..Default::default()
        };
        let baked = ufbx::bake_anim(scene, &stack.anim, options).map_err(|error| {
            file.error(format_args!("its clip `{}` is damaged ({})", stack.element.name, error.description))
        })?;
        let mut tracks: Vec<_> = baked.nodes.iter().flat_map(transform_tracks).collect();
        let key_times = baked.elements.iter().map(|element| {
            (element.element_id, element.props.iter().flat_map(|prop| &prop.keys).map(|key| key.time).collect())
        });
        let key_times = key_times.collect();
        tracks.extend(scene.nodes.iter().filter_map(|node| morph_track(node, stack, &key_times)));
        number_count += tracks.iter().map(|track| track.times.len() + track.values.len()).sum::<usize>();
        file.check(limits::KEYFRAME_NUMBERS, number_count)?;
        // Many exporters write an empty "Take 001" into every file.
        if !tracks.is_empty() {
            clips.push(Clip::new(&*stack.element.name, tracks));
        }
    }
    Ok(clips)
}

fn linear_track<Value: IntoIterator<Item = f32>>(
    node: usize,
    property: AnimatedProperty,
    keys: impl Iterator<Item = (f64, Value)>,
) -> Track {
    let (times, values): (Vec<_>, Vec<_>) = keys.map(|(time, value)| (time as f32, value)).unzip();
    let values = values.into_iter().flatten().collect();
    Track { node, property, interpolation: Interpolation::Linear, times: times.into(), values }
}

fn transform_tracks(baked: &ufbx::BakedNode) -> impl Iterator<Item = Track> {
    let node = baked.typed_id as usize;
    let vector_track = |property, keys: &[ufbx::BakedVec3]| {
        linear_track(node, property, keys.iter().map(|key| (key.time, vec3(key.value).to_array())))
    };
    let rotations = baked.rotation_keys.iter().map(|key| (key.time, quat(key.value).to_array()));
    let tracks = [
        vector_track(AnimatedProperty::Translation, &baked.translation_keys),
        linear_track(node, AnimatedProperty::Rotation, rotations),
        vector_track(AnimatedProperty::Scale, &baked.scale_keys),
    ];
    tracks.into_iter().filter(|track| !track.times.is_empty())
}

/// Joins the curves of a node's blend channels into one track, if any is animated. `key_times` has the times of the
/// keyframes of each animated element, by its id.
fn morph_track(node: &ufbx::Node, stack: &ufbx::AnimStack, key_times: &HashMap<u32, Vec<f64>>) -> Option<Track> {
    let mesh = node.mesh.as_ref()?;
    let animated = blend_channels(mesh).filter_map(|channel| key_times.get(&channel.element.element_id));
    let mut times: Vec<f64> = animated.flatten().copied().collect();
    times.sort_by(f64::total_cmp);
    times.dedup();
    let weights_at = |time: f64| {
        blend_channels(mesh)
            .map(move |channel| channel.evaluate_blend_weight(&stack.anim, stack.time_begin + time) as f32)
    };
    let keys = times.iter().map(|time| (*time, weights_at(*time)));
    (!times.is_empty()).then(|| linear_track(index_of(node), AnimatedProperty::MorphWeights, keys))
}
