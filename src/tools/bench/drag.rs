//! The `drag` workload: times slider drags and JSON edits through the live worker, from the change of the text in
//! memory to the finished frame.

use std::time::Instant;

use serde_json::{Value, json};

use super::{
    live_driver::{LiveDriver, MODULE},
    metrics::{milliseconds, summary},
};
use crate::{
    device::{self, Device},
    edit::{Address, Control, Documents, LiteralEdit, knobs},
    effect::diagnostic::Result,
    live::Command,
    project::Project,
};

const TWO_SECONDS_IN_TICKS: u32 = 120;
const DRAG_STEPS: u32 = 60;

/// Returns the milliseconds from sending the edits until their picture is finished.
fn time_edits(driver: &LiveDriver, documents: &mut Documents) -> Result<f64> {
    let started = Instant::now();
    driver.show_edits(documents).map(|()| milliseconds(started.elapsed()))
}

/// Runs the workload and returns its extra JSON fields.
pub(super) fn measure(gpu: &Device, project: &Project) -> Result<Value> {
    let (driver, mut documents, _folder) = LiveDriver::open_copy(gpu, project)?;
    driver.pause_at(TWO_SECONDS_IN_TICKS)?;

    let gravity = knobs(&documents.text(MODULE).unwrap_or_default()).into_iter().find_map(|knob| match knob.control {
        Control::Numbers(numbers) if knob.label == "Gravity" => numbers.into_iter().nth(1),
        _ => None,
    });
    let gravity = gravity.expect("the fountain has a gravity");
    documents.set_literals(MODULE, &[LiteralEdit { literal: gravity.clone(), value: gravity.value - 0.1 }]);
    let press_ms = time_edits(&driver, &mut documents)?;
    let moves = (1..=DRAG_STEPS).map(|step| {
        documents.set_literals(
            MODULE,
            &[LiteralEdit { literal: gravity.clone(), value: gravity.value + f64::from(step) * 0.1 }],
        );
        time_edits(&driver, &mut documents)
    });
    let moves = moves.collect::<Result<Vec<_>>>()?;
    documents.commit_undo_step();
    // Releasing brings no new revision, so it is over when the session has caught up after the command.
    let released = Instant::now();
    let edits = documents.take_edits().expect("the end of a drag is sent");
    driver.live.request(Command::edit(edits)).recv().map_err(device::gpu_failure)?;
    let release_ms = driver.wait_until(|_| true).map(|_| milliseconds(released.elapsed()))?;

    let schedule = Address::of_file("0.vfx.json").below("emitters/0/schedule");
    let rate_edit_times = (0..DRAG_STEPS / 3).map(|_| {
        driver.pause_at(TWO_SECONDS_IN_TICKS)?;
        documents.modify("Rate", &schedule, |schedule| {
            schedule["rate"] = (schedule["rate"].as_f64().unwrap_or_default() * 0.999).into()
        })?;
        time_edits(&driver, &mut documents)
    });
    Ok(json!({
        "rate_edit_ms": summary(rate_edit_times.collect::<Result<Vec<_>>>()?.into_iter()),
        "drag_ms": summary(moves.into_iter()),
        "press_ms": summary([press_ms].into_iter()),
        "release_ms": summary([release_ms].into_iter()),
    }))
}
