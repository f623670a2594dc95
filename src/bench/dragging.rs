//! Times drags and edits of JSON, from the text in memory to their finished picture, through the thread that the window uses.

use std::time::Instant;

use serde_json::{Value, json};

use super::{
    times::{milliseconds, summary},
    watched::{MODULE, Watched},
};
use crate::{
    diagnostic::Outcome,
    edit::{Address, Control, Documents, knobs},
    gpu::Gpu,
    live::Status,
    project::Project,
};

const TWO_SECONDS: u32 = 120;
const MOVES: u32 = 60;

impl Watched {
    /// The milliseconds from sending the edits until a picture is finished of which `shows` holds.
    fn time(&self, documents: &mut Documents, shows: impl Fn(&Status, &Status) -> bool) -> Outcome<f64> {
        let (before, begin) = (self.live.status(), Instant::now());
        self.send_edits(documents);
        self.until(|now| now.commands > before.commands && shows(&before, now)).map(|_| milliseconds(begin.elapsed()))
    }
}

/// The fields that `bench drag` adds.
pub(super) fn measure(gpu: &Gpu, project: &Project) -> Outcome<Value> {
    let (watched, mut documents, _folder) = Watched::copy_of(gpu, project)?;
    watched.pause_at(TWO_SECONDS)?;
    let is_reloaded = |before: &Status, now: &Status| now.revisions > before.revisions;

    let gravity = knobs(&documents.text(MODULE).unwrap_or_default()).into_iter().find_map(|knob| match knob.control {
        Control::Numbers(numbers) if knob.label == "Gravity" => numbers.into_iter().nth(1),
        _ => None,
    });
    let gravity = gravity.expect("the fountain has a gravity");
    documents.turn(MODULE, &[(gravity.clone(), gravity.value - 0.1)]);
    let press = watched.time(&mut documents, is_reloaded)?;
    let moves = (1..=MOVES).map(|step| {
        documents.turn(MODULE, &[(gravity.clone(), gravity.value + f64::from(step) * 0.1)]);
        watched.time(&mut documents, is_reloaded)
    });
    let moves = moves.collect::<Outcome<Vec<_>>>()?;
    documents.settle();
    let release = watched.time(&mut documents, |_, _| true)?;

    let schedule = Address::of_file("0.vfx.json").below("emitters/0/schedule");
    let rates = (0..MOVES / 3).map(|_| {
        watched.pause_at(TWO_SECONDS)?;
        documents
            .modify("Rate", &schedule, |own| own["rate"] = (own["rate"].as_f64().unwrap_or_default() * 0.999).into())?;
        watched.time(&mut documents, is_reloaded)
    });
    Ok(json!({
        "rate_edit_ms": summary(rates.collect::<Outcome<Vec<_>>>()?.into_iter()),
        "drag_ms": summary(moves.into_iter()),
        "press_ms": summary([press].into_iter()),
        "release_ms": summary([release].into_iter()),
    }))
}
