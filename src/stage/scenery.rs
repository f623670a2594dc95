//! The models and the panorama of a picture, and the cache of their copies on the GPU.

use std::sync::Arc;

use super::{
    models::{GpuModel, ModelPass, ModelUploader, StageModel},
    panorama::GpuPanorama,
    pipelines::StagePipelines,
};
use crate::{
    effect::{
        cook::{Cache, on_compiler_threads},
        diagnostic::Result,
        source::{Environment, Texture},
    },
    engine::gpu::Gpu,
};

/// What a scene adds to the stage, at one moment.
#[derive(Clone, Default)]
pub struct Scenery {
    pub models: Vec<StageModel>,
    /// Whether any of the models is the scene's own, and not the studio's.
    pub has_own_models: bool,
    pub panorama: Option<Arc<Texture>>,
    /// A hidden panorama still gives its light.
    pub is_panorama_hidden: bool,
}

/// Uploads scenery on any thread, and shares it for as long as something holds it.
pub struct SceneryCache {
    gpu: Gpu,
    pub(super) models: Arc<ModelUploader>,
    pub(super) pipelines: Arc<StagePipelines>,
    /// The key is the address of the texture, which the value keeps alive.
    panoramas: Cache<GpuPanorama, usize>,
}

/// Keeps a scene's scenery in the cache.
#[derive(Clone, Default)]
pub struct UploadedScenery {
    _models: Vec<Arc<GpuModel>>,
    _panorama: Option<Arc<GpuPanorama>>,
}

impl SceneryCache {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            models: Arc::new(ModelUploader::new(gpu)),
            pipelines: Arc::new(StagePipelines::new(gpu)),
            panoramas: Cache::default(),
        }
    }

    /// Builds the stage's own pipelines, which the first frame would otherwise have to do.
    pub fn prepare_stage(&self, environment: &Environment) -> Result<()> {
        self.gpu.catch_errors(|| self.pipelines.build(environment.floor().is_some()))
    }

    /// Uploads the scenery and builds its pipelines, which the first frame would otherwise have to do.
    pub fn prepare(&self, scenery: &Scenery, is_in_scene_depth: bool) -> Result<UploadedScenery> {
        let mut passes = vec![ModelPass::GBuffer, ModelPass::Shadow, ModelPass::Blended, ModelPass::BlendedDistances];
        passes.extend(is_in_scene_depth.then_some(ModelPass::Depth));
        let upload = || {
            Ok(UploadedScenery {
                _models: scenery
                    .models
                    .iter()
                    .map(|placed| self.models.upload(&placed.model))
                    .collect::<Result<_>>()?,
                _panorama: self.panorama(scenery)?,
            })
        };
        let (pipelines, uploaded) =
            on_compiler_threads(|| rayon::join(|| self.models.build_pipelines(&scenery.models, &passes), upload));
        pipelines.and(uploaded)
    }

    pub(super) fn panorama(&self, scenery: &Scenery) -> Result<Option<Arc<GpuPanorama>>> {
        let upload = |texture: &Arc<Texture>| {
            let create = || GpuPanorama::upload(&self.gpu, &self.models.texture_uploader, texture);
            self.panoramas.get_or_create(Arc::as_ptr(texture).addr(), create)
        };
        scenery.panorama.as_ref().map(upload).transpose()
    }
}
