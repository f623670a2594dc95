//! Counts the layers that renderers put on each pixel, by drawing them in the engine's overdraw style.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use wgpu::BindingResource;

use super::canvas::{Canvas, Subject};
use crate::{DrawStyle, device::Device, effect::diagnostic::Result, session::Session};

/// This must equal `TILE_SIDE` in `layers.wgsl`.
const TILE_SIDE: u32 = 32;
/// Adding 1 to a half float of this size no longer changes it.
const HALF_FLOAT_LIMIT: f32 = 2048.0;

/// The layers of one tile of the picture. The layout matches `TileLayers` in `layers.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct TileLayers {
    peak: f32,
    sum: f32,
    covered_pixels: f32,
}

/// The layers of one picture.
#[derive(Clone, Copy, Default)]
pub struct Layers {
    /// The most layers on one pixel.
    pub peak: f32,
    /// The share of the pixels that have a layer.
    pub coverage: f32,
    /// All layers of all pixels, divided by the number of pixels.
    pub fill: f32,
}

/// The canvas on which layers are counted.
enum Precision {
    /// The sampler's own canvas, which has the viewport's format, has been enough so far.
    Viewport,
    FullFloats(Box<Canvas>),
    /// Half floats have run out, and the device can blend nothing wider.
    Exhausted,
}

pub struct LayerCounter {
    gpu: Device,
    pipeline: wgpu::ComputePipeline,
    tile_counts: UVec2,
    tiles: wgpu::Buffer,
    precision: Precision,
}

impl LayerCounter {
    pub fn new(gpu: &Device, size: UVec2) -> Result<Self> {
        let tile_counts = size.map(|side| side.div_ceil(TILE_SIDE));
        let bytes = u64::from(tile_counts.element_product()) * size_of::<TileLayers>() as u64;
        gpu.catch_errors(|| Self {
            gpu: gpu.clone(),
            pipeline: gpu.compute_pipeline(&gpu.engine_shader("tools/profile/layers.wgsl", &[]), "sum_tile", &[]),
            tile_counts,
            tiles: gpu.storage_buffer("layers of tiles", bytes),
            precision: Precision::Viewport,
        })
    }

    /// Whether some pixel has had more layers than this device can count.
    pub fn is_exhausted(&self) -> bool {
        matches!(self.precision, Precision::Exhausted)
    }

    /// Waits for the layers of the subject. Once a pixel reaches the limit of half floats, this and all later counts
    /// are made in full floats.
    pub fn count(&mut self, canvas: &mut Canvas, session: &mut Session, subject: Subject<'_>) -> Result<Layers> {
        let target = if let Precision::FullFloats(wide) = &mut self.precision { wide } else { &mut *canvas };
        target.clear()?;
        self.gpu.record(None, |recorder| target.draw(recorder, session, subject, DrawStyle::Overdraw))?;
        let picture = target.color.clone();
        let layers = self.sum_up(&picture)?;
        let has_half_floats = picture.texture().format() == wgpu::TextureFormat::Rgba16Float;
        if has_half_floats && layers.peak >= HALF_FLOAT_LIMIT && !self.is_exhausted() {
            let wide = Canvas::with_full_floats(session, canvas.size)?;
            self.precision = wide.map_or(Precision::Exhausted, |wide| Precision::FullFloats(Box::new(wide)));
            return self.count(canvas, session, subject);
        }
        Ok(layers)
    }

    fn sum_up(&self, picture: &wgpu::TextureView) -> Result<Layers> {
        let resources = [BindingResource::TextureView(picture), self.tiles.as_entire_binding()];
        let group = self.gpu.bind_group(&self.pipeline.get_bind_group_layout(0), resources);
        let bytes = u64::from(self.tile_counts.element_product()) * size_of::<TileLayers>() as u64;
        let words = self.gpu.record(None, |recorder| {
            recorder.compute("sum layers", |pass| {
                pass.set_pipeline(&self.pipeline);
                pass.set_bind_group(0, &group, &[]);
                pass.dispatch_workgroups(self.tile_counts.x.div_ceil(8), self.tile_counts.y.div_ceil(8), 1);
            });
            recorder.read_now(&[(&self.tiles, 0..bytes)])
        })?;
        let tiles: &[TileLayers] = bytemuck::cast_slice(&words);
        let pixels = f64::from(picture.texture().width() * picture.texture().height());
        let per_pixel =
            |value: fn(&TileLayers) -> f32| (tiles.iter().map(value).map(f64::from).sum::<f64>() / pixels) as f32;
        Ok(Layers {
            peak: tiles.iter().map(|tile| tile.peak).fold(0.0, f32::max),
            coverage: per_pixel(|tile| tile.covered_pixels),
            fill: per_pixel(|tile| tile.sum),
        })
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(TileLayers, "tools/profile/layers.wgsl", "TileLayers",
        peak sum covered_pixels);
}
