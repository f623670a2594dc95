//! Times drags and edits of JSON, from the text in memory to their finished picture, through the thread that the window uses.

use std::time::Instant;

use serde_json::{Value, json};

use super::{
    times::{milliseconds, summary},
    watched::{MODULE, Watched},
};
use crate::{
    diagnostic::Outcome,
    edit::{Address, Control, Documents, LiteralEdit, knobs},
    gpu::{self, Gpu},
    live::Command,
    project::Project,
};

const TWO_SECONDS: u32 = 120;
const MOVES: u32 = 60;

/// Returns the milliseconds from sending the edits until their picture is finished.
fn time_edits(watched: &Watched, documents: &mut Documents) -> Outcome<f64> {
    let begin = Instant::now();
    watched.show_edits(documents).map(|()| milliseconds(begin.elapsed()))
}

/// The fields that `bench drag` adds.
pub(super) fn measure(gpu: &Gpu, project: &Project) -> Outcome<Value> {
    let (watched, mut documents, _folder) = Watched::copy_of(gpu, project)?;
    watched.pause_at(TWO_SECONDS)?;

    let gravity = knobs(&documents.text(MODULE).unwrap_or_default()).into_iter().find_map(|knob| match knob.control {
        Control::Numbers(numbers) if knob.label == "Gravity" => numbers.into_iter().nth(1),
        _ => None,
    });
    let gravity = gravity.expect("the fountain has a gravity");
    documents.set_literals(MODULE, &[LiteralEdit { literal: gravity.clone(), value: gravity.value - 0.1 }]);
    let press = time_edits(&watched, &mut documents)?;
    let moves = (1..=MOVES).map(|step| {
        documents.set_literals(
            MODULE,
            &[LiteralEdit { literal: gravity.clone(), value: gravity.value + f64::from(step) * 0.1 }],
        );
        time_edits(&watched, &mut documents)
    });
    let moves = moves.collect::<Outcome<Vec<_>>>()?;
    documents.commit_undo_step();
    // Releasing brings no new revision, so it is over when the session has caught up after the command.
    let released = Instant::now();
    let edits = documents.take_edits().expect("the end of a drag is sent");
    watched.live.request(Command::edit(edits)).recv().map_err(gpu::failed)?;
    let release = watched.until(|_| true).map(|_| milliseconds(released.elapsed()))?;

    let schedule = Address::of_file("0.vfx.json").below("emitters/0/schedule");
    let rates = (0..MOVES / 3).map(|_| {
        watched.pause_at(TWO_SECONDS)?;
        documents.modify("Rate", &schedule, |schedule| {
            schedule["rate"] = (schedule["rate"].as_f64().unwrap_or_default() * 0.999).into()
        })?;
        time_edits(&watched, &mut documents)
    });
    Ok(json!({
        "rate_edit_ms": summary(rates.collect::<Outcome<Vec<_>>>()?.into_iter()),
        "drag_ms": summary(moves.into_iter()),
        "press_ms": summary([press].into_iter()),
        "release_ms": summary([release].into_iter()),
    }))
}
