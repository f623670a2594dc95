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
    folder::{Drafts, Files, Folder},
    load::{EFFECT, SCENE},
    writing::create_files,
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

/// One plain emitter, from which a new effect starts.
pub const EMPTY: &str = "empty";

/// Each preset's name and what it shows.
pub const ALL: [(&str, &str); 14] = [
    ("muzzle-flash", "A hot core, side jets, sparks and a wisp of smoke"),
    ("impact-sparks", "Streaks that bounce off the floor and cool"),
    ("explosion", "Flash, fireball, shock ring, embers and smoke"),
    ("smoke", "A lit, curling plume"),
    ("debris", "Tumbling rocks that cast shadows, and their dust"),
    ("fire", "Flames, embers and smoke that light the stage"),
    ("fireball", "A projectile with a core, a trail and an impact, as the tutorial builds it"),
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

#[derive(rust_embed::Embed)]
#[folder = "assets/thumbnails"]
struct Thumbnails;

/// A preset's picture, as `generate_assets` has drawn it; for any other name, an empty one.
pub fn thumbnail(name: &str) -> image::RgbImage {
    let decoded = Thumbnails::get(&format!("{name}.jpg")).and_then(|file| image::load_from_memory(&file.data).ok());
    decoded.map_or_else(|| image::RgbImage::new(1, 1), image::DynamicImage::into_rgb8)
}

/// The preset's files, and the one that plays: its scene if it has one, and else its effect.
pub(super) fn open(name: &str) -> Outcome<(Folder, String)> {
    if name != EMPTY && !ALL.iter().any(|(known, _)| *known == name) {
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
    let entry =
        Some(format!("{name}{SCENE}")).filter(|scene| files.contains_key(scene)).unwrap_or(format!("{name}{EFFECT}"));
    Ok((Folder::in_memory(&format!("{PREFIX}{name}"), Arc::new(files)), entry))
}

/// The JSON and the code of the empty effect's emitter.
pub fn empty_emitter() -> (serde_json::Value, String) {
    let effect: serde_json::Value =
        serde_json::from_str(include_str!("../../presets/empty/empty.vfx.json")).expect("it is JSON");
    (effect["emitters"][0].clone(), include_str!("../../presets/empty/empty.vfx.wgsl").to_owned())
}

/// What a copy of a preset is to be.
#[derive(Clone, Default)]
pub struct Copy {
    pub preset: String,
    /// Takes the place of the preset's name in those of its files.
    pub name: Option<String>,
    /// Edits of the preset, and the file that plays if that is not its effect.
    pub drafts: Files,
    pub entry: Option<String>,
}

impl Copy {
    /// Writes the files into `folder`, and gives the path of the one that plays.
    /// If any of them is there already, it writes nothing.
    pub fn write(&self, folder: &Path) -> Outcome<PathBuf> {
        let preset = self.preset.strip_prefix(PREFIX).unwrap_or(&self.preset);
        let name = self.name.as_deref().unwrap_or(preset);
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "-_ ".contains(c)) {
            let message = format!("`{name}` cannot name an effect's files");
            return Err(Diagnostic::new(
                Code::FileUnwritable,
                message,
                "a plain name",
                "use letters, digits, spaces, - and _",
            ));
        }
        let (stored, effect) = open(preset)?;
        let entry = self.entry.clone().unwrap_or(effect.clone());
        let edited = stored.drafted(Drafts { files: self.drafts.clone(), dial: None });
        // Edits that do not cook hide some of the files that they use.
        let mut files = Project::new(stored, Some(effect)).load().files;
        files.extend(Project::new(edited, Some(entry.clone())).load().files.into_iter().chain(self.drafts.clone()));
        // Presets share assets, so an earlier copy may have brought the very same one.
        files.retain(|path, bytes| {
            !(path.starts_with("assets/") && fs::read(folder.join(path)).is_ok_and(|there| there == **bytes))
        });
        let renamed = |path: &str| path.strip_prefix(preset).map_or(path.to_owned(), |rest| format!("{name}{rest}"));
        let module: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        let module = if module.starts_with(char::is_alphabetic) { module } else { format!("fx{module}") };
        let mentions = [("\"", "-", name), ("\"", ".", name), (" ", "::", &module)];
        let mut files: Files = files
            .iter()
            .map(|(path, bytes)| match str::from_utf8(bytes).ok().filter(|_| !path.starts_with("assets/")) {
                Some(text) => {
                    let swap = |text: String, (before, after, new)| {
                        text.replace(&format!("{before}{preset}{after}"), &format!("{before}{new}{after}"))
                    };
                    (renamed(path), mentions.into_iter().fold(text.to_owned(), swap).into_bytes().into())
                }
                None => (path.clone(), Arc::clone(bytes)),
            })
            .collect();
        files.extend(editor_files().into_iter().filter(|(path, _)| folder.join(path).symlink_metadata().is_err()));
        create_files(folder, &files)?;
        Ok(folder.join(renamed(&entry)))
    }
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
