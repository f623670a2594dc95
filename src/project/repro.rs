//! A repro: one captured moment of a scene, with all the files that are needed to play it again.

use std::path::PathBuf;

use super::Files;
use crate::effect::{diagnostic::Diagnostic, source::Manifest};

pub const SUFFIX: &str = ".vfxrepro";

/// The contents of a repro.
#[derive(Debug)]
pub struct Repro {
    pub manifest: Manifest,
    /// The screenshot as a PNG. A repro that a game captured has none.
    pub screenshot: Option<Vec<u8>>,
    /// The project's files, keyed by their paths under `project/`. No path leads out of that folder.
    pub files: Files,
    /// The file that the repro was read from.
    pub path: Option<PathBuf>,
    /// A warning for the user if the repro cannot be replayed exactly as it was recorded.
    pub warning: Option<Diagnostic>,
}
