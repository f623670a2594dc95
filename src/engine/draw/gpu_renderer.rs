//! Holds the GPU resources of each renderer of a scene: its pipelines, textures, mesh and bind groups.

use std::{ops::Range, sync::Arc};

use wgpu::{BindGroup, BindingResource, BufferUsages};

use super::{
    custom_shader::{self, Resource},
    desc::FrameParams,
    item::{BatchKey, ParticleBuffer},
    pipeline::MeshBuffers,
    renderer_params::RendererParams,
    renderer_pipelines::RendererPipelines,
    texture::GpuTexture,
};
use crate::{
    effect::{
        cook::{MAP_SAMPLER_BINDING, fingerprint},
        source::{Mesh, Sampler, Texture},
    },
    engine::{
        gpu::{Gpu, Recorder},
        sim::Pool,
    },
};

/// Identifies a shared value by its address. The identity is unique only for as long as the value is kept alive.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ArcId(usize);

impl ArcId {
    pub fn of<T>(value: &Arc<T>) -> Self {
        Self(Arc::as_ptr(value).addr())
    }
}

/// An asset's copy on the GPU. It keeps the original alive, so that no other asset can get the original's [`ArcId`].
pub struct Uploaded<T, U> {
    pub _original: Arc<T>,
    pub on_gpu: U,
}

/// The GPU resources that draw one renderer of one emitter.
pub struct GpuRenderer {
    pub(super) pipelines: Arc<RendererPipelines>,
    /// The texture and the sampler that the built-in shaders use.
    pub(super) texture: GpuTexture,
    pub(super) sampler: wgpu::Sampler,
    /// The bindings of a pack material's custom shader, if the renderer has one.
    pub(super) custom_resources: Vec<Resource>,
    /// The material's maps with their bindings, and the sampler that they share.
    pub(super) maps: Vec<(u32, wgpu::TextureView)>,
    pub(super) map_sampler: wgpu::Sampler,
    /// Keeps the cache's entries for this renderer's textures alive.
    pub(super) _textures: Vec<Arc<Uploaded<Texture, GpuTexture>>>,
    pub(super) mesh: Option<Arc<Uploaded<Mesh, MeshBuffers>>>,
    /// This is `None` until the renderer's first frame.
    pub(super) bindings: Option<PoolBindings>,
}

/// The bind groups that connect a renderer to its pool's current buffers.
pub(super) struct PoolBindings {
    /// The pool's first buffer and the trail history that the groups were made for. Both change when the pool grows.
    pool_buffer: wgpu::Buffer,
    trail_history: Option<wgpu::Buffer>,
    /// The uniform buffer with the renderer's [`RendererParams`].
    params: wgpu::Buffer,
    /// One bind group for each of the pool's two buffers.
    groups: [BindGroup; 2],
    gathered: Option<GatheredBinding>,
    batch_hash: Option<BatchHash>,
}

struct GatheredBinding {
    buffer: wgpu::Buffer,
    group: BindGroup,
}

/// Everything that decides how a renderer draws. Renderers with equal values can draw each other's particles.
#[derive(PartialEq, Eq, Hash)]
pub struct BatchHash {
    /// A digest of the renderer's [`RendererParams`], which are too large to compare in every frame.
    params_digest: String,
    pipelines: ArcId,
    texture: Option<ArcId>,
    maps: Vec<ArcId>,
    sampler: Sampler,
    mesh: Option<ArcId>,
    mesh_range: Range<u32>,
}

/// The GPU renderers of a whole simulation, indexed by pool and then by renderer. A disabled renderer has `None`.
#[derive(Default)]
pub struct GpuRenderers(pub(super) Vec<Vec<Option<GpuRenderer>>>);

impl GpuRenderer {
    pub(super) fn mesh(&self) -> Option<&MeshBuffers> {
        self.mesh.as_ref().map(|mesh| &mesh.on_gpu)
    }

    /// Writes a custom shader's uniforms for this frame, and rebuilds the bind groups if the pool has new buffers.
    pub(super) fn bind(
        &mut self,
        recorder: &mut Recorder<'_>,
        pool: &Pool,
        renderer_index: usize,
        frame: &FrameParams<'_>,
    ) {
        let cooked = &pool.emitter().renderers[renderer_index];
        if let Some(shader) = &cooked.shader {
            custom_shader::write_uniforms(recorder, shader, &self.custom_resources, frame);
        }
        let history = pool.trails[renderer_index].as_ref().map(|trail| &trail.history);
        let is_current = |bindings: &PoolBindings| {
            bindings.pool_buffer == pool.buffers[0] && bindings.trail_history.as_ref() == history
        };
        if self.bindings.as_ref().is_some_and(is_current) {
            return;
        }
        let params = RendererParams::new(pool, renderer_index);
        let batch_hash = (history.is_none() && cooked.shader.is_none()).then(|| BatchHash {
            params_digest: fingerprint([bytemuck::bytes_of(&params)]),
            pipelines: ArcId::of(&self.pipelines),
            texture: cooked.texture.as_ref().map(ArcId::of),
            maps: cooked.maps.iter().map(|map| ArcId::of(&map.texture)).collect(),
            sampler: cooked.material.sampler,
            mesh: cooked.mesh.as_ref().map(ArcId::of),
            mesh_range: cooked.mesh_range.clone(),
        });
        let params = recorder.gpu.buffer_with_data("renderer parameters", &[params], BufferUsages::UNIFORM);
        let groups = pool.buffers.each_ref().map(|buffer| self.create_group(&recorder.gpu, buffer, &params, history));
        self.bindings = Some(PoolBindings {
            pool_buffer: pool.buffers[0].clone(),
            trail_history: history.cloned(),
            params,
            groups,
            gathered: None,
            batch_hash,
        });
    }

    fn create_group(
        &self,
        gpu: &Gpu,
        particles: &wgpu::Buffer,
        params: &wgpu::Buffer,
        trail_history: Option<&wgpu::Buffer>,
    ) -> BindGroup {
        let readable_mesh = self.mesh().filter(|_| self.pipelines.draw_triangles.is_some()).map(|mesh| &mesh.buffer);
        let built_in = [
            particles.as_entire_binding(),
            params.as_entire_binding(),
            BindingResource::TextureView(&self.texture.mips),
            BindingResource::Sampler(&self.sampler),
            // Only trails and culled meshes read this binding, but it must hold some buffer.
            trail_history.or(readable_mesh).unwrap_or(particles).as_entire_binding(),
            BindingResource::TextureView(&self.texture.base),
        ];
        let custom = self.custom_resources.iter().map(Resource::binding);
        let map_sampler = self.maps.first().map(|_| (MAP_SAMPLER_BINDING, BindingResource::Sampler(&self.map_sampler)));
        let maps = self.maps.iter().map(|(binding, view)| (*binding, BindingResource::TextureView(view)));
        let in_order = (0..).zip(built_in.into_iter().chain(custom));
        gpu.sparse_bind_group(&self.pipelines.layout, in_order.chain(map_sampler).chain(maps))
    }

    /// Makes the bind group that reads particles from the gathered buffer, unless the renderer has it already.
    pub(super) fn bind_gathered(&mut self, gpu: &Gpu, buffer: &wgpu::Buffer) {
        let Some(mut bindings) = self.bindings.take() else { return };
        if bindings.gathered.as_ref().is_none_or(|gathered| gathered.buffer != *buffer) {
            let group = self.create_group(gpu, buffer, &bindings.params, None);
            bindings.gathered = Some(GatheredBinding { buffer: buffer.clone(), group });
        }
        self.bindings = Some(bindings);
    }

    /// Returns `None` for a trail or a custom shader, whose particles no other renderer can draw.
    pub(super) fn batch_hash(&self) -> Option<&BatchHash> {
        self.bindings.as_ref()?.batch_hash.as_ref()
    }

    /// Returns the bind group that reads particles from `buffer`.
    pub(super) fn group(&self, buffer: ParticleBuffer) -> Option<&BindGroup> {
        let bindings = self.bindings.as_ref()?;
        match buffer {
            ParticleBuffer::Pool(buffer_index) => Some(&bindings.groups[buffer_index]),
            ParticleBuffer::Gathered => bindings.gathered.as_ref().map(|gathered| &gathered.group),
        }
    }
}

impl GpuRenderers {
    /// Replaces the renderers of a range of pools by the renderers of one effect.
    pub fn replace(&mut self, pools: Range<usize>, replacement: Self) {
        self.0.splice(pools, replacement.0);
    }

    pub(super) fn get(&self, key: BatchKey) -> &GpuRenderer {
        self.0[key.pool][key.renderer].as_ref().unwrap_or_else(|| unreachable!("only enabled renderers are planned"))
    }
}
