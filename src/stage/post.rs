//! Post-processing: applies bloom, exposure and tone mapping to turn linear light into the finished picture.

use bytemuck::{Pod, Zeroable};
use wgpu::{
    BindGroup,
    BindingResource::{Sampler, TextureView as Texture},
    ComputePipeline, TextureView,
};

use super::targets::StageTargets;
use crate::{
    Recorder,
    effect::source::Environment,
    engine::gpu::{
        Gpu, LastWrite,
        pipeline::{HDR, dispatch_per_pixel},
    },
};

/// The pipelines and resources of post-processing that do not depend on the picture's size.
pub struct PostProcessor {
    bloom: BloomPipelines,
    tonemap: ComputePipeline,
    copy: ComputePipeline,
    sampler: wgpu::Sampler,
}

/// The uniform of the tone map. Its layout matches `PostParams` in `tonemap.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct PostParams {
    /// The fraction of the picture that is replaced by its blurred copy.
    bloom_strength: f32,
    /// The factor by which the exposure multiplies the light.
    gain: f32,
    /// The index of a variant of `ToneMap`.
    tone_map: u32,
}

/// One pipeline for each entry point of `bloom.wgsl`.
struct BloomPipelines {
    /// Halves the picture into the first level of the pyramid.
    prefilter: ComputePipeline,
    /// Halves a level into the next smaller one.
    downsample: ComputePipeline,
    /// Blurs the smallest level with a wide, round kernel.
    blur_smallest: ComputePipeline,
    /// Blends a level into the next larger one.
    upsample: ComputePipeline,
}

/// One dispatch of the bloom chain.
struct BloomPass {
    pipeline: ComputePipeline,
    bind_group: BindGroup,
    output: TextureView,
}

/// The bloom chain and the tone map's bind group for one size of picture.
pub struct PostPasses {
    bloom: Vec<BloomPass>,
    tonemap: BindGroup,
    /// This is `None` for the single-precision light of a software driver.
    copy: Option<BindGroup>,
    params: wgpu::Buffer,
    last_params: LastWrite,
}

impl PostProcessor {
    pub fn new(gpu: &Gpu) -> Self {
        let shader = gpu.engine_shader("stage/bloom.wgsl", &[]);
        Self {
            bloom: BloomPipelines {
                prefilter: gpu.compute_pipeline(&shader, "prefilter", &[]),
                downsample: gpu.compute_pipeline(&shader, "downsample", &[]),
                blur_smallest: gpu.compute_pipeline(&shader, "blur_smallest", &[]),
                upsample: gpu.compute_pipeline(&shader, "upsample", &[]),
            },
            tonemap: gpu.compute_pipeline(&gpu.engine_shader("stage/tonemap.wgsl", &[]), "tonemap_pixel", &[]),
            copy: gpu.compute_pipeline(&gpu.engine_shader("stage/copy.wgsl", &[]), "copy_pixel", &[]),
            sampler: gpu.sampler(crate::effect::source::Sampler::trilinear(wgpu::AddressMode::ClampToEdge), None),
        }
    }

    /// Creates the bloom pyramid and the bind groups for `targets`.
    pub fn passes(&self, gpu: &Gpu, targets: &StageTargets) -> PostPasses {
        let BloomPipelines { prefilter, downsample, blur_smallest, upsample } = &self.bloom;
        let mut passes = Vec::new();
        let mut add_pass =
            |pipeline: &ComputePipeline, source: &TextureView, size, extra_resources: &[wgpu::BindingResource<'_>]| {
                let output = gpu.texture("bloom", size, HDR, wgpu::TextureUsages::STORAGE_BINDING);
                let resources = [Texture(source), Texture(&output)].into_iter().chain(extra_resources.iter().cloned());
                let bind_group = gpu.bind_group(&pipeline.get_bind_group_layout(0), resources);
                passes.push(BloomPass { pipeline: pipeline.clone(), bind_group, output: output.clone() });
                output
            };
        // The pyramid always ends at about the same number of texels, so the bloom looks alike at any picture size.
        let mut size = (targets.size + 1) / 2;
        let mut levels = vec![(add_pass(prefilter, &targets.hdr, size, &[]), size)];
        while size.min_element() > 12 {
            size = (size + 1) / 2;
            levels.push((add_pass(downsample, &levels[levels.len() - 1].0, size, &[Sampler(&self.sampler)]), size));
        }
        let (smallest, _) = levels.remove(levels.len() - 1);
        let mut blurred = add_pass(blur_smallest, &smallest, size, &[Texture(&targets.hdr)]);
        for (level, size) in levels.iter().rev() {
            blurred = add_pass(upsample, &blurred, *size, &[Sampler(&self.sampler), Texture(level)]);
        }
        let params = gpu.uniform_buffer::<PostParams>("tone map");
        let resources = [
            Texture(&targets.hdr),
            Texture(&targets.picture),
            Sampler(&self.sampler),
            Texture(&blurred),
            params.as_entire_binding(),
        ];
        let copy = (targets.hdr.texture().format() == HDR).then(|| {
            gpu.bind_group(&self.copy.get_bind_group_layout(0), [Texture(&targets.antialiased), Texture(&targets.hdr)])
        });
        let tonemap = gpu.bind_group(&self.tonemap.get_bind_group_layout(0), resources);
        PostPasses { copy, bloom: passes, tonemap, params, last_params: LastWrite::default() }
    }

    /// Copies `targets.antialiased` to `targets.hdr`, for the particles to be drawn over. A card's driver may copy textures
    /// with its rasteriser, which can take ten times as long as a kernel.
    pub fn restore_stage(&self, recorder: &mut Recorder<'_>, passes: &PostPasses, targets: &StageTargets) {
        match &passes.copy {
            Some(group) => recorder.compute("copy", |pass| dispatch_per_pixel(pass, &self.copy, group, &targets.hdr)),
            None => recorder.copy(&targets.antialiased, &targets.hdr),
        }
    }

    /// Reads `targets.hdr` and writes `targets.picture`.
    pub fn draw(
        &self,
        recorder: &mut Recorder<'_>,
        passes: &mut PostPasses,
        targets: &StageTargets,
        environment: &Environment,
    ) {
        let params = PostParams {
            bloom_strength: environment.bloom,
            gain: environment.exposure.exp2(),
            tone_map: environment.tone_map as u32,
        };
        recorder.write_if_changed(&mut passes.last_params, &[(&passes.params, bytemuck::bytes_of(&params))]);
        if params.bloom_strength > 0.0 {
            recorder.compute("bloom", |pass| {
                for BloomPass { pipeline, bind_group, output } in &passes.bloom {
                    dispatch_per_pixel(pass, pipeline, bind_group, output);
                }
            });
        }
        recorder.compute("tone map", |pass| dispatch_per_pixel(pass, &self.tonemap, &passes.tonemap, &targets.picture));
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(PostParams, "stage/tonemap.wgsl", "PostParams",
        bloom_strength gain tone_map);
}
