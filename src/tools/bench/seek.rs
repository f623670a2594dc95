//! The `seek` workload: times cold seeks, steps back and a reload after an hour, and tracks the memory that checkpoints
//! use.

use std::time::Instant;

use serde_json::{Value, json};

use super::metrics::{milliseconds, summary};
use crate::{
    effect::diagnostic::Result,
    engine::runtime::MAX_QUEUED_TICKS,
    session::{CHECKPOINT_BUDGET, Fork, Session},
};

const COLD_SEEKS: u32 = 10;
const TEN_SECONDS_IN_TICKS: u32 = 600;
const ONE_HOUR_IN_TICKS: u32 = 216_000;
/// This is twice the checkpoint interval, so that the samples include both the best and the worst step.
const STEPS_BACK: u32 = 64;
const TICKS_PER_FRAME: u32 = MAX_QUEUED_TICKS as u32;

fn timed_seek(session: &mut Session, tick: u32) -> Result<f64> {
    let started = Instant::now();
    session.seek(tick).map(|()| milliseconds(started.elapsed()))
}

/// Runs the workload and returns its extra JSON fields. `reload` must load an edited revision into the session.
pub(super) fn measure(session: &mut Session, reload: impl FnOnce(&mut Session) -> Result<()>) -> Result<Value> {
    let cold_seek_times = (0..COLD_SEEKS)
        .map(|_| timed_seek(&mut session.fork(Fork::Alongside)?, TEN_SECONDS_IN_TICKS))
        .collect::<Result<Vec<_>>>()?;
    let mut peak_checkpoint_bytes = 0;
    while session.timeline().playhead() < ONE_HOUR_IN_TICKS {
        session.play(TICKS_PER_FRAME)?;
        session.timeline_mut().run_mut().poll_counters()?;
        session.gpu().wait(None)?;
        peak_checkpoint_bytes = peak_checkpoint_bytes.max(session.timeline().run().checkpoint_bytes());
    }
    let step_back_times =
        (0..STEPS_BACK).map(|_| timed_seek(session, session.timeline().playhead() - 1)).collect::<Result<Vec<_>>>()?;
    // Only the window reloads, and there a slow reload restarts the players shortly before the playhead.
    session.timeline_mut().make_interactive();
    let started = Instant::now();
    reload(session).and_then(|()| session.seek(session.timeline().playhead()))?;
    Ok(json!({
        "reload_after_an_hour_ms": summary([milliseconds(started.elapsed())].into_iter()),
        "cold_seek_ms": summary(cold_seek_times.into_iter()),
        "step_back_ms": summary(step_back_times.into_iter()),
        "checkpoint_bytes": peak_checkpoint_bytes,
        "checkpoint_budget": CHECKPOINT_BUDGET,
    }))
}
