//! Animation clips, and the sampling of their keyframes.

use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use crate::effect::source::Transform;

/// A named animation.
#[derive(Clone, Debug)]
pub struct Clip {
    pub name: String,
    /// In seconds. It is 0 for a clip that is a single pose.
    pub duration: f32,
    /// Sorted by node.
    pub tracks: Vec<Track>,
}

/// A moment of one of a model's clips.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClipTime {
    /// An index into [`Model::clips`](super::Model::clips).
    pub clip: usize,
    /// The time from the clip's start. Past its last keyframe, a track holds its value.
    pub seconds: f32,
}

/// What a track sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnimatedProperty {
    /// Three numbers.
    Translation,
    /// The four numbers of a quaternion.
    Rotation,
    /// Three numbers.
    Scale,
    /// One number for each of the node's morph weights.
    MorphWeights,
}

/// How a track gets from one keyframe to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    /// Rotations take the shorter arc, at an even pace.
    Linear,
    /// A Hermite spline. Each keyframe has three values: the tangent in, the value itself and the tangent out.
    CubicSpline,
}

/// The keyframes of one property of one node.
#[derive(Clone, Debug)]
pub struct Track {
    pub node: usize,
    pub property: AnimatedProperty,
    pub interpolation: Interpolation,
    /// The time of each keyframe in seconds, in ascending order. There is at least one.
    pub times: Arc<[f32]>,
    /// The numbers of all keyframes, one after the other.
    pub values: Arc<[f32]>,
}

impl Clip {
    /// Creates a clip that lasts until its last keyframe.
    pub fn new(name: impl Into<String>, mut tracks: Vec<Track>) -> Self {
        tracks.sort_by_key(|track| track.node);
        let duration = tracks.iter().filter_map(|track| track.times.last().copied()).fold(0.0, f32::max);
        Self { name: name.into(), duration, tracks }
    }

    pub(super) fn tracks_of(&self, node: usize) -> &[Track] {
        let first = self.tracks.partition_point(|track| track.node < node);
        &self.tracks[first..self.tracks.partition_point(|track| track.node <= node)]
    }
}

impl Track {
    /// Sets the part of `transform` that the track animates to its value at a time.
    pub(super) fn apply(&self, seconds: f32, transform: &mut Transform) {
        let vector = || {
            let mut numbers = [0.0; 3];
            self.sample(seconds, &mut numbers);
            Vec3::from(numbers)
        };
        match self.property {
            AnimatedProperty::Translation => transform.position = vector(),
            AnimatedProperty::Scale => transform.scale = vector(),
            AnimatedProperty::Rotation => transform.rotation = self.sample_rotation(seconds),
            AnimatedProperty::MorphWeights => {}
        }
    }

    /// Writes the track's value at a time to `value`, which must be as long as one value of the track.
    pub(super) fn sample(&self, seconds: f32, value: &mut [f32]) {
        let Segment { from, to, share, duration } = self.segment_at(seconds);
        let width = value.len();
        for (component, number) in value.iter_mut().enumerate() {
            let at = |index: usize| self.values[index * width + component];
            *number = match self.interpolation {
                Interpolation::Step => at(from),
                Interpolation::Linear => at(from) + (at(to) - at(from)) * share,
                Interpolation::CubicSpline => {
                    let (start, end) = (at(3 * from + 1), at(3 * to + 1));
                    let (leaving, arriving) = (at(3 * from + 2) * duration, at(3 * to) * duration);
                    let rest = 1.0 - share;
                    start
                        + (end - start) * share * share * (3.0 - 2.0 * share)
                        + (leaving * rest - arriving * share) * share * rest
                }
            };
        }
    }

    fn sample_rotation(&self, seconds: f32) -> Quat {
        let unit = |numbers: &[f32]| Quat::from_vec4(Vec4::from_slice(numbers).normalize_or(Vec4::W));
        if self.interpolation == Interpolation::Linear {
            let Segment { from, to, share, .. } = self.segment_at(seconds);
            return unit(&self.values[4 * from..]).slerp(unit(&self.values[4 * to..]), share).normalize();
        }
        let mut numbers = [0.0; 4];
        self.sample(seconds, &mut numbers);
        unit(&numbers)
    }

    fn segment_at(&self, seconds: f32) -> Segment {
        let passed = self.times.partition_point(|time| *time <= seconds);
        let (from, to) = (passed.saturating_sub(1), passed.min(self.times.len() - 1));
        let duration = self.times[to] - self.times[from];
        let share = if duration > 0.0 { (seconds - self.times[from]) / duration } else { 0.0 };
        Segment { from, to, share, duration }
    }
}

/// The two keyframes around a time. They are the same one before the first keyframe and after the last.
struct Segment {
    from: usize,
    to: usize,
    /// How far the time is from the one to the other, from 0 to 1.
    share: f32,
    duration: f32,
}
