//! The presets: example effects that are embedded in the executable.

mod copy;

use std::sync::Arc;

pub use copy::PresetCopy;

use super::{
    folder::{Files, Folder},
    paths::{EFFECT, SCENE},
};
use crate::effect::diagnostic::{Code, Diagnostic, Result, did_you_mean};

/// The prefix that marks a path as the name of a preset.
pub const PREFIX: &str = "preset:";

/// The folder under which the files of the presets that a scene plays are listed among the scene's sources. A repro
/// stores them there, so that it does not change when a later release changes a preset.
pub(super) const BUNDLED: &str = "bundled-presets/";

/// Returns the folder under [`BUNDLED`] for the files of one preset.
pub(super) fn bundle_folder(name: &str) -> String {
    format!("{BUNDLED}{name}/")
}

/// The name of the preset with one plain emitter, from which a new effect starts.
pub const EMPTY: &str = "empty";

/// The name and description of each preset.
pub const ALL: [(&str, &str); 20] = [
    ("muzzle-flash", "A hot core, side jets, sparks and a wisp of smoke"),
    ("impact-sparks", "Streaks that bounce off the floor and cool"),
    ("explosion", "A shock wave, six-way smoke that burns, debris and a scorch mark"),
    ("smoke", "A lit, curling plume"),
    ("debris", "Tumbling rocks that cast shadows, and their dust"),
    ("fire", "Flames that light the stage, with embers, smoke and heat haze"),
    ("fireball", "A projectile with a burning tail, which bursts where it lands"),
    ("water-splash", "A crown, a jet, drops, foam and ripples"),
    ("sword-slash", "A ribbon that spans the blade of the figure's sword"),
    ("aura", "Light that rises from the figure's skin, with rays and spirals"),
    ("shield", "A bubble of tiles, over which each hit sends a ripple"),
    ("portal", "A swirling gate that bends the air around it"),
    ("magic-circle", "Decals that burn into the ground, runes and a column of light"),
    ("tornado", "A spinning funnel under a storm cloud, with dust and stones"),
    ("fireworks", "Sub-emitters and trails"),
    ("lightning", "Ribbons and beams"),
    ("vortex", "A million particles in a vector field"),
    ("rain", "Depth collision and splashes"),
    ("embers", "Custom fields, material inputs, a fragment hook and sorting"),
    ("biased-burst", "A sphere that comes out as a dumbbell, beside its repair; open the Lab"),
];

/// The source files of the presets, in one folder for each.
#[derive(rust_embed::Embed)]
#[folder = "presets"]
struct Presets;

#[derive(rust_embed::Embed)]
#[folder = "assets/thumbnails"]
struct Thumbnails;

/// Returns the thumbnail that `generate_assets` rendered for a preset, or a blank image for any other name.
pub fn thumbnail(name: &str) -> image::RgbImage {
    let decoded = Thumbnails::get(&format!("{name}.jpg")).and_then(|file| image::load_from_memory(&file.data).ok());
    decoded.map_or_else(|| image::RgbImage::new(1, 1), image::DynamicImage::into_rgb8)
}

/// Returns a preset's files and its entry, which is its scene if it has one and otherwise its effect.
pub(super) fn open(name: &str) -> Result<(Folder, String)> {
    if name != EMPTY && !ALL.iter().any(|(preset, _)| *preset == name) {
        let hint = did_you_mean(name, ALL.map(|(name, _)| name));
        return Err(Diagnostic::new(
            Code::EffectUnavailable,
            format!("there is no preset `{name}`"),
            "the name of a preset",
            hint,
        ));
    }
    let preset_files = Presets::iter()
        .filter_map(|path| Some((path.strip_prefix(name)?.strip_prefix('/')?.to_owned(), Presets::get(&path)?)));
    let files: Files = preset_files.map(|(path, file)| (path, Arc::from(file.data))).collect();
    let entry =
        Some(format!("{name}{SCENE}")).filter(|scene| files.contains_key(scene)).unwrap_or(format!("{name}{EFFECT}"));
    Ok((Folder::in_memory(&format!("{PREFIX}{name}"), Arc::new(files)).reaching_disk(), entry))
}

/// Returns the JSON and the WGSL of the empty preset's emitter.
pub fn empty_emitter() -> (serde_json::Value, String) {
    let effect: serde_json::Value =
        serde_json::from_str(include_str!("../../../presets/empty/empty.vfx.json")).expect("it is JSON");
    (effect["emitters"][0].clone(), include_str!("../../../presets/empty/empty.vfx.wgsl").to_owned())
}
