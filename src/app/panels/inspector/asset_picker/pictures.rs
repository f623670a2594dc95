//! Draws the thumbnail of an image or a mesh on the CPU.

use egui::{Color32, ColorImage, Rgba};
use glam::{Mat3, UVec2, Vec2, Vec3, Vec4, vec2};

use crate::effect::source::{Mesh, Texture, TextureSheet};

/// The width and height of a thumbnail, in pixels.
const SIDE: u32 = 128;

/// Scales an image down until it fits into a thumbnail. `samples` are its linear, premultiplied texels, row by row.
/// They are shown over black, because most sprites are white with their shape in alpha.
fn downsample(source_size: UVec2, samples: impl Iterator<Item = Vec4>) -> ColorImage {
    let size = (source_size * SIDE / source_size.max_element().max(SIDE)).max(UVec2::ONE);
    // The last component of each sum counts its samples.
    let mut sums = vec![Vec4::ZERO; size.element_product() as usize];
    for (index, sample) in (0..).zip(samples) {
        let pixel = UVec2::new(index % source_size.x, index / source_size.x) * size / source_size;
        sums[(pixel.y * size.x + pixel.x) as usize] += sample.with_w(1.0);
    }
    let pixels = sums.iter().map(|sum| Color32::from(Rgba::from_rgb(sum.x / sum.w, sum.y / sum.w, sum.z / sum.w)));
    ColorImage::new([size.x as usize, size.y as usize], pixels.collect())
}

/// Draws an image. Of a flipbook it draws one frame from the first half, where an animation is at its fullest.
pub fn image_picture(texture: &Texture, sheet: Option<TextureSheet>) -> ColorImage {
    let grid = sheet.map_or(UVec2::ONE, |sheet| UVec2::new(sheet.columns, sheet.rows));
    let (frame, frame_size) = (grid.element_product() / 3, texture.size / grid);
    let is_in_frame = |index: u32| {
        UVec2::new(index % texture.size.x, index / texture.size.x) / frame_size
            == UVec2::new(frame % grid.x, frame / grid.x)
    };
    let texels = (0..).zip(texture.texels()).filter(|(index, _)| is_in_frame(*index)).map(|(_, texel)| texel);
    downsample(frame_size, texels)
}

/// Draws a mesh from the front and above, with flat shading. It is darker where v is higher, which shows how a
/// texture would lie on it.
pub fn mesh_picture(mesh: &Mesh) -> ColorImage {
    const SAMPLES: u32 = SIDE * 2;
    let view = Mat3::from_rotation_x(0.55) * Mat3::from_rotation_y(-0.5);
    let viewed: Vec<_> = mesh.vertices.iter().map(|vertex| view * vertex.position).collect();
    let low = viewed.iter().copied().fold(Vec3::MAX, Vec3::min);
    let high = viewed.iter().copied().fold(Vec3::MIN, Vec3::max);
    let scale = 0.82 * SAMPLES as f32 / (high - low).truncate().max_element();
    let to_screen = |point: Vec3| (point - low.midpoint(high)).truncate() * vec2(scale, -scale) + SAMPLES as f32 / 2.0;
    let mut depths = vec![f32::MIN; (SAMPLES * SAMPLES) as usize];
    let mut colors = vec![Vec4::ZERO; depths.len()];
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let corners = triangle.map(|index| viewed[index as usize]);
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or_zero();
        let light = (normal * normal.z.signum()).dot(Vec3::new(-0.48, 0.64, 0.6)) * 0.5 + 0.5;
        let color = Vec4::new(0.72, 0.77, 0.86, 1.0) * (0.08 + light.powi(3));
        let shades = Vec3::from(triangle.map(|index| 1.0 - 0.7 * mesh.vertices[index as usize].uv.y.clamp(0.0, 1.0)));
        let [a, b, c] = corners.map(to_screen);
        let [first, last] =
            [a.min(b).min(c), a.max(b).max(c)].map(|corner| corner.as_uvec2().min(UVec2::splat(SAMPLES - 1)));
        for pixel in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| UVec2::new(x, y))) {
            let area_with = |from: Vec2, to: Vec2| (to - from).perp_dot(pixel.as_vec2() + 0.5 - from);
            let weights = Vec3::new(area_with(b, c), area_with(c, a), area_with(a, b)) / (b - a).perp_dot(c - a);
            let depth = weights.dot(Vec3::from(corners.map(|corner| corner.z)));
            let index = (pixel.y * SAMPLES + pixel.x) as usize;
            if weights.min_element() >= 0.0 && depth > depths[index] {
                depths[index] = depth;
                colors[index] = color * weights.dot(shades);
            }
        }
    }
    downsample(UVec2::splat(SAMPLES), colors.into_iter())
}
