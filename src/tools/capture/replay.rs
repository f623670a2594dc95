//! Runs a repro, and judges whether its moment has come again.

use glam::UVec2;
use image::{RgbImage, imageops};
use serde::Serialize;
use serde_json::Value;

use super::repro::repro_of;
use crate::{
    diagnostic::{Code, Diagnostic, Outcome},
    session::Session,
    sim::statistics,
    source::Adapter,
};

/// A counter may be off by this share and by this many more: a particle on the edge of a
/// threshold may fall on either side of it.
const COUNTER_TOLERANCE: (f64, f64) = (0.02, 2.0);
/// A share of each field's standard deviation.
const STATISTICS_TOLERANCE: f64 = 0.1;
/// Out of 255: the mean difference in the worst twelfth by twelfth of the picture.
const PICTURE_TOLERANCE: f64 = 8.0;

/// What `replay` has found.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Verdict {
    /// `hash` with the same version, adapter and driver, and else `tolerances`.
    pub check: &'static str,
    pub reproduced: bool,
    pub hash_matches: bool,
    /// Each as a share of its tolerance, so that above 1 fails.
    pub counters: f64,
    pub statistics: f64,
    pub picture: f64,
    #[serde(skip)]
    pub summary: String,
}

impl Verdict {
    /// The error that a failed replay ends with.
    pub fn failure(&self) -> Option<Diagnostic> {
        let hint = "the files in it or the app have changed, or the effect depends on rounding; `emberscope unpack` gives its sources";
        (!self.reproduced).then(|| Diagnostic::new(Code::ReproMismatch, &*self.summary, "the recorded moment", hint))
    }
}

fn counter_distance(recorded: &Value, found: &Value) -> (f64, String) {
    let mut worst = (0.0, String::new());
    for (player, own) in found["players"].as_array().into_iter().flatten().enumerate() {
        for (at, emitter) in own["emitters"].as_array().into_iter().flatten().enumerate() {
            for (name, new) in emitter["counters"].as_object().into_iter().flatten() {
                let old = &recorded["players"][player]["emitters"][at]["counters"][name];
                let gap = old.as_f64().zip(new.as_f64()).map_or(f64::MAX, |(old, new)| {
                    (old - new).abs() / (old * COUNTER_TOLERANCE.0 + COUNTER_TOLERANCE.1)
                });
                if gap > worst.0 {
                    worst = (gap, format!("`{name}` of {} is {new}, not {old}", emitter["id"]));
                }
            }
        }
    }
    worst
}

/// Both are shrunk first, so that a spark which lands one pixel over does not count.
fn picture_distance(recorded: &RgbImage, found: &RgbImage) -> f64 {
    const SIDE: u32 = 96;
    const REGION: u32 = SIDE / 12;
    let [old, new] = [recorded, found].map(|picture| imageops::resize(picture, SIDE, SIDE, imageops::Triangle));
    let mut sums = [0_u32; 144];
    for ((x, y, old), new) in old.enumerate_pixels().zip(new.pixels()) {
        sums[(y / REGION * 12 + x / REGION) as usize] +=
            (0..3).map(|at| u32::from(old[at].abs_diff(new[at]))).max().unwrap_or(0);
    }
    f64::from(sums.into_iter().max().unwrap_or(0)) / f64::from(REGION * REGION)
}

/// Brings a session that was opened on a repro to its moment. Gives the snapshot and the verdict.
pub fn replay(session: &mut Session) -> Outcome<(Value, Verdict)> {
    let show = session.show().clone();
    let (repro, manifest) = repro_of(&show).map(|repro| (repro, &repro.manifest))?;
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

    let (spread, field) = statistics::distance(&manifest.statistics, &statistics::of(&session.particles()?));
    let (counters, counter) = counter_distance(&manifest.snapshot, &snapshot);
    let (statistics, picture) = (spread / STATISTICS_TOLERANCE, picture / PICTURE_TOLERANCE);
    // Rounding differs between versions, as it does between devices.
    let is_same_version = manifest.app == env!("CARGO_PKG_VERSION");
    let (is_same_device, hash_matches) = (
        Adapter::from(session.gpu().adapter.get_info()) == manifest.adapter,
        snapshot["stateHash"] == manifest.state_hash,
    );
    let faults = [
        (is_same_device && is_same_version && !hash_matches).then(|| "the state hash differs".to_owned()),
        (counters > 1.0).then_some(counter),
        (statistics > 1.0).then(|| format!("{field} is distributed differently")),
        (picture > 1.0).then(|| "the picture differs".to_owned()),
    ];
    let mut faults: Vec<_> = faults.into_iter().flatten().collect();
    if manifest.had_gaps && !faults.is_empty() {
        faults.push("it was captured with ticks left out, which all play now".to_owned());
    }
    let (check, how) = match is_same_device && is_same_version {
        true => ("hash", "by its state hash, on the same adapter and driver".to_owned()),
        false => (
            "tolerances",
            format!(
                "by counters, particle statistics and screenshot within tolerances, because it was captured by Emberscope {} on {}",
                manifest.app, manifest.adapter.name
            ),
        ),
    };
    let summary = match faults.is_empty() {
        true => format!("tick {} reproduces; it was checked {how}", manifest.tick),
        false => format!("tick {} does not reproduce: {}; it was checked {how}", manifest.tick, faults.join(", ")),
    };
    Ok((
        snapshot,
        Verdict { check, reproduced: faults.is_empty(), hash_matches, counters, statistics, picture, summary },
    ))
}
