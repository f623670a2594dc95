//! The `reload` workload: times hot reloads of a WGSL module through the live worker, from the write of the file to the
//! finished frame.

use std::{path::Path, time::Instant};

use serde_json::{Value, json};

use super::{
    live_driver::{LiveDriver, MODULE},
    metrics::{milliseconds, summary},
    workloads::{SCENE, Workload},
};
use crate::{
    device::Device,
    effect::diagnostic::Result,
    live::Playback,
    project::{Project, unwritable},
};

const EDITS: u32 = 10;
/// This many ticks play between two edits, which is longer than the longest particle lifetime.
const TICKS_BETWEEN: u32 = 180;

/// Runs the workload and returns its extra JSON fields.
pub(super) fn measure(gpu: &Device, scale: f64) -> Result<Value> {
    let module = |edit| Workload::Reload.files(scale, edit).text(MODULE).map(|file| file.text.to_string());
    let project = Project::new(Workload::Reload.files(scale, 0), Some(SCENE.to_owned()));
    let (driver, _, folder) = LiveDriver::open_copy(gpu, &project)?;
    let time = |text: String| time_save(&driver, &folder.path().join(MODULE), &text);
    let literal_edit_times = (1..=EDITS).map(|number| time(module(number)?)).collect::<Result<Vec<_>>>()?;
    let original = module(0)?;
    // Edits that differed only in a number would share one pipeline, so each adds a statement of another length.
    let with_statement = |number: u32| {
        let statement = format!(
            "if (*p).id == ctx.seed{} {{ (*p).alive = 0u; }}\nvfx_integrate(ctx",
            " + ctx.tick".repeat(number as usize)
        );
        original.replace("vfx_integrate(ctx", &statement)
    };
    let code_edit_times = (1..=EDITS).map(|number| time(with_statement(number))).collect::<Result<Vec<_>>>()?;
    Ok(
        json!({ "reload_ms": summary(literal_edit_times.into_iter()), "reload_code_ms": summary(code_edit_times.into_iter()) }),
    )
}

/// Writes the module as an external editor would, and returns the milliseconds until a frame with the new code is
/// finished.
fn time_save(driver: &LiveDriver, path: &Path, text: &str) -> Result<f64> {
    driver.pause_at(driver.live.status().timeline.playhead + TICKS_BETWEEN)?;
    let started = Instant::now();
    std::fs::write(path, text).map_err(|error| unwritable(path, &error))?;
    let shows_text = |playback: &Playback| *playback.runtime.compiled_scene().sources[MODULE] == *text.as_bytes();
    driver
        .wait_until(|status| status.playback.as_ref().is_some_and(shows_text))
        .map(|_| milliseconds(started.elapsed()))
}
