//! An index of the ForgeaX packs under a project root, which resolves GUIDs to assets.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use super::{scripts, stock};
use crate::{
    effect::{
        diagnostic::{Checked, Code, Diagnostic, Result, did_you_mean},
        source::{AssetKind, ImageImport, PROJECT_FILE, Pack, PackAsset, ProjectFile, SpannedName, limits},
    },
    project::{
        Folder,
        errors::effect_unavailable,
        paths::{PACK, file_name, parent, split_asset},
    },
};

/// Caches the last parse of each pack, so that a reload parses only the packs that have changed.
#[derive(Default)]
pub struct PackCache(Mutex<HashMap<String, PackFile>>);

/// A pack file with the result of parsing it.
#[derive(Clone)]
struct PackFile {
    path: String,
    bytes: Arc<[u8]>,
    pack: Result<Arc<Pack>>,
}

/// Locates an asset in the catalog.
#[derive(Clone, Copy)]
struct AssetIndex {
    /// The index into the catalog's packs.
    pack: usize,
    /// The index into that pack's assets.
    asset: usize,
}

/// An index of the import sidecars of the project's images.
#[derive(Default)]
struct Sidecars {
    /// The path of the sidecar that declares each GUID.
    paths: HashMap<String, String>,
    /// The errors of the sidecars that cannot be read.
    errors: Vec<Diagnostic>,
}

/// A pack that cannot be read or parsed.
pub struct BrokenPack<'a> {
    pub path: &'a str,
    pub error: &'a Diagnostic,
    /// Whether the pack's text suggests that it contains effects.
    pub has_effects: bool,
}

/// The packs and image sidecars of a project, indexed by GUID.
pub struct Catalog<'a> {
    folder: &'a Folder,
    packs: Vec<PackFile>,
    /// The assets that have each GUID. Several packs may use the same GUID.
    assets: HashMap<String, Vec<AssetIndex>>,
    /// The image sidecars, which are indexed on first use.
    sidecars: OnceLock<Sidecars>,
}

/// The source of the asset that a GUID resolves to.
pub(super) enum AssetSource<'a> {
    Packed(&'a PackAsset),
    Builtin(String),
    /// A file, by its path relative to the root, with the import settings of its sidecar if it has one.
    File(SpannedName, Option<ImageImport>),
}

impl<'a> Catalog<'a> {
    /// Indexes the packs under the root, and also the `unlisted` packs, which the search of the root does not find.
    pub fn new(folder: &'a Folder, cache: &PackCache, unlisted: &[String]) -> Self {
        let mut cache = cache.0.lock().unwrap_or_else(PoisonError::into_inner);
        let packs = folder.with_suffix(PACK).chain(unlisted.iter().map(String::as_str)).map(|path| {
            let bytes = match folder.peek(path, limits::PACK_BYTES) {
                Ok(bytes) => bytes,
                Err(error) => return PackFile { path: path.to_owned(), bytes: Arc::default(), pack: Err(error) },
            };
            let pack = match cache.get(&folder.display(path)) {
                Some(old) if old.bytes == bytes => old.pack.clone(),
                _ => folder.decode(path, &bytes).and_then(|file| Pack::parse(&file)).map(Arc::new),
            };
            let pack_file = PackFile { path: path.to_owned(), bytes, pack };
            cache.insert(folder.display(path), pack_file.clone());
            pack_file
        });
        let packs: Vec<_> = packs.collect();
        let mut assets: HashMap<_, Vec<_>> = HashMap::new();
        for (pack_index, pack_file) in packs.iter().enumerate() {
            for (asset_index, asset) in pack_file.pack.iter().flat_map(|pack| &pack.assets).enumerate() {
                assets.entry(asset.guid.clone()).or_default().push(AssetIndex { pack: pack_index, asset: asset_index });
            }
        }
        Self { folder, packs, assets, sidecars: OnceLock::new() }
    }

    /// Iterates over all effects in the packs, each with its entry name `PACK#LABEL`.
    pub fn effects(&self) -> impl Iterator<Item = (String, &PackAsset)> {
        let packs = self.packs.iter().filter_map(|pack_file| Some((&pack_file.path, pack_file.pack.as_ref().ok()?)));
        packs.flat_map(|(path, pack)| pack.effects().map(move |asset| (format!("{path}#{}", asset.label), asset)))
    }

    /// Iterates over the packs that cannot be read or parsed.
    pub fn broken_packs(&self) -> impl Iterator<Item = BrokenPack<'_>> {
        let has_effects = |pack_file: &PackFile| String::from_utf8_lossy(&pack_file.bytes).contains("particle-effect");
        self.packs.iter().filter_map(move |pack_file| {
            Some(BrokenPack {
                path: &pack_file.path,
                error: pack_file.pack.as_ref().err()?,
                has_effects: has_effects(pack_file),
            })
        })
    }

    /// Records a pack as a dependency of the load, and returns its contents.
    fn use_pack<'b>(&self, pack_file: &'b PackFile) -> Result<&'b Pack> {
        self.folder.record_dependency(&pack_file.path, &pack_file.bytes);
        pack_file.pack.as_deref().map_err(Clone::clone)
    }

    /// Finds the effect that `PACK#NAME` refers to, or the pack's only effect if `entry` has no name.
    pub fn effect(&self, entry: &str) -> Result<&PackAsset> {
        let (path, name) = split_asset(entry);
        let pack_file = self.packs.iter().find(|pack_file| pack_file.path == path);
        let pack_file = pack_file.ok_or_else(|| {
            effect_unavailable(format!("there is no pack `{}`", self.folder.display(path)), "check its name")
        })?;
        let effects: Vec<_> = self.use_pack(pack_file)?.effects().collect();
        let pack_name = self.folder.display(path);
        let labels = effects.iter().map(|asset| &*asset.label);
        let found = match (name, &effects[..]) {
            (None, [only]) => Ok(*only),
            (_, []) => Err(effect_unavailable(
                format!("`{pack_name}` holds no particle effect"),
                "open its folder to see the effects that use it",
            )
            .with("unused", true)),
            (None, [first, ..]) => {
                let hint = format!("name one, as in `{}#{}`", file_name(path), first.label);
                Err(effect_unavailable(format!("`{pack_name}` holds {} effects", effects.len()), hint))
            }
            (Some(name), _) => {
                let found = effects
                    .iter()
                    .find(|asset| asset.label == name)
                    .or_else(|| effects.iter().find(|asset| asset.has_name(name)));
                found.copied().ok_or_else(|| {
                    effect_unavailable(format!("`{pack_name}` has no effect `{name}`"), did_you_mean(name, labels))
                })
            }
        };
        found.inspect(|asset| self.folder.usage().record_entry(path, &asset.pointer))
    }

    /// Resolves a GUID that is written in the file `from`. The sources are tried in this order: the nearest pack
    /// that has the GUID, the user's mappings, ForgeaX's stock assets, and image sidecars.
    pub(super) fn find(
        &self,
        from: &str,
        name: &SpannedName,
        kind: AssetKind,
        warnings: &mut Vec<Diagnostic>,
    ) -> Checked<Option<AssetSource<'_>>> {
        let guid = name.name.to_lowercase();
        let from = split_asset(from).0;
        let candidates =
            self.assets.get(&guid).into_iter().flatten().map(|index| (&self.packs[index.pack], index.asset));
        let mut packed: Vec<_> = candidates
            .filter_map(|(pack_file, asset_index)| {
                Some((pack_file, &pack_file.pack.as_ref().ok()?.assets[asset_index]))
            })
            .collect();
        packed.retain(|(_, asset)| asset.kind == kind);
        packed.sort_by_key(|(pack_file, _)| (pack_file.path != from, parent(&pack_file.path) != parent(from)));
        if let [(pack_file, asset), others @ ..] = &packed[..] {
            let text = |asset: &PackAsset| {
                asset.payload.as_ref().ok().map(|span| span.text().split_whitespace().collect::<String>())
            };
            if let Some((other, _)) =
                others.iter().find(|(_, other)| pack_file.path != from && text(other) != text(asset))
            {
                let [used, other] = [pack_file, other].map(|file| self.folder.display(&file.path));
                let message = format!("`{used}` and `{other}` have different assets with this GUID; the first is used");
                let ambiguity =
                    Diagnostic::new(Code::GuidAmbiguous, message, "one asset for each GUID", "remove the copy");
                warnings.push(ambiguity.warning().at(&name.span));
            }
            self.folder.usage().record_entry(&pack_file.path, &asset.pointer);
            self.folder.usage().record_guid(&guid);
            self.use_pack(pack_file)?;
            return Ok(Some(AssetSource::Packed(asset)));
        }
        let found =
            match self.find_in_guid_maps(from, &guid)?.or_else(|| stock::builtin_of(&guid).map(AssetSource::Builtin)) {
                None => self.find_in_sidecars(&guid, name)?,
                found => found,
            };
        Ok(found.inspect(|_| self.folder.usage().record_guid(&guid)))
    }

    /// Looks a GUID up in the mappings of the project files, starting with the file nearest above `from`.
    fn find_in_guid_maps(&self, from: &str, guid: &str) -> Checked<Option<AssetSource<'_>>> {
        let mut paths: Vec<_> =
            self.folder.with_suffix(PROJECT_FILE).filter(|path| file_name(path) == PROJECT_FILE).collect();
        paths.sort_by_key(|path| (!from.starts_with(parent(path)), std::cmp::Reverse(path.len())));
        for path in paths {
            self.folder.usage().record_entry(path, guid);
            match ProjectFile::parse(&self.folder.text(path)?)?.substitute_for(guid) {
                Some(target) if target.name.starts_with("builtin:") => {
                    return Ok(Some(AssetSource::Builtin(target.name.clone())));
                }
                Some(target) => {
                    return Ok(Some(AssetSource::File(
                        SpannedName { name: self.folder.resolve_path(path, &target.name), ..target.clone() },
                        None,
                    )));
                }
                None => {}
            }
        }
        Ok(None)
    }

    /// Looks a GUID up in the import sidecars of the project's images.
    fn find_in_sidecars(&self, guid: &str, name: &SpannedName) -> Result<Option<AssetSource<'_>>> {
        let sidecars = self.sidecars.get_or_init(|| {
            let guids =
                |path| ImageImport::guids(&self.folder.decode(path, &self.folder.peek(path, limits::TEXT_BYTES)?)?);
            let mut sidecars = Sidecars::default();
            for path in self.folder.with_suffix(ImageImport::SUFFIX) {
                match guids(path) {
                    Ok(guids) => sidecars.paths.extend(guids.into_iter().map(|guid| (guid, path.to_owned()))),
                    Err(error) => sidecars.errors.push(error),
                }
            }
            sidecars
        });
        let Some(path) = sidecars.paths.get(guid) else { return Ok(None) };
        let import = ImageImport::parse(&self.folder.text(path)?)?;
        let default_image = &path[..path.len() - ImageImport::SUFFIX.len()];
        let source = import
            .source
            .as_ref()
            .map(|source| self.folder.resolve_path(path, &source.name))
            .filter(|source| self.folder.exists(source) || !self.folder.exists(default_image));
        if source.is_none() {
            self.folder.usage().record_reference(path, file_name(default_image), default_image, false);
        }
        Ok(Some(AssetSource::File(
            SpannedName { name: source.unwrap_or(default_image.to_owned()), span: name.span.clone() },
            Some(import),
        )))
    }

    /// Builds the error for a GUID that does not resolve, with its most likely cause. `fallback` is a clause that
    /// says what is used instead.
    pub(super) fn missing_asset_error(
        &self,
        SpannedName { name, span }: &SpannedName,
        kind: AssetKind,
        code: Code,
        fallback: &str,
    ) -> Diagnostic {
        let guid = name.to_lowercase();
        let other_kind = self
            .assets
            .get(&guid)
            .and_then(|found| Some(self.packs[found[0].pack].pack.as_ref().ok()?.assets[found[0].asset].kind));
        let sidecar_errors = self
            .sidecars
            .get()
            .into_iter()
            .flat_map(|sidecars| &sidecars.errors)
            .filter(|_| kind == AssetKind::Texture);
        let broken = sidecar_errors.chain(self.broken_packs().map(|pack| pack.error)).next().map(|error| {
            let location = error.span.as_ref().map(|span| format!("{span}: ")).unwrap_or_default();
            format!("it may be in a file that cannot be read ({location}{}; {})", error.message, error.hint)
        });
        let other_kind = other_kind.map(|other_kind| format!("that is the GUID of a {other_kind}"));
        let cause = other_kind
            .or_else(|| scripts::describe_generating_script(self.folder, &guid))
            .or(broken)
            .or_else(|| scripts::describe_candidate_scripts(self.folder));
        let causes = cause.map(|cause| format!("; {cause}")).unwrap_or_default();
        let message = format!("no pack has the {} `{name}`{fallback}{causes}", kind.to_string().replace('-', " "));
        let hint = format!("map it to a file or a built-in, in the Problems panel or in `{PROJECT_FILE}`");
        Diagnostic::new(code, message, "a GUID of this project", hint)
            .at(span)
            .with("guid", guid)
            .with("assetKind", kind.to_string())
    }
}
