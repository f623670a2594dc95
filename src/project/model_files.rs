//! Loads a model file with its buffers and images, and keeps the result for as long as none of them changes.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak},
};

use super::{
    assets::Assets,
    file_hashes::is_same_content,
    packing::last_component,
    paths::{IMAGES, file_name, has_suffix, parent, resolve_relative},
};
use crate::effect::{
    cook::fingerprint,
    diagnostic::{Code, Diagnostic, Result, closest, list_choices},
    source::{ColorSpace, DeclaredSize, Model, ModelDetail, ModelFile, ModelFiles, SpannedName, Texture},
};

/// A file that a model names.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Companion {
    Buffer(String),
    MaterialLibrary(String),
    /// Its name, and the material library that has that name, unless the model has.
    Image(String, Option<String>),
}

/// The content of each file that a model names, or `None` if it could not be read.
type Companions = BTreeMap<Companion, Option<Arc<[u8]>>>;

/// A decoded model, and the contents that it was decoded from.
#[derive(Clone)]
struct CachedModel {
    model: Weak<Model>,
    size: DeclaredSize,
    bytes: Arc<[u8]>,
    companions: Companions,
}

/// The models that something still uses, by their paths.
#[derive(Default)]
pub struct ModelCache(Mutex<HashMap<(String, ModelDetail), CachedModel>>);

impl ModelCache {
    fn live_entries(&self) -> MutexGuard<'_, HashMap<(String, ModelDetail), CachedModel>> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        entries.retain(|_, cached| cached.model.strong_count() > 0);
        entries
    }
}

/// Reads the files that one model names, and remembers them.
struct CompanionReader<'a, 'b> {
    assets: &'a Assets<'a, 'b>,
    /// The path of the model, and the reference that led to it.
    path: &'a str,
    name: &'a SpannedName,
    read: Mutex<Companions>,
}

impl CompanionReader<'_, '_> {
    fn companions(&self) -> MutexGuard<'_, Companions> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read(&self, companion: Companion) -> Result<Arc<[u8]>> {
        let path = match &companion {
            Companion::Buffer(name) => Ok(self.assets.folder.resolve_path(self.path, name)),
            Companion::MaterialLibrary(name) => self.find_library(name),
            Companion::Image(name, None) => self.find_image(self.path, name),
            Companion::Image(name, Some(library)) => {
                self.find_library(library).and_then(|from| self.find_image(&from, name))
            }
        };
        let bytes = path.and_then(|path| self.assets.folder.bytes(&path)).map_err(|error| error.or_at(&self.name.span));
        self.companions().insert(companion, bytes.as_ref().ok().cloned());
        bytes
    }

    /// Finds an MTL file at its path or beside the model. No other kind of file is read, since it would end up in repros.
    fn find_library(&self, name: &str) -> Result<String> {
        let folder = self.assets.folder;
        let places = || [folder.resolve_path(self.path, name), resolve_relative(self.path, last_component(name))];
        let path = has_suffix(name, ".mtl").then(places).into_iter().flatten().find(|path| folder.exists(path));
        let path = path.ok_or_else(|| {
            let message = format!("there is no MTL file `{name}`");
            Diagnostic::new(Code::MaterialMissing, message, "the file that `mtllib` names", "copy it beside the model")
        })?;
        folder.usage().record_reference(self.path, name, &path, false);
        Ok(path)
    }

    /// Finds an image that the file `from` names: at its path or, because exporters write the paths of the artist's
    /// machine, by its file name in the folders where textures are usually kept.
    fn find_image(&self, from: &str, name: &str) -> Result<String> {
        let (folder, image) = (self.assets.folder, last_component(name));
        let is_image = |path: &str| IMAGES.iter().any(|suffix| has_suffix(path, suffix));
        // A model plays without a texture that fails, so any other file that it named would end up in its repros.
        if !is_image(image) {
            let message = format!("`{image}` is not in a format that can be read");
            let hint = "convert it to PNG, and export the model again";
            return Err(Diagnostic::new(Code::TextureInvalid, message, Texture::EXPECTED_FILE, hint));
        }
        let model = file_name(self.path);
        let extracted = format!("{}.fbm/", model.rsplit_once('.').map_or(model, |(stem, _)| stem));
        let usual = ["", "textures/", "Textures/", &extracted]
            .map(|place| resolve_relative(self.path, &format!("{place}{image}")));
        let written = folder.resolve_path(from, name);
        if let Some(path) = std::iter::once(&written).chain(&usual).find(|path| folder.exists(path)) {
            folder.usage().record_reference(from, name, path, false);
            return Ok(path.clone());
        }
        let nearby = usual.iter().chain(Some(&written).filter(|path| parent(path).starts_with(parent(self.path))));
        let mut present: Vec<_> = nearby.flat_map(|path| folder.siblings(path)).filter(|path| is_image(path)).collect();
        present.sort();
        present.dedup();
        let present: Vec<_> = present.iter().map(|path| file_name(path)).collect();
        let hint = match closest(image, present.iter().copied()) {
            Some(nearest) => {
                format!("rename `{nearest}` if that is the one; the images there are {}", list_choices(&present))
            }
            None if present.is_empty() => {
                "copy it beside the model, or export the model with its textures embedded".into()
            }
            None => format!("copy it beside the model; the images there are {}", list_choices(&present)),
        };
        Err(Diagnostic::new(Code::TextureMissing, format!("there is no file `{name}`"), Texture::EXPECTED_FILE, hint))
    }

    /// Returns the cached model and its size, unless one of its files now has other contents.
    fn reuse(&self, bytes: &Arc<[u8]>, detail: ModelDetail) -> Option<(Arc<Model>, DeclaredSize)> {
        let cache = &self.assets.load.caches.assets.models;
        let cached = cache.live_entries().get(&(self.path.to_owned(), detail)).cloned()?;
        let is_unchanged =
            |(companion, before): (&Companion, &Option<Arc<[u8]>>)| match (self.read(companion.clone()), before) {
                (Ok(now), Some(before)) => is_same_content(&now, before),
                (now, before) => now.is_err() && before.is_none(),
            };
        let model = cached.model.upgrade().filter(|_| is_same_content(bytes, &cached.bytes))?;
        cached.companions.iter().all(is_unchanged).then_some((model, cached.size))
    }

    fn decode(&self, bytes: &Arc<[u8]>, detail: ModelDetail) -> Result<(Arc<Model>, DeclaredSize)> {
        self.companions().clear();
        let folder = self.assets.folder;
        // A large file takes a while to hash, so that is done beside the decoding.
        let file_hash = LazyLock::new(|| self.assets.load.caches.file_hashes.hash(self.path, bytes));
        let hash = || {
            let companions = self.companions();
            let hashes = companions.values().map(|bytes| bytes.as_ref().map(|bytes| folder.fingerprint_of(bytes)));
            let own = [file_hash.clone(), format!("{detail:?}")];
            fingerprint(own.into_iter().chain(hashes.map(Option::unwrap_or_default)))
        };
        let file = ModelFile { bytes, name: self.name, detail, files: self };
        rayon::join(|| file.read(hash), || LazyLock::force(&file_hash)).0.map(|(model, size)| (Arc::new(model), size))
    }
}

impl ModelFiles for CompanionReader<'_, '_> {
    fn buffer(&self, name: &str) -> Result<Arc<[u8]>> {
        self.read(Companion::Buffer(name.to_owned()))
    }

    fn material_library(&self, name: &str) -> Result<Arc<[u8]>> {
        self.read(Companion::MaterialLibrary(name.to_owned()))
    }

    fn image(&self, name: &str, library: Option<&str>) -> Result<Arc<[u8]>> {
        self.read(Companion::Image(name.to_owned(), library.map(str::to_owned)))
    }

    fn texture(
        &self,
        bytes: &Arc<[u8]>,
        name: &SpannedName,
        space: Option<ColorSpace>,
        premultiplied: Option<bool>,
    ) -> Result<Arc<Texture>> {
        self.assets.decode_texture(bytes, name, space, premultiplied)
    }
}

impl Assets<'_, '_> {
    /// Measures a scene's model, which is not decoded for that.
    pub(super) fn declared_model_size(&self, path: &str, name: &SpannedName) -> Result<DeclaredSize> {
        let (bytes, detail) = (self.bytes(path, name)?, ModelDetail::Everything);
        let reader = CompanionReader { assets: self, path, name, read: Mutex::default() };
        match reader.reuse(&bytes, detail) {
            Some((_, size)) => Ok(size),
            None => ModelFile { bytes: &bytes, name, detail, files: &reader }.declared_size(),
        }
    }

    /// Loads the model at `path`, to which the reference `name` has led.
    pub(super) fn load_model(&self, path: &str, name: &SpannedName, detail: ModelDetail) -> Result<Arc<Model>> {
        let bytes = self.bytes(path, name)?;
        let reader = CompanionReader { assets: self, path, name, read: Mutex::default() };
        let (model, size) = reader.reuse(&bytes, detail).map_or_else(|| reader.decode(&bytes, detail), Ok)?;
        // The entry that is replaced may be all that holds the contents for which the hash is known.
        self.load.caches.file_hashes.hash(path, &bytes);
        let cached =
            CachedModel { model: Arc::downgrade(&model), size, bytes, companions: reader.companions().clone() };
        self.load.caches.assets.models.live_entries().insert((path.to_owned(), detail), cached);
        Ok(model)
    }
}
