//! Loads the models and the panorama of a scene.

use super::{CompiledScene, Panorama, load_context::LoadContext};
use crate::effect::{
    diagnostic::{Checked, Code, Result},
    source::SpannedName,
};

impl LoadContext<'_> {
    /// Adds the models and the panorama that the scene at `path` names.
    pub(super) fn with_models(&self, compiled: CompiledScene, path: &str) -> Checked<CompiledScene> {
        let panorama = compiled.scene.panorama.as_ref().map(|name| self.load_panorama(path, name)).transpose()?;
        Ok(CompiledScene { panorama, ..compiled })
    }

    fn load_panorama(&self, from: &str, name: &SpannedName) -> Result<Panorama> {
        let assets = self.assets(from, self.random);
        let path = assets.require_file(from, name, Code::TextureInvalid, "an HDR or EXR panorama")?;
        Ok(Panorama { texture: assets.texture(from, name, None, Some(true))?, path })
    }
}
