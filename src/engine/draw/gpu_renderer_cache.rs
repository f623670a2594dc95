//! Creates the GPU renderers of a scene, and shares pipelines, textures, meshes and samplers between them.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use wgpu::BufferUsages;

use super::{
    custom_shader::Resource,
    gpu_renderer::{ArcId, GpuRenderer, GpuRenderers, Uploaded},
    item::Layer,
    layouts::Layouts,
    pipeline::{MeshBuffers, TargetFormats},
    renderer_pipelines::{PipelineBuilder, PipelineKey, RendererPipelines},
    shared_pipelines::SharedPipelines,
    texture::GpuTexture,
};
use crate::{
    effect::{
        cook::{Binding, Cache, CookedRenderer, CustomShader, map_binding, on_compiler_threads, par_map_deduplicated},
        diagnostic::Result,
        source::{Mesh, MipLayout, Renderer, Sampler, Sorting, Texture},
    },
    engine::gpu::{Gpu, RECENT_PIPELINES},
    project::CompiledScene,
};

/// Creates GPU renderers on any thread. A new renderer reuses every resource that an existing one still holds.
pub struct GpuRendererCache {
    gpu: Gpu,
    pub(super) shared: SharedPipelines,
    pipelines: Cache<RendererPipelines, PipelineKey>,
    textures: Cache<Uploaded<Texture, GpuTexture>, TextureKey>,
    meshes: Cache<Uploaded<Mesh, MeshBuffers>, ArcId>,
    /// The texture that is bound for a material that has none.
    white: Arc<Texture>,
    samplers: Mutex<HashMap<Sampler, wgpu::Sampler>>,
}

/// A texture is uploaded once for each mip layout that it is used with.
#[derive(PartialEq, Eq, Hash)]
struct TextureKey {
    texture: ArcId,
    layout: MipLayout,
}

/// An enabled renderer of the scene that is being prepared.
struct PendingRenderer<'a> {
    source: &'a Renderer,
    cooked: &'a CookedRenderer,
    builder: PipelineBuilder<'a>,
}

impl GpuRendererCache {
    pub fn new(gpu: &Gpu, formats: TargetFormats) -> Self {
        Self::with_layouts(gpu, Layouts::new(gpu, formats))
    }

    /// Creates a cache whose renderers draw the [`ParticleRenderer::map_pass`](super::ParticleRenderer::map_pass)
    /// instead of colours. A custom shader knows nothing of maps, so the built-in one stands in for it.
    pub fn for_maps(gpu: &Gpu, formats: TargetFormats) -> Self {
        Self::with_layouts(gpu, Layouts { draws_maps: true, ..Layouts::new(gpu, formats) })
    }

    fn with_layouts(gpu: &Gpu, layouts: Layouts) -> Self {
        Self {
            gpu: gpu.clone(),
            shared: SharedPipelines::new(gpu, layouts),
            pipelines: Cache::keeping_recent(RECENT_PIPELINES),
            textures: Cache::default(),
            meshes: Cache::default(),
            white: Arc::new(Texture::white()),
            samplers: Mutex::default(),
        }
    }

    /// Builds the pipelines and uploads the assets of every enabled renderer of a scene.
    pub fn prepare(&self, scene: &CompiledScene) -> Result<GpuRenderers> {
        let has_glass = scene.models.iter().any(|placed| placed.model.has_blended_materials());
        let layouts = &Layouts { has_glass, ..self.shared.layouts.clone() };
        let pending: Vec<_> = scene
            .emitters()
            .flat_map(|emitter| emitter.source.renderers.iter().zip(&emitter.renderers))
            .filter(|(source, _)| source.enabled)
            .map(|(source, cooked)| PendingRenderer {
                source,
                cooked,
                builder: PipelineBuilder::new(source, cooked, layouts),
            })
            .collect();
        let build_pipelines = |PendingRenderer { source, builder, .. }: &PendingRenderer<'_>| {
            let build = || builder.build(&self.gpu, layouts).map_err(|error| error.or_at(&source.span));
            self.pipelines.get_or_create(builder.key.clone(), build)
        };
        let build_shared_pipelines = || {
            self.shared.draw_list();
            self.shared.composite();
            if pending.iter().any(|renderer| renderer.builder.key.can_cull_triangles) {
                self.shared.occlusion();
            }
            if pending.iter().any(|renderer| renderer.builder.key.layer().is_overlay()) {
                self.shared.clear_overlay();
            }
            if pending.iter().any(|renderer| renderer.builder.key.layer() == Layer::Distortion) {
                self.shared.warp();
            }
            if pending.iter().any(|renderer| renderer.cooked.uses_alpha_test()) {
                self.shared.cutout_quads();
            }
            if pending.iter().any(|renderer| renderer.cooked.sorting(renderer.source) != Sorting::None) {
                self.shared.sort();
            }
        };
        // The join must run on the compiler threads. A thread of any other rayon pool takes on other jobs while it
        // waits for the compiler, and would deadlock if such a job asked for the shared pipeline that it is building.
        let (pipelines, shared_result) = on_compiler_threads(|| {
            rayon::join(
                || par_map_deduplicated(&pending, |renderer| renderer.builder.key.clone(), build_pipelines),
                || self.gpu.catch_errors(build_shared_pipelines),
            )
        });
        shared_result?;
        let mut enabled = pending.iter().zip(pipelines).map(|(PendingRenderer { source, cooked, .. }, pipelines)| {
            self.create_renderer(source, cooked, pipelines?).map_err(|error| error.at(&source.span))
        });
        let pools = scene.emitters().map(|emitter| {
            let sources = emitter.source.renderers.iter();
            sources.map(|source| if source.enabled { enabled.next().transpose() } else { Ok(None) }).collect()
        });
        pools.collect::<Result<_>>().map(GpuRenderers)
    }

    /// Builds the gather pipeline, which is needed only when many effects play together, so that no frame has to
    /// wait for it.
    pub fn prepare_gather_pipeline(&self) -> Result<()> {
        self.gpu.catch_errors(|| _ = self.shared.gather())
    }

    fn create_renderer(
        &self,
        source: &Renderer,
        cooked: &CookedRenderer,
        pipelines: Arc<RendererPipelines>,
    ) -> Result<GpuRenderer> {
        let mut textures = Vec::new();
        let mut use_texture = |texture: Option<&Arc<Texture>>, layout: MipLayout| {
            let uploaded = match texture {
                Some(texture) => self.upload_texture(texture, layout)?,
                None => self.upload_texture(&self.white, MipLayout::PLAIN)?,
            };
            textures.push(Arc::clone(&uploaded));
            Result::<_>::Ok(uploaded.on_gpu.clone())
        };
        let texture = use_texture(cooked.texture.as_ref(), cooked.mip_layout(source))?;
        let maps = cooked.maps.iter().map(|map| {
            Ok((map_binding(map.role), use_texture(Some(&map.texture), cooked.map_layout(source, map))?.mips))
        });
        let maps = maps.collect::<Result<_>>()?;
        let mut custom_resources = Vec::new();
        if let Some(CustomShader { code, textures, .. }) =
            cooked.shader.as_ref().filter(|_| pipelines.has_custom_shader)
        {
            // If the material has only one texture, the shader gets that texture under whatever name it declares.
            let only_texture = textures.first().filter(|_| textures.len() == 1);
            let find_texture = |name: &String| textures.iter().find(|entry| entry.name == *name).or(only_texture);
            for binding in &code.bindings {
                custom_resources.push(match binding {
                    Binding::Uniform { words, .. } => {
                        let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST;
                        Resource::Uniform(self.gpu.buffer("material", *words as u64 * 4, usage))
                    }
                    Binding::Texture(name) => {
                        let texture = find_texture(name).map(|entry| &entry.texture);
                        Resource::Texture(use_texture(texture, MipLayout::PLAIN)?.mips)
                    }
                    Binding::Sampler(name) => {
                        let settings = find_texture(name).map_or(cooked.material.sampler, |entry| entry.sampler);
                        Resource::Sampler(self.sampler(settings))
                    }
                });
            }
        }
        let mesh = cooked.mesh.as_ref().map(|mesh| self.upload_mesh(mesh)).transpose()?;
        let sampler = self.sampler(cooked.material.sampler);
        let map_sampler = self.sampler(Sampler::trilinear(wgpu::AddressMode::Repeat));
        Ok(GpuRenderer {
            pipelines,
            texture,
            sampler,
            maps,
            map_sampler,
            custom_resources,
            _textures: textures,
            mesh,
            bindings: None,
        })
    }

    fn upload_texture(&self, texture: &Arc<Texture>, layout: MipLayout) -> Result<Arc<Uploaded<Texture, GpuTexture>>> {
        self.textures.get_or_create(TextureKey { texture: ArcId::of(texture), layout }, || {
            Ok(Uploaded { _original: Arc::clone(texture), on_gpu: GpuTexture::upload(&self.gpu, texture, layout)? })
        })
    }

    fn upload_mesh(&self, mesh: &Arc<Mesh>) -> Result<Arc<Uploaded<Mesh, MeshBuffers>>> {
        self.meshes.get_or_create(ArcId::of(mesh), || {
            let on_gpu = self.gpu.catch_errors(|| MeshBuffers::new(&self.gpu, mesh))?;
            Ok(Uploaded { _original: Arc::clone(mesh), on_gpu })
        })
    }

    fn sampler(&self, settings: Sampler) -> wgpu::Sampler {
        let mut samplers = self.samplers.lock().unwrap_or_else(PoisonError::into_inner);
        samplers.entry(settings).or_insert_with(|| self.gpu.sampler(settings, None)).clone()
    }
}
