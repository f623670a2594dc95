//! The state that all steps of one load share, and the caches that carry over from one load to the next.

use std::{
    collections::BTreeSet,
    sync::{Arc, OnceLock},
};

use super::{
    file_hashes::FileHashes,
    folder::Folder,
    forgeax::{Catalog, PackCache},
    model_files::ModelCache,
    paths::{PACK, has_suffix, split_asset},
};
use crate::effect::{
    cook::{Cache, Cook},
    source::{Mesh, RandomSettings, Texture, VectorGrid},
};

/// The results that one load keeps for the next: cooked shaders, decoded assets and parsed packs.
#[derive(Default)]
pub struct Caches {
    pub(super) cook: Cook,
    pub(super) assets: AssetCaches,
    pub(super) file_hashes: FileHashes,
    packs: PackCache,
}

/// Caches of decoded assets, keyed by content hash, so that a reload decodes only the files that have changed.
#[derive(Default)]
pub struct AssetCaches {
    pub(super) textures: Cache<Texture>,
    pub(super) meshes: Cache<Mesh>,
    pub(super) models: ModelCache,
    pub(super) grids: Cache<VectorGrid>,
}

/// A WGSL file that other modules can import.
#[derive(Clone)]
pub struct SharedModule {
    /// The name by which other modules import the file.
    pub import_path: String,
    /// The file's path relative to the project root.
    pub path: String,
}

/// The state of one load of one folder.
pub struct LoadContext<'a> {
    pub caches: &'a Caches,
    pub folder: &'a Folder,
    /// While a preset or a cooked program is being loaded, this is the project that plays it, whose library copies
    /// are used.
    pub outer_folder: Option<&'a Folder>,
    /// Overrides the random numbers and the schedule arithmetic that a scene specifies.
    pub random: RandomSettings,
    /// The mesh of the player that effects are cooked for, if that player has one.
    pub player_mesh: Option<Arc<Mesh>>,
    /// The importable modules under the root, which are listed on first use.
    pub shared_modules: OnceLock<Vec<SharedModule>>,
    /// The index of packs, which is built on first use.
    catalog: OnceLock<Catalog<'a>>,
    /// Packs that are referred to explicitly, but that the search of the root does not find.
    pub unlisted_packs: Vec<String>,
}

impl<'a> LoadContext<'a> {
    pub fn new(caches: &'a Caches, folder: &'a Folder, random: RandomSettings) -> Self {
        Self {
            caches,
            folder,
            outer_folder: None,
            random,
            player_mesh: None,
            shared_modules: OnceLock::new(),
            catalog: OnceLock::new(),
            unlisted_packs: Vec::new(),
        }
    }

    /// Returns a load whose catalog also includes the packs of `entries`, even if the search of the root does not
    /// find them.
    pub fn with_packs_of<'b>(self, entries: impl IntoIterator<Item = &'b String>) -> Self {
        let packs = entries.into_iter().map(|entry| split_asset(entry).0).filter(|path| has_suffix(path, PACK));
        let mut packs: BTreeSet<_> = packs.collect();
        packs.retain(|pack| self.folder.with_suffix(PACK).all(|listed| listed != *pack));
        Self { unlisted_packs: packs.into_iter().map(str::to_owned).collect(), catalog: OnceLock::new(), ..self }
    }

    pub fn catalog(&self) -> &Catalog<'a> {
        self.catalog.get_or_init(|| Catalog::new(self.folder, &self.caches.packs, &self.unlisted_packs))
    }

    /// Starts a load of another folder with the same caches and settings.
    pub(super) fn for_folder<'b>(&'b self, folder: &'b Folder) -> LoadContext<'b> {
        LoadContext { player_mesh: self.player_mesh.clone(), ..LoadContext::new(self.caches, folder, self.random) }
    }

    /// Starts a load of files that are embedded in this project, such as those of a preset or a cooked program.
    pub(super) fn for_embedded_folder<'b>(&'b self, folder: &'b Folder) -> LoadContext<'b> {
        LoadContext { outer_folder: Some(self.outer_folder.unwrap_or(self.folder)), ..self.for_folder(folder) }
    }
}
