//! Loads the models and the panorama of a scene.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use rayon::prelude::*;

use super::{CompiledScene, Panorama, PlacedModel, load_context::LoadContext};
use crate::effect::{
    diagnostic::{Checked, Code, ErrorList, Result},
    source::{Model, ModelDetail, PbrMaterial, SceneModel, SpannedName, limits},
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
        let load =
            |(path, name): (_, _)| (path, assets.load_model(String::as_str(path), name, ModelDetail::Everything));
        let loaded: Vec<_> = files.into_par_iter().map(load).collect();
        let models: HashMap<_, _> =
            loaded.into_iter().filter_map(|(path, model)| Some((path, mistakes.ok_or_record(model)?))).collect();
        let placed = found.iter().filter_map(|(source, path)| {
            let model = Arc::clone(models.get(path)?);
            Some(PlacedModel { source: (*source).clone(), model, path: Some(path.clone()) })
        });
        let placed: Vec<_> = placed.collect();
        mistakes.ok_or_record(check_totals(&placed));
        mistakes.finish(Some(placed))
    }

    fn load_panorama(&self, from: &str, name: &SpannedName) -> Result<Panorama> {
        let assets = self.assets(from, self.random);
        let path = assets.require_file(from, name, Code::TextureInvalid, "an HDR or EXR panorama")?;
        Ok(Panorama { texture: assets.texture(from, name, None, Some(true))?, path })
    }
}

/// Holds all of a scene's models together to the limits that each has by itself. The error points at the one that
/// goes past.
fn check_totals(models: &[PlacedModel]) -> Result<()> {
    let (mut triangles, mut texels, mut textures) = (0, 0, std::collections::HashSet::new());
    for PlacedModel { source, model, .. } in models {
        triangles += model.triangle_count();
        limits::MODEL_TRIANGLES.check(triangles, &source.file.span)?;
        let maps = model.materials.iter().flat_map(PbrMaterial::maps);
        let new_maps = maps.filter(|map| textures.insert(Arc::as_ptr(&map.texture)));
        texels += new_maps.map(|map| map.texture.size.element_product() as usize).sum::<usize>();
        limits::TEXTURE_MEBIBYTES.check(limits::texture_mebibytes(texels), &source.file.span)?;
    }
    Ok(())
}
