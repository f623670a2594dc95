//! Helpers that create buffers, textures, samplers, bind groups and pipelines with the engine's usual settings.

use std::{borrow::Cow, cell::Cell, ops::Range};

use bytemuck::Pod;
use glam::UVec2;
use wgpu::{
    BindingResource, BindingType, BufferBindingType, BufferUsages, ShaderStages, TextureSampleType, util::DeviceExt,
};

use super::Gpu;
use crate::effect::{diagnostic::Result, source::Sampler};

/// The upload of a level with more texels than this waits for the GPU after each band of rows.
const MAX_QUEUED_TEXELS: u32 = 1024 * 1024;

/// This many tick kernels, and as many sets of a renderer's pipelines, are kept after their last use.
pub const RECENT_PIPELINES: usize = 32;

thread_local! {
    static PIPELINES_BUILT: Cell<u64> = const { Cell::new(0) };
}

/// Returns the number of pipelines that the current thread has built. For a host's render thread this must stay 0,
/// because building a pipeline stalls the thread.
pub fn pipelines_built_on_this_thread() -> u64 {
    PIPELINES_BUILT.get()
}

/// The type of one binding in a bind group layout.
#[derive(Clone, Copy)]
pub enum BindingKind {
    Uniform,
    /// A uniform buffer with a dynamic offset.
    DynamicUniform,
    /// A read-only storage buffer.
    ReadOnlyStorage,
    /// A read-write storage buffer, which only compute shaders can use.
    ReadWriteStorage,
    Texture,
    /// A float texture that is read texel by texel, and so may have any format.
    UnfilteredTexture,
    DepthTexture,
    /// A texture of unsigned integers.
    UintTexture,
    /// A read-only storage texture, for compute and fragment shaders.
    ReadOnlyStorageTexture(wgpu::TextureFormat),
    /// A write-only storage texture, for compute shaders.
    WriteOnlyStorageTexture(wgpu::TextureFormat),
    /// A read-write storage texture, for compute shaders.
    ReadWriteStorageTexture(wgpu::TextureFormat),
    Sampler,
    ComparisonSampler,
}

impl BindingKind {
    fn entry(self, binding: u32) -> wgpu::BindGroupLayoutEntry {
        let buffer = |ty, has_dynamic_offset| BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
        let texture = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let storage_texture = |access, format| BindingType::StorageTexture {
            access,
            format,
            view_dimension: wgpu::TextureViewDimension::D2,
        };
        let ty = match self {
            Self::Uniform => buffer(BufferBindingType::Uniform, false),
            Self::DynamicUniform => buffer(BufferBindingType::Uniform, true),
            Self::ReadOnlyStorage => buffer(BufferBindingType::Storage { read_only: true }, false),
            Self::ReadWriteStorage => buffer(BufferBindingType::Storage { read_only: false }, false),
            Self::Texture => texture(TextureSampleType::Float { filterable: true }),
            Self::UnfilteredTexture => texture(TextureSampleType::Float { filterable: false }),
            Self::DepthTexture => texture(TextureSampleType::Depth),
            Self::UintTexture => texture(TextureSampleType::Uint),
            Self::ReadOnlyStorageTexture(format) => storage_texture(wgpu::StorageTextureAccess::ReadOnly, format),
            Self::WriteOnlyStorageTexture(format) => storage_texture(wgpu::StorageTextureAccess::WriteOnly, format),
            Self::ReadWriteStorageTexture(format) => storage_texture(wgpu::StorageTextureAccess::ReadWrite, format),
            Self::Sampler => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            Self::ComparisonSampler => BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
        };
        let visibility = match self {
            Self::ReadWriteStorage | Self::WriteOnlyStorageTexture(_) | Self::ReadWriteStorageTexture(_) => {
                ShaderStages::COMPUTE
            }
            Self::ReadOnlyStorageTexture(_) => ShaderStages::COMPUTE | ShaderStages::FRAGMENT,
            _ => ShaderStages::COMPUTE | ShaderStages::VERTEX_FRAGMENT,
        };
        wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
    }
}

impl Gpu {
    /// Creates a zeroed buffer. The buffer is never empty, because an empty buffer cannot be bound.
    pub fn buffer(&self, label: &str, bytes: u64, usage: BufferUsages) -> wgpu::Buffer {
        let size = bytes.next_multiple_of(4).max(256);
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Creates a storage buffer that can be the source and the destination of copies.
    pub fn storage_buffer(&self, label: &str, bytes: u64) -> wgpu::Buffer {
        self.buffer(label, bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
    }

    /// Creates a uniform buffer that can hold one `T`.
    pub fn uniform_buffer<T>(&self, label: &str) -> wgpu::Buffer {
        self.buffer(label, size_of::<T>() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST)
    }

    /// Creates a buffer that holds `items`.
    pub fn buffer_with_data<T: Pod>(&self, label: &str, items: &[T], usage: BufferUsages) -> wgpu::Buffer {
        let mut contents = bytemuck::cast_slice::<T, u8>(items).to_vec();
        contents.resize(contents.len().next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT as usize), 0);
        // wgpu's `create_buffer_init` panics on a lost device, and that would happen on a game's own thread.
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: contents.len() as u64,
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.queue.write_buffer(&buffer, 0, &contents);
        buffer
    }

    /// Creates a 2D texture that can be sampled, and that also has the given usages.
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

    /// Creates a 2D texture with `levels` mip levels, whose bytes follow each other in `texels`.
    pub fn texture_with_data(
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

    /// Creates a 2D texture with `levels` mip levels that can be sampled, and that also has the given usages.
    pub fn texture_with_levels(
        &self,
        label: &str,
        size: UVec2,
        levels: u32,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&texture_descriptor(label, size, levels, format, usage))
    }

    /// Uploads a band of whole rows to one mip level of a texture.
    pub fn write_rows(&self, target: &wgpu::Texture, mip_level: u32, rows: Range<u32>, bytes: &[u8]) -> Result<()> {
        let size = target.size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
        let height = rows.len() as u32;
        let origin = wgpu::Origin3d { x: 0, y: rows.start, z: 0 };
        self.catch_errors(|| {
            self.queue.write_texture(
                wgpu::TexelCopyTextureInfo { mip_level, origin, ..target.as_image_copy() },
                bytes,
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(bytes.len() as u32 / height), ..Default::default() },
                wgpu::Extent3d { height, ..size },
            );
        })?;
        // The queue keeps a copy of the written bytes until the GPU has taken them, so large levels must not pile up.
        if size.width * size.height > MAX_QUEUED_TEXELS { self.flush(&mut self.encoder()) } else { Ok(()) }
    }

    pub fn sampler(&self, settings: Sampler, compare: Option<wgpu::CompareFunction>) -> wgpu::Sampler {
        self.device.create_sampler(&wgpu::SamplerDescriptor { compare, ..sampler_descriptor(settings) })
    }

    /// Creates a sampler that takes up to `max_taps` along a slanted surface, if all of its filters are linear.
    pub fn anisotropic_sampler(&self, settings: Sampler, max_taps: u16) -> wgpu::Sampler {
        let anisotropy_clamp = if settings.filters == [wgpu::FilterMode::Linear; 3] { max_taps } else { 1 };
        self.device.create_sampler(&wgpu::SamplerDescriptor { anisotropy_clamp, ..sampler_descriptor(settings) })
    }

    /// Creates a bind group layout whose bindings are numbered from 0.
    pub fn bind_group_layout(&self, label: &str, kinds: &[BindingKind]) -> wgpu::BindGroupLayout {
        self.sparse_bind_group_layout(label, (0..).zip(kinds.iter().copied()))
    }

    /// Creates a bind group layout with explicit binding numbers.
    pub fn sparse_bind_group_layout(
        &self,
        label: &str,
        kinds: impl IntoIterator<Item = (u32, BindingKind)>,
    ) -> wgpu::BindGroupLayout {
        let entries: Vec<_> = kinds.into_iter().map(|(binding, kind)| kind.entry(binding)).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
    }

    /// Creates a bind group whose bindings are numbered from 0.
    pub fn bind_group<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        self.sparse_bind_group(layout, (0..).zip(resources))
    }

    /// Creates a bind group of whole buffers, whose bindings are numbered from 0.
    pub fn bind_buffers(&self, layout: &wgpu::BindGroupLayout, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
        self.bind_group(layout, buffers.iter().map(|buffer| buffer.as_entire_binding()))
    }

    /// Creates a bind group with explicit binding numbers.
    pub fn sparse_bind_group<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = (u32, BindingResource<'a>)>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> =
            resources.into_iter().map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub fn shader(&self, label: &str, module: naga::Module) -> wgpu::ShaderModule {
        #[cfg(test)]
        if let Some(log) = &self.shader_log {
            log.lock().unwrap().push((label.to_owned(), module.clone()));
        }
        let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
    }

    /// Compiles one of the engine's embedded shaders, given its path under `shaders/`.
    pub fn engine_shader(&self, path: &str, defines: &[&str]) -> wgpu::ShaderModule {
        self.shader(path, crate::effect::cook::engine_shader(path, defines))
    }

    pub fn pipeline_layout(&self, groups: &[&wgpu::BindGroupLayout]) -> wgpu::PipelineLayout {
        self.sparse_pipeline_layout(&Vec::from_iter(groups.iter().copied().map(Some)))
    }

    /// Creates a pipeline layout in which some bind groups may be unused.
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

    /// Creates a compute pipeline. If `groups` is empty, the layout is derived from the shader.
    pub fn compute_pipeline(
        &self,
        module: &wgpu::ShaderModule,
        entry: &str,
        groups: &[&wgpu::BindGroupLayout],
    ) -> wgpu::ComputePipeline {
        self.compute_pipeline_with_layout(
            module,
            entry,
            (!groups.is_empty()).then(|| self.pipeline_layout(groups)).as_ref(),
        )
    }

    /// Creates a compute pipeline with an existing pipeline layout, or with a derived layout if there is none.
    pub fn compute_pipeline_with_layout(
        &self,
        module: &wgpu::ShaderModule,
        entry: &str,
        layout: Option<&wgpu::PipelineLayout>,
    ) -> wgpu::ComputePipeline {
        self.compute_pipeline_with_options(module, entry, layout, Default::default())
    }

    pub fn compute_pipeline_with_options(
        &self,
        module: &wgpu::ShaderModule,
        entry: &str,
        layout: Option<&wgpu::PipelineLayout>,
        compilation_options: wgpu::PipelineCompilationOptions<'_>,
    ) -> wgpu::ComputePipeline {
        PIPELINES_BUILT.set(PIPELINES_BUILT.get() + 1);
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout,
            module,
            entry_point: Some(entry),
            compilation_options,
            cache: None,
        })
    }
}

fn sampler_descriptor(Sampler { address, filters, has_mips }: Sampler) -> wgpu::SamplerDescriptor<'static> {
    wgpu::SamplerDescriptor {
        address_mode_u: address[0],
        address_mode_v: address[1],
        mag_filter: filters[0],
        min_filter: filters[1],
        mipmap_filter: match filters[2] {
            wgpu::FilterMode::Nearest => wgpu::MipmapFilterMode::Nearest,
            wgpu::FilterMode::Linear => wgpu::MipmapFilterMode::Linear,
        },
        lod_max_clamp: if has_mips { 32.0 } else { 0.25 },
        ..Default::default()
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

/// A buffer that is replaced by a larger one when it is too small. Its contents are lost when that happens.
pub struct GrowableBuffer {
    label: &'static str,
    pub buffer: wgpu::Buffer,
}

impl GrowableBuffer {
    pub fn new(gpu: &Gpu, label: &'static str, usage: BufferUsages) -> Self {
        Self { label, buffer: gpu.buffer(label, 0, usage | BufferUsages::COPY_DST) }
    }

    /// Makes sure that the buffer holds at least `bytes` bytes, and returns whether it had to be replaced.
    pub fn reserve(&mut self, gpu: &Gpu, bytes: u64) -> bool {
        self.reserve_up_to(gpu, bytes, u64::MAX)
    }

    /// Like [`GrowableBuffer::reserve`], but adds no room for later growth beyond `max_bytes`.
    pub fn reserve_up_to(&mut self, gpu: &Gpu, bytes: u64, max_bytes: u64) -> bool {
        let is_too_small = self.buffer.size() < bytes;
        if is_too_small {
            let size_with_slack = (bytes + bytes / 2).min(gpu.max_buffer_size().min(max_bytes) & !255).max(bytes);
            self.buffer = gpu.buffer(self.label, size_with_slack.next_multiple_of(256), self.buffer.usage());
        }
        is_too_small
    }
}
