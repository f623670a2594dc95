//! The pipelines of the stage that every picture on one device shares. Each set is built once, when it is first needed.

use std::sync::OnceLock;

use super::{geometry::GeometryPipelines, lighting::LightingPass, post::PostProcessor};
use crate::{effect::cook::on_compiler_threads, engine::gpu::Gpu};

pub struct StagePipelines {
    gpu: Gpu,
    lighting: OnceLock<LightingPass>,
    post: OnceLock<PostProcessor>,
    geometry: OnceLock<GeometryPipelines>,
}

impl StagePipelines {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), lighting: OnceLock::new(), post: OnceLock::new(), geometry: OnceLock::new() }
    }

    /// Builds side by side all that a picture needs, so that a first frame does not build one after another.
    pub fn build(&self, has_floor: bool) {
        let for_every_picture = || rayon::join(|| self.lighting(), || self.post());
        on_compiler_threads(|| rayon::join(for_every_picture, || has_floor.then(|| self.geometry())));
    }

    pub fn lighting(&self) -> &LightingPass {
        self.lighting.get_or_init(|| LightingPass::new(&self.gpu))
    }

    pub fn post(&self) -> &PostProcessor {
        self.post.get_or_init(|| PostProcessor::new(&self.gpu))
    }

    pub fn geometry(&self) -> &GeometryPipelines {
        self.geometry.get_or_init(|| GeometryPipelines::new(&self.gpu))
    }
}
