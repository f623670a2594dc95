//! The pipelines, textures and meshes of every renderer of a show.

use std::sync::{Arc, Mutex, PoisonError};

use glam::UVec2;
use wgpu::{BindGroup, BindingResource, BufferUsages, TextureView};

use super::{
    layouts::Layouts,
    look::GpuLook,
    own::{self, Resource},
    technique::{Recipe, Technique},
};
use crate::{
    cook::{Binding, Cache, DialValues, Look, OwnShader, once_each},
    diagnostic::Outcome,
    gpu::Gpu,
    project::Show,
    render::{
        Sight,
        pipeline::{HDR, MeshBuffers},
    },
    sim::Pool,
    source::{Mesh, Sampler, Texture},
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
    white: TextureView,
    samplers: Mutex<Vec<(Sampler, wgpu::Sampler)>>,
}

/// What draws one renderer.
pub struct Painter {
    pub(super) technique: Arc<Technique>,
    /// The texture and the sampler of the built-in look, and then the bindings of a material's own shader.
    resources: Vec<Resource>,
    _textures: Vec<Arc<Uploaded<Texture, TextureView>>>,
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
            white: upload_texture(gpu, &Texture::white()),
            samplers: Mutex::default(),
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
        let painters = recipes.iter().zip(techniques);
        let mut painters = painters.map(|((_, renderer, look), technique)| {
            self.painter(look, technique?).map_err(|error| error.at(&renderer.place))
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

    fn painter(&self, look: &Look, technique: Arc<Technique>) -> Outcome<Painter> {
        let mut textures = Vec::new();
        let mut view = |texture: Option<&Arc<Texture>>| {
            let uploaded = texture
                .map(|texture| self.upload(&self.textures, texture, |texture| upload_texture(&self.gpu, texture)))
                .transpose()?;
            textures.extend(uploaded.clone());
            Outcome::Ok(Resource::Texture(uploaded.as_ref().map_or(&self.white, |own| &own.on_gpu).clone()))
        };
        let mut resources = vec![view(look.texture.as_ref())?, self.sampler(look.material.sampler)];
        if let Some(OwnShader { code, textures, .. }) = &look.shader {
            // A shader that declares the only texture under a name of its own still means that one.
            let named = |name: &String| {
                textures.iter().find(|own| own.name == *name).or(textures.first().filter(|_| textures.len() == 1))
            };
            for binding in &code.bindings {
                resources.push(match binding {
                    Binding::Uniform { words, .. } => Resource::Uniform(self.gpu.buffer(
                        "material",
                        *words as u64 * 4,
                        BufferUsages::UNIFORM | BufferUsages::COPY_DST,
                    )),
                    Binding::Texture(name) => view(named(name).map(|own| &own.texture))?,
                    Binding::Sampler(name) => {
                        self.sampler(named(name).map_or(look.material.sampler, |own| own.sampler))
                    }
                });
            }
        }
        let mesh =
            look.mesh.as_ref().map(|mesh| self.upload(&self.meshes, mesh, |mesh| MeshBuffers::new(&self.gpu, mesh)));
        Ok(Painter { technique, resources, _textures: textures, mesh: mesh.transpose()?, bound: None })
    }

    fn sampler(&self, wanted: Sampler) -> Resource {
        let mut samplers = self.samplers.lock().unwrap_or_else(PoisonError::into_inner);
        let at = samplers.iter().position(|(known, _)| *known == wanted).unwrap_or_else(|| {
            samplers.push((wanted, self.gpu.sampler(wanted, None)));
            samplers.len() - 1
        });
        Resource::Sampler(samplers[at].1.clone())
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

fn upload_texture(gpu: &Gpu, Texture { width, height, levels }: &Texture) -> TextureView {
    gpu.image("material", UVec2::new(*width, *height), levels.len() as u32, HDR, bytemuck::cast_slice(&levels.concat()))
}

impl Painter {
    pub(super) fn mesh(&self) -> Option<&MeshBuffers> {
        self.mesh.as_ref().map(|mesh| &mesh.on_gpu)
    }

    /// Binds the pool's buffers, unless they are the ones that are bound already.
    pub(super) fn bind(&mut self, cache: &PaintersCache, pool: &Pool, renderer: usize, sight: &Sight<'_>) {
        let (dial, (built_in, own)) = (sight.simulation.dial, self.resources.split_at(2));
        pool.emitter().looks[renderer].shader.iter().for_each(|shader| own::fill(&cache.gpu, shader, own, sight));
        if self.bound.as_ref().is_some_and(|((buffer, own), _)| *buffer == pool.sides[0] && *own == dial) {
            return;
        }
        let look = cache.gpu.filled("look", &[GpuLook::new(pool, renderer, dial)], wgpu::BufferUsages::UNIFORM);
        let groups = pool.sides.each_ref().map(|side| {
            let history = pool.trails[renderer].as_ref().map_or(side, |trail| &trail.history);
            let first: [BindingResource<'_>; 5] = [
                side.as_entire_binding(),
                look.as_entire_binding(),
                built_in[0].binding(),
                built_in[1].binding(),
                history.as_entire_binding(),
            ];
            cache.gpu.bind(&self.technique.layout, first.into_iter().chain(own.iter().map(Resource::binding)))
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
