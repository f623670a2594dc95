//! The overlay, which is a texture of the picture's size that the engine owns. Decals paint into it before the host
//! lights the scene, and distortions later draw their shifts into it, by which the colour target is then bent.

use glam::UVec2;
use wgpu::{
    BindGroup, BindGroupLayout, BindingResource, ComputePipeline, RenderPipeline, TextureFormat, TextureUsages,
    TextureView,
};

use super::{
    layouts::Layouts,
    pipeline::{HDR, RenderPipelineDesc, TargetFormats, dispatch_per_pixel},
    shared_pipelines::SharedPipelines,
};
use crate::engine::gpu::{BindingKind, Gpu, PassTargets, Recorder};

/// Returns the overlay's format, which is the colour target's own if that is precise enough.
pub fn overlay_format(formats: &TargetFormats) -> TextureFormat {
    if formats.is_float32() { formats.color } else { HDR }
}

/// Builds one of the kernels of `overlay.wgsl`, which write a texture in the overlay's format.
pub fn overlay_kernel(gpu: &Gpu, formats: &TargetFormats, entry: &str) -> ComputePipeline {
    let defines: &[&str] = if formats.is_float32() { &["FLOAT32_TARGET"] } else { &[] };
    gpu.compute_pipeline(&gpu.engine_shader("engine/draw/overlay.wgsl", defines), entry, &[])
}

/// The pipelines that bend the colour target.
pub struct WarpPipelines {
    bend_layout: BindGroupLayout,
    bend: ComputePipeline,
    put_back: ComputePipeline,
    bent_layout: BindGroupLayout,
    /// Replaces `put_back` for a target that no kernel can write.
    put_back_as_quad: RenderPipeline,
}

impl WarpPipelines {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        use BindingKind::{UnfilteredTexture, WriteOnlyStorageTexture};
        let bend_layout =
            gpu.bind_group_layout("bending", &[UnfilteredTexture, UnfilteredTexture, WriteOnlyStorageTexture(HDR)]);
        let bend_groups = gpu.sparse_pipeline_layout(&[Some(&bend_layout), None, None, Some(&layouts.frame.shading)]);
        let bent_layout = gpu.bind_group_layout("bent pixels", &[UnfilteredTexture]);
        let quad = RenderPipelineDesc {
            shader: &gpu.engine_shader("engine/draw/overlay.wgsl", &[]),
            layout: &gpu.pipeline_layout(&[&bent_layout]),
            vertex: "cover_picture",
            fragment: Some("put_back_fragment"),
            reads_mesh: false,
            primitive: Default::default(),
            targets: &[layouts.formats.color],
            formats: layouts.formats,
            blend: None,
        };
        let bend_shader = gpu.engine_shader("engine/draw/warp.wgsl", &[]);
        Self {
            bend: gpu.compute_pipeline_with_layout(&bend_shader, "bend_pixel", Some(&bend_groups)),
            put_back: overlay_kernel(gpu, &layouts.formats, "put_back_pixel"),
            put_back_as_quad: quad.build_with_depth(gpu, wgpu::CompareFunction::Always, false),
            bend_layout,
            bent_layout,
        }
    }
}

/// The textures for one size of picture.
pub struct Overlay {
    pub size: UVec2,
    pub texture: TextureView,
    /// Holds the bent pixels between the two passes of a warp. It is made when a frame first distorts.
    bent: Option<TextureView>,
}

impl Overlay {
    pub fn new(gpu: &Gpu, formats: &TargetFormats, size: UVec2) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::STORAGE_BINDING;
        Self { size, texture: gpu.texture("overlay", size, overlay_format(formats), usage), bent: None }
    }

    pub fn prepare_warp(&mut self, gpu: &Gpu) {
        self.bent.get_or_insert_with(|| gpu.texture("bent pixels", self.size, HDR, TextureUsages::STORAGE_BINDING));
    }

    pub fn clear(&self, recorder: &mut Recorder<'_>, shared: &SharedPipelines) {
        let kernel = shared.clear_overlay();
        let written = [(1, BindingResource::TextureView(&self.texture))];
        let group = recorder.gpu.sparse_bind_group(&kernel.get_bind_group_layout(0), written);
        recorder.compute("clear overlay", |pass| dispatch_per_pixel(pass, kernel, &group, &self.texture));
    }

    /// Bends the colour of `target` by the shifts in the overlay. `frame_group` holds the scene's depth.
    pub fn warp(
        &self,
        recorder: &mut Recorder<'_>,
        shared: &SharedPipelines,
        target: PassTargets<'_>,
        frame_group: &BindGroup,
    ) {
        let (pipelines, color) = (shared.warp(), target.colors[0]);
        let bent = self.bent.as_ref().expect("a frame that distorts has prepared its warp");
        let gpu = recorder.gpu.clone();
        let bind = |layout, views: &[&TextureView]| {
            gpu.bind_group(layout, views.iter().map(|view| BindingResource::TextureView(view)))
        };
        let bend_group = bind(&pipelines.bend_layout, &[&self.texture, color, bent]);
        let is_writable = color.texture().usage().contains(TextureUsages::STORAGE_BINDING)
            && color.texture().format() == self.texture.texture().format();
        let put_back_layout = pipelines.put_back.get_bind_group_layout(0);
        let put_back_group = is_writable.then(|| bind(&put_back_layout, &[bent, color]));
        recorder.compute("distortion", |pass| {
            pass.set_bind_group(3, frame_group, &[]);
            dispatch_per_pixel(pass, &pipelines.bend, &bend_group, bent);
            if let Some(group) = &put_back_group {
                dispatch_per_pixel(pass, &pipelines.put_back, group, bent);
            }
        });
        if !is_writable {
            let group = bind(&pipelines.bent_layout, &[bent]);
            recorder.render("distortion", target, |pass| {
                pass.set_pipeline(&pipelines.put_back_as_quad);
                pass.set_bind_group(0, &group, &[]);
                pass.draw(0..3, 0..1);
            });
        }
    }
}
