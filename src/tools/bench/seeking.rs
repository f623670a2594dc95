//! Times the ways of moving through time, and watches what checkpoints take meanwhile.

use std::time::Instant;

use serde_json::{Value, json};

use super::times::{milliseconds, summary};
use crate::{
    diagnostic::Outcome,
    runtime::MAX_QUEUED_TICKS,
    session::{CHECKPOINT_BUDGET, Fork, Session},
};

const COLD_SEEKS: u32 = 10;
const TEN_SECONDS: u32 = 600;
const AN_HOUR: u32 = 216_000;
/// Twice the distance between checkpoints, so that the best and the worst step are both among them.
const STEPS_BACK: u32 = 64;
const TICKS_A_FRAME: u32 = MAX_QUEUED_TICKS as u32;

fn timed_seek(session: &mut Session, tick: u32) -> Outcome<f64> {
    let begin = Instant::now();
    session.seek(tick).map(|()| milliseconds(begin.elapsed()))
}

/// The fields that `bench seek` adds. `reload` gives a session an edited revision.
pub(super) fn measure(session: &mut Session, reload: impl FnOnce(&mut Session) -> Outcome<()>) -> Outcome<Value> {
    let cold = (0..COLD_SEEKS)
        .map(|_| timed_seek(&mut session.fork(Fork::Alongside)?, TEN_SECONDS))
        .collect::<Outcome<Vec<_>>>()?;
    let mut most_bytes = 0;
    while session.timeline().playhead() < AN_HOUR {
        session.play(TICKS_A_FRAME)?;
        session.timeline_mut().run_mut().poll_counters()?;
        session.gpu().wait(None)?;
        most_bytes = most_bytes.max(session.timeline().run().checkpoint_bytes());
    }
    let back =
        (0..STEPS_BACK).map(|_| timed_seek(session, session.timeline().playhead() - 1)).collect::<Outcome<Vec<_>>>()?;
    let begin = Instant::now();
    reload(session).and_then(|()| session.seek(session.timeline().playhead()))?;
    Ok(json!({
        "reload_after_an_hour_ms": summary([milliseconds(begin.elapsed())].into_iter()),
        "cold_seek_ms": summary(cold.into_iter()),
        "step_back_ms": summary(back.into_iter()),
        "checkpoint_bytes": most_bytes,
        "checkpoint_budget": CHECKPOINT_BUDGET,
    }))
}
