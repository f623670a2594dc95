//! Plays an hour with reloads and seeks, and watches what memory it takes.

use glam::{UVec2, Vec3};
use serde_json::{Value, json};

use crate::{
    diagnostic::Outcome,
    runtime::MAX_QUEUED_TICKS,
    session::{Prepared, Session},
    source::CameraChange,
};

const MINUTES: u32 = 60;
const TICKS_A_MINUTE: u32 = 3600;
const TICKS_A_FRAME: u32 = MAX_QUEUED_TICKS as u32;
/// Memory is noted once in this many minutes.
const MINUTES_A_SAMPLE: u32 = 10;

/// The bytes of the process that are in RAM, where the system tells them as Linux does.
pub(super) fn resident_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(kilobytes.trim_end_matches("kB").trim().parse::<u64>().ok()? << 10)
}

/// The fields that `bench soak` adds. `edit` gives the revision after some number of edits.
pub(super) fn measure(session: &mut Session, mut edit: impl FnMut(u32) -> Outcome<Prepared>) -> Outcome<Value> {
    session.timeline_mut().make_interactive();
    let (mut random, mut samples) = (fastrand::Rng::with_seed(1), Vec::new());
    for minute in 1..=MINUTES {
        let (end, size) = (minute * TICKS_A_MINUTE, UVec2::new(320 + minute % 5, 180));
        while session.timeline().playhead() < end {
            session.play(TICKS_A_FRAME)?;
            session.timeline_mut().run_mut().poll_counters()?;
            if random.u32(..60) == 0 {
                let position = Some(Vec3::new(random.f32(), 6.0, 24.0));
                session.set_camera(CameraChange { position, ..CameraChange::default() });
                session.draw(size)?;
            }
            session.timeline_mut().end_frame();
            session.gpu().wait(None)?;
        }
        for tick in [end - random.u32(..TICKS_A_MINUTE), end - 1, end] {
            session.seek(tick)?;
        }
        session.reload(edit(minute)?)?;
        session.seek(end)?;
        session.draw(size)?;
        session.gpu().wait(None)?;
        if minute.is_multiple_of(MINUTES_A_SAMPLE) {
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
