//! The models of a compiled scene, and the look-up of the models, nodes and clips that the scene names.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::CompiledScene;
use crate::effect::source::{Model, SceneModel, Texture};

/// A model of a scene, once it is loaded.
#[derive(Clone, Debug)]
pub struct PlacedModel {
    /// Its id, its placement and its first clip.
    pub source: SceneModel,
    /// Placements of one file share the model, and so do reloads that leave its files unchanged.
    pub model: Arc<Model>,
    /// The path of its file from the project root. A built-in model has none.
    pub path: Option<String>,
}

/// The image that a scene's `environment` names: an equirectangular view of all directions, in linear light.
#[derive(Clone, Debug)]
pub struct Panorama {
    /// Reloads that leave the file unchanged share the texture.
    pub texture: Arc<Texture>,
    /// The path of its file from the project root.
    pub path: String,
}

/// What a player is attached to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AttachPoint {
    /// An index into [`CompiledScene::models`].
    pub model: usize,
    /// An index into that model's nodes, or `None` for the model's origin.
    pub node: Option<usize>,
}

impl CompiledScene {
    /// Returns the index in [`Self::models`] of the model with this id.
    pub fn find_model(&self, id: &str) -> Option<usize> {
        self.models.iter().position(|placed| placed.source.id == id)
    }

    /// Returns the size in bytes of each model's file with its buffers and textures, and of the panorama, by path.
    pub fn scenery_sizes(&self) -> BTreeMap<&str, usize> {
        let size_of = |path| {
            let files: BTreeSet<_> = self.usage.targets_of(path).chain([path]).collect();
            (path, files.into_iter().filter_map(|file| self.sources.get(file)).map(|bytes| bytes.len()).sum())
        };
        let models = self.models.iter().filter_map(|placed| placed.path.as_deref());
        models.chain(self.panorama.iter().map(|panorama| &*panorama.path)).map(size_of).collect()
    }

    /// Resolves the `attach` of the player with this index. A player whose node is missing follows the model's origin.
    pub fn attach_point_of(&self, player: usize) -> Option<AttachPoint> {
        let attachment = self.scene.players.get(player)?.attach.as_ref()?;
        let model = self.find_model(&attachment.model.name)?;
        let node = attachment.node.as_ref().and_then(|node| self.models[model].model.find_node(&node.name));
        Some(AttachPoint { model, node })
    }

    /// Returns the index of the model that a player emits from: its `surface`, else the model that it is attached to,
    /// else the studio's figure.
    pub fn surface_of(&self, player: usize) -> Option<usize> {
        let player = self.scene.players.get(player)?;
        let named = player.surface.as_ref().or(player.attach.as_ref().map(|attachment| &attachment.model));
        self.find_model(named.map_or(SceneModel::FIGURE_ID, |id| &id.name))
    }
}
