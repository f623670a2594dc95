//! Bakes a billowing puff of smoke into a six-way sheet with motion vectors.
//!
//! The puff is a lumpy ball of density that a steady flow expands and rolls outwards. Each frame fills a grid of
//! voxels, and sums the density along each axis to find how much light reaches a voxel from each of the six sides. The
//! motion vectors are the flow itself, as far as the camera sees it.

use glam::{IVec3, Quat, UVec2, Vec2, Vec3, Vec4, vec3, vec4};
use image::{Rgb, RgbImage, Rgba, RgbaImage, imageops};
use rayon::prelude::*;

use crate::{
    canvas::{centred, to_byte},
    noise::{chances, noise, octaves, smooth_max, smoothstep},
};

const FRAMES_ACROSS: u32 = 5;
const FRAME_COUNT: u32 = FRAMES_ACROSS * FRAMES_ACROSS;
/// The voxels of a frame across, down and away from the camera.
const VOXELS: IVec3 = IVec3::new(208, 208, 104);
/// The `scale` that a material must give the motion vectors.
const MOTION_SCALE: f32 = 0.015;
/// The moment, from 0 to 1, at which the flow has not distorted the ball.
const REST_TIME: f32 = 0.35;

/// The moment at which the fire has gone out.
const BURN_TIME: f32 = 0.45;

/// The centres and radii of the balls that make the puff's largest billows.
const LOBES: [Vec4; 11] = [
    vec4(0.0, 0.0, -0.05, 0.46),
    vec4(-0.2, 0.42, 0.05, 0.33),
    vec4(0.27, 0.37, 0.16, 0.27),
    vec4(0.5, 0.03, -0.05, 0.28),
    vec4(0.3, -0.36, 0.12, 0.31),
    vec4(-0.13, -0.53, -0.05, 0.22),
    vec4(-0.43, -0.22, 0.12, 0.3),
    vec4(-0.55, 0.17, -0.12, 0.2),
    vec4(-0.17, 0.14, 0.24, 0.29),
    vec4(0.2, -0.1, 0.24, 0.27),
    vec4(0.22, 0.55, -0.2, 0.17),
];

/// Values at the nodes of a box, with x fastest.
struct Grid<T> {
    size: IVec3,
    values: Vec<T>,
}

impl<T: Copy + Send> Grid<T> {
    fn new(size: IVec3, value: impl Fn(IVec3) -> T + Sync) -> Self {
        let node = |index: i32| IVec3::new(index % size.x, index / size.x % size.y, index / size.x / size.y);
        Self { size, values: (0..size.element_product()).into_par_iter().map(|index| value(node(index))).collect() }
    }

    fn index(&self, node: IVec3) -> usize {
        ((node.z * self.size.y + node.y) * self.size.x + node.x) as usize
    }

    fn at(&self, node: IVec3) -> T {
        self.values[self.index(node)]
    }

    /// Interpolates between the nodes of a grid whose sides are powers of two. The grid repeats.
    fn sample(&self, point: Vec3) -> T
    where
        T: std::ops::Mul<f32, Output = T> + std::iter::Sum,
    {
        let (cell, inside) = (point.floor().as_ivec3(), point - point.floor());
        let corner = |index: i32| {
            let step = IVec3::new(index & 1, index >> 1 & 1, index >> 2);
            self.at((cell + step) & (self.size - 1)) * (Vec3::ONE - step.as_vec3() - inside).abs().element_product()
        };
        (0..8).map(corner).sum()
    }
}

/// Round lumps, one to a unit, that repeat. They are the inverted squared distance of Worley noise.
struct Lumps(Grid<f32>);

impl Lumps {
    const CELLS: i32 = 4;
    const NODES_PER_CELL: i32 = 16;

    fn new() -> Self {
        Self(Grid::new(IVec3::splat(Self::CELLS * Self::NODES_PER_CELL), |node| {
            let point = node.as_vec3() / Self::NODES_PER_CELL as f32;
            let feature = |index: i32| {
                let cell = point.as_ivec3() + IVec3::new(index % 3, index / 3 % 3, index / 9) - 1;
                point.distance_squared(cell.as_vec3() + chances(cell.rem_euclid(IVec3::splat(Self::CELLS))))
            };
            0.3 - (0..27).map(feature).fold(1.0, f32::min)
        }))
    }

    fn at(&self, point: Vec3) -> f32 {
        self.0.sample(point * Self::NODES_PER_CELL as f32)
    }
}

/// The velocity of the smoke, in half widths of a frame over the whole sheet. The camera is towards +z.
fn flow(point: Vec3) -> Vec3 {
    let axis = vec3(0.0, 0.6, 0.8);
    let (along, across) = (point.dot(axis), point.reject_from_normalized(axis));
    // This is Hill's vortex, which comes forward in the middle and goes back around the outside.
    let roll = (axis * (0.5 - along * along - 2.0 * across.length_squared()) + across * along) * 0.5;
    let eddies = Vec3::from([5.0, 45.0, 85.0].map(|shift| noise(point * 1.9 + shift)));
    point * 0.2 + roll * smoothstep(1.3, 0.6, point.length()) + eddies * 0.2
}

/// Returns the middle of a voxel, from -1 to 1 along each axis.
fn voxel_center(voxel: IVec3) -> Vec3 {
    let share = (voxel.as_vec3() + 0.5) / VOXELS.as_vec3();
    centred(share.truncate()).extend(1.0 - 2.0 * share.z)
}

/// Tabulates a smooth function of a point between -1 and 1, which is much quicker to look up than to compute.
fn tabulated(value: impl Fn(Vec3) -> Vec3 + Sync) -> impl Fn(Vec3) -> Vec3 {
    let grid = Grid::new(IVec3::splat(32), |node| value(node.as_vec3() / 15.5 - 1.0));
    move |point| grid.sample((point + 1.0) * 15.5)
}

/// Returns the extinction of each voxel, for each unit of length, at a time from 0 to 1.
fn density(lumps: &Lumps, rest_position: impl Fn(Vec3) -> Vec3 + Sync, time: f32) -> Grid<f32> {
    Grid::new(VOXELS, |voxel| {
        let point = voxel_center(voxel);
        if point.length() > 0.99 {
            return 0.0;
        }
        let rest = rest_position(point);
        let lobes = LOBES.iter().map(|lobe| lobe.w - rest.distance(lobe.truncate()));
        let large = lobes.fold(-1.0, |union, lobe| smooth_max(union, lobe, 0.03));
        if large < -0.18 {
            return 0.0;
        }
        // Each octave is turned, so that the lattices of the noise do not line up.
        let octave =
            |frequency: f32| lumps.at(Quat::from_scaled_axis(vec3(0.3, 0.5, 0.2) * frequency) * rest * frequency);
        let medium = octave(4.1);
        let fine = 0.07 * octave(8.7) + 0.036 * octave(19.0);
        let depth = large + 0.15 * medium + fine * (1.0 + time);
        let thinning =
            smoothstep(-0.9 + 0.6 * time, 0.1 + 0.6 * time * time, 0.5 * medium + fine * 5.0 + noise(rest * 2.3));
        let body = smoothstep(-0.03 - 0.06 * time, 0.05 + 0.2 * time.powi(3), depth);
        let veil = 0.035 * smoothstep(-0.14, 0.0, depth + fine);
        (body + veil)
            * thinning
            * 24.0
            * (-0.6 * time - 1.3 * time * time).exp()
            * smoothstep(0.99, 0.86, point.length())
    })
}

/// The optical depth between each voxel and the start of an axis.
struct OpticalDepth {
    axis: usize,
    sums: Grid<f32>,
}

impl OpticalDepth {
    fn new(density: &Grid<f32>, axis: usize) -> Self {
        let (stride, count) = (density.index(IVec3::AXES[axis]), VOXELS[axis] as usize);
        let mut values = vec![0.0; density.values.len()];
        for index in (0..values.len()).filter(|index| index / stride % count > 0) {
            let between = (density.values[index - stride] + density.values[index]) / count as f32;
            values[index] = values[index - stride] + between;
        }
        Self { axis, sums: Grid { size: VOXELS, values } }
    }

    fn to_start(&self, voxel: IVec3) -> f32 {
        self.sums.at(voxel)
    }

    fn to_end(&self, voxel: IVec3) -> f32 {
        let mut last = voxel;
        last[self.axis] = VOXELS[self.axis] - 1;
        self.sums.at(last) - self.sums.at(voxel)
    }
}

/// The share of light that gets through an optical depth. The slower terms stand for light that scatters many times.
fn transmitted(depth: f32) -> f32 {
    0.6 * (-depth).exp() + 0.3 * (-0.28 * depth).exp() + 0.1 * (-0.07 * depth).exp()
}

/// What the camera sees of the puff at one texel.
#[derive(Clone, Copy)]
struct Texel {
    /// The light from the right, the top and the back, and alpha.
    a: Vec4,
    /// The light from the left, the bottom and the front, and emission.
    b: Vec4,
    velocity: Vec2,
}

fn frame(lumps: &Lumps, time: f32) -> Grid<Texel> {
    const STEPS: u32 = 8;
    // The flow is followed backwards or forwards, to find where a point's smoke is at `REST_TIME`.
    let rest_position =
        tabulated(|point| (0..STEPS).fold(point, |point, _| point + flow(point) * (REST_TIME - time) / STEPS as f32));
    let density = density(lumps, &rest_position, time);
    let [across, down, away] = [0, 1, 2].map(|axis| OpticalDepth::new(&density, axis));
    let flow = tabulated(flow);
    Grid::new(VOXELS.with_z(1), |texel| {
        let mut sum = Texel { a: Vec4::ZERO, b: Vec4::ZERO, velocity: Vec2::ZERO };
        let mut total_weight = 0.0;
        for voxel in (0..VOXELS.z).map(|z| texel.with_z(z)) {
            // The middle voxel always counts a little, so that the maps reach past the silhouette.
            let backdrop = if voxel.z == VOXELS.z / 2 { 0.004 } else { 0.0 };
            let weight = (density.at(voxel) * 2.0 / VOXELS.z as f32 + backdrop) * (-away.to_start(voxel)).exp();
            if weight < 1e-4 {
                continue;
            }
            let a = vec3(across.to_end(voxel), down.to_start(voxel), away.to_end(voxel)).map(transmitted);
            let b = vec3(across.to_start(voxel), down.to_end(voxel), away.to_start(voxel)).map(transmitted);
            // The fire lasts where the smoke is sheltered from the air, which is deep in its folds.
            let shelter = 1.0 - (a.truncate() + b.truncate()).element_sum() / 4.0;
            let rest = rest_position(voxel_center(voxel));
            let fuel = 0.7 * smoothstep(0.1, 1.05, shelter) + 0.2 * octaves(rest * 3.3 + 2.0, 2, |n| n)
                - 0.3 * lumps.at(rest * 11.0)
                - 0.2 * lumps.at(rest * 23.0);
            sum.a += a.extend(0.0) * weight;
            sum.b += (b * vec3(1.0, 1.0, 1.15 - 0.6 * shelter * shelter)).extend(fuel) * weight;
            sum.velocity += flow(voxel_center(voxel)).truncate() * weight;
            total_weight += weight;
        }
        let alpha = 1.0 - (-away.to_end(texel)).exp();
        let heat = (sum.b.w / total_weight + 0.12 - 0.85 * time / BURN_TIME) * (1.05 + 1.2 * time);
        Texel {
            a: (sum.a / total_weight).with_w(alpha),
            b: (sum.b / total_weight).with_w(heat),
            velocity: sum.velocity / total_weight,
        }
    })
}

pub struct SixWaySheet {
    pub a: RgbaImage,
    pub b: RgbaImage,
    pub motion: RgbImage,
}

pub fn bake() -> SixWaySheet {
    let lumps = Lumps::new();
    let frames: Vec<_> = (0..FRAME_COUNT).map(|index| frame(&lumps, index as f32 / (FRAME_COUNT - 1) as f32)).collect();
    let frame_side = VOXELS.x as u32;
    let texel = |x: u32, y: u32| {
        let frame = &frames[(y / frame_side * FRAMES_ACROSS + x / frame_side) as usize];
        frame.at((UVec2::new(x, y) % frame_side).as_ivec2().extend(0))
    };
    let side = FRAMES_ACROSS * frame_side;
    let motion = RgbImage::from_fn(side, side, |x, y| {
        let uv_per_frame = texel(x, y).velocity / 2.0 / (FRAME_COUNT - 1) as f32;
        Rgb((uv_per_frame / MOTION_SCALE * 0.5 + 0.5).extend(0.0).to_array().map(to_byte))
    });
    SixWaySheet {
        a: RgbaImage::from_fn(side, side, |x, y| Rgba(texel(x, y).a.to_array().map(to_byte))),
        b: RgbaImage::from_fn(side, side, |x, y| Rgba(texel(x, y).b.to_array().map(to_byte))),
        motion: imageops::thumbnail(&motion, side / 2, side / 2),
    }
}
