//! What all sessions on one device share, and the pipelines that one show needs.

use std::sync::{Arc, Mutex};

use crate::{
    cook::on_compiler_threads,
    diagnostic::Outcome,
    engine::draw::{Painters, PaintersCache},
    gpu::Gpu,
    project::Show,
    sim::{Kernels, Programs},
    stage::{FORMATS, SceneDepth},
};

/// Clones share their caches, so one thread can prepare what another plays.
#[derive(Clone)]
pub struct Engine {
    gpu: Gpu,
    pub(super) kernels: Arc<Kernels>,
    pub(super) painters: Arc<PaintersCache>,
    /// Whoever holds it may draw the one `scene_depth` texture, and submit ticks that read it.
    pub(super) scene_depth: Arc<Mutex<SceneDepth>>,
}

/// A show whose pipelines are built.
pub struct Prepared {
    pub(super) show: Arc<Show>,
    pub(super) programs: Programs,
    /// `None` until a picture is asked for.
    pub(super) painters: Option<Painters>,
    pub(super) gpu: Gpu,
}

impl Engine {
    pub fn new(gpu: &Gpu) -> Self {
        let painters = Arc::new(PaintersCache::new(gpu, FORMATS));
        let scene_depth = Arc::new(Mutex::new(SceneDepth::new(gpu)));
        Self { gpu: gpu.clone(), kernels: Arc::new(Kernels::new(gpu)), painters, scene_depth }
    }

    /// This engine or, if its device is lost, one on the device that has replaced it.
    pub fn current(&self) -> Outcome<Self> {
        Ok(if self.gpu().is_known_lost() { Self::new(&self.gpu().renewed()?) } else { self.clone() })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Builds what simulating `show` needs. It builds again only what no living session has.
    pub fn prepare(&self, show: Show) -> Outcome<Prepared> {
        Ok(Prepared {
            programs: self.kernels.prepare(&show)?,
            show: Arc::new(show),
            painters: None,
            gpu: self.gpu().clone(),
        })
    }

    /// The same show for this engine's device, which is another after a loss.
    pub(super) fn adopt(&self, prepared: Prepared) -> Outcome<Prepared> {
        if prepared.gpu.is(self.gpu()) { Ok(prepared) } else { self.prepare(Arc::unwrap_or_clone(prepared.show)) }
    }

    /// Like [`Engine::prepare`], and builds what drawing it needs too.
    pub fn prepare_to_draw(&self, show: Show) -> Outcome<Prepared> {
        let (programs, painters) =
            on_compiler_threads(|| rayon::join(|| self.kernels.prepare(&show), || self.painters.prepare(&show)));
        Ok(Prepared { programs: programs?, painters: Some(painters?), show: Arc::new(show), gpu: self.gpu().clone() })
    }
}

impl Prepared {
    pub fn show(&self) -> &Show {
        &self.show
    }
}
