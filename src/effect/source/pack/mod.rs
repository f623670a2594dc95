//! Reads ForgeaX's `*.pack.json` asset packs. Parsing a pack only lists its assets; an asset's payload is read when
//! something needs it.
//!
//! Packs hold much that Emberscope does not use, so unknown keys are allowed and unused data is not validated.

mod image;
mod material;
mod mesh;
mod pass;
mod player;
mod sampler;

use std::{collections::HashMap, sync::Arc};

pub use image::ImageImport;
pub use material::{MaterialValue, PackMaterial};
pub use pass::Pass;
pub use player::player_parameters;
use uuid::Uuid;

use super::json::{self, ANY_LENGTH, Node, keywords};
use crate::effect::diagnostic::{Checked, Code, Diagnostic, Result, SourceFile, Span};

keywords! {
    /// The kinds of asset that an effect can need.
    AssetKind { ParticleEffect, Material, Mesh, Sampler, Texture, VectorField }
}

/// The table of contents of a pack file.
#[derive(Debug)]
pub struct Pack {
    /// The assets of the kinds that Emberscope supports, in the file's order.
    pub assets: Vec<PackAsset>,
}

/// One asset of a pack, whose payload has not been parsed yet.
#[derive(Debug)]
pub struct PackAsset {
    /// The asset's GUID, in lower case.
    pub guid: String,
    pub kind: AssetKind,
    /// The name that is shown for the asset: the first of `names` that no other asset of its kind in the pack has.
    pub label: String,
    /// The asset's name, key, source key and GUID, as far as it has them.
    pub names: Vec<String>,
    /// The JSON pointer to the payload within the pack.
    pub pointer: String,
    /// The span of the payload, or the error to report if the asset is malformed and something needs it.
    pub payload: Result<Span>,
}

/// Derives the GUID of the asset `key` in a version 3 pack from the pack's `packageId`.
pub fn derive_guid(package: &Uuid, key: &str) -> String {
    Uuid::new_v5(package, key.as_bytes()).to_string()
}

/// Whether `name` is a GUID in the hyphenated form.
pub fn is_guid(name: &str) -> bool {
    name.len() == 36 && Uuid::try_parse(name).is_ok()
}

impl Pack {
    pub fn parse(file: &Arc<SourceFile>) -> Result<Self> {
        json::read(file, Code::PackInvalid, |root| {
            let (list, mut assets) = (root.object()?.get("assets"), Vec::new());
            if root.get("schemaVersion").one_of(&["2.0.0", "3.0.0"])? == 0 {
                for (index, entry) in list.items(ANY_LENGTH)?.iter().enumerate() {
                    let guid = entry.get("guid").name().unwrap_or_default().to_lowercase();
                    assets.extend(PackAsset::read(entry, guid, None, &index.to_string()));
                }
            } else {
                let id = root.get("packageId");
                let package = Uuid::try_parse(id.name()?).map_err(|_| id.unexpected("a UUID"))?;
                for (key, entry) in list.members()? {
                    let pointer_segment = key.replace('~', "~0").replace('/', "~1");
                    assets.extend(PackAsset::read(&entry, derive_guid(&package, key), Some(key), &pointer_segment));
                }
            }
            assign_labels(&mut assets);
            Ok(Self { assets })
        })
    }

    pub fn effects(&self) -> impl Iterator<Item = &PackAsset> {
        self.assets.iter().filter(|asset| asset.kind == AssetKind::ParticleEffect)
    }
}

/// Gives each asset a label that is unique among the assets of its kind. An asset without a unique name is labelled
/// with its kind and number.
fn assign_labels(assets: &mut [PackAsset]) {
    let mut name_counts = HashMap::new();
    for asset in &*assets {
        asset.names.iter().for_each(|name| *name_counts.entry((asset.kind, name.clone())).or_insert(0) += 1);
    }
    for (index, asset) in assets.iter_mut().enumerate() {
        let unique_name = asset.names.iter().find(|name| name_counts[&(asset.kind, (*name).clone())] == 1);
        asset.label = unique_name.cloned().unwrap_or_else(|| format!("{}-{}", asset.kind, index + 1));
    }
}

impl PackAsset {
    /// Reads one entry of `assets`, or returns `None` if its kind is not supported. `pointer_segment` is the entry's
    /// index or escaped key.
    fn read(entry: &Node<'_>, guid: String, key: Option<&str>, pointer_segment: &str) -> Option<Self> {
        let (kind, payload) = (entry.get("kind").choice().ok()?, entry.get("payload"));
        let candidates = [entry.get("name").name().ok(), key, entry.get("sourceKey").name().ok(), Some(&guid)];
        let mut names: Vec<String> = Vec::new();
        for name in candidates.into_iter().flatten() {
            if !name.is_empty() && names.iter().all(|listed| listed != name) {
                names.push(name.to_owned());
            }
        }
        let payload = entry.object().and_then(|_| {
            payload.exists().then(|| payload.span.clone()).ok_or_else(|| payload.unexpected("an object"))
        });
        Some(Self {
            guid,
            kind,
            label: String::new(),
            names,
            pointer: format!("/assets/{pointer_segment}/payload"),
            payload,
        })
    }

    /// Whether `name` is one of the asset's names, or its GUID in any letter case.
    pub fn has_name(&self, name: &str) -> bool {
        self.names.iter().any(|candidate| candidate == name) || self.guid.eq_ignore_ascii_case(name)
    }

    /// Passes the payload to `read`, as [`json::read_all`] does. The paths in errors are relative to the payload.
    pub(super) fn read_payload<T>(&self, code: Code, read: impl FnOnce(Node<'_>) -> Option<T>) -> Checked<T> {
        json::read_all(self.payload.as_ref().map_err(Clone::clone)?, code, read)
    }

    /// Like [`PackAsset::read_payload`], for a reader that stops at the first error.
    fn try_payload<T>(&self, code: Code, read: impl FnOnce(Node<'_>) -> Result<T>) -> Result<T> {
        self.read_payload(code, |root| root.report(read(root.clone()))).map_err(Diagnostic::first)
    }
}
