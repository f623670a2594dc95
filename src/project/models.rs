//! Loads the models and the panorama of a scene.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use rayon::prelude::*;

use super::{CompiledScene, Panorama, PlacedModel, load_context::LoadContext};
use crate::effect::{
    diagnostic::{Checked, Code, ErrorList, Result},
    source::{DeclaredSize, Model, ModelDetail, SceneModel, SpannedName},
};

impl LoadContext<'_> {
    /// Adds the models and the panorama that the scene at `path` names.
    pub(super) fn with_models(&self, compiled: CompiledScene, path: &str) -> Checked<CompiledScene> {
        let (models, panorama) = rayon::join(
            || self.load_models(path, &compiled.scene.models),
            || compiled.scene.panorama.as_ref().map(|name| self.load_panorama(path, name)).transpose(),
        );
        let mut mistakes = ErrorList::default();
        let loaded = mistakes.ok_or_record(models).zip(mistakes.ok_or_record(panorama));
        let (models, panorama) = mistakes.finish(loaded)?;
        Ok(CompiledScene { models, panorama, ..compiled })
    }

    /// Loads each file once, however often the scene at `from` places it.
    fn load_models(&self, from: &str, sources: &[SceneModel]) -> Checked<Vec<PlacedModel>> {
        let assets = self.assets(from, self.random);
        let mut mistakes = ErrorList::default();
        let found = sources.iter().filter_map(|source| {
            let path = assets.require_file(from, &source.file, Code::MeshMissing, Model::EXPECTED_FILE);
            Some((source, mistakes.ok_or_record(path)?))
        });
        let found: Vec<_> = found.collect();
        let files: BTreeMap<_, _> = found.iter().rev().map(|(source, path)| (path, &source.file)).collect();
        // A model by itself is held to the limits as it is read.
        if found.len() > 1 {
            let sizes: Vec<_> =
                files.par_iter().map(|(path, name)| (*path, assets.declared_model_size(path, name))).collect();
            let sizes: HashMap<_, _> =
                sizes.into_iter().filter_map(|(path, size)| Some((path, mistakes.ok_or_record(size)?))).collect();
            let placed = found.iter().filter_map(|(source, path)| Some((sizes.get(path)?, &source.file.span)));
            if mistakes.ok_or_record(DeclaredSize::check_totals(placed)).is_none() || sizes.len() < files.len() {
                return mistakes.finish(None);
            }
        }
        let load =
            |(path, name): (_, _)| (path, assets.load_model(String::as_str(path), name, ModelDetail::Everything));
        let loaded: Vec<_> = files.into_par_iter().map(load).collect();
        let models: HashMap<_, _> =
            loaded.into_iter().filter_map(|(path, model)| Some((path, mistakes.ok_or_record(model)?))).collect();
        let placed = found.iter().filter_map(|(source, path)| {
            let model = Arc::clone(models.get(path)?);
            Some(PlacedModel { source: (*source).clone(), model, path: Some(path.clone()) })
        });
        mistakes.finish(Some(placed.collect()))
    }

    fn load_panorama(&self, from: &str, name: &SpannedName) -> Result<Panorama> {
        let assets = self.assets(from, self.random);
        let path = assets.require_file(from, name, Code::TextureInvalid, "an HDR or EXR panorama")?;
        Ok(Panorama { texture: assets.texture(from, name, None, Some(true))?, path })
    }
}
