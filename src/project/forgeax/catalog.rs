//! Every pack under a root, and where each GUID leads.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use super::{scripts, stock};
use crate::{
    diagnostic::{Checked, Code, Diagnostic, Outcome, did_you_mean},
    project::{
        Folder,
        load::unavailable,
        paths::{PACK, file_name, parent, split_asset},
    },
    source::{AssetKind, GuidMap, ImageImport, Named, PROJECT_FILE, Pack, PackAsset, limits},
};

/// The last parse of each pack, so that a reload parses only those that have changed.
#[derive(Default)]
pub struct Packs(Mutex<HashMap<String, Listed>>);

#[derive(Clone)]
struct Listed {
    path: String,
    bytes: Arc<[u8]>,
    pack: Outcome<Arc<Pack>>,
}

pub struct Catalog<'a> {
    folder: &'a Folder,
    packs: Vec<Listed>,
    /// The indices of a pack and of its asset.
    assets: HashMap<String, Vec<(usize, usize)>>,
    /// The sidecar of each image's GUID, and the errors of those that cannot be read.
    sidecars: OnceLock<(HashMap<String, String>, Vec<Diagnostic>)>,
}

/// What a GUID stands for.
pub(super) enum Home<'a> {
    Packed(&'a PackAsset),
    Builtin(String),
    /// By its path below the root.
    File(Named, Option<ImageImport>),
}

impl<'a> Catalog<'a> {
    /// `unlisted` are packs that the search of the root does not reach.
    pub fn new(folder: &'a Folder, known: &Packs, unlisted: &[String]) -> Self {
        let mut known = known.0.lock().unwrap_or_else(PoisonError::into_inner);
        let packs = folder.with_suffix(PACK).chain(unlisted.iter().map(String::as_str)).map(|path| {
            let bytes = match folder.peek(path, limits::PACK_BYTES) {
                Ok(bytes) => bytes,
                Err(error) => return Listed { path: path.to_owned(), bytes: Arc::default(), pack: Err(error) },
            };
            let pack = match known.get(&folder.display(path)) {
                Some(old) if old.bytes == bytes => old.pack.clone(),
                _ => folder.decode(path, &bytes).and_then(|file| Pack::parse(&file)).map(Arc::new),
            };
            let listed = Listed { path: path.to_owned(), bytes, pack };
            known.insert(folder.display(path), listed.clone());
            listed
        });
        let (packs, mut assets): (Vec<_>, HashMap<_, Vec<_>>) = (packs.collect(), HashMap::new());
        for (number, listed) in packs.iter().enumerate() {
            for (at, asset) in listed.pack.iter().flat_map(|pack| &pack.assets).enumerate() {
                assets.entry(asset.guid.clone()).or_default().push((number, at));
            }
        }
        Self { folder, packs, assets, sidecars: OnceLock::new() }
    }

    /// Each effect as `PACK#LABEL`, with its asset.
    pub fn effects(&self) -> impl Iterator<Item = (String, &PackAsset)> {
        let packs = self.packs.iter().filter_map(|listed| Some((&listed.path, listed.pack.as_ref().ok()?)));
        packs.flat_map(|(path, pack)| pack.effects().map(move |asset| (format!("{path}#{}", asset.label), asset)))
    }

    /// Each pack that cannot be read, why, and whether it seems to hold effects.
    pub fn broken(&self) -> impl Iterator<Item = (&str, &Diagnostic, bool)> {
        let has_effects = |listed: &Listed| String::from_utf8_lossy(&listed.bytes).contains("particle-effect");
        self.packs
            .iter()
            .filter_map(move |listed| Some((&*listed.path, listed.pack.as_ref().err()?, has_effects(listed))))
    }

    /// Counts a pack among the files that the result depends on.
    fn used<'b>(&self, listed: &'b Listed) -> Outcome<&'b Pack> {
        self.folder.note_read(&listed.path, &listed.bytes);
        listed.pack.as_deref().map_err(Clone::clone)
    }

    /// The effect that `PACK#NAME` names, or a pack's only one.
    pub fn effect(&self, entry: &str) -> Outcome<&PackAsset> {
        let (path, name) = split_asset(entry);
        let listed = self.packs.iter().find(|listed| listed.path == path);
        let listed = listed.ok_or_else(|| {
            unavailable(format!("there is no pack `{}`", self.folder.display(path)), "check its name")
        })?;
        let (effects, shown): (Vec<_>, _) = (self.used(listed)?.effects().collect(), self.folder.display(path));
        let labels = effects.iter().map(|asset| &*asset.label);
        let found = match (name, &effects[..]) {
            (None, [only]) => Ok(*only),
            (_, []) => Err(unavailable(
                format!("`{shown}` holds no particle effect"),
                "open its folder to see the effects that use it",
            )
            .with("unused", true)),
            (None, [first, ..]) => {
                let hint = format!("name one, as in `{}#{}`", file_name(path), first.label);
                Err(unavailable(format!("`{shown}` holds {} effects", effects.len()), hint))
            }
            (Some(name), _) => {
                let found = effects
                    .iter()
                    .find(|asset| asset.label == name)
                    .or_else(|| effects.iter().find(|asset| asset.is_called(name)));
                found
                    .copied()
                    .ok_or_else(|| unavailable(format!("`{shown}` has no effect `{name}`"), did_you_mean(name, labels)))
            }
        };
        found.inspect(|asset| self.folder.usage().note_entry(path, &asset.pointer))
    }

    /// Where a GUID leads from the file at `from`: to the nearest pack with it, to what the user has mapped
    /// it to, to one of ForgeaX's own assets, or to an image.
    pub(super) fn find(
        &self,
        from: &str,
        name: &Named,
        kind: AssetKind,
        remarks: &mut Vec<Diagnostic>,
    ) -> Checked<Option<Home<'_>>> {
        let (guid, from) = (name.name.to_lowercase(), split_asset(from).0);
        let each = self.assets.get(&guid).into_iter().flatten().map(|&(pack, at)| (&self.packs[pack], at));
        let mut packed: Vec<_> =
            each.filter_map(|(listed, at)| Some((listed, &listed.pack.as_ref().ok()?.assets[at]))).collect();
        packed.retain(|(_, asset)| asset.kind == kind);
        packed.sort_by_key(|(listed, _)| (listed.path != from, parent(&listed.path) != parent(from)));
        if let [(listed, asset), others @ ..] = &packed[..] {
            let text = |asset: &PackAsset| {
                asset.payload.as_ref().ok().map(|place| place.text().split_whitespace().collect::<String>())
            };
            if let Some((other, _)) = others.iter().find(|(_, other)| listed.path != from && text(other) != text(asset))
            {
                let [used, other] = [listed, other].map(|own| self.folder.display(&own.path));
                let message = format!("`{used}` and `{other}` have different assets with this GUID; the first is used");
                let found = Diagnostic::new(Code::GuidAmbiguous, message, "one asset for each GUID", "remove the copy");
                remarks.push(found.warning().at(&name.place));
            }
            self.folder.usage().note_entry(&listed.path, &asset.pointer);
            self.folder.usage().note_guid(&guid);
            self.used(listed)?;
            return Ok(Some(Home::Packed(asset)));
        }
        let found = match self.mapped(from, &guid)?.or_else(|| stock::builtin_of(&guid).map(Home::Builtin)) {
            None => self.imported(&guid, name)?,
            found => found,
        };
        Ok(found.inspect(|_| self.folder.usage().note_guid(&guid)))
    }

    fn mapped(&self, from: &str, guid: &str) -> Checked<Option<Home<'_>>> {
        let mut paths: Vec<_> =
            self.folder.with_suffix(PROJECT_FILE).filter(|path| file_name(path) == PROJECT_FILE).collect();
        paths.sort_by_key(|path| (!from.starts_with(parent(path)), std::cmp::Reverse(path.len())));
        for path in paths {
            self.folder.usage().note_entry(path, guid);
            match GuidMap::parse(&self.folder.text(path)?)?.get(guid) {
                Some(target) if target.name.starts_with("builtin:") => {
                    return Ok(Some(Home::Builtin(target.name.clone())));
                }
                Some(target) => {
                    return Ok(Some(Home::File(
                        Named { name: self.folder.locate(path, &target.name), ..target.clone() },
                        None,
                    )));
                }
                None => {}
            }
        }
        Ok(None)
    }

    fn imported(&self, guid: &str, name: &Named) -> Outcome<Option<Home<'_>>> {
        let (sidecars, _) = self.sidecars.get_or_init(|| {
            let guids =
                |path| ImageImport::guids(&self.folder.decode(path, &self.folder.peek(path, limits::TEXT_BYTES)?)?);
            let (mut found, mut broken) = (HashMap::new(), Vec::new());
            for path in self.folder.with_suffix(ImageImport::SUFFIX) {
                match guids(path) {
                    Ok(guids) => found.extend(guids.into_iter().map(|guid| (guid, path.to_owned()))),
                    Err(error) => broken.push(error),
                }
            }
            (found, broken)
        });
        let Some(path) = sidecars.get(guid) else { return Ok(None) };
        let (import, own) =
            (ImageImport::parse(&self.folder.text(path)?)?, &path[..path.len() - ImageImport::SUFFIX.len()]);
        let source = import
            .source
            .as_ref()
            .map(|source| self.folder.locate(path, &source.name))
            .filter(|source| self.folder.exists(source) || !self.folder.exists(own));
        if source.is_none() {
            self.folder.usage().note_target(path, file_name(own), own, false);
        }
        Ok(Some(Home::File(Named { name: source.unwrap_or(own.to_owned()), place: name.place.clone() }, Some(import))))
    }

    /// For a GUID that leads nowhere. `instead` says what is done about it.
    pub(super) fn missing(
        &self,
        Named { name, place }: &Named,
        kind: AssetKind,
        code: Code,
        instead: &str,
    ) -> Diagnostic {
        let guid = name.to_lowercase();
        let other = self
            .assets
            .get(&guid)
            .and_then(|found| Some(self.packs[found[0].0].pack.as_ref().ok()?.assets[found[0].1].kind));
        let sidecars =
            self.sidecars.get().into_iter().flat_map(|(_, broken)| broken).filter(|_| kind == AssetKind::Texture);
        let broken = sidecars.chain(self.broken().map(|(_, error, _)| error)).next().map(|error| {
            let place = error.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
            format!("it may be in a file that cannot be read ({place}{}; {})", error.message, error.hint)
        });
        let other = other.map(|other| format!("that is the GUID of a {other}"));
        let cause = other
            .or_else(|| scripts::maker_of(self.folder, &guid))
            .or(broken)
            .or_else(|| scripts::suspects(self.folder));
        let causes = cause.map(|cause| format!("; {cause}")).unwrap_or_default();
        let message = format!("no pack has the {} `{name}`{instead}{causes}", kind.to_string().replace('-', " "));
        let hint = format!("map it to a file or a built-in, in the Problems panel or in `{PROJECT_FILE}`");
        Diagnostic::new(code, message, "a GUID of this project", hint)
            .at(place)
            .with("guid", guid)
            .with("assetKind", kind.to_string())
    }
}
