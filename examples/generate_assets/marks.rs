//! Marks for decals, most of them drawn with a pen: cracks, a scorch mark, a magic circle and its runes.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine2, IVec2, Vec2, vec2};
use image::{DynamicImage, GrayImage, Luma, imageops};

use crate::{
    canvas::{self, Shade, centred, to_byte},
    noise::{Randoms, octaves, smoothstep},
};

/// A square on which anti-aliased lines are drawn. Points run from -1 to 1 with y up.
struct Drawing(GrayImage);

impl Drawing {
    fn new(side: u32) -> Self {
        Self(GrayImage::new(side, side))
    }

    fn texel_at(&self, point: Vec2) -> IVec2 {
        let side = self.0.width() as i32;
        ((point * vec2(0.5, -0.5) + 0.5) * side as f32).as_ivec2().clamp(IVec2::ZERO, IVec2::splat(side - 1))
    }

    /// Draws a line with round ends. `radius` is half its width.
    fn line(&mut self, from: Vec2, to: Vec2, radius: f32) {
        let side = self.0.width() as f32;
        let margin = radius + 4.0 / side;
        let (low, high) = (self.texel_at(from.min(to) - margin), self.texel_at(from.max(to) + margin));
        for (x, y) in (low.x..=high.x).flat_map(|x| (high.y..=low.y).map(move |y| (x as u32, y as u32))) {
            let offset = centred((vec2(x as f32, y as f32) + 0.5) / side) - from;
            let along = (offset.dot(to - from) / from.distance_squared(to).max(1e-12)).clamp(0.0, 1.0);
            let coverage = (radius - offset.distance((to - from) * along)) * side / 2.0 + 0.5;
            let Luma([ink]) = self.0.get_pixel_mut(x, y);
            *ink = to_byte(coverage).max(*ink);
        }
    }

    /// Joins `corners` points on a circle, each to the one that is `skip` further on. The first is at the top.
    fn polygon(&mut self, center: Vec2, radius: f32, corners: u32, skip: u32, pen: f32) {
        let corner = |index: u32| center + around(index, corners) * radius;
        (0..corners).for_each(|index| self.line(corner(index), corner(index + skip), pen));
    }

    fn circle(&mut self, center: Vec2, radius: f32, pen: f32) {
        self.polygon(center, radius, 160, 1, pen);
    }

    fn erase_disc(&mut self, center: Vec2, radius: f32) {
        let side = self.0.width() as f32;
        for (x, y, ink) in self.0.enumerate_pixels_mut() {
            if centred((vec2(x as f32, y as f32) + 0.5) / side).distance(center) < radius {
                *ink = Luma([0]);
            }
        }
    }

    /// Draws one of the [`RUNES`], which `placement` moves from the square between -1 and 1.
    fn rune(&mut self, index: usize, placement: Affine2, pen: f32) {
        for stroke in RUNES[index % RUNES.len()].split(' ') {
            let node = |letter: u8| {
                let index = letter - b'a';
                placement.transform_point2(vec2(f32::from(index % 3) * 0.55 - 0.55, 1.0 - f32::from(index / 3) * 0.5))
            };
            stroke.as_bytes().windows(2).for_each(|pair| self.line(node(pair[0]), node(pair[1]), pen));
        }
    }

    /// Draws a rune whose top points away from the middle of the drawing.
    fn radial_rune(&mut self, index: usize, center: Vec2, size: f32, pen: f32) {
        let placement = Affine2::from_scale_angle_translation(Vec2::splat(size), center.to_angle() - FRAC_PI_2, center);
        self.rune(index, placement, pen);
    }

    /// Returns the lines as a white sprite, with a glow that reaches about `glow_radius` around them.
    fn glowing(&self, glow_radius: f32) -> DynamicImage {
        let glow = imageops::fast_blur(&self.0, glow_radius * self.0.width() as f32 / 2.0);
        canvas::tile(self.0.dimensions().into(), |uv| {
            let texel = self.texel_at(centred(uv)).as_uvec2();
            let [line, glow] = [&self.0, &glow].map(|image| f32::from(image.get_pixel(texel.x, texel.y)[0]) / 255.0);
            line + (1.0 - line) * glow * 0.55
        })
    }
}

/// The strokes of each rune. The letters name the nodes of a grid of three by five, row by row from the top left.
const RUNES: [&str; 16] = [
    "bn dbf jl",
    "aco gi",
    "bn dkf",
    "am afi gl",
    "ac bn jnl",
    "aicm",
    "mbo gi",
    "am cf jl",
    "bfhdb hn jl",
    "cam dij",
    "bn dl fj",
    "maic oc",
    "cago hi",
    "ac mo bh gki",
    "bgnib eh",
    "amoc ai",
];

/// The direction of one of `count` evenly spaced points on a circle, of which the first is at the top.
fn around(index: u32, count: u32) -> Vec2 {
    Vec2::from_angle(FRAC_PI_2 - index as f32 / count as f32 * TAU)
}

/// A sheet of four by four runes.
pub fn runes() -> DynamicImage {
    let mut drawing = Drawing::new(384);
    for index in 0..RUNES.len() {
        let center = centred((vec2((index % 4) as f32, (index / 4) as f32) + 0.5) / 4.0);
        drawing.rune(index, Affine2::from_scale_angle_translation(Vec2::splat(0.15), 0.0, center), 0.012);
    }
    drawing.glowing(0.025)
}

/// A band of runes between circles, which fits around [`magic_circle`].
pub fn rune_ring() -> DynamicImage {
    let mut drawing = Drawing::new(768);
    for (radius, pen) in [(0.95, 0.007), (0.922, 0.0022), (0.775, 0.0022), (0.735, 0.0045)] {
        drawing.circle(Vec2::ZERO, radius, pen);
    }
    for index in 0..40 {
        let center = around(index, 40) * 0.849;
        match index % 5 {
            0 => drawing.polygon(center, 0.02, 4, 1, 0.006),
            _ => drawing.radial_rune((index * 7 + index / 16) as usize, center, 0.046, 0.0042),
        }
    }
    for index in 0..120 {
        let outer = if index % 3 == 0 { 0.775 } else { 0.755 };
        drawing.line(around(index, 120) * 0.735, around(index, 120) * outer, 0.002);
    }
    drawing.glowing(0.016)
}

/// A seven-pointed star in a circle, with a seal at each point.
pub fn magic_circle() -> DynamicImage {
    const POINTS: u32 = 7;
    let mut drawing = Drawing::new(768);
    for (radius, pen) in [(0.95, 0.003), (0.8, 0.007), (0.77, 0.0025), (0.495, 0.003)] {
        drawing.circle(Vec2::ZERO, radius, pen);
    }
    drawing.polygon(Vec2::ZERO, 0.8, POINTS, 2, 0.007);
    drawing.polygon(Vec2::ZERO, 0.8, POINTS, 3, 0.003);
    for index in 0..POINTS {
        let center = around(index, POINTS) * 0.8;
        drawing.erase_disc(center, 0.13);
        drawing.circle(center, 0.13, 0.0065);
        drawing.circle(center, 0.108, 0.0022);
        drawing.radial_rune(index as usize * 2, center, 0.066, 0.006);
        for (offset, radius) in [(2, 0.008), (3, 0.018), (4, 0.008)] {
            let dot = around(index * 6 + offset, POINTS * 6) * 0.875;
            drawing.line(dot, dot, radius);
        }
    }
    drawing.erase_disc(Vec2::ZERO, 0.27);
    drawing.circle(Vec2::ZERO, 0.27, 0.007);
    drawing.circle(Vec2::ZERO, 0.24, 0.0025);
    drawing.polygon(Vec2::ZERO, 0.24, 8, 3, 0.003);
    drawing.circle(Vec2::ZERO, 0.05, 0.008);
    drawing.glowing(0.018)
}

/// The growing end of a crack.
#[derive(Clone, Copy)]
struct CrackTip {
    position: Vec2,
    /// The angle that the crack follows on the whole.
    heading: f32,
    /// Half its width, which shrinks until the crack ends.
    radius: f32,
}

/// Cracks that branch outwards from a blow in the middle.
pub fn cracks() -> DynamicImage {
    const ARMS: u32 = 9;
    let (mut drawing, mut randoms) = (Drawing::new(512), Randoms::new(5));
    let arm = |index| CrackTip {
        position: around(index, ARMS) * 0.02,
        heading: around(index, ARMS).to_angle() + randoms.between(-0.25, 0.25),
        radius: randoms.between(0.011, 0.018),
    };
    let mut tips: Vec<_> = (0..ARMS).map(arm).collect();
    while let Some(tip) = tips.pop() {
        let step = randoms.between(0.02, 0.06);
        let position = tip.position + Vec2::from_angle(tip.heading + randoms.between(-0.75, 0.75)) * step;
        if tip.radius < 0.0006 || position.length() > 0.93 {
            continue;
        }
        drawing.line(tip.position, position, tip.radius * randoms.between(0.7, 1.1));
        let next = CrackTip { position, radius: tip.radius - step * 0.015, ..tip };
        tips.push(next);
        if randoms.between(0.0, 1.0) < 0.2 {
            let turn = randoms.between(0.6, 1.5).copysign(randoms.between(-1.0, 1.0));
            tips.push(CrackTip { heading: tip.heading + turn, radius: next.radius * 0.48, ..next });
        }
    }
    drawing.glowing(0.022)
}

/// Soot that a blast has thrown outwards in streaks.
pub fn scorch(point: Vec2, _: f32) -> Shade {
    let (reach, way) = (point.length(), point.normalize_or(Vec2::X));
    let rays = octaves((way * 3.6).extend(reach * 0.9), 4, |n| n);
    let blotches = octaves((point * 6.0).extend(3.5), 4, |n| n);
    let depth = 0.74 - reach + rays * 0.36 * reach + blotches * 0.08;
    Shade {
        brightness: 0.25 + 0.75 * smoothstep(-0.3, 0.9, blotches + reach * 0.5),
        alpha: smoothstep(-0.14, 0.45, depth) * smoothstep(1.0, 0.85, reach),
    }
}
