//! The pipelines, textures and meshes of every renderer of a show.

use std::sync::Arc;

use glam::UVec2;
use wgpu::{AddressMode, BindGroup, BindingResource, TextureView};

use super::{
    layouts::Layouts,
    look::GpuLook,
    technique::{Recipe, Technique},
};
use crate::{
    cook::{Cache, DialValues, once_each},
    diagnostic::Outcome,
    gpu::Gpu,
    project::Show,
    render::pipeline::{HDR, MeshBuffers},
    sim::Pool,
    source::{Mesh, Texture, Wrap},
};

/// An asset on the GPU. It holds the original, so that no other can get that one's address.
struct Uploaded<T, U> {
    _original: Arc<T>,
    on_gpu: U,
}

/// Makes painters on any thread, and shares with them all that earlier ones still hold.
pub struct PaintersCache {
    gpu: Gpu,
    pub(super) layouts: Layouts,
    techniques: Cache<Technique>,
    textures: Cache<Uploaded<Texture, TextureView>>,
    meshes: Cache<Uploaded<Mesh, MeshBuffers>>,
    /// Stands in for a texture where a material has none.
    blank: TextureView,
    /// One that clamps, and one that repeats.
    samplers: [wgpu::Sampler; 2],
}

/// What draws one renderer.
pub struct Painter {
    pub(super) technique: Arc<Technique>,
    texture: Option<Arc<Uploaded<Texture, TextureView>>>,
    mesh: Option<Arc<Uploaded<Mesh, MeshBuffers>>>,
    /// A bind group for each side of the pool, after the buffer and the dial that the first was made for.
    bound: Option<((wgpu::Buffer, DialValues), [BindGroup; 2])>,
}

/// For each pool of a simulation, a painter for each renderer that is enabled.
pub struct Painters(pub(super) Vec<Vec<Option<Painter>>>);

impl PaintersCache {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            layouts: Layouts::new(gpu),
            techniques: Cache::default(),
            textures: Cache::default(),
            meshes: Cache::default(),
            blank: gpu.image("blank", UVec2::ONE, 1, HDR, &[0; 8]),
            samplers: [AddressMode::ClampToEdge, AddressMode::Repeat].map(|address| gpu.sampler(address, None)),
        }
    }

    pub fn prepare(&self, show: &Show) -> Outcome<Painters> {
        let emitters = || show.emitters();
        let renderers = emitters().flat_map(|emitter| emitter.source.renderers.iter().zip(&emitter.looks));
        let recipes = renderers
            .filter(|(renderer, _)| renderer.enabled)
            .map(|(renderer, look)| (Recipe::new(renderer, look, &self.layouts), renderer, look));
        let recipes: Vec<_> = recipes.collect();
        let techniques = once_each(
            &recipes,
            |(recipe, ..)| recipe.key(),
            |(recipe, renderer, _)| {
                self.techniques.get_or_make(recipe.key(), || {
                    recipe.build(&self.gpu, &self.layouts).map_err(|error| error.or_at(&renderer.place))
                })
            },
        );
        let mut painters = recipes.iter().zip(techniques).map(|((_, renderer, look), technique)| {
            let texture = look.texture.as_ref().map(|texture| {
                self.upload(&self.textures, texture, |texture| {
                    let size = UVec2::new(texture.width, texture.height);
                    self.gpu.image(
                        "material",
                        size,
                        texture.levels.len() as u32,
                        HDR,
                        bytemuck::cast_slice(&texture.levels.concat()),
                    )
                })
            });
            let mesh = look
                .mesh
                .as_ref()
                .map(|mesh| self.upload(&self.meshes, mesh, |mesh| MeshBuffers::new(&self.gpu, mesh)));
            let placed = |error: crate::diagnostic::Diagnostic| error.at(&renderer.place);
            Ok(Painter {
                technique: technique?,
                texture: texture.transpose().map_err(placed)?,
                mesh: mesh.transpose().map_err(placed)?,
                bound: None,
            })
        });
        let pools = emitters().map(|emitter| {
            let own = emitter
                .source
                .renderers
                .iter()
                .map(|renderer| renderer.enabled.then(|| painters.next()).flatten().transpose());
            own.collect()
        });
        pools.collect::<Outcome<_>>().map(Painters)
    }

    fn upload<T, U>(
        &self,
        cache: &Cache<Uploaded<T, U>>,
        original: &Arc<T>,
        upload: impl FnOnce(&T) -> U,
    ) -> Outcome<Arc<Uploaded<T, U>>> {
        let make = || self.gpu.attempt(|| Uploaded { _original: Arc::clone(original), on_gpu: upload(original) });
        cache.get_or_make(format!("{:p}", Arc::as_ptr(original)), make)
    }
}

impl Painter {
    pub(super) fn mesh(&self) -> Option<&MeshBuffers> {
        self.mesh.as_ref().map(|mesh| &mesh.on_gpu)
    }

    /// Binds the pool's buffers, unless they are the ones that are bound already.
    pub(super) fn bind(&mut self, cache: &PaintersCache, pool: &Pool, renderer: usize, dial: DialValues) {
        if self.bound.as_ref().is_some_and(|((buffer, own), _)| *buffer == pool.sides[0] && *own == dial) {
            return;
        }
        let look = cache.gpu.filled("look", &[GpuLook::new(pool, renderer, dial)], wgpu::BufferUsages::UNIFORM);
        let repeats = pool.emitter().looks[renderer].material.wrap == Wrap::Repeat;
        let groups = pool.sides.each_ref().map(|side| {
            cache.gpu.bind(
                &cache.layouts.painter,
                [
                    side.as_entire_binding(),
                    look.as_entire_binding(),
                    BindingResource::TextureView(self.texture.as_ref().map_or(&cache.blank, |texture| &texture.on_gpu)),
                    BindingResource::Sampler(&cache.samplers[usize::from(repeats)]),
                    pool.trails[renderer].as_ref().map_or(side, |trail| &trail.history).as_entire_binding(),
                ],
            )
        });
        self.bound = Some(((pool.sides[0].clone(), dial), groups));
    }

    pub(super) fn group(&self, side: usize) -> Option<&BindGroup> {
        self.bound.as_ref().map(|(_, groups)| &groups[side])
    }
}

impl Painters {
    pub(super) fn get(&self, pool: usize, renderer: usize) -> &Painter {
        self.0[pool][renderer].as_ref().unwrap_or_else(|| unreachable!("only enabled renderers are planned"))
    }
}
