//! The figure's clips. Each is a function from its phase to a stance, which inverse kinematics turns into keyframes.

use std::{
    f32::consts::{PI, TAU},
    sync::Arc,
};

use glam::{Mat3, Quat, Vec3, vec3};

use super::skeleton::{Bone, Side, bones};
use crate::effect::source::{AnimatedProperty, Clip, Interpolation, Track};

const KEYFRAMES_PER_SECOND: f32 = 60.0;

/// Where a hand or a foot goes.
#[derive(Clone, Copy)]
struct Reach {
    /// A foot's position in the model's space, or a hand's offset from its shoulder.
    target: Vec3,
    /// The direction in which the knee or the elbow points.
    pole: Vec3,
    /// Without a rotation, the hand or foot follows its limb.
    rotation: Option<Quat>,
}

/// A pose as an animator would set it. Rotations are in the model's space, and pairs are in the order of
/// [`Side::BOTH`].
struct Stance {
    hips_offset: Vec3,
    hips: Quat,
    chest: Quat,
    head: Quat,
    hands: [Reach; 2],
    feet: [Reach; 2],
}

fn turned(yaw: f32, lean: f32) -> Quat {
    Quat::from_rotation_y(yaw) * Quat::from_rotation_x(lean)
}

/// Returns a foot that stands flat on the floor, `apart` from the middle, with its toes a little outwards.
fn planted_foot(side: Side, apart: f32, forward: f32) -> Reach {
    let rotation = Quat::from_rotation_y(0.18 * side.sign());
    let target = side.mirrored(apart, Bone::Foot(side).rest_position().y, forward);
    Reach { target, pole: rotation * Vec3::Z, rotation: Some(rotation) }
}

/// Returns a hand at an offset from its shoulder that is given for the left side, and turns with the chest.
fn free_hand(side: Side, chest: Quat, offset: Vec3) -> Reach {
    let target = chest * side.mirrored(offset.x, offset.y, offset.z);
    Reach { target, pole: chest * side.mirrored(0.35, -0.3, -1.0), rotation: None }
}

/// The figure breathes twice, shifts its weight and looks about.
fn idle(phase: f32) -> Stance {
    let (sway, breath) = ((phase * TAU).sin(), (phase * 2.0 * TAU).sin());
    let chest = turned(0.05 * sway, 0.02 - 0.02 * breath) * Quat::from_rotation_z(-0.015 * sway);
    let hand = vec3(0.085, -0.515 + 0.006 * breath, 0.06 + 0.012 * breath);
    Stance {
        hips_offset: vec3(0.025 * sway, -0.016 + 0.004 * breath, 0.0),
        hips: Quat::from_rotation_z(0.03 * sway),
        chest,
        head: turned(0.22 * (phase * TAU - 0.6).sin(), 0.02 * breath),
        hands: Side::BOTH.map(|side| free_hand(side, chest, hand)),
        feet: Side::BOTH.map(|side| planted_foot(side, 0.135, 0.03 * side.sign())),
    }
}

/// Two strides on the spot. The left foot is furthest forward at phase 0.
fn run(phase: f32) -> Stance {
    let angle = phase * TAU;
    let angle_of = |side| if side == Side::Left { angle } else { angle + PI };
    let chest = turned(0.22 * angle.cos(), 0.22);
    let foot = |side: Side| {
        let forward = angle_of(side).cos();
        // The heel kicks up behind, just after the foot has left the floor.
        let lift = (0.5 - 0.5 * (angle_of(side) + 0.45).sin()).powi(2);
        let push = (-forward).max(0.0).powi(2);
        let height = Bone::Foot(side).rest_position().y + 0.38 * lift + 0.07 * push;
        let rotation = Quat::from_rotation_x(1.1 * lift + 0.6 * push - 0.3 * forward.max(0.0).powi(2));
        Reach { target: side.mirrored(0.085, height, 0.42 * forward - 0.08), pole: Vec3::Z, rotation: Some(rotation) }
    };
    let hand = |side| {
        let forward = -angle_of(side).cos();
        free_hand(side, chest, vec3(0.05 - 0.04 * forward, -0.31 + 0.09 * forward, 0.15 + 0.2 * forward))
    };
    Stance {
        hips_offset: vec3(0.0, -0.05 + 0.032 * (2.0 * angle + 0.6).cos(), 0.02),
        hips: turned(-0.14 * angle.cos(), 0.12),
        chest,
        head: turned(0.0, 0.05),
        hands: Side::BOTH.map(hand),
        feet: Side::BOTH.map(foot),
    }
}

/// Goes smoothly from 0 to 1 as the phase goes from `start` to `end`.
fn eased(phase: f32, start: f32, end: f32) -> f32 {
    let share = ((phase - start) / (end - start)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// From a guard, the figure winds up over its right shoulder, cuts down to its left, and returns.
fn swing(phase: f32) -> Stance {
    let (wind_up, cut, recovery) = (eased(phase, 0.0, 0.34), eased(phase, 0.34, 0.56), eased(phase, 0.64, 1.0));
    // The angle of the cut within its plane is 0 straight ahead, and negative on the figure's right.
    let angle = -0.2 - 1.6 * wind_up + 3.2 * cut - 1.6 * recovery;
    let (guard, lunge) = (1.0 - wind_up + recovery, cut - recovery);
    let along_cut = |angle| Quat::from_rotation_z(-0.5) * Quat::from_rotation_y(angle);
    let chest = turned(0.42 * angle, 0.05 + 0.2 * lunge);
    // The blade points ahead, with its flat side in the plane of the cut.
    let level_blade = Quat::from_mat3(&Mat3::from_cols(Vec3::Y, Vec3::Z, Vec3::X));
    let raised_blade = Quat::from_rotation_x(0.7);
    let blade = (along_cut(1.4 * angle) * level_blade).slerp(raised_blade, guard);
    let extended = along_cut(0.8 * angle) * Vec3::Z * (0.42 + 0.1 * cut) - Vec3::Y * 0.05;
    let sword_hand = Reach {
        target: extended.lerp(vec3(0.02, -0.3, 0.3), guard),
        pole: chest * vec3(-0.6, -1.0, -0.3),
        rotation: Some(blade * Bone::Sword.rest_rotation().inverse()),
    };
    Stance {
        hips_offset: vec3(0.02 * angle, -0.07 - 0.06 * lunge, 0.05 * angle + 0.03),
        hips: turned(0.22 * angle, 0.05),
        chest,
        head: turned(0.1 * angle, 0.1 * lunge),
        hands: [free_hand(Side::Left, chest, vec3(0.12, -0.34, 0.22 - 0.3 * lunge)), sword_hand],
        feet: Side::BOTH.map(|side| planted_foot(side, 0.19, -0.22 * side.sign())),
    }
}

/// Each bone's rotation away from its rest, and its position, in the model's space.
struct SolvedPose {
    rotations: Vec<Quat>,
    positions: Vec<Vec3>,
}

impl SolvedPose {
    fn of(stance: &Stance) -> Self {
        let count = bones().count();
        let mut pose = Self { rotations: vec![Quat::IDENTITY; count], positions: vec![Vec3::ZERO; count] };
        pose.set(Bone::Hips, stance.hips);
        pose.positions[Bone::Hips.index()] += stance.hips_offset;
        pose.set(Bone::Spine, stance.hips.slerp(stance.chest, 0.5));
        pose.set(Bone::Chest, stance.chest);
        pose.set(Bone::Neck, stance.chest.slerp(stance.head, 0.5));
        pose.set(Bone::Head, stance.head);
        for ((side, hand), foot) in Side::BOTH.into_iter().zip(stance.hands).zip(stance.feet) {
            let target = pose.origin_of(Bone::UpperArm(side)) + hand.target;
            pose.bend([Bone::UpperArm(side), Bone::Forearm(side), Bone::Hand(side)], Reach { target, ..hand });
            pose.bend([Bone::Thigh(side), Bone::Shin(side), Bone::Foot(side)], foot);
        }
        pose
    }

    fn parent_rotation(&self, bone: Bone) -> Quat {
        self.rotations[bone.parent().unwrap_or(Bone::Root).index()]
    }

    /// Returns where a bone begins, once its parent has been set.
    fn origin_of(&self, bone: Bone) -> Vec3 {
        let parent = bone.parent().unwrap_or(Bone::Root);
        self.positions[parent.index()] + self.parent_rotation(bone) * (bone.rest_position() - parent.rest_position())
    }

    fn set(&mut self, bone: Bone, rotation: Quat) {
        self.positions[bone.index()] = self.origin_of(bone);
        self.rotations[bone.index()] = rotation;
    }

    /// Turns a bone by the shortest arc, so that its child lies towards `point`.
    fn aim(&mut self, bone: Bone, child: Bone, point: Vec3) {
        let inherited = self.parent_rotation(bone);
        let from = inherited * (child.rest_position() - bone.rest_position()).normalize();
        self.set(bone, Quat::from_rotation_arc(from, (point - self.origin_of(bone)).normalize()) * inherited);
    }

    /// Solves two-bone inverse kinematics. A target that is out of reach leaves the limb straight.
    fn bend(&mut self, [upper, lower, end]: [Bone; 3], reach: Reach) {
        let upper_length = upper.rest_position().distance(lower.rest_position());
        let lower_length = lower.rest_position().distance(end.rest_position());
        let origin = self.origin_of(upper);
        let (direction, distance) = (reach.target - origin).normalize_and_length();
        let along = (distance.powi(2) + upper_length.powi(2) - lower_length.powi(2)) / (2.0 * distance);
        let aside = (upper_length.powi(2) - along.powi(2)).max(0.0).sqrt();
        self.aim(upper, lower, origin + direction * along + reach.pole.reject_from(direction).normalize() * aside);
        self.aim(lower, end, reach.target);
        self.set(end, reach.rotation.unwrap_or(self.parent_rotation(end)));
    }
}

fn bake(name: &str, seconds: f32, stance: fn(f32) -> Stance) -> Clip {
    let steps = (seconds * KEYFRAMES_PER_SECOND).round() as u16;
    let phases = (0..=steps).map(|step| f32::from(step) / f32::from(steps));
    let times: Arc<[f32]> = phases.clone().map(|phase| phase * seconds).collect();
    let poses: Vec<_> = phases.map(|phase| SolvedPose::of(&stance(phase))).collect();
    let track = |bone: Bone, property, values| Track {
        node: bone.index(),
        property,
        interpolation: Interpolation::Linear,
        times: Arc::clone(&times),
        values,
    };
    let rotations = bones().filter(|bone| !matches!(bone, Bone::Root | Bone::Sword | Bone::SwordTip)).map(|bone| {
        let local = |pose: &SolvedPose| pose.parent_rotation(bone).inverse() * pose.rotations[bone.index()];
        track(bone, AnimatedProperty::Rotation, poses.iter().flat_map(|pose| local(pose).to_array()).collect())
    });
    let hips = poses.iter().flat_map(|pose| pose.positions[Bone::Hips.index()].to_array());
    Clip::new(name, rotations.chain([track(Bone::Hips, AnimatedProperty::Translation, hips.collect())]).collect())
}

pub fn all() -> Vec<Clip> {
    vec![bake("idle", 4.0, idle), bake("run", 0.7, run), bake("swing", 1.2, swing)]
}
