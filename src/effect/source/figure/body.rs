//! Builds the figure's skinned surface. Each part is lofted through elliptical sections, as on a lathe.

use std::{f32::consts::TAU, sync::Arc};

use glam::{Affine3A, Quat, Vec2, Vec3, Vec4, vec2, vec3};
use strum::VariantArray;

use super::skeleton::{Bone, SWORD_LENGTH, Side};
use crate::effect::source::{Geometry, PbrMaterial, Primitive, SkinWeights, Vertex};

/// The figure's materials. Each has one primitive.
#[derive(Clone, Copy, PartialEq, VariantArray)]
enum Finish {
    Shell,
    Joint,
    Blade,
    Hilt,
}

pub fn materials() -> Vec<PbrMaterial> {
    let material = |name: &str, color: Vec3, roughness, metallic| PbrMaterial {
        name: name.to_owned(),
        base_color: color.extend(1.0),
        roughness,
        metallic,
        ..PbrMaterial::default()
    };
    let of_finish = |finish: &Finish| match finish {
        Finish::Shell => material("shell", vec3(0.55, 0.52, 0.48), 0.5, 0.0),
        Finish::Joint => material("joints", vec3(0.06, 0.068, 0.08), 0.4, 0.0),
        Finish::Blade => material("blade", vec3(0.8, 0.82, 0.85), 0.42, 0.7),
        Finish::Hilt => material("hilt", vec3(0.8, 0.55, 0.22), 0.42, 0.8),
    };
    Finish::VARIANTS.iter().map(of_finish).collect()
}

/// An ellipse around a part's Y axis.
#[derive(Clone, Copy)]
struct Section {
    height: f32,
    /// The radii along X and Z.
    radii: Vec2,
    /// How far its centre lies towards +Z.
    forward: f32,
}

const fn section(height: f32, half_width: f32, half_depth: f32, forward: f32) -> Section {
    Section { height, radii: vec2(half_width, half_depth), forward }
}

impl Section {
    fn lerp(self, other: Self, share: f32) -> Self {
        Self {
            height: self.height + (other.height - self.height) * share,
            radii: self.radii.lerp(other.radii, share),
            forward: self.forward + (other.forward - self.forward) * share,
        }
    }

    fn point(self, turns: f32) -> Vec3 {
        let (sine, cosine) = (turns * TAU).sin_cos();
        vec3(sine * self.radii.x, self.height, cosine * self.radii.y + self.forward)
    }
}

/// Adds a section of no size at each end, which closes the part.
fn capped(sections: &[Section]) -> Vec<Section> {
    let cap = |section: Section| Section { radii: Vec2::ZERO, ..section };
    [&[cap(sections[0])], sections, &[cap(sections[sections.len() - 1])]].concat()
}

/// Rounds a profile by cutting each corner, as Chaikin's algorithm does. The ends stay.
fn with_cut_corners(sections: &[Section]) -> Vec<Section> {
    let cut = sections.windows(2).flat_map(|pair| [0.25, 0.75].map(|share| pair[0].lerp(pair[1], share)));
    let mut rounded: Vec<_> = cut.collect();
    let last = rounded.len() - 1;
    (rounded[0], rounded[last]) = (sections[0], sections[sections.len() - 1]);
    rounded
}

/// The vertices of one material, as they are collected.
#[derive(Default)]
struct Surface {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    skin_weights: Vec<SkinWeights>,
}

/// Returns the weights of a vertex that follows `to` by `share`, and `from` by the rest.
fn weights_between(from: Bone, to: Bone, share: f32) -> SkinWeights {
    let share = share.clamp(0.0, 1.0);
    SkinWeights { joints: [from.index() as u16, to.index() as u16, 0, 0], weights: [1.0 - share, share, 0.0, 0.0] }
}

impl Surface {
    /// Adds a tube through `sections`, from the bottom up. `frame` takes it to the model's space, and `weights` gives
    /// the skin weights at a section's height. A tube with few sides is flat-shaded.
    fn add_tube(&mut self, frame: Affine3A, sections: &[Section], sides: u32, weights: impl Fn(f32) -> SkinWeights) {
        let last = sections.len() - 1;
        for (row, section) in sections.iter().enumerate() {
            let (below, above) = (sections[row.saturating_sub(1)], sections[(row + 1).min(last)]);
            let row_weights = weights(section.height);
            for side in 0..=sides {
                let turns = side as f32 / sides as f32;
                let around = section.point(turns + 0.01) - section.point(turns - 0.01);
                let at_cap = if row == 0 { Vec3::NEG_Y } else { Vec3::Y };
                let normal = around.cross(above.point(turns) - below.point(turns)).normalize_or(at_cap);
                let index = self.vertices.len() as u32;
                self.skin_weights.push(row_weights);
                self.vertices.push(Vertex {
                    position: frame.transform_point3(section.point(turns)),
                    normal: if sides > 4 { frame.transform_vector3(normal) } else { Vec3::ZERO },
                    uv: vec2(turns, 1.0 - row as f32 / last as f32),
                    color: Vec4::ONE.into(),
                    tangent: Vertex::DEFAULT_TANGENT,
                    second_uv: Vec2::ZERO,
                });
                if row < last && side < sides {
                    let over = index + sides + 1;
                    self.indices.extend([index, index + 1, over, over, index + 1, over + 1]);
                }
            }
        }
    }

    /// Adds a closed, rounded part. The sections are its control points, so it is a little slimmer than they are.
    fn add_rounded(&mut self, frame: Affine3A, sections: &[Section], weights: impl Fn(f32) -> SkinWeights) {
        self.add_tube(frame, &with_cut_corners(&with_cut_corners(&capped(sections))), 16, weights);
    }

    /// Adds a rounded part that follows one bone. `frame` places it relative to that bone.
    fn add_rigid(&mut self, bone: Bone, frame: Affine3A, sections: &[Section]) {
        self.add_rounded(bone.rest_matrix() * frame, sections, |_| weights_between(bone, bone, 0.0));
    }

    /// Adds the part of a limb that reaches up from the joint of `end` to that of its parent. The sections' heights
    /// are shares of that distance.
    fn add_limb(&mut self, end: Bone, sections: &[Section]) {
        let bone = end.parent().expect("a limb has a parent");
        let offset = end.rest_position() - bone.rest_position();
        let frame = Affine3A::from_rotation_translation(Quat::from_rotation_arc(Vec3::Y, -offset.normalize()), offset);
        let scaled = sections.iter().map(|section| Section { height: section.height * offset.length(), ..*section });
        self.add_rigid(bone, frame, &Vec::from_iter(scaled));
    }

    fn add_ball(&mut self, bone: Bone, center: Vec3, radius: f32) {
        let ring = |step: u8| {
            let (sine, cosine) = (f32::from(step) / 16.0 * TAU).sin_cos();
            section(-cosine * radius, sine.max(0.0) * radius, sine.max(0.0) * radius, 0.0)
        };
        let frame = bone.rest_matrix() * Affine3A::from_translation(center);
        let rings: Vec<_> = (1..8).map(ring).collect();
        let pole = |height| [section(height, 0.0, 0.0, 0.0)];
        self.add_tube(frame, &[&pole(-radius), &rings[..], &pole(radius)].concat(), 14, |_| {
            weights_between(bone, bone, 0.0)
        });
    }
}

// The sections of the trunk and the head are in the model's space.
const PELVIS: [Section; 4] = [
    section(0.86, 0.05, 0.06, 0.0),
    section(0.95, 0.165, 0.125, -0.012),
    section(1.02, 0.158, 0.105, -0.004),
    section(1.07, 0.13, 0.092, 0.0),
];
const WAIST: [Section; 4] = [
    section(1.03, 0.128, 0.088, 0.0),
    section(1.09, 0.116, 0.08, 0.004),
    section(1.15, 0.118, 0.082, 0.006),
    section(1.21, 0.132, 0.09, 0.006),
];
const CHEST: [Section; 5] = [
    section(1.16, 0.128, 0.094, 0.006),
    section(1.25, 0.155, 0.114, 0.008),
    section(1.37, 0.19, 0.13, 0.01),
    section(1.47, 0.19, 0.088, -0.008),
    section(1.515, 0.06, 0.055, -0.01),
];
const NECK: [Section; 3] =
    [section(1.48, 0.052, 0.052, -0.008), section(1.55, 0.04, 0.043, -0.002), section(1.63, 0.045, 0.048, 0.004)];
const HEAD: [Section; 5] = [
    section(1.56, 0.03, 0.03, 0.045),
    section(1.615, 0.068, 0.082, 0.02),
    section(1.7, 0.086, 0.106, 0.008),
    section(1.77, 0.078, 0.098, 0.002),
    section(1.8, 0.04, 0.052, 0.0),
];
/// A dark band across the eyes shows which way the figure looks.
const VISOR: [Section; 2] = [section(1.672, 0.082, 0.082, 0.042), section(1.718, 0.084, 0.082, 0.042)];

const UPPER_ARM: [Section; 4] = [
    section(0.07, 0.036, 0.038, 0.0),
    section(0.45, 0.047, 0.054, 0.003),
    section(0.85, 0.058, 0.06, 0.0),
    section(1.2, 0.05, 0.058, 0.0),
];
const FOREARM: [Section; 4] = [
    section(0.05, 0.024, 0.028, 0.0),
    section(0.3, 0.029, 0.033, 0.0),
    section(0.7, 0.044, 0.047, 0.0),
    section(0.93, 0.038, 0.04, 0.0),
];
const FIST: [Section; 3] =
    [section(-0.12, 0.03, 0.042, 0.02), section(-0.07, 0.036, 0.054, 0.016), section(-0.012, 0.02, 0.028, 0.002)];
const THIGH: [Section; 4] = [
    section(0.06, 0.05, 0.052, 0.0),
    section(0.35, 0.066, 0.072, 0.004),
    section(0.75, 0.084, 0.092, 0.004),
    section(1.0, 0.074, 0.08, 0.0),
];
const SHIN: [Section; 4] = [
    section(0.04, 0.032, 0.035, 0.0),
    section(0.28, 0.034, 0.038, 0.0),
    section(0.68, 0.06, 0.068, -0.012),
    section(0.95, 0.047, 0.05, 0.0),
];
const FOOT: [Section; 4] = [
    section(-0.085, 0.056, 0.135, 0.06),
    section(-0.062, 0.054, 0.135, 0.06),
    section(-0.04, 0.044, 0.085, 0.026),
    section(-0.008, 0.034, 0.044, 0.0),
];

const BLADE: [Section; 4] = [
    section(0.085, 0.007, 0.03, 0.0),
    section(0.2, 0.006, 0.026, 0.0),
    section(SWORD_LENGTH - 0.09, 0.005, 0.021, 0.0),
    section(SWORD_LENGTH, 0.0, 0.0, 0.0),
];
const GUARD: [Section; 2] = [section(0.068, 0.02, 0.11, 0.0), section(0.094, 0.02, 0.125, 0.0)];
const GRIP: [Section; 2] = [section(-0.11, 0.017, 0.019, 0.0), section(0.1, 0.017, 0.019, 0.0)];

pub fn primitives() -> Vec<Primitive> {
    let mut surfaces: [Surface; Finish::VARIANTS.len()] = Default::default();
    let [shell, joints, blade, hilt] = &mut surfaces;
    let in_place = Affine3A::IDENTITY;
    let rigid = |bone| move |_| weights_between(bone, bone, 0.0);

    shell.add_rounded(in_place, &PELVIS, rigid(Bone::Hips));
    joints.add_rounded(in_place, &WAIST, |height| weights_between(Bone::Hips, Bone::Spine, (height - 1.05) / 0.1));
    shell.add_rounded(in_place, &CHEST, |height| weights_between(Bone::Spine, Bone::Chest, (height - 1.16) / 0.16));
    joints.add_rounded(in_place, &NECK, rigid(Bone::Neck));
    shell.add_rounded(in_place, &HEAD, rigid(Bone::Head));
    joints.add_rounded(in_place, &VISOR, rigid(Bone::Head));
    for side in Side::BOTH {
        shell.add_limb(Bone::Forearm(side), &UPPER_ARM);
        shell.add_limb(Bone::Hand(side), &FOREARM);
        shell.add_limb(Bone::Shin(side), &THIGH);
        shell.add_limb(Bone::Foot(side), &SHIN);
        shell.add_rigid(Bone::Hand(side), in_place, &FIST);
        shell.add_rigid(Bone::Foot(side), in_place, &FOOT);
        joints.add_ball(Bone::Forearm(side), Vec3::ZERO, 0.034);
        joints.add_ball(Bone::Hand(side), Vec3::ZERO, 0.024);
        joints.add_ball(Bone::Thigh(side), Vec3::ZERO, 0.06);
        joints.add_ball(Bone::Shin(side), Vec3::ZERO, 0.046);
        joints.add_ball(Bone::Foot(side), Vec3::ZERO, 0.032);
    }
    blade.add_tube(Bone::Sword.rest_matrix(), &BLADE, 4, rigid(Bone::Sword));
    hilt.add_rigid(Bone::Sword, in_place, &GUARD);
    hilt.add_ball(Bone::Sword, Vec3::Y * -0.11, 0.023);
    joints.add_rigid(Bone::Sword, in_place, &GRIP);

    let primitive = |(material, Surface { vertices, indices, skin_weights })| Primitive {
        node: Bone::Root.index(),
        geometry: Arc::new(Geometry { skin_weights, ..Geometry::new(vertices, indices) }),
        material,
        skin: Some(0),
    };
    surfaces.into_iter().enumerate().map(primitive).collect()
}
