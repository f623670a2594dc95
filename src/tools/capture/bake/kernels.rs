//! Runs the compute kernels that turn drawn pictures into maps, and owns the images that pass between them.

use std::{collections::HashMap, sync::Arc};

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec4};
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages, TextureView};

use super::sheet::Encoding;
use crate::{
    Recorder,
    device::Device,
    effect::diagnostic::Result,
    engine::gpu::{GrowableBuffer, Readback},
};

/// An entry point of a shader in `shaders/tools/bake`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub file: &'static str,
    pub entry: &'static str,
}

/// A picture on the GPU. Its texture is used again once every clone has been dropped.
#[derive(Clone)]
pub struct Image(Arc<TextureView>);

impl Image {
    pub fn size(&self) -> UVec2 {
        UVec2::new(self.0.texture().width(), self.0.texture().height())
    }

    pub fn view(&self) -> &TextureView {
        &self.0
    }
}

impl From<TextureView> for Image {
    fn from(view: TextureView) -> Self {
        Self(Arc::new(view))
    }
}

/// One map of one frame, as it is to be read back.
#[derive(Clone)]
pub struct MapImage {
    /// The images from which red, green and blue, and alpha, are taken.
    pub values: Image,
    pub alphas: Image,
    /// Each pixel is multiplied by `scale`, and then `offset` is added.
    pub scale: Vec4,
    pub offset: Vec4,
}

impl MapImage {
    pub fn new(values: Image, alphas: &Image) -> Self {
        Self { values, alphas: alphas.clone(), scale: Vec4::ONE, offset: Vec4::ZERO }
    }

    /// Sets alpha to 1.
    pub fn opaque(values: Image) -> Self {
        Self { alphas: values.clone(), values, scale: Vec4::ONE.with_w(0.0), offset: Vec4::W }
    }
}

/// The layout matches `Packing` in `pack.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Packing {
    scale: Vec4,
    offset: Vec4,
    /// The index of a variant of [`Encoding`].
    encoding: u32,
    padding: [u32; 3],
}

/// The pipelines, uniforms and images of a bake. Each is made when it is first needed.
pub struct KernelCache {
    gpu: Device,
    shaders: HashMap<&'static str, wgpu::ShaderModule>,
    pipelines: HashMap<Kernel, wgpu::ComputePipeline>,
    /// A buffer for each set of parameters that has been used, by its bytes.
    uniforms: HashMap<Vec<u8>, wgpu::Buffer>,
    images: Vec<Image>,
    packed: GrowableBuffer,
}

/// Records kernels, and the particle passes between them.
pub struct Compositor<'a, 'b> {
    cache: &'a mut KernelCache,
    pub recorder: &'a mut Recorder<'b>,
}

impl KernelCache {
    pub fn new(gpu: &Device) -> Self {
        Self {
            gpu: gpu.clone(),
            shaders: HashMap::new(),
            pipelines: HashMap::new(),
            uniforms: HashMap::new(),
            images: Vec::new(),
            packed: GrowableBuffer::new(gpu, "packed map", BufferUsages::STORAGE | BufferUsages::COPY_SRC),
        }
    }

    /// Submits what `work` records, without waiting for it.
    pub fn submit<T>(&mut self, work: impl FnOnce(&mut Compositor<'_, '_>) -> Result<T>) -> Result<T> {
        let gpu = self.gpu.clone();
        gpu.record(None, |recorder| gpu.catch_errors(|| work(&mut Compositor { cache: self, recorder }))?)
    }

    /// Waits for the pixels of one image.
    pub fn read(
        &mut self,
        draw: impl FnOnce(&mut Compositor<'_, '_>) -> Result<MapImage>,
        encoding: Encoding,
    ) -> Result<Vec<u32>> {
        let readback = self.submit(|compositor| {
            let image = draw(compositor)?;
            compositor.read_back(&image, encoding)
        })?;
        self.gpu.wait(None)?;
        readback.take()
    }

    fn unused_image(&mut self, size: UVec2) -> Image {
        let is_unused = |image: &&Image| Arc::strong_count(&image.0) == 1 && image.size() == size;
        self.images.iter().find(is_unused).cloned().unwrap_or_else(|| {
            let texture = self.gpu.texture("bake", size, TextureFormat::Rgba32Float, TextureUsages::STORAGE_BINDING);
            self.images.push_mut(texture.into()).clone()
        })
    }
}

impl Compositor<'_, '_> {
    /// Runs a kernel with a thread for each pixel of its first input, and returns the image that it writes.
    pub fn run(&mut self, kernel: Kernel, params: impl Pod, inputs: &[&Image]) -> Image {
        self.run_at_size(kernel, params, inputs, inputs[0].size())
    }

    /// Like [`Compositor::run`], for an image of another size.
    pub fn run_at_size(&mut self, kernel: Kernel, params: impl Pod, inputs: &[&Image], size: UVec2) -> Image {
        self.run_with_threads(kernel, params, inputs, size, size)
    }

    /// Like [`Compositor::run_at_size`], for a kernel whose threads each write several pixels.
    pub fn run_with_threads(
        &mut self,
        kernel: Kernel,
        params: impl Pod,
        inputs: &[&Image],
        size: UVec2,
        threads: UVec2,
    ) -> Image {
        let output = self.cache.unused_image(size);
        self.dispatch(
            kernel,
            BindingResource::TextureView(output.view()),
            bytemuck::bytes_of(&params),
            inputs,
            threads,
        );
        output
    }

    /// Returns an image whose pixels are all zero.
    pub fn zeros(&self) -> Image {
        self.cache.gpu.texture("zero", UVec2::ONE, TextureFormat::Rgba32Float, TextureUsages::empty()).into()
    }

    /// Records a copy of a map's pixels to the CPU.
    pub fn read_back(&mut self, image: &MapImage, encoding: Encoding) -> Result<Readback> {
        let size = image.values.size();
        let bytes = size.as_u64vec2().element_product() * encoding.bytes_per_pixel() as u64;
        self.cache.gpu.check_fits(bytes, || "the pixels of one frame".to_owned(), "use smaller frames")?;
        self.cache.packed.reserve(&self.cache.gpu, bytes);
        let packed = self.cache.packed.buffer.clone();
        let params = Packing { scale: image.scale, offset: image.offset, encoding: encoding as u32, padding: [0; 3] };
        let kernel = Kernel { file: "pack", entry: "pack_pixel" };
        self.dispatch(
            kernel,
            packed.as_entire_binding(),
            bytemuck::bytes_of(&params),
            &[&image.values, &image.alphas],
            size,
        );
        Ok(Readback::of_buffers(self.recorder, &[(&packed, 0..bytes)]))
    }

    fn dispatch(
        &mut self,
        kernel: Kernel,
        output: BindingResource<'_>,
        params: &[u8],
        inputs: &[&Image],
        threads: UVec2,
    ) {
        let KernelCache { gpu, shaders, pipelines, uniforms, .. } = &mut *self.cache;
        let pipeline = pipelines.entry(kernel).or_insert_with(|| {
            let compile = || gpu.engine_shader(&format!("tools/bake/{}.wgsl", kernel.file), &[]);
            gpu.compute_pipeline(shaders.entry(kernel.file).or_insert_with(compile), kernel.entry, &[])
        });
        let uniform = (!params.is_empty()).then(|| {
            let create = || gpu.buffer_with_data("bake parameters", params, BufferUsages::UNIFORM);
            (1, uniforms.entry(params.to_vec()).or_insert_with(create).as_entire_binding())
        });
        let inputs = (2..).zip(inputs.iter().map(|image| BindingResource::TextureView(image.view())));
        let resources = [(0, output)].into_iter().chain(uniform).chain(inputs);
        let group = gpu.sparse_bind_group(&pipeline.get_bind_group_layout(0), resources);
        self.recorder.compute(kernel.entry, |pass| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(threads.x.div_ceil(8), threads.y.div_ceil(8), 1);
        });
    }
}

/// Returns the size of the next level of an image pyramid.
pub fn halved(size: UVec2) -> UVec2 {
    size.map(|side| side.div_ceil(2))
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(Packing, "tools/bake/pack.wgsl", "Packing", scale offset encoding);
}
