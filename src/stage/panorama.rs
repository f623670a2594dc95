//! Uploads a panorama, and splits its light into a sun, which casts shadows, and ambient light.

use std::{
    f32::consts::{PI, TAU},
    sync::Arc,
};

use glam::{UVec2, Vec3, Vec4, uvec2, vec3};
use half::f16;

use super::texture::{TextureUploader, UploadedTexture};
use crate::{
    effect::{
        diagnostic::Result,
        source::{MipRows, Texture},
    },
    engine::gpu::{Gpu, pipeline::HDR},
};

/// The size of the copy in which the light is measured, and which surfaces reflect.
const SMALL_SIZE: UVec2 = uvec2(256, 128);
/// A sun is what is this many times brighter than the panorama's average, around its brightest point.
const SUN_CONTRAST: f32 = 10.0;
const SUN_RADIUS_DEGREES: f32 = 10.0;

pub struct GpuPanorama {
    pub image: UploadedTexture,
    /// A small copy without the sun.
    pub reflections: wgpu::TextureView,
    pub to_sun: Vec3,
    /// The sun's light on a surface that faces it. It is black for an even sky.
    pub sun: Vec3,
    /// The coefficients of [`harmonics`] that give the average light around a normal, without the sun.
    pub ambient_harmonics: [Vec4; 9],
}

/// One texel of the small copy.
struct SkyTexel {
    color: Vec3,
    direction: Vec3,
    solid_angle: f32,
}

/// Averages a panorama's half floats down to at most [`SMALL_SIZE`], as its rows arrive.
struct Downsampler {
    source_size: UVec2,
    size: UVec2,
    /// The sum of the colours in each cell, and their number in w.
    sums: Vec<Vec4>,
}

impl Downsampler {
    fn new(source_size: UVec2) -> Self {
        let size = source_size.min(SMALL_SIZE);
        Self { source_size, size, sums: vec![Vec4::ZERO; size.element_product() as usize] }
    }

    /// Returns the index of the cell that holds a texel of an image of any size.
    fn cell(&self, texel: UVec2, image_size: UVec2) -> usize {
        let cell = texel * self.size / image_size;
        (cell.y * self.size.x + cell.x) as usize
    }

    fn add(&mut self, band: &MipRows<'_>) {
        let texels: &[[f16; 4]] = bytemuck::cast_slice(band.bytes);
        for (y, row) in band.rows.clone().zip(texels.chunks(self.source_size.x as usize)) {
            for (x, texel) in (0..).zip(row) {
                let cell = self.cell(uvec2(x, y), self.source_size);
                self.sums[cell] += Vec4::from(texel.map(f16::to_f32)).with_w(1.0);
            }
        }
    }

    /// Returns the texels of a copy of [`SMALL_SIZE`], in the mapping of `sample_equirectangular` in
    /// `stage_light.wgsl`.
    fn finish(&self) -> Vec<SkyTexel> {
        let texel_at = |index: u32| {
            let texel = uvec2(index % SMALL_SIZE.x, index / SMALL_SIZE.x);
            let uv = (texel.as_vec2() + 0.5) / SMALL_SIZE.as_vec2();
            let (azimuth, polar) = ((uv.x - 0.5) * TAU, uv.y * PI);
            let sum = self.sums[self.cell(texel, SMALL_SIZE)];
            SkyTexel {
                color: sum.truncate() / sum.w,
                direction: vec3(polar.sin() * azimuth.sin(), polar.cos(), -polar.sin() * azimuth.cos()),
                solid_angle: polar.sin() * PI * TAU / SMALL_SIZE.element_product() as f32,
            }
        };
        (0..SMALL_SIZE.element_product()).map(texel_at).collect()
    }
}

/// The real spherical harmonics of the first three bands, without their constant factors.
fn harmonics(Vec3 { x, y, z }: Vec3) -> [f32; 9] {
    [1.0, x, y, z, x * y, y * z, z * x, 3.0 * y * y - 1.0, x * x - z * z]
}

/// Projects the sky on to [`harmonics`], and convolves it with the cosine lobe (Ramamoorthi and Hanrahan, 2001).
fn ambient_harmonics(sky: &[SkyTexel]) -> [Vec4; 9] {
    /// Each is 4π times the square of the harmonic's constant factor, times the cosine lobe's share of its band.
    const FACTORS: [f32; 9] = [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 3.75, 0.3125, 0.9375];
    let mut sums = [Vec3::ZERO; 9];
    for texel in sky {
        for (sum, harmonic) in sums.iter_mut().zip(harmonics(texel.direction)) {
            *sum += texel.color * (harmonic * texel.solid_angle);
        }
    }
    std::array::from_fn(|index| (sums[index] * FACTORS[index] / (4.0 * PI)).extend(0.0))
}

struct Sun {
    direction: Vec3,
    light: Vec3,
}

/// Takes the sun's light out of the sky, and returns it.
fn extract_sun(sky: &mut [SkyTexel]) -> Sun {
    let brightness = |texel: &SkyTexel| texel.color.element_sum();
    let average = sky.iter().map(|texel| brightness(texel) * texel.solid_angle).sum::<f32>() / (4.0 * PI);
    let brightest =
        sky.iter().max_by(|a, b| brightness(a).total_cmp(&brightness(b))).map_or(Vec3::Y, |sun| sun.direction);
    let (threshold, min_cosine) = (average * SUN_CONTRAST, SUN_RADIUS_DEGREES.to_radians().cos());
    let mut sun = Sun { direction: Vec3::ZERO, light: Vec3::ZERO };
    for texel in
        sky.iter_mut().filter(|texel| brightness(texel) > threshold && texel.direction.dot(brightest) > min_cosine)
    {
        let excess = texel.color * (1.0 - threshold / brightness(texel));
        texel.color -= excess;
        sun.light += excess * texel.solid_angle;
        sun.direction += texel.direction * excess.element_sum() * texel.solid_angle;
    }
    Sun { direction: sun.direction.normalize_or(Vec3::Y), ..sun }
}

impl GpuPanorama {
    pub fn upload(gpu: &Gpu, uploader: &TextureUploader, texture: &Arc<Texture>) -> Result<Self> {
        let mut downsampler = Downsampler::new(texture.size);
        let image = uploader.upload_as(texture, HDR, |band| downsampler.add(band))?;
        let mut sky = downsampler.finish();
        let sun = extract_sun(&mut sky);
        let halves: Vec<_> = sky.iter().map(|texel| texel.color.extend(1.0).to_array().map(f16::from_f32)).collect();
        let reflections = uploader.create(SMALL_SIZE, HDR, |target| {
            gpu.write_rows(target, 0, 0..SMALL_SIZE.y, bytemuck::cast_slice(&halves))
        })?;
        Ok(Self {
            image,
            reflections,
            to_sun: sun.direction,
            sun: sun.light,
            ambient_harmonics: ambient_harmonics(&sky),
        })
    }

    /// Returns the average light around a normal, without the sun.
    pub fn ambient(&self, normal: Vec3) -> Vec3 {
        let terms = self.ambient_harmonics.iter().zip(harmonics(normal));
        terms.map(|(coefficient, harmonic)| coefficient.truncate() * harmonic).sum::<Vec3>().max(Vec3::ZERO)
    }
}
