//! Holds the buffers and bind groups that drawing particles reuses from one frame to the next.

use std::sync::Arc;

use glam::UVec2;
use wgpu::{BindGroup, BindingResource, BufferUsages, LoadOp, TextureUsages, TextureView};

use super::{
    accumulation::AccumulationBuffer,
    desc::{FrameDesc, Targets},
    draw_list::DrawListBuilder,
    gather::Gatherer,
    gpu_renderer_cache::GpuRendererCache,
    item::{DrawItem, DrawJob, Layer},
    lights::{GpuLights, MAX_PARTICLE_LIGHTS, PointLight},
    map_pass::MapPass,
    markers::MarkerRenderer,
    overlay::Overlay,
    pipeline::HDR,
    tile_passes::TileGroups,
    tile_plan::empty_bins,
    view::BoundView,
};
use crate::{
    effect::diagnostic::Result,
    engine::gpu::{BLOCK_SIZE, Gpu, GrowableBuffer, JobTable, LastWrite, PassTargets, Recorder},
};

/// Draws the particles of a simulation. [`ParticleRenderer::begin`] starts each frame.
pub struct ParticleRenderer {
    pub(super) gpu: Gpu,
    pub(super) cache: Arc<GpuRendererCache>,
    pub(super) table: JobTable<DrawJob>,
    pub(super) draw_lists: DrawListBuilder,
    pub(super) gatherer: Gatherer,
    /// The buffer that `tile_bins.wgsl` describes.
    pub(super) bins: GrowableBuffer,
    /// The index buffer for one instance of quads with four vertices each, which the built-in shaders use.
    pub(super) shared_corner_indices: wgpu::Buffer,
    /// The index buffer for one instance of quads with six vertices each, which custom shaders and single
    /// triangles need.
    pub(super) separate_corner_indices: wgpu::Buffer,
    pub(super) view: BoundView,
    pub(super) shadow_view: BoundView,
    pub(super) lights: wgpu::Buffer,
    /// What was last written to the two views and the lights.
    pub(super) last_uniforms: LastWrite,
    /// A kernel writes the particles' point lights to this buffer, and they are then copied into `lights`.
    pub(super) particle_lights: wgpu::Buffer,
    pub(super) particle_lights_group: BindGroup,
    shadow_sampler: wgpu::Sampler,
    /// A single texel at the far plane, which is bound when the host has no depth or shadow map that can be read.
    empty_depth: Option<TextureView>,
    /// The bind groups for the previous frame's targets.
    target_bindings: Option<TargetBindings>,
    pub(super) accumulation: Option<AccumulationBuffer>,
    /// This is created when a frame first has decals that paint, or distortions.
    pub(super) overlay: Option<Overlay>,
    /// The bind groups of the last frame that had tiles.
    pub(super) tile_groups: Option<TileGroups>,
    /// This is created when a frame first draws debug markers.
    pub(super) markers: Option<MarkerRenderer>,
    /// What the next frames draw, if the cache was made by [`GpuRendererCache::for_maps`].
    pub map_pass: MapPass,
    /// The blended surfaces of the scene's models, which dim the particles behind them. The first texture has their
    /// premultiplied colour. The second has one over the distance of the nearest in red, and that of the farthest in green.
    pub glass: Option<[TextureView; 2]>,
}

/// The bind groups that hold the view, the lights, the shadow map and a depth texture. They differ only in which
/// depth texture they bind.
#[derive(Clone)]
pub(super) struct FrameGroups {
    /// The group for a frame in which no particle writes depth.
    pub reading_depth: BindGroup,
    /// The group for the pass in which opaque particles write depth.
    pub writing_depth: BindGroup,
    /// The group for the passes after opaque particles have written depth.
    pub reading_written_depth: BindGroup,
}

/// The host's textures that a frame's bind groups refer to.
#[derive(PartialEq)]
struct HostViews {
    depth: TextureView,
    scratch_depth: Option<TextureView>,
    shadow_map: Option<TextureView>,
    glass: Option<[TextureView; 2]>,
}

struct TargetBindings {
    views: HostViews,
    groups: FrameGroups,
}

/// Returns whether a shader can read a depth texture.
pub(super) fn can_sample(depth: &TextureView) -> bool {
    depth.texture().usage().contains(TextureUsages::TEXTURE_BINDING) && depth.texture().sample_count() == 1
}

impl ParticleRenderer {
    /// Creates the renderer's buffers. This builds no pipeline, so it does not wait for the shader compiler.
    pub fn new(gpu: &Gpu, cache: &Arc<GpuRendererCache>) -> Self {
        let layouts = &cache.shared.layouts;
        let shared_corners: Vec<_> =
            (0..BLOCK_SIZE as u16).flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| quad * 4 + corner)).collect();
        let separate_corners: Vec<_> = (0..BLOCK_SIZE as u16 * 6).collect();
        let particle_lights =
            gpu.storage_buffer("particle lights", (MAX_PARTICLE_LIGHTS * size_of::<PointLight>()) as u64);
        let clamp_to_edge = crate::effect::source::Sampler::trilinear(wgpu::AddressMode::ClampToEdge);
        Self {
            gpu: gpu.clone(),
            cache: Arc::clone(cache),
            table: JobTable::new(gpu, &layouts.jobs),
            draw_lists: DrawListBuilder::new(gpu, layouts),
            gatherer: Gatherer::new(gpu, &layouts.jobs),
            bins: empty_bins(gpu),
            shared_corner_indices: gpu.buffer_with_data("quad indices", &shared_corners, BufferUsages::INDEX),
            separate_corner_indices: gpu.buffer_with_data("quad indices", &separate_corners, BufferUsages::INDEX),
            view: BoundView::new(gpu, &layouts.frame, "view"),
            shadow_view: BoundView::new(gpu, &layouts.frame, "sun's view"),
            lights: gpu.uniform_buffer::<GpuLights>("lights"),
            last_uniforms: LastWrite::default(),
            particle_lights_group: gpu.bind_buffers(&layouts.particle_lights, &[&particle_lights]),
            particle_lights,
            shadow_sampler: gpu.sampler(clamp_to_edge, Some(layouts.formats.depth_convention.nearer_or_equal())),
            empty_depth: None,
            target_bindings: None,
            accumulation: None,
            overlay: None,
            tile_groups: None,
            markers: None,
            map_pass: MapPass::default(),
            glass: None,
        }
    }

    /// Makes sure that there is an accumulation buffer for this colour target.
    pub(super) fn prepare_accumulation(&mut self, color: &TextureView) -> Result<()> {
        let Self { gpu, cache, accumulation, tile_groups, .. } = self;
        if !accumulation.as_mut().is_some_and(|accumulation| accumulation.rebind(gpu, &cache.shared.layouts, color)) {
            // The old buffer is freed first, so that the two never take memory at the same time.
            *tile_groups = None;
            *accumulation = None;
            *accumulation = Some(gpu.catch_errors(|| AccumulationBuffer::new(gpu, &cache.shared.layouts, color))?);
        }
        Ok(())
    }

    /// Makes sure that there is an overlay of this size, if any of the items is drawn into it.
    pub(super) fn prepare_overlay(&mut self, items: &[DrawItem], size: UVec2) -> Result<()> {
        let Self { gpu, cache, overlay, .. } = self;
        overlay.take_if(|overlay| overlay.size != size);
        if !items.iter().any(|item| item.layer.is_overlay()) {
            return Ok(());
        }
        let prepared = gpu.catch_errors(|| {
            let mut prepared = overlay.take().unwrap_or_else(|| Overlay::new(gpu, &cache.shared.layouts.formats, size));
            if items.iter().any(|item| item.layer == Layer::Distortion) {
                prepared.prepare_warp(gpu);
            }
            prepared
        });
        *overlay = Some(prepared?);
        Ok(())
    }

    /// Returns the bind groups for a frame's targets, and reuses the previous frame's if the targets are the same.
    pub(super) fn bind_targets(&mut self, recorder: &mut Recorder<'_>, desc: &FrameDesc<'_>) -> FrameGroups {
        let Targets { depth, scratch_depth, .. } = desc.targets;
        let shadow_map = desc.lights.shadow.map(|shadow| shadow.map);
        let views = HostViews {
            depth: depth.clone(),
            scratch_depth: scratch_depth.cloned(),
            shadow_map: shadow_map.cloned(),
            glass: self.glass.clone(),
        };
        if let Some(bindings) = self.target_bindings.as_ref().filter(|bindings| bindings.views == views) {
            return bindings.groups.clone();
        }
        let gpu = &self.gpu;
        let layouts = &self.cache.shared.layouts;
        let empty = self.empty_depth.get_or_insert_with(|| {
            let empty = gpu.texture(
                "empty depth",
                UVec2::ONE,
                wgpu::TextureFormat::Depth32Float,
                TextureUsages::RENDER_ATTACHMENT,
            );
            let depth_load = Some(LoadOp::Clear(layouts.formats.depth_convention.far()));
            recorder.render(
                "clear",
                PassTargets { colors: &[], color_load: LoadOp::Load, depth: &empty, depth_load },
                |_| {},
            );
            empty
        });
        let clear_glass = || gpu.texture("no glass", UVec2::ONE, HDR, TextureUsages::STORAGE_BINDING);
        let [glass_color, glass_distances] = self.glass.clone().unwrap_or_else(|| [clear_glass(), clear_glass()]);
        let group_with_depth = |depth: Option<&TextureView>| {
            let depth_only =
                wgpu::TextureViewDescriptor { aspect: wgpu::TextureAspect::DepthOnly, ..Default::default() };
            let depth = depth.filter(|depth| can_sample(depth)).map(|depth| depth.texture().create_view(&depth_only));
            let resources = [
                self.view.buffer.as_entire_binding(),
                self.lights.as_entire_binding(),
                BindingResource::TextureView(shadow_map.unwrap_or(empty)),
                BindingResource::Sampler(&self.shadow_sampler),
                BindingResource::TextureView(depth.as_ref().unwrap_or(empty)),
                BindingResource::TextureView(&glass_color),
                BindingResource::TextureView(&glass_distances),
            ];
            gpu.bind_group(&layouts.frame.shading, resources)
        };
        let groups = FrameGroups {
            reading_depth: group_with_depth(Some(depth)),
            // A pass cannot read the texture that it writes.
            writing_depth: group_with_depth(scratch_depth.map(|_| depth)),
            reading_written_depth: group_with_depth(scratch_depth.or(Some(depth))),
        };
        self.target_bindings = Some(TargetBindings { views, groups: groups.clone() });
        groups
    }
}
