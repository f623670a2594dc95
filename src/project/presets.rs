//! The effects that come with the app, and editable copies of them.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::json;
use strum::VariantArray;

use super::{
    Project,
    folder::{Files, Folder, create_files},
};
use crate::{
    diagnostic::{Code, Diagnostic, Outcome, did_you_mean},
    source::SchemaKind,
};

/// What a PATH starts with to name a preset.
pub const PREFIX: &str = "preset:";

/// Where the files of the presets that a scene plays are counted among its own. A repro keeps them
/// there, so that it does not change when a later release changes a preset.
pub(super) fn bundle_folder(name: &str) -> String {
    format!("bundled-presets/{name}/")
}

/// Each preset's name and what it shows.
pub const ALL: [(&str, &str); 13] = [
    ("muzzle-flash", "A hot core, side jets, sparks and a wisp of smoke"),
    ("impact-sparks", "Streaks that bounce off the floor and cool"),
    ("explosion", "Flash, fireball, shock ring, embers and smoke"),
    ("smoke", "A lit, curling plume"),
    ("debris", "Tumbling rocks that cast shadows, and their dust"),
    ("fire", "Flames, embers and smoke that light the stage"),
    ("water-splash", "A crown, a jet, droplets and ripples"),
    ("fireworks", "Sub-emitters and trails"),
    ("lightning", "Ribbons and beams"),
    ("vortex", "A million particles in a vector field"),
    ("rain", "Depth collision and splashes"),
    ("embers", "Custom fields, material inputs, a fragment hook and sorting"),
    ("biased-burst", "A sphere that comes out as a dumbbell, beside its repair; open the Lab"),
];

#[derive(rust_embed::Embed)]
#[folder = "presets"]
struct Presets;

/// Textures, meshes and fields, which every preset sees as its own `assets` folder.
#[derive(rust_embed::Embed)]
#[folder = "assets/generated"]
struct Generated;

/// The preset's files, and the one that plays.
pub(super) fn open(name: &str) -> Outcome<(Folder, String)> {
    if !ALL.iter().any(|(known, _)| *known == name) {
        let hint = did_you_mean(name, ALL.map(|(name, _)| name));
        return Err(Diagnostic::new(
            Code::EffectUnavailable,
            format!("there is no preset `{name}`"),
            "the name of a preset",
            hint,
        ));
    }
    let own = Presets::iter()
        .filter_map(|path| Some((path.strip_prefix(name)?.strip_prefix('/')?.to_owned(), Presets::get(&path)?)));
    let shared = Generated::iter().filter_map(|path| Some((format!("assets/{path}"), Generated::get(&path)?)));
    let files: Files = own.chain(shared).map(|(path, file)| (path, Arc::from(file.data))).collect();
    Ok((Folder::in_memory(&format!("{PREFIX}{name}"), Arc::new(files)), format!("{name}.vfx.json")))
}

/// Writes the files that a preset uses into `folder`, and gives the path of its effect.
/// If any of them is there already, it writes nothing.
pub fn copy(name: &str, folder: &Path) -> Outcome<PathBuf> {
    let (files, entry) = open(name.strip_prefix(PREFIX).unwrap_or(name))?;
    let mut files = Project::new(files, Some(entry.clone())).load().files;
    // Presets share assets, so an earlier copy may have brought the very same one.
    files.retain(|path, bytes| {
        !(path.starts_with("assets/") && fs::read(folder.join(path)).is_ok_and(|there| there == **bytes))
    });
    files.extend(editor_files().into_iter().filter(|(path, _)| folder.join(path).symlink_metadata().is_err()));
    create_files(folder, &files)?;
    Ok(folder.join(entry))
}

/// Tells an editor which schema each file has. The formats are closed, so a `$schema` key cannot.
fn editor_files() -> Files {
    let path = |kind: &SchemaKind| format!(".vscode/{kind}.schema.json");
    let rules = SchemaKind::VARIANTS
        .iter()
        .map(|kind| json!({ "fileMatch": [format!("*{}", kind.suffix())], "url": format!("./{}", path(kind)) }));
    let settings = format!("{:#}\n", json!({ "json.schemas": rules.collect::<Vec<_>>() }));
    let schemas = SchemaKind::VARIANTS.iter().map(|kind| (path(kind), kind.text().as_bytes().into()));
    schemas.chain([(".vscode/settings.json".to_owned(), settings.as_bytes().into())]).collect()
}
