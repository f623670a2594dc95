//! The compute pipelines that all renderers share. Each pipeline is built when it is first needed.

use std::sync::OnceLock;

use wgpu::ComputePipeline;

use super::{gather_kernel::GatherKernel, layouts::Layouts};
use crate::{effect::cook::engine_shader_with, engine::gpu::Gpu};

pub struct SharedPipelines {
    gpu: Gpu,
    pub layouts: Layouts,
    draw_list: OnceLock<ComputePipeline>,
    sort: OnceLock<SortKernels>,
    composite: OnceLock<Option<ComputePipeline>>,
    gather: OnceLock<GatherKernel>,
}

/// The three kernels that make up one pass of the radix sort.
pub struct SortKernels {
    pub count: ComputePipeline,
    pub scan: ComputePipeline,
    pub scatter: ComputePipeline,
}

impl SharedPipelines {
    pub fn new(gpu: &Gpu, layouts: Layouts) -> Self {
        Self {
            gpu: gpu.clone(),
            layouts,
            draw_list: OnceLock::new(),
            sort: OnceLock::new(),
            composite: OnceLock::new(),
            gather: OnceLock::new(),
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
        let shader = || self.gpu.engine_shader("engine/draw/draw_list_entry.wgsl", &[]);
        self.draw_list.get_or_init(|| self.scratch_kernel(&shader(), "compact_selection"))
    }

    pub fn sort(&self) -> &SortKernels {
        self.sort.get_or_init(|| {
            let shader = self.gpu.engine_shader("engine/draw/sort.wgsl", &[]);
            let kernel = |entry| self.scratch_kernel(&shader, entry);
            SortKernels { count: kernel("count_digits"), scan: kernel("scan_digits"), scatter: kernel("scatter_items") }
        })
    }

    /// Returns the kernel that ends a splat batch, or `None` if the device or the colour format rules out splatting.
    pub fn composite(&self) -> Option<&ComputePipeline> {
        self.composite.get_or_init(|| self.build_composite()).as_ref()
    }

    fn build_composite(&self) -> Option<ComputePipeline> {
        let Self { gpu, layouts, .. } = self;
        let groups = [&layouts.jobs, &layouts.scratch_read, &layouts.scratch_write, layouts.composite.as_ref()?];
        let constants = format!("const COMPOSITE_WORKGROUPS = {}u;", gpu.splat_tuning.composite_workgroups);
        let module = engine_shader_with("engine/draw/composite.wgsl", &constants, gpu.splat_tuning.defines());
        Some(gpu.compute_pipeline(&gpu.shader("composite", module), "composite", &groups))
    }

    pub fn gather(&self) -> &GatherKernel {
        self.gather.get_or_init(|| GatherKernel::new(&self.gpu, &self.layouts.jobs))
    }
}
