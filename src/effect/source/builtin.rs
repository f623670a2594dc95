//! The images and meshes that are embedded in the executable, which a file names as `builtin:NAME`.
//!
//! `examples/generate_assets` makes them.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock},
};

use super::{SpannedName, TextureSheet};
use crate::effect::diagnostic::{Code, Diagnostic, Result, did_you_mean};

/// The prefix that marks a name as that of a built-in.
pub const PREFIX: &str = "builtin:";

/// A built-in image or mesh.
pub struct Builtin {
    /// The name with its [`PREFIX`].
    pub name: &'static str,
    /// What it is, in the artist's words.
    pub about: &'static str,
    /// The frames of an image that is a flipbook.
    pub sheet: Option<TextureSheet>,
}

const fn single(name: &'static str, about: &'static str) -> Builtin {
    Builtin { name, about, sheet: None }
}

/// A square flipbook. Its frame rate is 0 if the frames are variations rather than an animation.
const fn flipbook(name: &'static str, frames_across: u32, frame_rate: f32, about: &'static str) -> Builtin {
    let frame_count = frames_across * frames_across;
    let sheet = TextureSheet { columns: frames_across, rows: frames_across, frame_rate, frame_count };
    Builtin { name, about, sheet: Some(sheet) }
}

/// The images, in the order in which the inspector shows them.
pub const IMAGES: &[Builtin] = &[
    single("builtin:glow", "A bright core in a faint halo"),
    single("builtin:flash", "A hot point with uneven rays"),
    single("builtin:flare", "A lens flare with a long streak"),
    single("builtin:star", "A glint with four long rays"),
    single("builtin:spark", "A head with a tail, for a stretched particle"),
    single("builtin:ring", "A wave front that trails off inside"),
    single("builtin:halo", "A thin circle of light"),
    single("builtin:swirl", "Streaks that spiral inwards"),
    flipbook("builtin:flame", 4, 16.0, "A tongue of flame that burns away"),
    flipbook("builtin:smoke", 4, 8.0, "A puff that swells and thins, with its shading painted in"),
    flipbook("builtin:wisps", 2, 0.0, "Four thin curls of vapour"),
    single("builtin:drop", "A drop of water"),
    flipbook("builtin:splash", 4, 24.0, "A sheet of water that breaks into drops"),
    single("builtin:crown", "The wall of a splash, for the mesh `builtin:bowl`"),
    single("builtin:foam", "A patch of foam"),
    single("builtin:ripple", "Rings on water"),
    single("builtin:cracks", "Cracks from a blow"),
    single("builtin:scorch", "The mark that a blast leaves"),
    single("builtin:magic-circle", "A star with seven seals"),
    single("builtin:rune-ring", "A band of runes"),
    flipbook("builtin:runes", 4, 0.0, "Sixteen runes"),
    single("builtin:streak", "Threads of energy, which repeat along a strip"),
    single("builtin:slash", "The wake of a blade, which repeats along a strip"),
    single("builtin:fade", "Opaque at the bottom and clear at the top"),
    single("builtin:band", "Opaque across the middle"),
    single("builtin:edge", "A line along the top, which outlines the tiles of `builtin:honeycomb`"),
    single("builtin:clouds", "Soft noise that repeats"),
    single("builtin:cells", "Noise that repeats, and erodes into round holes"),
    single("builtin:caustics", "A net of veins that repeats"),
    single("builtin:fibres", "Noise that repeats, drawn out sideways like wind"),
    single("builtin:licks", "Noise that repeats, drawn out upwards like flames"),
    flipbook("builtin:billow-a", 5, 10.0, "Billowing smoke: six-way map A"),
    flipbook("builtin:billow-b", 5, 10.0, "Billowing smoke: six-way map B, with fire in its folds"),
    flipbook("builtin:billow-motion", 5, 10.0, "Billowing smoke: motion vectors, for a scale of 0.015"),
    single("builtin:ring-normal", "The normal map of a shock wave"),
    single("builtin:ripple-normal", "The normal map of rings on water"),
    single("builtin:waves-normal", "A normal map of waves that repeats"),
];

/// The meshes, in the order in which the inspector shows them. The last six are ForgeaX's primitives, which
/// [`super::shapes`] generates.
pub const MESHES: &[Builtin] = &[
    single("builtin:ring", "A flat ring, from radius 1 in to 0.5"),
    single("builtin:arc", "The flat crescent of a slash, of radius 1 around +Z"),
    single("builtin:dome", "The upper half of a ball of radius 1"),
    single("builtin:orb", "A smooth ball of radius 1"),
    single("builtin:honeycomb", "A ball of radius 1, with the texture on each of its tiles"),
    single("builtin:cone", "An open cone on its tip, 1 high and of radius 1"),
    single("builtin:tube", "An open cylinder, 1 high and of radius 1"),
    single("builtin:bowl", "A wall that curves outwards, 1 high and of radius 1"),
    single("builtin:funnel", "The crooked funnel of a tornado, 1 high and of radius 1"),
    single("builtin:rocks", "Two rocks of about radius 1, as parts 0 and 1"),
    single("builtin:cube", "A cube with edges of 1"),
    single("builtin:sphere", "A coarse ball of radius 1"),
    single("builtin:cylinder", "A closed cylinder, 1 high and of radius 0.5"),
    single("builtin:quad", "A square of 1 that faces +Z"),
    single("builtin:grid", "A square of 1 in three by three cells"),
    single("builtin:triangle", "A triangle that faces +Z"),
];

#[derive(rust_embed::Embed)]
#[folder = "assets/builtin"]
struct Embedded;

/// Returns the contents of the embedded file that a path such as `builtin:glow.png` names. Every call returns the
/// same allocation, so that caches which go by address find it.
pub fn file(path: &str) -> Option<Arc<[u8]>> {
    static FILES: LazyLock<HashMap<String, Arc<[u8]>>> = LazyLock::new(|| {
        Embedded::iter().filter_map(|name| Some((name.to_string(), Embedded::get(&name)?.data.into()))).collect()
    });
    let name = path.strip_prefix(PREFIX)?;
    FILES.get(name).cloned()
}

/// Returns the built-in image with this name.
pub fn image(name: &str) -> Option<&'static Builtin> {
    IMAGES.iter().find(|image| image.name == name)
}

pub fn mesh_names() -> impl Iterator<Item = &'static str> {
    MESHES.iter().map(|mesh| mesh.name)
}

/// Returns the path for [`file`] of the image that `name` refers to, or `None` if `name` is not that of a built-in.
pub fn image_path(name: &SpannedName) -> Result<Option<String>> {
    Ok(is_among(name, IMAGES, "image", Code::TextureInvalid)?.then(|| format!("{}.png", name.name)))
}

/// Like [`image_path`], for a mesh that is not one of the primitives.
pub fn mesh_path(name: &SpannedName) -> Result<Option<String>> {
    Ok(is_among(name, MESHES, "mesh", Code::MeshMissing)?.then(|| format!("{}.obj", name.name)))
}

/// Whether `name` is one of `builtins`. Any other name with the [`PREFIX`] is an error.
fn is_among(SpannedName { name, span }: &SpannedName, builtins: &[Builtin], noun: &str, code: Code) -> Result<bool> {
    let names = || builtins.iter().map(|builtin| builtin.name);
    if !name.starts_with(PREFIX) || names().any(|known| known == name) {
        return Ok(name.starts_with(PREFIX));
    }
    let hint = did_you_mean(name, names());
    Err(Diagnostic::new(code, format!("there is no {noun} `{name}`"), format!("a built-in {noun}"), hint).at(span))
}
