//! The rocks, and the vector field of the preset `vortex`.

use std::{
    f32::consts::{PI, TAU},
    fmt::{self, Write},
};

use glam::{IVec3, Vec3, vec3};

use crate::noise::{chances, noise, smoothstep};

/// Two rocks about 1 unit in radius, as an OBJ: balls cut by random planes. They have no normals,
/// so their facets are shaded flat.
pub fn rocks() -> Result<String, fmt::Error> {
    const SIDES: i32 = 12;
    const RINGS: i32 = 8;
    let mut text = String::new();
    for rock in 0..2 {
        writeln!(text, "o rock{rock}")?;
        let cuts: Vec<_> = (0..16).map(|cut| (chances(IVec3::new(rock, cut, 5)) - 0.5).normalize()).collect();
        for (ring, side) in (0..=RINGS).flat_map(|ring| (0..SIDES).map(move |side| (ring, side))) {
            let (tilt, turn) =
                (ring as f32 / RINGS as f32 * PI, (side as f32 + 0.5 * ring as f32) / SIDES as f32 * TAU);
            let way = vec3(tilt.sin() * turn.cos(), tilt.cos(), tilt.sin() * turn.sin());
            let reach = cuts.iter().map(|normal| 0.68 / normal.dot(way).max(0.01)).fold(1.1, f32::min);
            let point = way * reach * (1.0 + 0.07 * noise(way * 3.0 + 11.0)) * vec3(1.15, 0.8, 1.0);
            writeln!(text, "v {:.3} {:.3} {:.3}", point.x, point.y, point.z)?;
        }
        let number = |ring: i32, side: i32| 1 + (rock * (RINGS + 1) + ring) * SIDES + side % SIDES;
        for (ring, side) in (0..RINGS).flat_map(|ring| (0..SIDES).map(move |side| (ring, side))) {
            writeln!(text, "f {} {} {}", number(ring, side), number(ring, side + 1), number(ring + 1, side))?;
            writeln!(text, "f {} {} {}", number(ring, side + 1), number(ring + 1, side + 1), number(ring + 1, side))?;
        }
    }
    Ok(text)
}

/// A whirlwind as a `.vf` file: air is drawn in along the floor, and spirals up a widening funnel.
pub fn vortex() -> Vec<u8> {
    const SIDE: u16 = 32;
    let mut bytes = b"VF_V".to_vec();
    bytes.extend([SIDE; 3].into_iter().flat_map(u16::to_le_bytes));
    for index in 0..i32::from(SIDE).pow(3) {
        let side = i32::from(SIDE);
        let point = IVec3::new(index % side, index / side % side, index / side / side).as_vec3() / f32::from(SIDE - 1)
            * 2.0
            - 1.0;
        let height = point.y * 0.5 + 0.5;
        let from_axis = (point - vec3((height * 5.0).sin(), 0.0, (height * 3.4).sin()) * 0.1 * height).with_y(0.0);
        let (radius, outward) = (from_axis.length(), from_axis.normalize_or_zero());
        let funnel = 0.07 + 0.62 * height.powf(2.4);
        let swirl = outward.cross(Vec3::Y) * 0.26 * radius / (radius * radius + 0.06) * (0.8 + 1.2 * height);
        let pull = outward * ((funnel - radius) * 7.0).clamp(-0.6, 0.6);
        let lift = Vec3::Y * 0.62 * smoothstep(funnel + 0.3, funnel + 0.02, radius) * (1.15 - 0.85 * height);
        let gusts = Vec3::from([0.0, 40.0, 80.0].map(|shift| noise(point * 3.5 + shift))) * (0.05 + 0.3 * height);
        bytes.extend((swirl + pull + lift + gusts).to_array().into_iter().flat_map(f32::to_le_bytes));
    }
    bytes
}
