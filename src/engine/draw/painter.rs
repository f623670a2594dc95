//! The pipelines, textures and meshes of every renderer of a show.

use std::sync::{Arc, Mutex, PoisonError};

use wgpu::{BindGroup, BufferUsages};

use super::{
    TargetFormats,
    desc::FrameParams,
    gather::Side,
    layouts::Layouts,
    look::GpuLook,
    own::{self, Resource},
    pipeline::MeshBuffers,
    shared::SharedPipelines,
    technique::{Recipe, Technique},
    texture::GpuTexture,
};
use crate::{
    cook::{Binding, Cache, Look, OwnShader, fingerprint, once_each},
    diagnostic::Outcome,
    engine::gpu::{Gpu, Recorder},
    project::Show,
    sim::Pool,
    source::{Mesh, MipLayout, Renderer, Sampler, Sorting, Texture},
};

/// An asset on the GPU. It holds the original, so that no other can get that one's address.
struct Uploaded<T, U> {
    _original: Arc<T>,
    on_gpu: U,
}

/// Makes painters on any thread, and shares with them all that earlier ones still hold.
pub struct PaintersCache {
    gpu: Gpu,
    pub(super) shared: SharedPipelines,
    techniques: Cache<Technique>,
    textures: Cache<Uploaded<Texture, GpuTexture>>,
    meshes: Cache<Uploaded<Mesh, MeshBuffers>>,
    /// Stands in for a texture where a material has none.
    white: Arc<Texture>,
    samplers: Mutex<Vec<(Sampler, wgpu::Sampler)>>,
}

/// What draws one renderer.
pub struct Painter {
    pub(super) technique: Arc<Technique>,
    /// What the built-in look samples.
    texture: GpuTexture,
    sampler: Resource,
    /// The bindings of a material's own shader.
    resources: Vec<Resource>,
    _textures: Vec<Arc<Uploaded<Texture, GpuTexture>>>,
    mesh: Option<Arc<Uploaded<Mesh, MeshBuffers>>>,
    bound: Option<Bound>,
}

struct Bound {
    /// The pool's first buffer and the trail history that it was made for.
    pool: wgpu::Buffer,
    history: Option<wgpu::Buffer>,
    look: wgpu::Buffer,
    /// For each side of the pool.
    groups: [BindGroup; 2],
    gathered: Option<(wgpu::Buffer, BindGroup)>,
    likeness: Option<String>,
}

/// For each pool of a simulation, a painter for each renderer that is enabled.
#[derive(Default)]
pub struct Painters(pub(super) Vec<Vec<Option<Painter>>>);

impl PaintersCache {
    pub fn new(gpu: &Gpu, formats: TargetFormats) -> Self {
        Self {
            gpu: gpu.clone(),
            shared: SharedPipelines::new(gpu, Layouts::new(gpu, formats)),
            techniques: Cache::default(),
            textures: Cache::default(),
            meshes: Cache::default(),
            white: Arc::new(Texture::white()),
            samplers: Mutex::default(),
        }
    }

    pub fn prepare(&self, show: &Show) -> Outcome<Painters> {
        let emitters = || show.emitters();
        let renderers = emitters().flat_map(|emitter| emitter.source.renderers.iter().zip(&emitter.looks));
        let recipes = renderers
            .filter(|(renderer, _)| renderer.enabled)
            .map(|(renderer, look)| (Recipe::new(renderer, look, &self.shared.layouts), renderer, look));
        let recipes: Vec<_> = recipes.collect();
        let techniques = || {
            once_each(
                &recipes,
                |(recipe, ..)| recipe.key(),
                |(recipe, renderer, _)| {
                    self.techniques.get_or_make(recipe.key(), || {
                        recipe.build(&self.gpu, &self.shared.layouts).map_err(|error| error.or_at(&renderer.place))
                    })
                },
            )
        };
        let shared = || {
            self.gpu.attempt(|| {
                self.shared.arrange();
                self.shared.composite();
                recipes
                    .iter()
                    .any(|(_, renderer, look)| look.sorting(renderer) != Sorting::None)
                    .then(|| self.shared.sort());
            })
        };
        let (techniques, shared) = rayon::join(techniques, shared);
        shared?;
        let painters = recipes.iter().zip(techniques);
        let mut painters = painters.map(|((_, renderer, look), technique)| {
            self.painter(renderer, look, technique?).map_err(|error| error.at(&renderer.place))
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

    /// Builds what is needed only once many effects play together, so that no frame has to.
    pub fn prepare_for_crowds(&self) -> Outcome<()> {
        self.gpu.attempt(|| _ = self.shared.gather())
    }

    fn painter(&self, renderer: &Renderer, look: &Look, technique: Arc<Technique>) -> Outcome<Painter> {
        let mut textures = Vec::new();
        let mut upload_texture = |texture: Option<&Arc<Texture>>, layout: MipLayout| {
            let (texture, layout) = texture.map_or((&self.white, MipLayout::PLAIN), |texture| (texture, layout));
            let upload = || GpuTexture::upload(&self.gpu, texture, layout);
            let uploaded = upload_once(&self.textures, texture, layout, upload)?;
            textures.push(Arc::clone(&uploaded));
            Outcome::Ok(uploaded.on_gpu.clone())
        };
        let texture = upload_texture(look.texture.as_ref(), look.mip_layout(renderer))?;
        let mut resources = Vec::new();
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
                        BufferUsages::STORAGE | BufferUsages::COPY_DST,
                    )),
                    Binding::Texture(name) => {
                        Resource::Texture(upload_texture(named(name).map(|own| &own.texture), MipLayout::PLAIN)?.mips)
                    }
                    Binding::Sampler(name) => {
                        self.sampler(named(name).map_or(look.material.sampler, |own| own.sampler))
                    }
                });
            }
        }
        let upload_mesh =
            |mesh| upload_once(&self.meshes, mesh, (), || self.gpu.attempt(|| MeshBuffers::new(&self.gpu, mesh)));
        let (mesh, sampler) = (look.mesh.as_ref().map(upload_mesh).transpose()?, self.sampler(look.material.sampler));
        Ok(Painter { technique, texture, sampler, resources, _textures: textures, mesh, bound: None })
    }

    fn sampler(&self, wanted: Sampler) -> Resource {
        let mut samplers = self.samplers.lock().unwrap_or_else(PoisonError::into_inner);
        let at = samplers.iter().position(|(known, _)| *known == wanted).unwrap_or_else(|| {
            samplers.push((wanted, self.gpu.sampler(wanted, None)));
            samplers.len() - 1
        });
        Resource::Sampler(samplers[at].1.clone())
    }
}

/// Uploads an asset, unless the same `variant` of it is on the GPU already.
fn upload_once<T, U>(
    cache: &Cache<Uploaded<T, U>>,
    original: &Arc<T>,
    variant: impl std::fmt::Debug,
    upload: impl FnOnce() -> Outcome<U>,
) -> Outcome<Arc<Uploaded<T, U>>> {
    let make = || Ok(Uploaded { _original: Arc::clone(original), on_gpu: upload()? });
    cache.get_or_make(format!("{:p} {variant:?}", Arc::as_ptr(original)), make)
}

impl Painter {
    pub(super) fn mesh(&self) -> Option<&MeshBuffers> {
        self.mesh.as_ref().map(|mesh| &mesh.on_gpu)
    }

    /// Binds the pool's buffers, unless they are the ones that are bound already.
    pub(super) fn bind(&mut self, recorder: &mut Recorder<'_>, pool: &Pool, renderer: usize, params: &FrameParams<'_>) {
        let look = &pool.emitter().looks[renderer];
        if let Some(shader) = &look.shader {
            own::fill(recorder, shader, &self.resources, params);
        }
        let history = pool.trails[renderer].as_ref().map(|trail| &trail.history);
        if self.bound.as_ref().is_some_and(|bound| bound.pool == pool.sides[0] && bound.history.as_ref() == history) {
            return;
        }
        let (packed, trail) = (GpuLook::new(pool, renderer), pool.trails[renderer].as_ref());
        let likeness = (trail.is_none() && look.shader.is_none()).then(|| {
            let held = (
                Arc::as_ptr(&self.technique),
                look.texture.as_ref().map(Arc::as_ptr),
                look.mesh.as_ref().map(Arc::as_ptr),
            );
            let rest = format!("{held:?} {:?} {:?}", look.material.sampler, look.mesh_range);
            fingerprint([bytemuck::bytes_of(&packed), rest.as_bytes()])
        });
        let look = recorder.gpu.filled("look", &[packed], BufferUsages::UNIFORM);
        let groups = pool
            .sides
            .each_ref()
            .map(|side| self.group_for(&recorder.gpu, [side, &look, trail.map_or(side, |trail| &trail.history)]));
        self.bound = Some(Bound {
            pool: pool.sides[0].clone(),
            history: history.cloned(),
            look,
            groups,
            gathered: None,
            likeness,
        });
    }

    fn group_for(&self, gpu: &Gpu, buffers: [&wgpu::Buffer; 3]) -> BindGroup {
        let [side, look, history] = buffers.map(wgpu::Buffer::as_entire_binding);
        let [mips, base] = [&self.texture.mips, &self.texture.base].map(wgpu::BindingResource::TextureView);
        let built_in = [side, look, mips, self.sampler.binding(), history, base];
        gpu.bind(&self.technique.layout, built_in.into_iter().chain(self.resources.iter().map(Resource::binding)))
    }

    pub(super) fn bind_gathered(&mut self, gpu: &Gpu, gathered: &wgpu::Buffer) {
        let stale =
            self.bound.as_ref().filter(|bound| bound.gathered.as_ref().is_none_or(|(known, _)| known != gathered));
        if let Some((group, bound)) =
            stale.map(|bound| self.group_for(gpu, [gathered, &bound.look, gathered])).zip(self.bound.as_mut())
        {
            bound.gathered = Some((gathered.clone(), group));
        }
    }

    /// The same for painters that could draw each other's particles; `None` if no other could.
    pub(super) fn likeness(&self) -> Option<&str> {
        self.bound.as_ref()?.likeness.as_deref()
    }

    pub(super) fn group(&self, side: Side) -> Option<&BindGroup> {
        let bound = self.bound.as_ref()?;
        match side {
            Side::Pool(index) => Some(&bound.groups[index]),
            Side::Gathered => bound.gathered.as_ref().map(|(_, group)| group),
        }
    }
}

impl Painters {
    /// Puts the painters of one effect in place of those of some pools.
    pub fn replace(&mut self, pools: std::ops::Range<usize>, new: Self) {
        self.0.splice(pools, new.0);
    }

    pub(super) fn get(&self, pool: usize, renderer: usize) -> &Painter {
        self.0[pool][renderer].as_ref().unwrap_or_else(|| unreachable!("only enabled renderers are planned"))
    }
}
