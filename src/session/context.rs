//! The GPU objects that all sessions on one device share, and the pipelines that one scene needs.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{
    cook::on_compiler_threads,
    diagnostic::Outcome,
    engine::draw::{Painters, PaintersCache},
    gpu::Gpu,
    project::Show,
    sim::{Kernels, Programs, Simulation},
    stage::{FORMATS, SceneDepth},
};

/// A device and its pipeline caches. Clones share the caches, so one thread can prepare what another plays.
#[derive(Clone)]
pub struct Engine {
    gpu: Gpu,
    kernels: Arc<Kernels>,
    renderer_cache: Arc<PaintersCache>,
    scene_depth: Arc<Mutex<SceneDepth>>,
}

/// A compiled scene whose pipelines are built.
pub struct Prepared {
    scene: Arc<Show>,
    programs: Programs,
    /// `None` until a picture is asked for.
    renderers: Option<Painters>,
    /// The device that the pipelines belong to.
    gpu: Gpu,
}

impl Engine {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            kernels: Arc::new(Kernels::new(gpu)),
            renderer_cache: Arc::new(PaintersCache::new(gpu, FORMATS)),
            scene_depth: Arc::new(Mutex::new(SceneDepth::new(gpu))),
        }
    }

    /// This context or, if its device is lost, a new one on the device that has replaced it.
    pub fn current(&self) -> Outcome<Self> {
        Ok(if self.gpu.is_known_lost() { Self::new(&self.gpu.renewed()?) } else { self.clone() })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Builds the pipelines that simulate `scene`. Pipelines that a living session already has are reused.
    pub fn prepare(&self, scene: Show) -> Outcome<Prepared> {
        let programs = self.kernels.prepare(&scene)?;
        Ok(Prepared { scene: Arc::new(scene), programs, renderers: None, gpu: self.gpu.clone() })
    }

    /// Builds the pipelines that simulate `scene`, and those that draw it.
    pub fn prepare_to_draw(&self, scene: Show) -> Outcome<Prepared> {
        let (programs, renderers) = on_compiler_threads(|| {
            rayon::join(|| self.kernels.prepare(&scene), || self.renderer_cache.prepare(&scene))
        });
        Ok(Prepared { programs: programs?, renderers: Some(renderers?), scene: Arc::new(scene), gpu: self.gpu.clone() })
    }

    /// Prepares a scene again if its pipelines belong to a device that has been lost.
    pub(super) fn adopt(&self, prepared: Prepared) -> Outcome<Prepared> {
        if prepared.gpu.is(&self.gpu) { Ok(prepared) } else { self.prepare(Arc::unwrap_or_clone(prepared.scene)) }
    }

    /// Allocates the particle pools of a scene.
    pub(super) fn new_simulation(&self, prepared: &Prepared) -> Outcome<Simulation> {
        Simulation::new(&self.kernels, &prepared.scene, &prepared.programs)
    }

    pub(super) fn renderer_cache(&self) -> &Arc<PaintersCache> {
        &self.renderer_cache
    }

    /// The pass that draws the device's one `scene_depth` texture, and that texture. Only the holder of the
    /// lock may draw it or submit ticks that read it.
    pub(super) fn lock_scene_depth(&self) -> (MutexGuard<'_, SceneDepth>, &wgpu::TextureView) {
        (self.scene_depth.lock().unwrap_or_else(PoisonError::into_inner), self.kernels.scene_depth())
    }
}

impl Prepared {
    pub fn show(&self) -> &Show {
        &self.scene
    }

    pub(super) fn shared_scene(&self) -> &Arc<Show> {
        &self.scene
    }

    /// A copy for another run, which builds its own renderers if it draws.
    pub(super) fn without_renderers(&self) -> Self {
        Self { scene: Arc::clone(&self.scene), programs: self.programs.clone(), renderers: None, gpu: self.gpu.clone() }
    }

    /// The GPU resources of the scene's renderers, which the first call builds.
    pub(super) fn renderers(&mut self, context: &Engine) -> Outcome<&mut Painters> {
        Ok(match &mut self.renderers {
            Some(renderers) => renderers,
            unbuilt => unbuilt.insert(context.renderer_cache.prepare(&self.scene)?),
        })
    }
}
