//! The effects that come with the app.

mod copy;

use std::sync::Arc;

pub use copy::Copy;

use super::{
    folder::{Files, Folder},
    paths::{EFFECT, SCENE},
};
use crate::diagnostic::{Code, Diagnostic, Outcome, did_you_mean};

/// What a PATH starts with to name a preset.
pub const PREFIX: &str = "preset:";

/// Where the files of the presets that a scene plays are counted among its own. A repro keeps them
/// there, so that it does not change when a later release changes a preset.
pub(super) const BUNDLED: &str = "bundled-presets/";

pub(super) fn bundle_folder(name: &str) -> String {
    format!("{BUNDLED}{name}/")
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
        serde_json::from_str(include_str!("../../../presets/empty/empty.vfx.json")).expect("it is JSON");
    (effect["emitters"][0].clone(), include_str!("../../../presets/empty/empty.vfx.wgsl").to_owned())
}
