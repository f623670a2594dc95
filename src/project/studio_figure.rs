//! Puts the studio's figure among the models of a compiled scene.

use super::{CompiledScene, PlacedModel};
use crate::effect::source::{SceneModel, figure};

impl CompiledScene {
    /// Stands the figure on the scene's floor, or at height 0 if it has none. It is the last model, so a model of the
    /// scene's own with the same id is found first.
    pub(super) fn with_studio_figure(mut self) -> Self {
        let transform = figure::placement(self.scene.environment.floor_height.unwrap_or(0.0));
        let source = SceneModel { transform, ..SceneModel::new(SceneModel::FIGURE_ID, "builtin:figure") };
        self.models.retain(|placed| placed.path.is_some());
        self.models.push(PlacedModel { source, model: figure::model(), path: None });
        self
    }
}
