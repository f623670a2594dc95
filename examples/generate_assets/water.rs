//! Shapes of water. Each is a field of depth, which is positive inside the liquid, and all are shaded alike: clear in
//! the middle, bright where the surface turns away, and with a highlight.

use std::f32::consts::TAU;

use glam::{IVec2, IVec3, Vec2, ivec2, vec2, vec3};

use crate::{
    canvas::{Shade, surface_normal},
    noise::{bell, chances, noise, smooth_max, smoothstep, tiling_noise, tiling_octaves, tiling_warp, tiling_worley},
};

/// Shades the liquid at a point with y up. Its edge is rounded over `rim`, and `waves` adds to its height.
fn liquid(point: Vec2, rim: f32, depth: impl Fn(Vec2) -> f32, waves: impl Fn(Vec2) -> f32) -> Shade {
    let coverage = smoothstep(-0.1 * rim, 0.1 * rim, depth(point));
    let height = |point| rim * (1.0 - (1.0 - depth(point) / rim).clamp(0.0, 1.0).powi(2)).sqrt() + waves(point);
    let normal = surface_normal(point, height);
    let fresnel = smoothstep(0.0, 0.55, 1.0 - normal.z).max(smoothstep(0.2 * rim, 0.0, depth(point)));
    let highlight = smoothstep(0.93, 0.985, normal.dot(vec3(-0.38, 0.55, 0.74).normalize()));
    let sky = smoothstep(-0.5, 0.6, normal.y - 0.4 * normal.x);
    Shade {
        brightness: (0.3 + 0.4 * sky).max(highlight),
        alpha: coverage * (0.2 + 0.16 * sky + 0.55 * fresnel + highlight).min(1.0),
    }
}

/// A drop that flies upwards.
pub fn drop(point: Vec2, _: f32) -> Shade {
    let depth = |point: Vec2| 0.8 - (point * vec2(1.12 - 0.18 * point.y, 1.0)).length();
    liquid(point, 0.75, depth, |_| 0.0)
}

/// The depth of fingers that stand on y = 0, `count` to each unit of x, with a bead at each tip and a drop above it.
/// Distances along x are multiplied by `width`.
fn fingers(point: Vec2, count: i32, width: f32, thickness: f32, length: f32) -> f32 {
    let finger = |index: i32| {
        let random = chances(IVec3::new(index.rem_euclid(count), count, 3));
        let height = length * (0.25 + 0.75 * random.y);
        let middle = (index as f32 + 0.2 + 0.6 * random.x) / count as f32;
        let offset = vec2((point.x - middle) * width - (random.z - 0.5) * 0.3 * point.y, point.y);
        let share = (offset.y / height).clamp(0.0, 1.0);
        let stem = thickness * (0.4 + 1.8 * (1.0 - share).powi(3)) - offset.distance(vec2(0.0, share * height));
        let bead = thickness * (0.75 + 0.5 * random.z) - offset.distance(vec2(0.0, height));
        let drop =
            thickness * (0.3 + 0.7 * random.x) - offset.distance(vec2(0.0, height + length * (0.2 + 0.2 * random.z)));
        smooth_max(stem, bead, thickness).max(drop)
    };
    let nearest = (point.x * count as f32).floor() as i32;
    (nearest - 2..=nearest + 2).map(finger).fold(f32::MIN, f32::max)
}

/// The wall of a splash, which repeats along u and is twice as wide as high. Its top breaks into fingers and drops.
pub fn crown(uv: Vec2) -> Shade {
    let to_uv = |point: Vec2| vec2(point.x / 2.0, 1.0 - point.y);
    let depth = |point: Vec2| {
        let uv = tiling_warp(to_uv(point), ivec2(9, 4), 5, 0.006);
        let above_lip = 1.0 - uv.y - 0.5 - 0.1 * tiling_octaves(vec2(uv.x, 0.3), ivec2(5, 1), 8, 2);
        let wall = smooth_max(-above_lip, fingers(vec2(uv.x, above_lip), 13, 2.0, 0.017, 0.29), 0.07);
        let cell = tiling_worley(uv, ivec2(17, 6), 9);
        let hole = (cell.border - 0.5 + 0.5 * cell.random * smoothstep(-0.4, -0.05, above_lip)) * 0.12;
        wall.min(smooth_max(-hole, above_lip + 0.03, 0.01))
    };
    let waves = |point| 0.016 * tiling_octaves(tiling_warp(to_uv(point), ivec2(6, 4), 2, 0.012), ivec2(22, 3), 4, 2);
    let shade = liquid(vec2(uv.x * 2.0, 1.0 - uv.y), 0.02, depth, waves);
    let foam = smoothstep(0.72, 1.0, uv.y + 0.1 * tiling_octaves(uv, ivec2(30, 9), 6, 3));
    Shade {
        brightness: shade.brightness.max(foam * 0.8),
        alpha: shade.alpha.max(foam * 0.7) * smoothstep(1.0, 0.96, uv.y),
    }
}

/// A sheet of water that spreads from the middle, opens into holes, and ends as threads and drops.
pub fn splash(point: Vec2, time: f32) -> Shade {
    let scale = 0.7 + 0.42 * (1.0 - (1.0 - time).powi(2));
    let depth = |point: Vec2| {
        let point = point / scale;
        let bent = point + Vec2::from([3.0, 9.0].map(|seed| noise((point * 2.6).extend(seed + 0.4)))) * 0.07;
        let (reach, turn) = (bent.length(), bent.to_angle() / TAU + 0.5);
        let past_lip = reach - 0.4 - 0.14 * tiling_noise(vec2(turn, 0.3), ivec2(5, 1), 12);
        let arms = fingers(vec2(turn, past_lip), 11, TAU * reach, 0.04, 0.3);
        let cell = tiling_worley(bent * 0.5 + 0.5, IVec2::splat(8), 14);
        let hole = (cell.border - 0.5 + time * (0.75 + 0.3 * cell.random).min(0.42 / time.max(0.01))) * 0.25;
        let sheet = smooth_max(-past_lip, arms, 0.1).min(smooth_max(-hole, past_lip + 0.05, 0.02));
        (sheet - 0.045 * smoothstep(0.45, 1.1, time)) * scale
    };
    liquid(point, 0.04, depth, |point| 0.03 * noise((point / scale * 5.0).extend(time)))
}

/// A patch of foam with holes in it.
pub fn foam(point: Vec2) -> f32 {
    let uv = tiling_warp(point * 0.5 + 0.5, IVec2::splat(5), 19, 0.025);
    let reach = point.length() + 0.1 * noise((point * 3.0).extend(4.5));
    let amount = bell(reach - 0.45, 0.33) * (0.9 + 0.3 * tiling_octaves(uv, IVec2::splat(7), 27, 2));
    let lace =
        |cells: i32| smoothstep(0.26 * amount, 0.02, tiling_worley(uv, IVec2::splat(cells), cells).border + 0.03);
    (0.65 * lace(11) + 0.45 * lace(27)) * smoothstep(0.1, 0.7, amount)
}

/// The height of a train of ripples, from -1 to 1.
fn ripple_wave(point: Vec2) -> f32 {
    let reach = point.length() + 0.012 * noise((point * 3.0).extend(2.5));
    (reach * reach * 34.0).sin() * smoothstep(0.2, 0.75, reach) * smoothstep(0.95, 0.78, reach)
}

/// The light on the crests of a train of ripples.
pub fn ripple(point: Vec2) -> f32 {
    ripple_wave(point).max(0.0).powi(3) * (0.7 + 0.5 * noise((point * 2.4).extend(7.5)))
}

/// The height of the same ripples, for a normal map.
pub fn ripple_height(point: Vec2) -> f32 {
    ripple_wave(point) * 0.009
}
