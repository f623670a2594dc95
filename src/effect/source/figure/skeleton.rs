//! The figure's bones and their rest pose, in which it stands with its arms at its sides.

use glam::{Affine3A, Quat, Vec3, vec3};

use crate::effect::source::{ModelNode, Transform};

/// The figure's own left is at +X.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    pub fn sign(self) -> f32 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }

    /// Returns this side's version of a point or direction that is given for the left side.
    pub fn mirrored(self, x: f32, y: f32, z: f32) -> Vec3 {
        vec3(x * self.sign(), y, z)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Bone {
    Root,
    Hips,
    Spine,
    Chest,
    Neck,
    Head,
    UpperArm(Side),
    Forearm(Side),
    Hand(Side),
    Thigh(Side),
    Shin(Side),
    Foot(Side),
    /// Its origin is in the right fist, and the blade lies along its +Y.
    Sword,
    SwordTip,
}

/// The distance from the fist to the tip of the sword.
pub const SWORD_LENGTH: f32 = 0.9;

/// Lists the bones in the order of the model's nodes, where parents come first.
pub fn bones() -> impl Iterator<Item = Bone> {
    use Bone::*;
    let limbs = Side::BOTH.map(|side| [UpperArm, Forearm, Hand, Thigh, Shin, Foot].map(|bone| bone(side)));
    [Root, Hips, Spine, Chest, Neck, Head].into_iter().chain(limbs.into_iter().flatten()).chain([Sword, SwordTip])
}

impl Bone {
    pub fn index(self) -> usize {
        bones().position(|bone| bone == self).expect("every bone is listed")
    }

    fn name(self) -> String {
        let sided = |name: &str, side| format!("{name}.{}", if side == Side::Left { "l" } else { "r" });
        match self {
            Self::Root => "root".to_owned(),
            Self::Hips => "hips".to_owned(),
            Self::Spine => "spine".to_owned(),
            Self::Chest => "chest".to_owned(),
            Self::Neck => "neck".to_owned(),
            Self::Head => "head".to_owned(),
            Self::UpperArm(side) => sided("upper_arm", side),
            Self::Forearm(side) => sided("forearm", side),
            Self::Hand(side) => sided("hand", side),
            Self::Thigh(side) => sided("thigh", side),
            Self::Shin(side) => sided("shin", side),
            Self::Foot(side) => sided("foot", side),
            Self::Sword => "sword".to_owned(),
            Self::SwordTip => "sword.tip".to_owned(),
        }
    }

    pub fn parent(self) -> Option<Self> {
        Some(match self {
            Self::Root => return None,
            Self::Hips => Self::Root,
            Self::Spine | Self::Thigh(_) => Self::Hips,
            Self::Chest => Self::Spine,
            Self::Neck | Self::UpperArm(_) => Self::Chest,
            Self::Head => Self::Neck,
            Self::Forearm(side) => Self::UpperArm(side),
            Self::Hand(side) => Self::Forearm(side),
            Self::Shin(side) => Self::Thigh(side),
            Self::Foot(side) => Self::Shin(side),
            Self::Sword => Self::Hand(Side::Right),
            Self::SwordTip => Self::Sword,
        })
    }

    /// Returns the bone's origin at rest, in the model's space.
    pub fn rest_position(self) -> Vec3 {
        match self {
            Self::Root => Vec3::ZERO,
            Self::Hips => vec3(0.0, 0.97, 0.0),
            Self::Spine => vec3(0.0, 1.1, 0.0),
            Self::Chest => vec3(0.0, 1.24, 0.0),
            Self::Neck => vec3(0.0, 1.5, -0.005),
            Self::Head => vec3(0.0, 1.59, 0.0),
            Self::UpperArm(side) => side.mirrored(0.2, 1.435, -0.005),
            Self::Forearm(side) => side.mirrored(0.25, 1.15, -0.025),
            Self::Hand(side) => side.mirrored(0.28, 0.9, 0.035),
            Self::Thigh(side) => side.mirrored(0.088, 0.92, 0.0),
            Self::Shin(side) => side.mirrored(0.105, 0.51, 0.015),
            Self::Foot(side) => side.mirrored(0.115, 0.085, -0.015),
            Self::Sword => Side::Right.mirrored(0.283, 0.825, 0.05),
            Self::SwordTip => Self::Sword.rest_matrix().transform_point3(Vec3::Y * SWORD_LENGTH),
        }
    }

    /// Returns the bone's rotation at rest, in the model's space. The sword points forwards and down.
    pub fn rest_rotation(self) -> Quat {
        match self {
            Self::Sword | Self::SwordTip => Quat::from_rotation_x(125_f32.to_radians()),
            _ => Quat::IDENTITY,
        }
    }

    pub fn rest_matrix(self) -> Affine3A {
        Affine3A::from_rotation_translation(self.rest_rotation(), self.rest_position())
    }
}

pub fn nodes() -> Vec<ModelNode> {
    let node = |bone: Bone| {
        let parent = bone.parent().unwrap_or(Bone::Root);
        let to_parent = parent.rest_rotation().inverse();
        let rest = Transform {
            position: to_parent * (bone.rest_position() - parent.rest_position()),
            rotation: to_parent * bone.rest_rotation(),
            ..Transform::IDENTITY
        };
        ModelNode::new(bone.name(), bone.parent().map(Bone::index), rest)
    };
    bones().map(node).collect()
}
