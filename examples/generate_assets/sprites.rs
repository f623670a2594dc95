//! Sprites of smoke, flame and light. Each function takes a point from -1 to 1 with y up.

use glam::{Vec2, Vec3, vec2, vec3};

use crate::{
    canvas::Shade,
    noise::{bell, noise, octaves, smoothstep},
};

/// A billowing ball that swells and thins out. It is marched as a volume, so that its folds shade each other.
pub fn smoke(point: Vec2, time: f32) -> Shade {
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
    Shade { brightness: if clear < 0.999 { light / (1.0 - clear) } else { 0.85 }, alpha: 1.0 - clear }
}

/// A tongue of flame that frays upwards and burns away.
pub fn flame(point: Vec2, time: f32) -> Shade {
    let height = point.y * 0.5 + 0.5;
    let drift = vec3(point.x * 1.7, point.y * 1.0 - time * 2.2, time * 0.9);
    let bent = point + vec2(octaves(drift, 3, |n| n) * 0.5 * height, noise(drift + 31.0) * 0.25 * height);
    let body = 1.0
        - (vec2(bent.x * (1.35 + 1.1 * height * height), (bent.y + 0.2) * if bent.y < -0.2 { 1.4 } else { 0.9 }))
            .length();
    let veins = 1.0 - octaves(vec3(bent.x * 3.2, bent.y * 1.3 - time * 3.0, 9.0 + time), 3, f32::abs);
    let fuel = body * (0.55 + 0.75 * veins) - 0.38 * time * (1.3 - veins);
    Shade { brightness: 0.35 + 0.65 * smoothstep(0.0, 0.8, fuel), alpha: smoothstep(0.0, 0.4, fuel) }
}

/// A hot point with uneven rays.
pub fn flash(point: Vec2) -> f32 {
    let (reach, way) = (point.length(), point.normalize_or(Vec2::X));
    let rays = (1.0 - noise((way * 1.9).extend(2.5)).abs() * 2.2).max(0.0).powi(4)
        * (0.75 + noise((way * 1.2).extend(8.5)) * 0.6);
    let length = 0.28 + 0.72 * rays;
    (smoothstep(length, 0.0, reach).powi(2) * 0.7 + (-reach * reach * 45.0).exp()) * smoothstep(1.0, 0.8, reach)
}

/// A bright core in a wide, faint halo.
pub fn glow(point: Vec2) -> f32 {
    let squared = point.length_squared();
    (0.75 * (-squared * 14.0).exp() + 0.25 * (-squared * 3.0).exp()) * smoothstep(1.0, 0.6, squared.sqrt())
}

/// A wave front, sharp outside and trailing off inside.
pub fn ring(point: Vec2) -> f32 {
    let way = point.normalize_or(Vec2::X);
    let behind = 0.86 + 0.008 * noise((way * 5.0).extend(1.5)) - point.length();
    let streaks = 0.75 + 0.4 * octaves((way * 6.0).extend(behind * 4.0), 3, |n| n);
    smoothstep(-0.025, 0.0, behind)
        * (0.7 * (-behind.max(0.0) * 30.0).exp() + 0.3 * (-behind.max(0.0) * 9.0).exp())
        * streaks
}

/// A thin curl of vapour, like a folded veil. Each frame is another.
pub fn wisp(point: Vec2, variant: f32) -> Shade {
    const LAYERS: u32 = 48;
    let veil = |layer: u32| {
        let at = point.extend(layer as f32 / LAYERS as f32 - 0.5);
        let stir = |at: Vec3, frequency: f32| {
            Vec3::from([3.0, 41.0, 83.0].map(|shift| noise(at * frequency + shift + variant * 23.0)))
        };
        let at = at + stir(at, 1.2) * 0.55;
        let at = at + stir(at, 2.6) * 0.22;
        (bell(at.x, 0.045) + 0.12 * bell(at.x, 0.3)) * bell(at.y, 0.6) * bell(at.z, 0.4)
    };
    let thickness = (0..LAYERS).map(veil).sum::<f32>() / LAYERS as f32;
    Shade::white((1.0 - (-thickness * 4.5).exp()) * smoothstep(1.0, 0.6, point.length()))
}

/// A spark that flies upwards: a hot head, and a tail that narrows to nothing.
pub fn spark(point: Vec2) -> f32 {
    let behind = 0.55 - point.y;
    let tail = (1.0 - behind.max(0.0) / 1.5).max(0.0);
    let distance = vec2(point.x, behind.min(0.0) * 1.5).length();
    (bell(distance, 0.03 + 0.26 * tail) + 0.2 * bell(distance, 0.05 + 0.5 * tail)) * tail.powf(1.3)
}

/// One ray along the x axis that narrows towards its ends.
fn ray(point: Vec2, length: f32, width: f32) -> f32 {
    let left = (1.0 - point.x.abs() / length).max(0.0);
    bell(point.y, width * (0.2 + left * left)) * left.powf(1.3)
}

/// A glint with four long rays and four short ones.
pub fn star(point: Vec2) -> f32 {
    let cross = |point: Vec2, length: f32| ray(point, length, 0.06) + ray(point.perp(), length, 0.06);
    let diagonal = Vec2::ONE.normalize().rotate(point);
    cross(point, 0.98)
        + 0.4 * cross(diagonal, 0.45)
        + 0.8 * bell(point.length(), 0.13)
        + 0.12 * bell(point.length(), 0.42)
}

/// A lens flare: a core with fine rays, a faint halo and a long horizontal streak.
pub fn flare(point: Vec2, _: f32) -> Shade {
    let (reach, way) = (point.length(), point.normalize_or(Vec2::X));
    let rays = (0.5 + 0.5 * octaves((way * 7.0).extend(4.5), 2, |n| n)).max(0.0).powi(3);
    let core = 1.0 / (1.0 + (reach / 0.075).powi(2)) + 0.4 * rays * (-reach * 5.5).exp();
    let light = (core + 0.015 * bell(reach - 0.52, 0.04)) * smoothstep(0.95, 0.4, reach) + 0.8 * ray(point, 1.0, 0.022);
    // Alpha alone has too few steps for the faint edge of a bright flare, so the brightness takes a share.
    Shade { brightness: (light * 20.0).sqrt().min(1.0), alpha: light.max((light / 20.0).sqrt()) }
}

/// A thin, clean circle of light.
pub fn halo(point: Vec2) -> f32 {
    let distance = point.length() - 0.75;
    0.75 * bell(distance, 0.016) + 0.25 * bell(distance, 0.075)
}

/// Streaks that spiral into a dark middle.
pub fn swirl(point: Vec2) -> f32 {
    let reach = point.length();
    let way = Vec2::from_angle(2.6 * (reach + 0.06).ln()).rotate(point.normalize_or(Vec2::X));
    let arms = octaves((way * 1.7).extend(reach * 1.6 + 5.0), 5, |n| n);
    smoothstep(-0.45, 0.85, arms).powi(2) * smoothstep(0.02, 0.55, reach) * smoothstep(0.97, 0.72, reach)
}

/// The height of a pressure wave near the edge of the image, for a normal map.
pub fn shock_height(point: Vec2) -> f32 {
    0.075 * bell(point.length() - 0.74, 0.1)
}
