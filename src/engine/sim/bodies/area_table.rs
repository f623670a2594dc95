//! The table from which a triangle of a posed surface is picked by its area, and the dispatches that keep it up to date.
//! `surface_areas.wgsl` explains its levels.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use wgpu::{BindGroup, BindingResource::TextureView as Texture, TextureUsages, TextureView};

use super::{
    BodyMotion, ShapePose,
    cell_texture::{self, Cell},
    surface::SurfaceMesh,
};
use crate::engine::{
    gpu::{Batch, BindingKind, Gpu, JobTable},
    sim::{
        affine_rows,
        kernels::Kernels,
        steps::{JobKind, Step},
        tick_job::TickJob,
    },
};

/// The binding in group 3 of a surface's mesh.
pub const MESH_BINDING: u32 = 19;
/// The entries in one group of the table.
const GROUP_SIZE: u32 = 256;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R32Uint;

/// The pipeline of `surface_areas.wgsl`, and the layouts of its groups 2 and 3.
pub struct AreaKernel {
    pipeline: wgpu::ComputePipeline,
    table_layout: wgpu::BindGroupLayout,
    mesh_layout: wgpu::BindGroupLayout,
}

impl AreaKernel {
    pub fn new(gpu: &Gpu, job_layout: &wgpu::BindGroupLayout) -> Self {
        let table_kinds = [BindingKind::WriteOnlyStorageTexture(FORMAT), BindingKind::ReadWriteStorage];
        let table_layout = gpu.bind_group_layout("area table", &table_kinds);
        let mesh_layout = gpu.sparse_bind_group_layout("surface", [(MESH_BINDING, BindingKind::UintTexture)]);
        let layout = gpu.sparse_pipeline_layout(&[Some(job_layout), None, Some(&table_layout), Some(&mesh_layout)]);
        let shader = gpu.engine_shader("engine/bodies/surface_areas.wgsl", &[]);
        Self {
            pipeline: gpu.compute_pipeline_with_layout(&shader, "sum_areas", Some(&layout)),
            table_layout,
            mesh_layout,
        }
    }
}

/// A surface in one tick. The layout matches `Surface` in `surface_mesh.wgsl`, which explains each field. All zeros
/// stand for no surface.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct SurfaceHeader {
    first_triangle: u32,
    triangle_count: u32,
    start_pose: u32,
    end_pose: u32,
    first_groups: [u32; 3],
    level_count: u32,
    weights_offset: u32,
    ticks_per_second: f32,
    padding: [u32; 2],
}

/// The areas of one body's triangles. Each simulation has its own, since it is rewritten as the body moves.
pub struct AreaTable {
    pub mesh: Arc<SurfaceMesh>,
    pub view: TextureView,
    /// The number of groups in each level. Three levels cover more triangles than a mesh has room for.
    level_sizes: Vec<u32>,
    table_group: BindGroup,
    mesh_group: BindGroup,
    /// The pose that the table holds the areas of.
    pose: Option<Arc<ShapePose>>,
}

impl AreaTable {
    pub fn new(kernels: &Kernels, mesh: &Arc<SurfaceMesh>) -> Self {
        let (gpu, kernel) = (&kernels.gpu, kernels.surface_areas());
        let first_level = mesh.triangle_count.div_ceil(GROUP_SIZE).max(1);
        let next_level = |groups: &u32| (*groups > 1).then(|| groups.div_ceil(GROUP_SIZE));
        let level_sizes: Vec<_> = std::iter::successors(Some(first_level), next_level).collect();
        let groups: u32 = level_sizes.iter().sum();
        let size = cell_texture::size_for((groups * GROUP_SIZE) as usize);
        let view = gpu.texture("area table", size, FORMAT, TextureUsages::STORAGE_BINDING);
        let group_areas = gpu.storage_buffer("group areas", u64::from(groups) * 4);
        Self {
            mesh: Arc::clone(mesh),
            level_sizes,
            table_group: gpu.bind_group(&kernel.table_layout, [Texture(&view), group_areas.as_entire_binding()]),
            mesh_group: gpu.sparse_bind_group(&kernel.mesh_layout, [(MESH_BINDING, Texture(&mesh.view))]),
            view,
            pose: None,
        }
    }

    /// Makes the next tick sum the areas again.
    pub fn invalidate(&mut self) {
        self.pose = None;
    }

    /// Adds the surface in one tick to the job data, and returns its first cell. If the pose is not that of the table,
    /// the dispatches that sum the areas are added to `steps`.
    pub(in crate::engine::sim) fn add_tick(
        &mut self,
        kernels: &Kernels,
        motion: &BodyMotion,
        seconds: f32,
        jobs: &mut JobTable<TickJob>,
        steps: &mut Vec<Step>,
    ) -> u32 {
        let [start, end] = [&motion.start, &motion.end].map(|pose| {
            let weights = pose.morph_weights.iter().map(|weight| [*weight; 4]);
            Vec::from_iter(pose.matrices.iter().copied().flat_map(affine_rows).chain(weights))
        });
        let header_cells = (size_of::<SurfaceHeader>() / size_of::<Cell>()) as u32;
        let surface = jobs.add_data(&[SurfaceHeader {
            first_triangle: self.mesh.first_triangle,
            triangle_count: self.mesh.triangle_count,
            start_pose: header_cells,
            end_pose: header_cells + start.len() as u32,
            first_groups: std::array::from_fn(|level| self.level_sizes.iter().take(level).sum()),
            level_count: self.level_sizes.len() as u32,
            weights_offset: 3 * motion.end.matrices.len() as u32,
            ticks_per_second: if seconds > 0.0 { seconds.recip() } else { 0.0 },
            padding: [0; 2],
        }]);
        jobs.add_data(&[start, end].concat());
        if self.pose.replace(Arc::clone(&motion.end)).as_ref() != Some(&motion.end) {
            steps.extend(self.level_sizes.iter().zip(0..).map(|(&end_group, level)| Step {
                pipeline: kernels.surface_areas().pipeline.clone(),
                job_kind: JobKind::Tick,
                dispatch: jobs.add_batch(Batch { end_group, ..Batch::default() }.with_arguments([surface, level])),
                read_group: None,
                write_group: self.table_group.clone(),
                kernel_group: Some(self.mesh_group.clone()),
                cost: 0,
            }));
        }
        surface
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(SurfaceHeader, "engine/bodies/surface_mesh.wgsl", "Surface",
        first_triangle triangle_count start_pose end_pose first_groups level_count weights_offset ticks_per_second);
}
