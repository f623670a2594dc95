//! The compute pipelines that serve every renderer. Each is built when something first needs it.

use std::sync::OnceLock;

use wgpu::ComputePipeline;

use super::{gather::GatherKernel, layouts::Layouts, splat::composite_kernel};
use crate::engine::gpu::Gpu;

pub struct SharedPipelines {
    gpu: Gpu,
    pub layouts: Layouts,
    arrange: OnceLock<ComputePipeline>,
    sort: OnceLock<SortKernels>,
    composite: OnceLock<Option<ComputePipeline>>,
    gather: OnceLock<GatherKernel>,
}

/// The three dispatches of one pass of the radix sort.
pub struct SortKernels {
    pub count: ComputePipeline,
    pub sum: ComputePipeline,
    pub scatter: ComputePipeline,
}

impl SharedPipelines {
    pub fn new(gpu: &Gpu, layouts: Layouts) -> Self {
        Self {
            gpu: gpu.clone(),
            layouts,
            arrange: OnceLock::new(),
            sort: OnceLock::new(),
            composite: OnceLock::new(),
            gather: OnceLock::new(),
        }
    }

    fn scratch_kernel(&self, shader: &wgpu::ShaderModule, entry: &str) -> ComputePipeline {
        self.gpu.kernel(shader, entry, &[&self.layouts.jobs, &self.layouts.two_read, &self.layouts.two_written])
    }

    pub fn arrange(&self) -> &ComputePipeline {
        let shader = || self.gpu.engine_shader("engine/draw/arrange_entry.wgsl", &[]);
        self.arrange.get_or_init(|| self.scratch_kernel(&shader(), "arrange_share"))
    }

    pub fn sort(&self) -> &SortKernels {
        self.sort.get_or_init(|| {
            let shader = self.gpu.engine_shader("engine/draw/sort.wgsl", &[]);
            let kernel = |entry| self.scratch_kernel(&shader, entry);
            SortKernels { count: kernel("count_digits"), sum: kernel("sum_digits"), scatter: kernel("move_items") }
        })
    }

    /// `None` where the device or the colour target rules out splatting.
    pub fn composite(&self) -> Option<&ComputePipeline> {
        self.composite.get_or_init(|| composite_kernel(&self.gpu, &self.layouts)).as_ref()
    }

    pub fn gather(&self) -> &GatherKernel {
        self.gather.get_or_init(|| GatherKernel::new(&self.gpu, &self.layouts.jobs))
    }
}
