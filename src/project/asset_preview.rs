//! Loads one image or mesh by itself, as a file would name it, so that the window can show a thumbnail of it.

use std::sync::Arc;

use super::{
    Folder,
    assets::Assets,
    load_context::{Caches, LoadContext},
};
use crate::effect::{
    diagnostic::{Result, SourceFile},
    source::{Mesh, ModelDetail, SpannedName, Texture},
};

impl Folder {
    /// Loads the image that `name` refers to in the file `from`.
    pub fn load_image(&self, from: &str, name: &str) -> Result<Arc<Texture>> {
        self.load_alone(from, name, |assets, name| assets.texture(from, name, None, None))
    }

    /// Loads the shape of the mesh that `name` refers to in the file `from`.
    pub fn load_mesh(&self, from: &str, name: &str) -> Result<Arc<Mesh>> {
        self.load_alone(from, name, |assets, name| assets.load_mesh(from, name, ModelDetail::Shape))
    }

    fn load_alone<T>(&self, from: &str, name: &str, load: impl FnOnce(&Assets<'_, '_>, &SpannedName) -> T) -> T {
        let name = SpannedName { name: name.to_owned(), span: SourceFile::new(self.display(from), "").span(0..0) };
        let caches = Caches::default();
        load(&LoadContext::new(&caches, self, Default::default()).assets(from, Default::default()), &name)
    }
}
