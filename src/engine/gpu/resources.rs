//! Short ways to make buffers, textures, bind groups and compute pipelines.

use std::{borrow::Cow, cell::Cell};

use bytemuck::Pod;
use glam::UVec2;
use wgpu::{
    BindingResource, BindingType, BufferBindingType, BufferUsages, ShaderStages, TextureSampleType, util::DeviceExt,
};

use super::Gpu;
use crate::source::Sampler;

thread_local! {
    static PIPELINES_BUILT: Cell<u64> = const { Cell::new(0) };
}

/// How many pipelines this thread has waited for, which for a host's own thread must stay 0.
pub fn pipelines_built_on_this_thread() -> u64 {
    PIPELINES_BUILT.get()
}

/// What one binding of a layout holds.
#[derive(Clone, Copy)]
pub enum Slot {
    Uniform,
    /// A uniform whose offset is given when it is bound.
    Moving,
    Read,
    /// Only compute shaders write.
    Write,
    Texture,
    Depth,
    /// A half-float texture that a compute shader writes.
    Target,
    /// One that it reads too.
    Changed,
    Sampler,
    Comparison,
}

impl Slot {
    fn entry(self, binding: u32) -> wgpu::BindGroupLayoutEntry {
        let buffer = |ty, has_dynamic_offset| BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
        let texture = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let target = |access| BindingType::StorageTexture {
            access,
            format: wgpu::TextureFormat::Rgba16Float,
            view_dimension: wgpu::TextureViewDimension::D2,
        };
        let ty = match self {
            Self::Uniform => buffer(BufferBindingType::Uniform, false),
            Self::Moving => buffer(BufferBindingType::Uniform, true),
            Self::Read => buffer(BufferBindingType::Storage { read_only: true }, false),
            Self::Write => buffer(BufferBindingType::Storage { read_only: false }, false),
            Self::Texture => texture(TextureSampleType::Float { filterable: true }),
            Self::Depth => texture(TextureSampleType::Depth),
            Self::Target => target(wgpu::StorageTextureAccess::WriteOnly),
            Self::Changed => target(wgpu::StorageTextureAccess::ReadWrite),
            Self::Sampler => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            Self::Comparison => BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
        };
        let visibility = match self {
            Self::Write | Self::Target | Self::Changed => ShaderStages::COMPUTE,
            _ => ShaderStages::COMPUTE | ShaderStages::VERTEX_FRAGMENT,
        };
        wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
    }
}

impl Gpu {
    /// A buffer of zeros; never empty, because an empty one cannot be bound.
    pub fn buffer(&self, label: &str, bytes: u64, usage: BufferUsages) -> wgpu::Buffer {
        let size = bytes.next_multiple_of(4).max(256);
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// A storage buffer that can be copied to and from.
    pub fn storage(&self, label: &str, bytes: u64) -> wgpu::Buffer {
        self.buffer(label, bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
    }

    pub fn uniform<T>(&self, label: &str) -> wgpu::Buffer {
        self.buffer(label, size_of::<T>() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST)
    }

    pub fn filled<T: Pod>(&self, label: &str, items: &[T], usage: BufferUsages) -> wgpu::Buffer {
        let contents = bytemuck::cast_slice(items);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: Some(label), contents, usage })
    }

    /// A texture that can be sampled, and used as `usage` says.
    pub fn texture(
        &self,
        label: &str,
        size: UVec2,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::TextureView {
        let texture = self.device.create_texture(&texture_descriptor(label, size, 1, format, usage));
        texture.create_view(&Default::default())
    }

    /// A texture filled with `levels` mips, which follow each other in `texels`.
    pub fn image(
        &self,
        label: &str,
        size: UVec2,
        levels: u32,
        format: wgpu::TextureFormat,
        texels: &[u8],
    ) -> wgpu::TextureView {
        let descriptor = texture_descriptor(label, size, levels, format, wgpu::TextureUsages::empty());
        let texture = self.device.create_texture_with_data(&self.queue, &descriptor, Default::default(), texels);
        texture.create_view(&Default::default())
    }

    pub fn sampler(
        &self,
        Sampler { address, filters, has_mips }: Sampler,
        compare: Option<wgpu::CompareFunction>,
    ) -> wgpu::Sampler {
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: address[0],
            address_mode_v: address[1],
            mag_filter: filters[0],
            min_filter: filters[1],
            mipmap_filter: match filters[2] {
                wgpu::FilterMode::Nearest => wgpu::MipmapFilterMode::Nearest,
                wgpu::FilterMode::Linear => wgpu::MipmapFilterMode::Linear,
            },
            lod_max_clamp: if has_mips { 32.0 } else { 0.25 },
            compare,
            ..Default::default()
        })
    }

    /// A layout whose bindings count from 0.
    pub fn layout(&self, label: &str, slots: &[Slot]) -> wgpu::BindGroupLayout {
        self.sparse_layout(label, (0..).zip(slots.iter().copied()))
    }

    pub fn sparse_layout(&self, label: &str, slots: impl IntoIterator<Item = (u32, Slot)>) -> wgpu::BindGroupLayout {
        let entries: Vec<_> = slots.into_iter().map(|(binding, slot)| slot.entry(binding)).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
    }

    /// A bind group whose bindings count from 0.
    pub fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        self.sparse_bind(layout, (0..).zip(resources))
    }

    pub fn bind_buffers(&self, layout: &wgpu::BindGroupLayout, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
        self.bind(layout, buffers.iter().map(|buffer| buffer.as_entire_binding()))
    }

    pub fn sparse_bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = (u32, BindingResource<'a>)>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> =
            resources.into_iter().map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub fn shader(&self, label: &str, module: naga::Module) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
    }

    /// One of our own shaders, by its path under `shaders/`.
    pub fn engine_shader(&self, path: &str, defines: &[&str]) -> wgpu::ShaderModule {
        self.shader(path, crate::cook::engine_shader(path, defines))
    }

    pub fn pipeline_layout(&self, groups: &[&wgpu::BindGroupLayout]) -> wgpu::PipelineLayout {
        self.sparse_pipeline_layout(&Vec::from_iter(groups.iter().copied().map(Some)))
    }

    pub fn sparse_pipeline_layout(&self, groups: &[Option<&wgpu::BindGroupLayout>]) -> wgpu::PipelineLayout {
        self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: groups,
            ..Default::default()
        })
    }

    pub fn render_pipeline(&self, descriptor: &wgpu::RenderPipelineDescriptor<'_>) -> wgpu::RenderPipeline {
        PIPELINES_BUILT.set(PIPELINES_BUILT.get() + 1);
        self.device.create_render_pipeline(descriptor)
    }

    /// With no `groups`, the layout is read from the shader.
    pub fn kernel(
        &self,
        module: &wgpu::ShaderModule,
        entry: &str,
        groups: &[&wgpu::BindGroupLayout],
    ) -> wgpu::ComputePipeline {
        self.kernel_in(module, entry, (!groups.is_empty()).then(|| self.pipeline_layout(groups)).as_ref())
    }

    pub fn kernel_in(
        &self,
        module: &wgpu::ShaderModule,
        entry: &str,
        layout: Option<&wgpu::PipelineLayout>,
    ) -> wgpu::ComputePipeline {
        PIPELINES_BUILT.set(PIPELINES_BUILT.get() + 1);
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout,
            module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            cache: None,
        })
    }
}

fn texture_descriptor(
    label: &str,
    size: UVec2,
    levels: u32,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: levels,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    }
}

/// A buffer that is replaced by a larger one when needed. Its contents do not survive that.
pub struct Growing {
    label: &'static str,
    pub buffer: wgpu::Buffer,
}

impl Growing {
    pub fn new(gpu: &Gpu, label: &'static str, usage: BufferUsages) -> Self {
        Self { label, buffer: gpu.buffer(label, 0, usage | BufferUsages::COPY_DST) }
    }

    /// Makes room for `bytes`, and says whether the buffer was replaced.
    pub fn reserve(&mut self, gpu: &Gpu, bytes: u64) -> bool {
        let is_short = self.buffer.size() < bytes;
        if is_short {
            let roomy = (bytes + bytes / 2).min(gpu.largest_buffer() & !255).max(bytes);
            self.buffer = gpu.buffer(self.label, roomy.next_multiple_of(256), self.buffer.usage());
        }
        is_short
    }
}
