//! The `soak` workload: plays an hour with reloads, seeks and the work of the panels, and samples the memory use to
//! reveal leaks.

use glam::{UVec2, Vec3};
use serde_json::{Value, json};
use strum::VariantArray;

use super::metrics::resident_bytes;
use crate::{
    effect::{
        diagnostic::Result,
        source::{BakeMap, BakeSettings, CameraChange},
    },
    engine::runtime::MAX_QUEUED_TICKS,
    project::unwritable,
    session::{PreparedScene, Session},
    tools::{
        analysis::analyze,
        capture::{ExportRequest, capture, export},
        profile::{ProfileRequest, profile},
    },
};

const MINUTES: u32 = 60;
const TICKS_PER_MINUTE: u32 = 3600;
const TICKS_PER_FRAME: u32 = MAX_QUEUED_TICKS as u32;
/// Memory use is sampled once in this many minutes.
const MINUTES_PER_SAMPLE: u32 = 10;

/// Runs the workload and returns its extra JSON fields. `edit` must return the revision after the given number of
/// edits.
pub(super) fn measure(session: &mut Session, mut edit: impl FnMut(u32) -> Result<PreparedScene>) -> Result<Value> {
    session.timeline_mut().make_interactive();
    let (mut random, mut samples) = (fastrand::Rng::with_seed(1), Vec::new());
    for minute in 1..=MINUTES {
        let (end, size) = (minute * TICKS_PER_MINUTE, UVec2::new(320 + minute % 5, 180));
        while session.timeline().playhead() < end {
            session.play(TICKS_PER_FRAME)?;
            session.timeline_mut().run_mut().poll_counters()?;
            if random.u32(..60) == 0 {
                let position = Some(Vec3::new(random.f32(), 6.0, 24.0));
                session.set_camera(CameraChange { position, ..CameraChange::default() });
                session.draw(size)?;
            }
            session.timeline_mut().end_frame();
            session.gpu().wait(None)?;
        }
        for tick in [end - random.u32(..TICKS_PER_MINUTE), end - 1, end] {
            session.seek(tick)?;
        }
        session.reload(edit(minute)?)?;
        session.seek(end)?;
        session.draw(size)?;
        session.gpu().wait(None)?;
        if minute.is_multiple_of(MINUTES_PER_SAMPLE) {
            run_tools(session, size)?;
            samples.push(json!({
                "minute": minute,
                "resident_bytes": resident_bytes(),
                "gpu_bytes": session.gpu().allocated_bytes(),
                "checkpoint_bytes": session.timeline().run().checkpoint_bytes(),
            }));
        }
    }
    Ok(json!({ "memory": samples }))
}

/// Does what the Lab, Cost, Bake and Repro panels do, and drops the results.
fn run_tools(session: &mut Session, size: UVec2) -> Result<()> {
    analyze(&session.scene_snapshot(), || true)?;
    profile(&mut session.fork_to_measure()?, ProfileRequest { size, seconds: Some(0.5) }, &mut |_| true)?;
    let folder = tempfile::tempdir().map_err(|error| unwritable(&std::env::temp_dir(), &error))?;
    let settings = BakeSettings {
        maps: BakeMap::VARIANTS.to_vec(),
        grid: Some(UVec2::splat(2)),
        size: Some(UVec2::splat(64)),
        seconds: Some(0.5),
        ..BakeSettings::default()
    };
    let request = ExportRequest::flipbook(folder.path().join("soak.png"), settings);
    export(&mut session.fork_to_measure()?, &request, &mut |_, _| true)?;
    capture(session, size, "")?;
    session.gpu().wait(None)
}
