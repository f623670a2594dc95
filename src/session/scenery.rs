//! Chooses the models and the panorama that the stage draws.

use std::sync::Arc;

use crate::{
    effect::{
        cook::DataInterface,
        source::{ClipTime, Environment, Transform},
    },
    engine::runtime::ModelState,
    project::{CompiledScene, PlacedModel},
    stage::{Scenery, StageModel},
};

pub(super) fn reads_scene_depth(compiled: &CompiledScene) -> bool {
    compiled.emitters().any(|emitter| emitter.program.uses(DataInterface::SceneDepth))
}

/// Whether every model has the same pose at the ends of two ticks.
pub(super) fn have_same_poses(a: &[ModelState], b: &[ModelState]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.placement == b.placement && a.clip_time(1.0) == b.clip_time(1.0))
}

/// Returns the scenery at the end of the tick that `states` belong to.
pub(super) fn scenery_at(compiled: &CompiledScene, states: &[ModelState], environment: &Environment) -> Scenery {
    scenery(compiled, environment, |index, placed| posed(placed, states[index].placement, states[index].clip_time(1.0)))
}

pub(super) fn scenery_at_rest(compiled: &CompiledScene) -> Scenery {
    scenery(compiled, &compiled.scene.environment, |_, placed| posed(placed, placed.source.transform, None))
}

fn posed(placed: &PlacedModel, placement: Transform, time: Option<ClipTime>) -> StageModel {
    StageModel { model: Arc::clone(&placed.model), placement: placement.affine(), time }
}

/// The studio's figure, which has no file, comes and goes with the floor that it stands on.
fn scenery(
    compiled: &CompiledScene,
    environment: &Environment,
    pose: impl Fn(usize, &PlacedModel) -> StageModel,
) -> Scenery {
    let is_own = |placed: &PlacedModel| placed.path.is_some();
    let shown =
        compiled.models.iter().enumerate().filter(|(_, placed)| is_own(placed) || environment.floor().is_some());
    Scenery {
        models: shown.map(|(index, placed)| pose(index, placed)).collect(),
        has_own_models: compiled.models.iter().any(is_own),
        panorama: compiled.panorama.as_ref().map(|panorama| Arc::clone(&panorama.texture)),
        is_panorama_hidden: false,
    }
}
