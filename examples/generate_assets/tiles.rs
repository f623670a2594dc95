//! Patterns that repeat, for masks, erosion, strips and meshes. Each function takes a uv, and gives 0 to 1.

use glam::{IVec2, Vec2, ivec2, vec2};

use crate::noise::{bell, smoothstep, tiling_noise, tiling_octaves, tiling_warp, tiling_worley};

/// Soft fractal clouds.
pub fn clouds(uv: Vec2) -> f32 {
    0.5 + 0.55 * tiling_octaves(tiling_warp(uv, IVec2::splat(3), 7, 0.04), IVec2::splat(4), 1, 5)
}

/// Round cells that are dark in the middle, so that erosion opens them as holes.
pub fn cells(uv: Vec2) -> f32 {
    let uv = tiling_warp(uv, IVec2::splat(5), 3, 0.025);
    0.95 * tiling_worley(uv, IVec2::splat(6), 2).nearest + 0.3 * tiling_worley(uv, IVec2::splat(15), 4).nearest
}

/// A net of bright veins, like light under water.
pub fn caustics(uv: Vec2) -> f32 {
    let net = |cells: i32, seed: i32| {
        let border = tiling_worley(tiling_warp(uv, IVec2::splat(4), seed, 0.04), IVec2::splat(cells), seed).border;
        (-(border + 0.03).max(0.0) * 16.0).exp()
    };
    0.95 * net(5, 11) + 0.3 * net(9, 17)
}

/// Fibres that run along u, like wind.
pub fn fibres(uv: Vec2) -> f32 {
    let uv = uv + vec2(0.0, 0.022 * tiling_octaves(uv, ivec2(3, 4), 21, 3));
    0.5 + 0.6 * tiling_octaves(uv, ivec2(2, 10), 23, 4)
}

/// Licks that run along v, like flames.
pub fn licks(uv: Vec2) -> f32 {
    let uv = uv + vec2(0.035 * tiling_octaves(uv, ivec2(4, 4), 31, 3), 0.0);
    let ridges = 1.0 - 2.0 * tiling_noise(uv, ivec2(6, 2), 33).abs();
    0.25 + 0.4 * ridges * ridges.abs() + 0.45 * tiling_octaves(uv, ivec2(7, 2), 35, 4)
}

/// The height of gentle waves, for a normal map.
pub fn wave_height(uv: Vec2) -> f32 {
    0.045 * tiling_octaves(tiling_warp(uv, IVec2::splat(3), 41, 0.04), IVec2::splat(5), 43, 2)
}

/// Threads of energy that wind along u around a bright core.
pub fn streak(uv: Vec2) -> f32 {
    let across = uv.y * 2.0 - 1.0;
    let thread = |seed: i32| {
        let along = vec2(uv.x, 0.37);
        let strength = smoothstep(-0.6, 0.6, tiling_noise(along, ivec2(3, 1), seed + 9));
        bell(across - 0.6 * tiling_octaves(along, ivec2(2, 1), seed, 2), 0.025 + 0.05 * strength) * strength
    };
    let threads: f32 = (0..6).map(|index| thread(60 + index * 13)).sum();
    (0.42 * threads + 0.55 * bell(across, 0.4) * fibres(uv)) * smoothstep(1.0, 0.7, across.abs())
}

/// The wake of a blade along u: a sharp bright edge at the top, and streaks that thin out below it.
pub fn slash(uv: Vec2) -> f32 {
    let streaks = smoothstep(-0.7, 0.8, tiling_octaves(uv, ivec2(1, 13), 71, 3));
    let wake = (1.0 - uv.y).powf(1.7) * (0.18 + 0.62 * streaks);
    smoothstep(0.0, 0.035, uv.y) * (wake + 0.7 * bell(uv.y - 0.045, 0.05))
}

/// Opaque at the bottom, and clear at the top.
pub fn fade(uv: Vec2) -> f32 {
    smoothstep(0.02, 1.3, uv.y) / smoothstep(0.02, 1.3, 1.0)
}

/// Opaque across the middle, and clear at the top and the bottom.
pub fn band(uv: Vec2) -> f32 {
    smoothstep(0.5, 0.12, (uv.y - 0.5).abs())
}

/// A bright line along the top, with a faint glow below it.
pub fn edge(uv: Vec2) -> f32 {
    0.7 * bell(uv.y, 0.09) + 0.25 * (-uv.y * 5.0).exp() + 0.05
}
