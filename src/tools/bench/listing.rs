//! Times the listing of a large ForgeaX project.

use std::time::Instant;

use serde_json::{Value, json};
use uuid::Uuid;

use super::times::{milliseconds, summary};
use crate::{
    diagnostic::{Diagnostic, Outcome},
    project::{Files, Project, create_files, presets, unwritable},
};

/// 100 folders, each with a pack of five effects, their modules, and 22 images with sidecars.
fn files() -> Files {
    let ((emitter, code), mut files) = (presets::empty_emitter(), Vec::new());
    for folder in 0..100_u128 {
        let mut assets =
            json!({ "mesh/rock": { "kind": "mesh", "payload": { "vertices": vec![0.123_456; 12 * 600] } } });
        for number in 0..5 {
            let (mut emitter, module) = (emitter.clone(), format!("fx-{folder}-{number}.vfx.wgsl"));
            emitter["program"]["module"] = module.clone().into();
            let payload = json!({ "schemaVersion": 3, "emitters": [emitter] });
            assets[format!("effect/{folder}-{number}")] = json!({ "kind": "particle-effect", "payload": payload });
            files.push((format!("{folder}/{module}"), code.clone()));
        }
        let pack =
            json!({ "schemaVersion": "3.0.0", "packageId": Uuid::from_u128(folder).to_string(), "assets": assets });
        files.push((format!("{folder}/fx.pack.json"), format!("{pack:#}")));
        let images =
            (0..22).flat_map(|number| ["", ".meta.json"].map(|more| format!("{folder}/art/{number}.png{more}")));
        files.extend(images.map(|path| (path, "{}".to_owned())));
    }
    files.into_iter().map(|(path, text)| (path, text.into_bytes().into())).collect()
}

/// The fields that `bench listing` adds.
pub(super) fn measure() -> Outcome<Value> {
    let (folder, files) = (tempfile::tempdir().map_err(|error| unwritable(&std::env::temp_dir(), &error))?, files());
    create_files(folder.path(), &files)?;
    let (mut listings, mut firsts, mut reloads, mut effects) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for _ in 0..5 {
        let begin = Instant::now();
        let mut project = Project::open(folder.path(), None)?;
        effects = project.entries().len();
        listings.push(milliseconds(begin.elapsed()));
        let first = project.load_any().show.map_err(Diagnostic::first)?;
        firsts.push(milliseconds(begin.elapsed()));
        let begin = Instant::now();
        drop((project.load(), first));
        reloads.push(milliseconds(begin.elapsed()));
    }
    let [listing, first, reload] = [listings, firsts, reloads].map(|times| summary(times.into_iter()));
    Ok(
        json!({ "files": files.len(), "effects": effects, "listing_ms": listing, "first_cook_ms": first, "reread_ms": reload }),
    )
}
