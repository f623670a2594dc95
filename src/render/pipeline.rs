//! The formats of our targets, and the one way in which render pipelines are made.

use wgpu::{TextureFormat, VertexBufferLayout};

use crate::{gpu::Gpu, source::Vertex};

pub const HDR: TextureFormat = TextureFormat::Rgba16Float;
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
/// Albedo, normal and emissive, as `gbuffer.wgsl` packs them.
pub const GBUFFER: [TextureFormat; 3] = [TextureFormat::Rgba8UnormSrgb, HDR, HDR];

const MESH_VERTEX: VertexBufferLayout<'_> = VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x4, 4 => Float32x4],
};

/// Describes a render pipeline. Depth is reversed.
pub struct Raster<'a> {
    pub shader: &'a wgpu::ShaderModule,
    pub layout: &'a wgpu::PipelineLayout,
    pub vertex: &'a str,
    pub fragment: Option<&'a str>,
    pub reads_mesh: bool,
    pub primitive: wgpu::PrimitiveState,
    pub targets: &'a [TextureFormat],
    pub blend: Option<wgpu::BlendState>,
}

impl Raster<'_> {
    /// What is nearer or as near is drawn, and writes depth unless it is blended.
    pub fn build(&self, gpu: &Gpu) -> wgpu::RenderPipeline {
        self.build_testing(gpu, wgpu::CompareFunction::GreaterEqual, self.blend.is_none())
    }

    pub fn build_testing(&self, gpu: &Gpu, compare: wgpu::CompareFunction, writes_depth: bool) -> wgpu::RenderPipeline {
        let target =
            |&format| Some(wgpu::ColorTargetState { format, blend: self.blend, write_mask: wgpu::ColorWrites::ALL });
        let targets: Vec<_> = self.targets.iter().map(target).collect();
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.vertex),
            layout: Some(self.layout),
            vertex: wgpu::VertexState {
                module: self.shader,
                entry_point: Some(self.vertex),
                compilation_options: Default::default(),
                buffers: if self.reads_mesh { &[Some(MESH_VERTEX)] } else { &[] },
            },
            fragment: self.fragment.map(|entry| wgpu::FragmentState {
                module: self.shader,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            primitive: self.primitive,
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(writes_depth),
                depth_compare: Some(compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// A mesh's vertices and indices on the GPU.
pub struct MeshBuffers {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
}

impl MeshBuffers {
    pub fn new(gpu: &Gpu, mesh: &crate::source::Mesh) -> Self {
        Self {
            vertices: gpu.filled("vertices", &mesh.vertices, wgpu::BufferUsages::VERTEX),
            indices: gpu.filled("indices", &mesh.indices, wgpu::BufferUsages::INDEX),
        }
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
    }
}

/// Runs a kernel of 8 by 8 threads over every pixel of `target`.
pub fn cover(
    pass: &mut wgpu::ComputePass<'_>,
    pipeline: &wgpu::ComputePipeline,
    group: &wgpu::BindGroup,
    target: &wgpu::TextureView,
) {
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, group, &[]);
    pass.dispatch_workgroups(target.texture().width().div_ceil(8), target.texture().height().div_ceil(8), 1);
}
