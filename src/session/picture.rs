//! A rendered frame on the GPU, and the ways to read it back.

use glam::{UVec2, Vec2, Vec3};

use crate::{
    device::Device,
    effect::{
        diagnostic::Result,
        source::{Camera, encode_png},
    },
};

/// A frame that has been submitted. The next frame of the same size overwrites it.
#[derive(Clone)]
pub struct Picture {
    /// Tone-mapped, in 8-bit sRGB.
    pub finished: wgpu::TextureView,
    /// Linear and premultiplied, before bloom and tone mapping.
    pub light: wgpu::TextureView,
    /// The depth of the stage alone.
    pub(super) depth: wgpu::TextureView,
    pub camera: Camera,
    /// The device that holds it.
    pub gpu: Device,
}

impl Picture {
    /// Waits for the finished picture.
    pub fn read(&self) -> Result<image::RgbImage> {
        Ok(image::buffer::ConvertBuffer::convert(&self.read_opaque()?))
    }

    /// Waits for the finished picture, with an alpha of 255.
    pub fn read_opaque(&self) -> Result<image::RgbaImage> {
        let texture = self.finished.texture();
        let bytes = self.gpu.read_texels(texture)?;
        Ok(image::RgbaImage::from_raw(texture.width(), texture.height(), bytes).expect("a pixel has four bytes"))
    }

    /// Waits for the finished picture, as a PNG file's bytes.
    pub fn read_png(&self) -> Result<Vec<u8>> {
        self.read().map(encode_png)
    }

    /// Waits for the point of the stage that is seen at `uv`, which runs from 0 to 1 from the top left.
    /// Where nothing is seen, it gives the point as far away as the camera's target.
    pub fn point_at(&self, uv: Vec2) -> Result<Vec3> {
        let (texture, camera) = (self.depth.texture(), &self.camera);
        let size = UVec2::new(texture.width(), texture.height());
        let texel = (uv * size.as_vec2()).as_uvec2().min(size - 1);
        let depth =
            f32::from_le_bytes(self.gpu.read_texels(texture)?.as_chunks().0[(texel.y * size.x + texel.x) as usize]);
        let view_depth = if depth > 0.0 { Camera::NEAR / depth } else { camera.position.distance(camera.target) };
        let ((right, up), slope) = (camera.right_and_up(), (uv * 2.0 - 1.0) * camera.tan_half_fov());
        Ok(camera.position + (camera.forward() + right * slope.x * camera.aspect - up * slope.y) * view_depth)
    }

    /// Waits for the linear light, before bloom and tone mapping, row by row from the top.
    pub fn read_light(&self) -> Result<Vec<Vec3>> {
        Ok(self.read_linear()?.pixels().map(|pixel| Vec3::from_slice(&pixel.0)).collect())
    }

    /// Waits for the linear, premultiplied light, with the coverage of each pixel as its alpha.
    pub fn read_linear(&self) -> Result<image::Rgba32FImage> {
        let texture = self.light.texture();
        let bytes = self.gpu.read_texels(texture)?;
        let floats = match texture.format() {
            // The light is limited to what half floats hold, so that it is the same in both formats.
            wgpu::TextureFormat::Rgba32Float => {
                bytes.as_chunks().0.iter().map(|float| f32::from_le_bytes(*float).min(half::f16::MAX.into())).collect()
            }
            _ => bytes.as_chunks().0.iter().map(|half| half::f16::from_le_bytes(*half).to_f32()).collect(),
        };
        Ok(image::Rgba32FImage::from_raw(texture.width(), texture.height(), floats).expect("a pixel has four floats"))
    }
}
