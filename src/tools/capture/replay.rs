//! Replays a repro, and checks that the result matches the recorded state hash, counters, statistics and screenshot.

use glam::UVec2;
use image::{RgbImage, imageops};
use serde::Serialize;
use serde_json::Value;

use super::repro::repro_of;
use crate::{
    effect::{
        diagnostic::{Code, Diagnostic, Result},
        source::Adapter,
    },
    engine::sim::statistics,
    session::Session,
};

/// A counter may be off by this fraction plus [`COUNTER_ABSOLUTE_TOLERANCE`], because rounding can put a particle
/// that is close to a threshold on either side of it.
const COUNTER_RELATIVE_TOLERANCE: f64 = 0.02;
const COUNTER_ABSOLUTE_TOLERANCE: f64 = 2.0;
/// How far a particle field's statistics may be off, as a fraction of the field's standard deviation.
const STATISTICS_TOLERANCE: f64 = 0.1;
/// The allowed mean pixel difference, out of 255, in the worst tile of a grid over the screenshot.
const PICTURE_TOLERANCE: f64 = 8.0;

/// The result of comparing a replay with its recording.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Verdict {
    /// The kind of check: `hash` if the app version, adapter and driver match the recording, and otherwise
    /// `tolerances`.
    pub check: &'static str,
    pub reproduced: bool,
    pub hash_matches: bool,
    /// This error and the next two are each divided by their tolerance, so a value above 1 fails.
    pub counters: f64,
    pub statistics: f64,
    pub picture: f64,
    /// The verdict as a sentence for the user.
    #[serde(skip)]
    pub summary: String,
}

impl Verdict {
    /// Returns the error to report if the repro did not reproduce.
    pub fn failure(&self) -> Option<Diagnostic> {
        let hint = "the files in it or the app have changed, or the effect depends on rounding; `emberscope unpack` gives its sources";
        (!self.reproduced).then(|| Diagnostic::new(Code::ReproMismatch, &*self.summary, "the recorded moment", hint))
    }
}

/// Compares the emitter counters of two snapshots. Returns the largest error, divided by its tolerance, and a
/// description of that counter.
fn counter_distance(recorded: &Value, replayed: &Value) -> (f64, String) {
    let mut worst = (0.0, String::new());
    for (player, player_snapshot) in replayed["players"].as_array().into_iter().flatten().enumerate() {
        for (index, emitter) in player_snapshot["emitters"].as_array().into_iter().flatten().enumerate() {
            for (name, new) in emitter["counters"].as_object().into_iter().flatten() {
                let old = &recorded["players"][player]["emitters"][index]["counters"][name];
                let error = old.as_f64().zip(new.as_f64()).map_or(f64::MAX, |(old, new)| {
                    (old - new).abs() / (old * COUNTER_RELATIVE_TOLERANCE + COUNTER_ABSOLUTE_TOLERANCE)
                });
                if error > worst.0 {
                    worst = (error, format!("`{name}` of {} is {new}, not {old}", emitter["id"]));
                }
            }
        }
    }
    worst
}

/// Returns the mean pixel difference in the tile where two images differ most. Both images are downsampled first, so
/// that a spark which lands one pixel away does not count.
fn picture_distance(recorded: &RgbImage, replayed: &RgbImage) -> f64 {
    const TILE_SIZE: u32 = 8;
    const MAX_TILES_ACROSS: u32 = 12;
    // A small picture has fewer tiles, because a tile of a pixel or two would average nothing.
    let tiles = (UVec2::from(recorded.dimensions()) / TILE_SIZE).clamp(UVec2::ONE, UVec2::splat(MAX_TILES_ACROSS));
    let size = tiles * TILE_SIZE;
    let [old, new] = [recorded, replayed].map(|picture| imageops::resize(picture, size.x, size.y, imageops::Triangle));
    let mut tile_sums = vec![0_u32; tiles.element_product() as usize];
    for ((x, y, old), new) in old.enumerate_pixels().zip(new.pixels()) {
        tile_sums[(y / TILE_SIZE * tiles.x + x / TILE_SIZE) as usize] +=
            (0..3).map(|index| u32::from(old[index].abs_diff(new[index]))).max().unwrap_or(0);
    }
    f64::from(tile_sums.into_iter().max().unwrap_or(0)) / f64::from(TILE_SIZE * TILE_SIZE)
}

/// Seeks a session that was opened on a repro to the recorded tick, and returns the snapshot there and the verdict.
pub fn replay(session: &mut Session) -> Result<(Value, Verdict)> {
    let compiled = session.compiled_scene().clone();
    let repro = repro_of(&compiled)?;
    let manifest = &repro.manifest;
    let recorded = repro
        .screenshot
        .as_ref()
        .map(|png| image::load_from_memory_with_format(png, image::ImageFormat::Png))
        .transpose()
        .map_err(|error| {
            Diagnostic::new(
                Code::ReproInvalid,
                format!("the repro's screenshot cannot be read: {error}"),
                "a PNG",
                "copy or capture it again",
            )
        })?;
    session.seek(manifest.tick)?;
    let snapshot = session.timeline_mut().snapshot()?;
    let picture = match recorded.map(image::DynamicImage::into_rgb8) {
        Some(recorded) => picture_distance(&recorded, &session.draw(UVec2::from(recorded.dimensions()))?.read()?),
        None => 0.0,
    };

    let (statistics_error, field) = statistics::distance(&manifest.statistics, &statistics::of(&session.particles()?));
    let (counters, counter) = counter_distance(&manifest.snapshot, &snapshot);
    let statistics = statistics_error / STATISTICS_TOLERANCE;
    let picture = picture / PICTURE_TOLERANCE;
    // Rounding differs between versions, as it does between devices.
    let is_same_version = manifest.app == env!("CARGO_PKG_VERSION");
    let is_same_device = Adapter::from(session.gpu().adapter.get_info()) == manifest.adapter;
    let hash_matches = snapshot["stateHash"] == manifest.state_hash;
    let mismatches = [
        (is_same_device && is_same_version && !hash_matches).then(|| "the state hash differs".to_owned()),
        (counters > 1.0).then_some(counter),
        (statistics > 1.0).then(|| format!("{field} is distributed differently")),
        (picture > 1.0).then(|| "the picture differs".to_owned()),
    ];
    let mut mismatches: Vec<_> = mismatches.into_iter().flatten().collect();
    if manifest.had_gaps && !mismatches.is_empty() {
        mismatches.push("it was captured with ticks left out, which all play now".to_owned());
    }
    let (check, method) = match is_same_device && is_same_version {
        true => ("hash", "by its state hash, on the same adapter and driver".to_owned()),
        false => (
            "tolerances",
            format!(
                "by counters, particle statistics and screenshot within tolerances, because it was captured by Emberscope {} on {}",
                manifest.app, manifest.adapter.name
            ),
        ),
    };
    let summary = match mismatches.is_empty() {
        true => format!("tick {} reproduces; it was checked {method}", manifest.tick),
        false => {
            format!("tick {} does not reproduce: {}; it was checked {method}", manifest.tick, mismatches.join(", "))
        }
    };
    Ok((
        snapshot,
        Verdict { check, reproduced: mismatches.is_empty(), hash_matches, counters, statistics, picture, summary },
    ))
}
