//! Captures a repro from a compiled scene, and verifies that the repro can be replayed.

use serde_json::Value;

use super::{
    CompiledScene, Repro,
    library_copies::add_library_copies,
    load_context::Caches,
    packing::{PackedSources, for_each_string, last_component, without_folders},
    paths::{SCENE, has_suffix},
};
use crate::effect::{
    diagnostic::{Code, Diagnostic, Result, SourceFile},
    source::{Manifest, limits},
};

impl Repro {
    /// Captures a repro of `compiled` at the moment that `manifest` describes. The result is verified by reading it
    /// back and loading it as `replay` will.
    pub fn capture(compiled: &CompiledScene, mut manifest: Manifest, screenshot: Option<Vec<u8>>) -> Result<Self> {
        let mut packed = PackedSources::new(compiled)?;
        add_library_copies(compiled, &mut packed.files);
        strip_folders(&mut manifest.snapshot);
        if !has_suffix(&compiled.entry, SCENE)
            && compiled.scene.players.iter().any(|player| !player.parameters.text.is_empty())
        {
            manifest.pack_parameters = compiled.scene.players.iter().map(|player| player.parameters.clone()).collect();
        }
        let app = env!("CARGO_PKG_VERSION").to_owned();
        let manifest = Manifest { app, entry: packed.entry.clone(), random: compiled.random_settings(), ..manifest };
        const NAME: &str = "the new repro";
        let repro = Self { manifest, screenshot, files: packed.files.clone(), path: None, warning: None };
        let refuse = |cause: &str| {
            let message = format!("no repro was written, because it would not open: {cause}");
            let hint = "put the effect's files into one folder, under plain names, and capture again";
            Diagnostic::new(Code::ReproInvalid, message, "a repro that can be replayed", hint)
        };
        let bytes = repro.to_bytes();
        limits::ASSET_BYTES.check(bytes.len(), &SourceFile::new(NAME, "").span(0..0))?;
        let replayed =
            Self::read(NAME, &bytes).and_then(|read| read.load(&Caches::default(), NAME)).map_err(Diagnostic::first);
        match replayed {
            Ok(replayed) if packed.has_same_effects(&replayed) => Ok(repro),
            Ok(_) => Err(refuse("it would play other effects")),
            Err(error) if error.code == Code::LimitExceeded => Err(error),
            Err(error) => Err(refuse(&error.message)),
        }
    }
}

/// Reduces every path in a snapshot to its file name, so that the repro reveals nothing about this machine.
fn strip_folders(snapshot: &mut Value) {
    for_each_string(snapshot, "", &mut |key, text| match key {
        "file" | "module" => *text = last_component(text).to_owned(),
        "message" | "expected" | "hint" => *text = without_folders(text),
        _ => {}
    });
}
