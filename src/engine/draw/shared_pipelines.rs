//! The pipelines that all renderers share. Each pipeline is built when it is first needed.

use std::sync::OnceLock;

use wgpu::{ComputePipeline, RenderPipeline};

use super::{
    gather_kernel::GatherKernel,
    layouts::Layouts,
    occlusion::OcclusionKernels,
    overlay::{WarpPipelines, overlay_kernel},
    pipeline::RenderPipelineDesc,
};
use crate::{effect::cook::engine_shader_with, engine::gpu::Gpu};

pub struct SharedPipelines {
    gpu: Gpu,
    pub layouts: Layouts,
    draw_list: OnceLock<ComputePipeline>,
    sort: OnceLock<SortKernels>,
    composite: OnceLock<CompositePipelines>,
    cutout_quads: OnceLock<RenderPipeline>,
    gather: OnceLock<GatherKernel>,
    occlusion: OnceLock<OcclusionKernels>,
    clear_overlay: OnceLock<ComputePipeline>,
    warp: OnceLock<WarpPipelines>,
}

/// The three kernels that make up one pass of the radix sort.
pub struct SortKernels {
    pub count: ComputePipeline,
    pub scan: ComputePipeline,
    pub scatter: ComputePipeline,
}

/// The pipelines that blend the accumulation buffer over the colour target, and empty it.
pub struct CompositePipelines {
    /// Does both, if the device and the colour format allow that.
    pub in_place: Option<ComputePipeline>,
    pub blended_quads: RenderPipeline,
    pub clear: ComputePipeline,
}

impl SharedPipelines {
    pub fn new(gpu: &Gpu, layouts: Layouts) -> Self {
        Self {
            gpu: gpu.clone(),
            layouts,
            draw_list: OnceLock::new(),
            sort: OnceLock::new(),
            composite: OnceLock::new(),
            cutout_quads: OnceLock::new(),
            gather: OnceLock::new(),
            occlusion: OnceLock::new(),
            clear_overlay: OnceLock::new(),
            warp: OnceLock::new(),
        }
    }

    /// Builds a kernel that reads two scratch buffers and writes two others.
    fn scratch_kernel(&self, shader: &wgpu::ShaderModule, entry: &str) -> ComputePipeline {
        self.gpu.compute_pipeline(
            shader,
            entry,
            &[&self.layouts.jobs, &self.layouts.scratch_read, &self.layouts.scratch_write],
        )
    }

    /// Returns the kernel that compacts a selection into the draw list.
    pub fn draw_list(&self) -> &ComputePipeline {
        let shader = || self.gpu.engine_shader("engine/draw/draw_list.wgsl", &[]);
        self.draw_list.get_or_init(|| self.scratch_kernel(&shader(), "compact_selection"))
    }

    pub fn sort(&self) -> &SortKernels {
        self.sort.get_or_init(|| {
            let shader = self.gpu.engine_shader("engine/draw/sort.wgsl", &[]);
            let kernel = |entry| self.scratch_kernel(&shader, entry);
            SortKernels { count: kernel("count_digits"), scan: kernel("scan_digits"), scatter: kernel("scatter_items") }
        })
    }

    pub fn composite(&self) -> &CompositePipelines {
        self.composite.get_or_init(|| {
            let Self { gpu, layouts, .. } = self;
            let constants = format!("const COMPOSITE_WORKGROUPS = {}u;", gpu.tuning.composite_workgroups);
            let kernel = |layout, defines: &[&str]| {
                let module = engine_shader_with(
                    "engine/draw/composite.wgsl",
                    &constants,
                    &[defines, gpu.tuning.defines()].concat(),
                );
                gpu.compute_pipeline(&gpu.shader("composite", module), "composite", &[&layouts.jobs, layout])
            };
            let in_place_defines: &[&str] =
                if layouts.formats.is_float32() { &["IN_PLACE", "FLOAT32_TARGET"] } else { &["IN_PLACE"] };
            CompositePipelines {
                in_place: layouts.composite_in_place.as_ref().map(|layout| kernel(layout, in_place_defines)),
                blended_quads: self
                    .composite_quads("blended_pixel", Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING)),
                clear: kernel(&layouts.accumulation_write, &[]),
            }
        })
    }

    /// Returns the pipeline that writes the cutouts in the accumulation buffer to the colour and depth targets.
    pub fn cutout_quads(&self) -> &RenderPipeline {
        self.cutout_quads.get_or_init(|| self.composite_quads("cutout_pixel", None))
    }

    /// The kernels have made the depth test already, so these pipelines need none.
    fn composite_quads(&self, fragment: &str, blend: Option<wgpu::BlendState>) -> RenderPipeline {
        let Self { gpu, layouts, .. } = self;
        let desc = RenderPipelineDesc {
            shader: &gpu.engine_shader("engine/draw/composite_quads.wgsl", gpu.tuning.defines()),
            layout: &gpu.pipeline_layout(&[&layouts.jobs, &layouts.accumulation_read]),
            vertex: "patch_corner",
            fragment: Some(fragment),
            reads_mesh: false,
            primitive: Default::default(),
            targets: &[layouts.formats.color],
            formats: layouts.formats,
            blend,
        };
        desc.build_with_depth(gpu, wgpu::CompareFunction::Always, blend.is_none())
    }

    pub fn occlusion(&self) -> &OcclusionKernels {
        self.occlusion.get_or_init(|| OcclusionKernels::new(&self.gpu, &self.layouts))
    }

    pub fn clear_overlay(&self) -> &ComputePipeline {
        self.clear_overlay.get_or_init(|| overlay_kernel(&self.gpu, &self.layouts.formats, "clear_pixel"))
    }

    pub fn warp(&self) -> &WarpPipelines {
        self.warp.get_or_init(|| WarpPipelines::new(&self.gpu, &self.layouts))
    }

    pub fn gather(&self) -> &GatherKernel {
        self.gather.get_or_init(|| GatherKernel::new(&self.gpu, &self.layouts.jobs))
    }
}
