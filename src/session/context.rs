//! The GPU objects that all sessions on one device share, and the pipelines that one scene needs.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{
    device::Device,
    effect::{cook::on_compiler_threads, diagnostic::Result},
    engine::{
        draw::{GpuRendererCache, GpuRenderers},
        sim::{Kernels, Simulation, TickKernels},
    },
    project::CompiledScene,
    stage::{SceneDepth, formats_for},
};

/// A device and its pipeline caches. Clones share the caches, so one thread can prepare what another plays.
#[derive(Clone)]
pub struct GpuContext {
    gpu: Device,
    kernels: Arc<Kernels>,
    renderer_cache: Arc<GpuRendererCache>,
    scene_depth: Arc<Mutex<SceneDepth>>,
}

/// A compiled scene whose pipelines are built.
pub struct PreparedScene {
    scene: Arc<CompiledScene>,
    programs: TickKernels,
    /// `None` until a picture is asked for.
    renderers: Option<GpuRenderers>,
    /// The device that the pipelines belong to.
    gpu: Device,
}

impl GpuContext {
    pub fn new(gpu: &Device) -> Self {
        Self {
            gpu: gpu.clone(),
            kernels: Arc::new(Kernels::new(gpu)),
            renderer_cache: Arc::new(GpuRendererCache::new(gpu, formats_for(gpu))),
            scene_depth: Arc::new(Mutex::new(SceneDepth::new(gpu))),
        }
    }

    /// This context or, if its device is lost, a new one on the device that has replaced it.
    pub fn current(&self) -> Result<Self> {
        Ok(if self.gpu.is_known_lost() { Self::new(&self.gpu.renewed()?) } else { self.clone() })
    }

    pub fn gpu(&self) -> &Device {
        &self.gpu
    }

    /// Builds the pipelines that simulate `scene`. Pipelines that a living session already has are reused.
    pub fn prepare(&self, scene: CompiledScene) -> Result<PreparedScene> {
        let programs = self.kernels.prepare(&scene)?;
        Ok(PreparedScene { scene: Arc::new(scene), programs, renderers: None, gpu: self.gpu.clone() })
    }

    /// Builds the pipelines that simulate `scene`, and those that draw it.
    pub fn prepare_to_draw(&self, scene: CompiledScene) -> Result<PreparedScene> {
        let (programs, renderers) = on_compiler_threads(|| {
            rayon::join(|| self.kernels.prepare(&scene), || self.renderer_cache.prepare(&scene))
        });
        Ok(PreparedScene {
            programs: programs?,
            renderers: Some(renderers?),
            scene: Arc::new(scene),
            gpu: self.gpu.clone(),
        })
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
        Simulation::new(&self.kernels, &prepared.scene, &prepared.programs)
    }

    pub fn renderer_cache(&self) -> &Arc<GpuRendererCache> {
        &self.renderer_cache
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
        Self { scene: Arc::clone(&self.scene), programs: self.programs.clone(), renderers: None, gpu: self.gpu.clone() }
    }

    /// The GPU resources of the scene's renderers, which the first call builds.
    pub(super) fn renderers(&mut self, context: &GpuContext) -> Result<&mut GpuRenderers> {
        Ok(match &mut self.renderers {
            Some(renderers) => renderers,
            unbuilt => unbuilt.insert(context.renderer_cache.prepare(&self.scene)?),
        })
    }
}
