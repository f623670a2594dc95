//! Describes the formats of a host's render targets, and builds render pipelines for them.

use wgpu::{CompareFunction, TextureFormat, VertexBufferLayout};

use super::Gpu;
use crate::effect::{
    diagnostic::{Code, Diagnostic, Result},
    source::Vertex,
};

/// The format of linear, high-dynamic-range colour.
pub const HDR: TextureFormat = TextureFormat::Rgba16Float;
/// The formats of the G-buffer that opaque meshes can be drawn into: albedo, normal and emissive,
/// as `shaders/stage/gbuffer.wgsl` packs them.
pub const GBUFFER: [TextureFormat; 3] = [TextureFormat::Rgba8UnormSrgb, HDR, HDR];

/// Which end of the depth range is near.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DepthConvention {
    /// Near is 0 and far is 1.
    #[default]
    Standard,
    /// Near is 1 and far is 0.
    Reversed,
}

impl DepthConvention {
    /// Returns the depth of the far plane, which is the value to clear a depth buffer to.
    pub fn far(self) -> f32 {
        f32::from(self == Self::Standard)
    }

    /// Returns the depth test that passes fragments which are nearer than the stored depth, or equally near.
    pub fn nearer_or_equal(self) -> CompareFunction {
        self.convert_from_reversed(CompareFunction::GreaterEqual)
    }

    /// Converts a depth test that was written for reversed depth into the equivalent test in this convention.
    fn convert_from_reversed(self, reversed: CompareFunction) -> CompareFunction {
        match (self, reversed) {
            (Self::Standard, CompareFunction::Greater) => CompareFunction::Less,
            (Self::Standard, CompareFunction::GreaterEqual) => CompareFunction::LessEqual,
            (Self::Standard, CompareFunction::Less) => CompareFunction::Greater,
            (Self::Standard, CompareFunction::LessEqual) => CompareFunction::GreaterEqual,
            (_, unchanged) => unchanged,
        }
    }
}

/// The formats of a host's render targets. Pipelines are built for them, so they cannot change during an engine's life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetFormats {
    /// The format of the colour target's view: an 8-bit sRGB one, or a float one that can be blended.
    pub color: TextureFormat,
    /// Any depth format, with or without stencil.
    pub depth: TextureFormat,
    /// The depth convention of both the depth target and the shadow map.
    pub depth_convention: DepthConvention,
    /// The number of samples in each pixel, which is 1 without multisampling.
    pub sample_count: u32,
    /// Whether the host calls [`Frame::draw_gbuffer`](crate::Frame::draw_gbuffer) and lights opaque meshes itself.
    /// Otherwise the engine lights them as it draws them.
    pub has_gbuffer: bool,
}

impl TargetFormats {
    /// The formats of a forward renderer without multisampling.
    pub const fn new(color: TextureFormat, depth: TextureFormat, depth_convention: DepthConvention) -> Self {
        Self { color, depth, depth_convention, sample_count: 1, has_gbuffer: false }
    }

    /// Whether the rasteriser blends into the colour target in single precision, and so loses no faint light.
    pub(crate) fn is_float32(&self) -> bool {
        self.color == TextureFormat::Rgba32Float
    }

    /// Refuses formats that the engine cannot draw into.
    pub(crate) fn check(&self) -> Result<()> {
        let is_float = matches!(
            self.color,
            TextureFormat::Rgba16Float | TextureFormat::Rg11b10Ufloat | TextureFormat::Rgba32Float
        );
        let (message, hint) = if !is_float && !self.color.is_srgb() {
            (
                format!("{:?} is neither an sRGB format nor a float one", self.color),
                "draw through a view with the `Srgb` form of that format",
            )
        } else if !self.depth.has_depth_aspect() {
            (format!("{:?} is no depth format", self.depth), "use `Depth32Float`")
        } else if self.has_gbuffer && self.sample_count != 1 {
            ("a G-buffer cannot be multisampled".to_owned(), "set `sample_count` to 1, or `has_gbuffer` to false")
        } else {
            return Ok(());
        };
        Err(Diagnostic::new(Code::HostInvalid, message, "targets in which linear light can be blended", hint))
    }
}

const MESH_VERTEX: VertexBufferLayout<'_> = VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x4, 4 => Float32x4, 5 => Float32x2],
};

/// Describes a render pipeline, with fewer choices than wgpu's descriptor has.
pub struct RenderPipelineDesc<'a> {
    pub shader: &'a wgpu::ShaderModule,
    pub layout: &'a wgpu::PipelineLayout,
    /// The names of the entry points.
    pub vertex: &'a str,
    pub fragment: Option<&'a str>,
    /// Whether the vertex shader reads a vertex buffer of [`Vertex`].
    pub reads_mesh: bool,
    pub primitive: wgpu::PrimitiveState,
    pub targets: &'a [TextureFormat],
    /// Supplies the depth format, the depth convention and the sample count.
    pub formats: TargetFormats,
    pub blend: Option<wgpu::BlendState>,
}

impl RenderPipelineDesc<'_> {
    /// Builds the pipeline with the nearer-or-equal depth test. It writes depth unless it blends.
    pub fn build(&self, gpu: &Gpu) -> wgpu::RenderPipeline {
        self.build_with_bias(gpu, Default::default())
    }

    /// Builds the pipeline with the given depth state. `compare` must be the test for reversed depth.
    pub fn build_with_depth(
        &self,
        gpu: &Gpu,
        compare: wgpu::CompareFunction,
        writes_depth: bool,
    ) -> wgpu::RenderPipeline {
        self.build_with(gpu, compare, writes_depth, Default::default())
    }

    /// Like [`Self::build`], with a bias that is added to each fragment's depth.
    pub fn build_with_bias(&self, gpu: &Gpu, bias: wgpu::DepthBiasState) -> wgpu::RenderPipeline {
        self.build_with(gpu, wgpu::CompareFunction::GreaterEqual, self.blend.is_none(), bias)
    }

    fn build_with(
        &self,
        gpu: &Gpu,
        compare: wgpu::CompareFunction,
        writes_depth: bool,
        bias: wgpu::DepthBiasState,
    ) -> wgpu::RenderPipeline {
        let target =
            |&format| Some(wgpu::ColorTargetState { format, blend: self.blend, write_mask: wgpu::ColorWrites::ALL });
        let targets: Vec<_> = self.targets.iter().map(target).collect();
        gpu.render_pipeline(&wgpu::RenderPipelineDescriptor {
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
                format: self.formats.depth,
                depth_write_enabled: Some(writes_depth),
                depth_compare: Some(self.formats.depth_convention.convert_from_reversed(compare)),
                stencil: Default::default(),
                bias,
            }),
            multisample: wgpu::MultisampleState { count: self.formats.sample_count, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

/// A mesh's vertices and indices on the GPU.
pub struct MeshBuffers {
    /// The indices, followed by the vertices. Mesa 22.3 ignores an index buffer's offset in an indirect draw, so the
    /// indices must come first.
    pub buffer: wgpu::Buffer,
    index_bytes: u64,
}

impl MeshBuffers {
    pub fn new(gpu: &Gpu, mesh: &crate::effect::source::Mesh) -> Self {
        use wgpu::BufferUsages as Usage;
        let indices: &[u8] = bytemuck::cast_slice(&mesh.indices);
        let index_bytes = indices.len() as u64;
        let usage = Usage::VERTEX | Usage::INDEX | Usage::STORAGE | Usage::COPY_DST;
        let buffer = gpu.buffer("mesh", mesh.byte_count(), usage);
        gpu.queue.write_buffer(&buffer, 0, indices);
        gpu.queue.write_buffer(&buffer, index_bytes, bytemuck::cast_slice(&mesh.vertices));
        Self { buffer, index_bytes }
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_vertex_buffer(0, self.buffer.slice(self.index_bytes..));
        pass.set_index_buffer(self.buffer.slice(..self.index_bytes), wgpu::IndexFormat::Uint32);
    }
}

/// Dispatches a kernel with workgroups of 8 by 8 threads, so that there is one thread for each pixel of `target`.
pub fn dispatch_per_pixel(
    pass: &mut wgpu::ComputePass<'_>,
    pipeline: &wgpu::ComputePipeline,
    group: &wgpu::BindGroup,
    target: &wgpu::TextureView,
) {
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, group, &[]);
    pass.dispatch_workgroups(target.texture().width().div_ceil(8), target.texture().height().div_ceil(8), 1);
}
