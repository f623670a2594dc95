//! The GPU objects that all sessions on one device share, and the pipelines that one scene needs.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::scenery::{reads_scene_depth, scenery_at_rest};
use crate::{
    device::Device,
    effect::{cook::on_compiler_threads, diagnostic::Result},
    engine::{
        draw::{GpuRendererCache, GpuRenderers},
        sim::{
            Kernels, Simulation, TickKernels,
            bodies::{Bodies, BodyCache},
        },
    },
    project::CompiledScene,
    stage::{SceneDepth, SceneryCache, UploadedScenery, formats_for, props_model},
};

/// A device and its pipeline caches. Clones share the caches, so one thread can prepare what another plays.
#[derive(Clone)]
pub struct GpuContext {
    gpu: Device,
    kernels: Arc<Kernels>,
    body_cache: Arc<BodyCache>,
    renderer_cache: Arc<GpuRendererCache>,
    scenery_cache: Arc<SceneryCache>,
    scene_depth: Arc<Mutex<SceneDepth>>,
}

impl From<Device> for GpuContext {
    fn from(gpu: Device) -> Self {
        Self::new(&gpu)
    }
}

/// A compiled scene whose pipelines are built.
pub struct PreparedScene {
    scene: Arc<CompiledScene>,
    programs: TickKernels,
    bodies: Bodies,
    /// `None` until a picture is asked for.
    renderers: Option<GpuRenderers>,
    /// It is empty unless the scene was prepared for drawing. The stage uploads what it lacks.
    _scenery: UploadedScenery,
    /// The device that the pipelines belong to.
    gpu: Device,
}

impl GpuContext {
    pub fn new(gpu: &Device) -> Self {
        let scenery_cache = Arc::new(SceneryCache::new(gpu));
        Self {
            gpu: gpu.clone(),
            kernels: Arc::new(Kernels::new(gpu)),
            body_cache: Arc::new(BodyCache::new(gpu)),
            renderer_cache: Arc::new(GpuRendererCache::new(gpu, formats_for(gpu))),
            scene_depth: Arc::new(Mutex::new(SceneDepth::new(gpu, &scenery_cache))),
            scenery_cache,
        }
    }

    /// This context or, if its device is lost, a new one on the device that has replaced it.
    pub fn current(&self) -> Result<Self> {
        Ok(if self.gpu.is_known_lost() { Self::new(&self.gpu.renewed()?) } else { self.clone() })
    }

    pub fn gpu(&self) -> &Device {
        &self.gpu
    }

    /// Builds the pipelines, colliders and surfaces that simulate `scene`. What a living session already has is reused.
    pub fn prepare(&self, scene: CompiledScene) -> Result<PreparedScene> {
        let (programs, bodies) = self.prepare_simulation(&scene)?;
        Ok(PreparedScene {
            scene: Arc::new(scene),
            programs,
            bodies,
            renderers: None,
            _scenery: UploadedScenery::default(),
            gpu: self.gpu.clone(),
        })
    }

    /// Builds the pipelines that simulate `scene`, and those that draw it.
    pub fn prepare_to_draw(&self, scene: CompiledScene) -> Result<PreparedScene> {
        let scene = Arc::new(scene);
        let ((simulation, renderers), scenery) = on_compiler_threads(|| {
            rayon::join(
                || rayon::join(|| self.prepare_simulation(&scene), || self.renderer_cache.prepare(&scene)),
                || self.prepare_scenery(&scene),
            )
        });
        let (programs, bodies) = simulation?;
        Ok(PreparedScene {
            programs,
            bodies,
            renderers: Some(renderers?),
            _scenery: scenery?,
            scene,
            gpu: self.gpu.clone(),
        })
    }

    fn prepare_simulation(&self, scene: &CompiledScene) -> Result<(TickKernels, Bodies)> {
        let (programs, bodies) = on_compiler_threads(|| {
            rayon::join(|| self.kernels.prepare(scene), || self.body_cache.prepare(scene, props_model))
        });
        Ok((programs?, bodies?))
    }

    /// Returns a scene's bodies with their colliders, even if none of its effects needs them.
    pub fn solid_bodies(&self, scene: &CompiledScene) -> Result<Bodies> {
        let mut bodies = self.body_cache.bodies_of(scene, props_model);
        self.body_cache.upload_colliders(&mut bodies)?;
        Ok(bodies)
    }

    /// Whether [`Self::solid_bodies`] would have nothing to build.
    pub fn has_colliders(&self, scene: &CompiledScene) -> bool {
        self.body_cache.has_colliders(&self.body_cache.bodies_of(scene, props_model))
    }

    fn prepare_scenery(&self, scene: &CompiledScene) -> Result<UploadedScenery> {
        let (stage, scenery) = rayon::join(
            || self.scenery_cache.prepare_stage(&scene.scene.environment),
            || self.scenery_cache.prepare(&scenery_at_rest(scene), reads_scene_depth(scene)),
        );
        stage.and(scenery)
    }

    /// Prepares a scene again if its pipelines belong to a device that has been lost.
    pub(super) fn adopt(&self, prepared: PreparedScene) -> Result<PreparedScene> {
        if prepared.gpu.is_same_device(&self.gpu) {
            Ok(prepared)
        } else {
            self.prepare(Arc::unwrap_or_clone(prepared.scene))
        }
    }

    /// Allocates the particle pools of a scene.
    pub(super) fn new_simulation(&self, prepared: &PreparedScene) -> Result<Simulation> {
        let mut simulation = Simulation::new(&self.kernels, &prepared.scene, &prepared.programs)?;
        simulation.set_bodies(prepared.bodies.clone());
        Ok(simulation)
    }

    pub fn renderer_cache(&self) -> &Arc<GpuRendererCache> {
        &self.renderer_cache
    }

    pub(super) fn scenery_cache(&self) -> &Arc<SceneryCache> {
        &self.scenery_cache
    }

    /// The pass that draws the device's one `scene_depth` texture, and that texture. Only the holder of the
    /// lock may draw it or submit ticks that read it.
    pub(super) fn lock_scene_depth(&self) -> (MutexGuard<'_, SceneDepth>, &wgpu::TextureView) {
        (self.scene_depth.lock().unwrap_or_else(PoisonError::into_inner), self.kernels.scene_depth())
    }
}

impl PreparedScene {
    pub fn compiled_scene(&self) -> &CompiledScene {
        &self.scene
    }

    pub(super) fn shared_scene(&self) -> &Arc<CompiledScene> {
        &self.scene
    }

    /// A copy for another run, which builds its own renderers if it draws.
    pub(super) fn without_renderers(&self) -> Self {
        Self {
            scene: Arc::clone(&self.scene),
            programs: self.programs.clone(),
            bodies: self.bodies.clone(),
            renderers: None,
            _scenery: UploadedScenery::default(),
            gpu: self.gpu.clone(),
        }
    }

    /// The GPU resources of the scene's renderers, which the first call builds.
    pub(super) fn renderers(&mut self, context: &GpuContext) -> Result<&mut GpuRenderers> {
        Ok(match &mut self.renderers {
            Some(renderers) => renderers,
            unbuilt => unbuilt.insert(context.renderer_cache.prepare(&self.scene)?),
        })
    }
}
