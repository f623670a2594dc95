//! The `soak` workload: plays an hour with reloads and seeks, and samples the memory use to reveal leaks.

use glam::{UVec2, Vec3};
use serde_json::{Value, json};

use super::metrics::resident_bytes;
use crate::{
    effect::{diagnostic::Result, source::CameraChange},
    engine::runtime::MAX_QUEUED_TICKS,
    session::{PreparedScene, Session},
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
