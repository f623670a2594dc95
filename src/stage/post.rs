//! Turns linear light into the finished picture: bloom, then the tone map.

use wgpu::{
    BindGroup,
    BindingResource::{Sampler, TextureView as Texture},
    ComputePipeline, TextureView,
};

use super::targets::StageTargets;
use crate::engine::{
    draw::pipeline::{HDR, cover},
    gpu::{Gpu, Recorder},
};

pub struct Post {
    /// Halves the picture, halves a level, blurs the smallest, and adds a level to the next larger.
    bloom: [ComputePipeline; 4],
    tonemap: ComputePipeline,
    sampler: wgpu::Sampler,
    share: wgpu::Buffer,
}

/// The passes for one size of picture.
pub struct PostPasses {
    bloom: Vec<(ComputePipeline, BindGroup, TextureView)>,
    tonemap: BindGroup,
}

impl Post {
    pub fn new(gpu: &Gpu) -> Self {
        let shader = gpu.engine_shader("stage/bloom.wgsl", &[]);
        Self {
            bloom: ["start", "shrink", "spread_tail", "grow"].map(|entry| gpu.kernel(&shader, entry, &[])),
            tonemap: gpu.kernel(&gpu.engine_shader("stage/tonemap.wgsl", &[]), "map_pixel", &[]),
            sampler: gpu.sampler(crate::source::Sampler::smooth(wgpu::AddressMode::ClampToEdge), None),
            share: gpu.uniform::<f32>("bloom share"),
        }
    }

    pub fn passes(&self, gpu: &Gpu, targets: &StageTargets) -> PostPasses {
        let [start, shrink, spread_tail, grow] = &self.bloom;
        let mut passes = Vec::new();
        let mut add = |pipeline: &ComputePipeline, source: &TextureView, size, more: &[wgpu::BindingResource<'_>]| {
            let written = gpu.texture("bloom", size, HDR, wgpu::TextureUsages::STORAGE_BINDING);
            let resources = [Texture(source), Texture(&written)].into_iter().chain(more.iter().cloned());
            passes.push((pipeline.clone(), gpu.bind(&pipeline.get_bind_group_layout(0), resources), written.clone()));
            written
        };
        // The smallest level is a fixed share of the picture, so the glow looks alike at any size.
        let mut size = (targets.size + 1) / 2;
        let mut levels = vec![(add(start, &targets.hdr, size, &[]), size)];
        while size.min_element() > 12 {
            size = (size + 1) / 2;
            levels.push((add(shrink, &levels[levels.len() - 1].0, size, &[Sampler(&self.sampler)]), size));
        }
        let (smallest, _) = levels.remove(levels.len() - 1);
        let mut glow = add(spread_tail, &smallest, size, &[Texture(&targets.hdr)]);
        for (level, size) in levels.iter().rev() {
            glow = add(grow, &glow, *size, &[Sampler(&self.sampler), Texture(level)]);
        }
        let resources = [
            Texture(&targets.hdr),
            Texture(&targets.picture),
            Sampler(&self.sampler),
            Texture(&glow),
            self.share.as_entire_binding(),
        ];
        PostPasses { bloom: passes, tonemap: gpu.bind(&self.tonemap.get_bind_group_layout(0), resources) }
    }

    /// Reads `targets.hdr` and writes `targets.picture`.
    pub fn draw(&self, recorder: &mut Recorder<'_>, passes: &PostPasses, targets: &StageTargets, bloom_share: f32) {
        recorder.write(&[(&self.share, bytemuck::bytes_of(&bloom_share))]);
        if bloom_share > 0.0 {
            recorder.compute("bloom", |pass| {
                passes.bloom.iter().for_each(|(pipeline, group, level)| cover(pass, pipeline, group, level))
            });
        }
        recorder.compute("tone map", |pass| cover(pass, &self.tonemap, &passes.tonemap, &targets.picture));
    }
}
