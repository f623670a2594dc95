//! The `listing` workload: times how long it takes to list and open a large ForgeaX project.

use std::time::Instant;

use serde_json::{Value, json};
use uuid::Uuid;

use super::metrics::{milliseconds, summary};
use crate::{
    effect::diagnostic::{Diagnostic, Result},
    project::{Files, Project, create_files, presets, unwritable},
};

/// Generates 100 folders, each with a pack of five effects, their modules, and 22 images with sidecars.
fn files() -> Files {
    let (emitter, code) = presets::empty_emitter();
    let mut files = Vec::new();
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
            (0..22).flat_map(|number| ["", ".meta.json"].map(|suffix| format!("{folder}/art/{number}.png{suffix}")));
        files.extend(images.map(|path| (path, "{}".to_owned())));
    }
    files.into_iter().map(|(path, text)| (path, text.into_bytes().into())).collect()
}

/// Runs the workload and returns its extra JSON fields.
pub(super) fn measure() -> Result<Value> {
    let folder = tempfile::tempdir().map_err(|error| unwritable(&std::env::temp_dir(), &error))?;
    let files = files();
    create_files(folder.path(), &files)?;
    let mut listing_times = Vec::new();
    let mut first_cook_times = Vec::new();
    let mut reload_times = Vec::new();
    let mut effects = 0;
    for _ in 0..5 {
        let started = Instant::now();
        let mut project = Project::open(folder.path(), None)?;
        effects = project.entries().len();
        listing_times.push(milliseconds(started.elapsed()));
        let first = project.load_any().compiled.map_err(Diagnostic::first)?;
        first_cook_times.push(milliseconds(started.elapsed()));
        let started = Instant::now();
        drop((project.load(), first));
        reload_times.push(milliseconds(started.elapsed()));
    }
    let [listing, first, reload] =
        [listing_times, first_cook_times, reload_times].map(|times| summary(times.into_iter()));
    Ok(
        json!({ "files": files.len(), "effects": effects, "listing_ms": listing, "first_cook_ms": first, "reread_ms": reload }),
    )
}
