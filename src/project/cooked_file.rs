//! The `.vfxprogram` format: one cooked and fingerprinted effect, with every file that it needs. This file reads
//! the format, and `packing/program.rs` writes it.
//!
//! A program is played from the source files inside it, not from the generated WGSL, so later releases can open it
//! too.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

use super::folder::{Files, Folder};
use crate::effect::{
    cook::fingerprint,
    diagnostic::{Code, Result},
    source::{RandomSettings, json},
};

pub const SUFFIX: &str = ".vfxprogram";
pub(super) const FORMAT: &str = "emberscope-program-1";
pub(super) const FINGERPRINT: &str = "fingerprint";

/// Hashes everything in the file except the fingerprint itself, regardless of whitespace and key order.
pub(super) fn digest(mut file: Value) -> String {
    file[FINGERPRINT] = Value::Null;
    file.sort_all_objects();
    fingerprint([file.to_string()])
}

/// The contents of a `.vfxprogram`.
pub struct CookedFile {
    /// The embedded files.
    pub folder: Folder,
    /// The path of the effect among them.
    pub entry: String,
    /// The random numbers and the schedule arithmetic that the effect was cooked for.
    pub random: RandomSettings,
}

/// Reads and validates a `.vfxprogram`.
pub fn open(folder: &Folder, path: &str) -> Result<CookedFile> {
    let file = folder.decode(path, &folder.bytes(path)?)?;
    json::read(&file, Code::AssetInvalid, |root| {
        root.object()?
            .get("schemaVersion")
            .with_code(Code::AssetVersionUnsupported)
            .number_where("3", |version| version == 3.0)?;
        root.get("format").with_code(Code::AssetVersionUnsupported).one_of(&[FORMAT])?;
        let stored_fingerprint = root.get(FINGERPRINT);
        if stored_fingerprint.string()? != digest(root.to_value()) {
            let message = "the cooked program has been changed since it was cooked".to_owned();
            let hint = "edit the sources and run `emberscope cook` again";
            return Err(stored_fingerprint.with_code(Code::AssetFingerprintMismatch).error(
                message,
                "content that matches its fingerprint",
                hint,
            ));
        }
        let mut files = Files::new();
        for (name, content) in root.get("files").members()? {
            let encoded = content.get("base64");
            let bytes = match encoded.optional(json::Node::string)? {
                Some(text) => BASE64_STANDARD.decode(text).map_err(|_| encoded.unexpected("base64"))?,
                None => content.get("text").string()?.into(),
            };
            files.insert(name.to_owned(), bytes.into());
        }
        Ok(CookedFile {
            folder: Folder::in_memory(&folder.display(path), Arc::new(files)),
            entry: root.get("entry").name()?.to_owned(),
            // A wrong value has been reported, and fails the whole read.
            random: RandomSettings::read_recorded(&root).unwrap_or_default(),
        })
    })
}
