//! Gives the stage's lights to a renderer that draws particles without the stage.

use glam::UVec2;

use super::{DebugView, Scenery, SceneryCache, StageView, models::PosedModels, sky::Sky};
use crate::{
    Coloring,
    effect::{
        diagnostic::Result,
        source::{Camera, Environment},
    },
};

impl Sky {
    /// Returns the lights of a time of day or of the scenery's panorama. The lights of its models are left out.
    pub fn without_models(
        cache: &SceneryCache,
        camera: Camera,
        environment: Environment,
        scenery: &Scenery,
    ) -> Result<Self> {
        let coloring = &Coloring::default();
        let view = StageView { camera, environment, scenery, size: UVec2::ONE, debug: DebugView::Shaded, coloring };
        Ok(Self::new(&view, &PosedModels::new(&cache.models), cache.panorama(scenery)?.as_deref()))
    }
}
