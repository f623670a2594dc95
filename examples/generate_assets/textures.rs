//! Grey textures with alpha, which particles tint.

use glam::{IVec3, Vec2, Vec3, vec2, vec3};
use image::{GrayAlphaImage, LumaA};
use rayon::prelude::*;

use crate::noise::{chances, noise, octaves, smoothstep};

/// A square of frames. `paint` takes a point from -1 to 1 with y up, and the frame's place in the
/// sheet from 0 to 1. It gives linear brightness and alpha.
pub fn sheet(frames_across: u32, side: u32, paint: fn(Vec2, f32) -> (f32, f32)) -> GrayAlphaImage {
    let width = frames_across * side;
    let texel = |index: u32| {
        let (x, y) = (index % width, index / width);
        let frame = (y / side * frames_across + x / side) as f32 / (frames_across * frames_across - 1).max(1) as f32;
        let point = ((vec2((x % side) as f32, (y % side) as f32) + 0.5) / side as f32 * 2.0 - 1.0) * vec2(1.0, -1.0);
        let (brightness, alpha) = paint(point, frame);
        let border = smoothstep(1.0, 0.9, point.abs().max_element());
        LumaA([brightness.powf(1.0 / 2.2), alpha * border].map(|value| (value.clamp(0.0, 1.0) * 255.0).round() as u8))
    };
    let texels: Vec<_> = (0..width * width).into_par_iter().map(texel).collect();
    GrayAlphaImage::from_fn(width, width, |x, y| texels[(y * width + x) as usize])
}

/// A billowing ball that swells and thins out. It is marched as a volume, so that its folds shade each other.
pub fn smoke(point: Vec2, time: f32) -> (f32, f32) {
    const STEPS: u32 = 40;
    let density = |at: Vec3| {
        if at.length() > 1.0 {
            return 0.0;
        }
        let billows = octaves(at * (2.1 - 0.45 * time) + vec3(3.1, -0.5 * time, 0.35 * time), 4, f32::abs);
        let depth = 0.42 + 0.1 * time + billows * 0.52 - at.length();
        let holes = smoothstep(-0.9 + time, 0.1 + time * 0.6, noise(at * 2.6 + 7.0) + depth);
        smoothstep(0.0, 0.1 + 0.35 * time, depth) * holes * (11.0 - 8.0 * time) * smoothstep(1.0, 0.8, at.length())
    };
    let (mut clear, mut light) = (1.0, 0.0);
    for step in 0..STEPS {
        let at = point.extend(1.0 - 2.0 * (step as f32 + 0.5) / STEPS as f32);
        let stopped = clear * (1.0 - (-density(at) * 2.0 / STEPS as f32).exp());
        if stopped > 1e-4 {
            let above: f32 =
                [0.07, 0.17, 0.32].iter().map(|reach| density(at + vec3(-0.25, 0.75, 0.6) * *reach) * 0.11).sum();
            light += stopped * (0.25 + 0.75 * (-above).exp());
            clear -= stopped;
        }
    }
    (if clear < 0.999 { light / (1.0 - clear) } else { 0.85 }, 1.0 - clear)
}

/// A tongue of flame that frays upwards and burns away.
pub fn flame(point: Vec2, time: f32) -> (f32, f32) {
    let height = point.y * 0.5 + 0.5;
    let drift = vec3(point.x * 1.7, point.y * 1.0 - time * 2.2, time * 0.9);
    let bent = point + vec2(octaves(drift, 3, |n| n) * 0.5 * height, noise(drift + 31.0) * 0.25 * height);
    let body = 1.0
        - (vec2(bent.x * (1.35 + 1.1 * height * height), (bent.y + 0.2) * if bent.y < -0.2 { 1.4 } else { 0.9 }))
            .length();
    let veins = 1.0 - octaves(vec3(bent.x * 3.2, bent.y * 1.3 - time * 3.0, 9.0 + time), 3, f32::abs);
    let fuel = body * (0.55 + 0.75 * veins) - 0.38 * time * (1.3 - veins);
    (0.35 + 0.65 * smoothstep(0.0, 0.8, fuel), smoothstep(0.0, 0.4, fuel))
}

/// A torn sheet of water that breaks into drops at its top; each frame is another.
pub fn spray(point: Vec2, variant: f32) -> (f32, f32) {
    let (from_root, seed) = (point + vec2(0.0, 1.1), variant * 37.0);
    let (angle, reach) = (from_root.x.atan2(from_root.y), from_root.length());
    let fingers = octaves(vec3(angle * 7.0, reach * 1.1, seed), 3, |n| n);
    let fan = smoothstep(0.62, 0.2, angle.abs()) * smoothstep(0.1, 0.55, reach);
    let foam = octaves((point * vec2(13.0, 7.0)).extend(seed), 3, |n| n);
    let sheet =
        smoothstep(0.0, 0.45, (1.45 + fingers * 0.7 - reach) * 0.6 + foam * 0.3) * (0.55 + 0.3 * foam + 0.35 * fingers);
    let cells = Vec2::from_angle(0.6).rotate(point) * 15.0;
    let luck = chances(IVec3::new(cells.x.floor() as i32, cells.y.floor() as i32, seed as i32));
    let offset = cells - cells.floor() - 0.3 - luck.truncate() * 0.4;
    let drop = smoothstep(0.3 * luck.z.powi(7) + 0.001, 0.0, offset.length()) * smoothstep(2.05, 1.5, reach) * 1.6;
    (0.8 + 0.2 * foam, (sheet.max(0.0) + drop).min(1.0) * fan)
}

/// A hot point with uneven rays.
pub fn flash(point: Vec2, _: f32) -> (f32, f32) {
    let (reach, way) = (point.length(), point.normalize_or(Vec2::X));
    let rays = (1.0 - noise((way * 1.9).extend(2.5)).abs() * 2.2).max(0.0).powi(4)
        * (0.75 + noise((way * 1.2).extend(8.5)) * 0.6);
    let length = 0.28 + 0.72 * rays;
    (1.0, (smoothstep(length, 0.0, reach).powi(2) * 0.7 + (-reach * reach * 45.0).exp()) * smoothstep(1.0, 0.8, reach))
}

/// A bright core in a wide, faint halo.
pub fn glow(point: Vec2, _: f32) -> (f32, f32) {
    let squared = point.length_squared();
    (1.0, (0.75 * (-squared * 14.0).exp() + 0.25 * (-squared * 3.0).exp()) * smoothstep(1.0, 0.6, squared.sqrt()))
}

/// A wave front, sharp outside and trailing off inside.
pub fn ring(point: Vec2, _: f32) -> (f32, f32) {
    let way = point.normalize_or(Vec2::X);
    let behind = 0.86 + 0.008 * noise((way * 5.0).extend(1.5)) - point.length();
    let streaks = 0.75 + 0.4 * octaves((way * 6.0).extend(behind * 4.0), 3, |n| n);
    (
        1.0,
        smoothstep(-0.025, 0.0, behind)
            * (0.7 * (-behind.max(0.0) * 30.0).exp() + 0.3 * (-behind.max(0.0) * 9.0).exp())
            * streaks,
    )
}
