//! ForgeaX's `*.pack.json` files. A pack is first only listed; a payload is read when something needs it.
//!
//! Packs hold much that is not ours, so their objects are open, and what we do not use is not checked.

mod image;
mod mapping;
mod material;
mod mesh;
mod state;

use std::{collections::HashMap, sync::Arc};

pub use image::ImageImport;
pub use mapping::{GuidMap, PROJECT_FILE};
pub use material::{MaterialValue, PackMaterial, Pass};
pub use state::{RenderState, Sampler};
use uuid::Uuid;

use super::json::{self, ANY, Node, keywords};
use crate::diagnostic::{Checked, Code, Diagnostic, Outcome, Place, SourceFile};

keywords! {
    /// The kinds of asset that an effect can need.
    AssetKind { ParticleEffect, Material, Mesh, Sampler, Texture, VectorField }
}

#[derive(Debug)]
pub struct Pack {
    /// Those of the kinds that we know, as authored.
    pub assets: Vec<PackAsset>,
}

#[derive(Debug)]
pub struct PackAsset {
    /// In lower case.
    pub guid: String,
    pub kind: AssetKind,
    /// The first of its `names` that no other asset of its kind in the pack has.
    pub label: String,
    /// Its name, key, source key and GUID, as far as it has them.
    pub names: Vec<String>,
    /// The JSON pointer to its payload, and that payload's place.
    pub pointer: String,
    pub payload: Outcome<Place>,
}

/// The GUID of the asset `key` in a pack of version 3.
pub fn guid_in(package: &Uuid, key: &str) -> String {
    Uuid::new_v5(package, key.as_bytes()).to_string()
}

pub fn is_guid(name: &str) -> bool {
    name.len() == 36 && Uuid::try_parse(name).is_ok()
}

impl Pack {
    pub fn parse(file: &Arc<SourceFile>) -> Outcome<Self> {
        json::read(file, Code::PackInvalid, |root| {
            let (list, mut assets) = (root.object()?.get("assets"), Vec::new());
            if root.get("schemaVersion").word(&["2.0.0", "3.0.0"])? == 0 {
                for (at, entry) in list.items(ANY)?.iter().enumerate() {
                    let guid = entry.get("guid").name().unwrap_or_default().to_lowercase();
                    assets.extend(PackAsset::read(entry, guid, None, &at.to_string()));
                }
            } else {
                let id = root.get("packageId");
                let package = Uuid::try_parse(id.name()?).map_err(|_| id.unexpected("a UUID"))?;
                for (key, entry) in list.members()? {
                    let step = key.replace('~', "~0").replace('/', "~1");
                    assets.extend(PackAsset::read(&entry, guid_in(&package, key), Some(key), &step));
                }
            }
            label(&mut assets);
            Ok(Self { assets })
        })
    }

    pub fn effects(&self) -> impl Iterator<Item = &PackAsset> {
        self.assets.iter().filter(|asset| asset.kind == AssetKind::ParticleEffect)
    }
}

fn label(assets: &mut [PackAsset]) {
    let mut uses = HashMap::new();
    for asset in &*assets {
        asset.names.iter().for_each(|name| *uses.entry((asset.kind, name.clone())).or_insert(0) += 1);
    }
    for (at, asset) in assets.iter_mut().enumerate() {
        let own = asset.names.iter().find(|name| uses[&(asset.kind, (*name).clone())] == 1);
        asset.label = own.cloned().unwrap_or_else(|| format!("{}-{}", asset.kind, at + 1));
    }
}

impl PackAsset {
    fn read(entry: &Node<'_>, guid: String, key: Option<&str>, step: &str) -> Option<Self> {
        let (kind, payload) = (entry.get("kind").choice().ok()?, entry.get("payload"));
        let given = [entry.get("name").name().ok(), key, entry.get("sourceKey").name().ok(), Some(&guid)];
        let mut names: Vec<String> = Vec::new();
        for name in given.into_iter().flatten() {
            if !name.is_empty() && names.iter().all(|known| known != name) {
                names.push(name.to_owned());
            }
        }
        let payload = entry.object().and_then(|_| {
            payload.exists().then(|| payload.place.clone()).ok_or_else(|| payload.unexpected("an object"))
        });
        Some(Self { guid, kind, label: String::new(), names, pointer: format!("/assets/{step}/payload"), payload })
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.names.iter().any(|own| own == name) || self.guid.eq_ignore_ascii_case(name)
    }

    /// Hands the payload to `read`, as [`json::read_all`] does. The paths of mistakes start there.
    pub(super) fn read_payload<T>(&self, code: Code, read: impl FnOnce(Node<'_>) -> Option<T>) -> Checked<T> {
        json::read_all(self.payload.as_ref().map_err(Clone::clone)?, code, read)
    }

    /// Like [`PackAsset::read_payload`], for a reader that stops at the first mistake.
    fn try_payload<T>(&self, code: Code, read: impl FnOnce(Node<'_>) -> Outcome<T>) -> Outcome<T> {
        self.read_payload(code, |root| root.report(read(root.clone()))).map_err(Diagnostic::first)
    }
}
