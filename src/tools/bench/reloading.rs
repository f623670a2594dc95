//! Times edits of a module from the write of its file to the finished picture, through the thread that the window uses.

use std::{path::Path, time::Instant};

use serde_json::{Value, json};

use super::{
    times::{milliseconds, summary},
    watched::{MODULE, Watched},
    workloads::{SCENE, Workload},
};
use crate::{
    diagnostic::Outcome,
    gpu::Gpu,
    live::Playback,
    project::{Project, unwritable},
};

const EDITS: u32 = 10;
/// What plays between two edits: longer than the longest lifetime.
const TICKS_BETWEEN: u32 = 180;

/// The fields that `bench reload` adds.
pub(super) fn measure(gpu: &Gpu, scale: f64) -> Outcome<Value> {
    let module = |edit| Workload::Reload.files(scale, edit).text(MODULE).map(|file| file.text.to_string());
    let project = Project::new(Workload::Reload.files(scale, 0), Some(SCENE.to_owned()));
    let (watched, _, folder) = Watched::copy_of(gpu, &project)?;
    let time = |text: String| save(&watched, &folder.path().join(MODULE), &text);
    let numbers = (1..=EDITS).map(|number| time(module(number)?)).collect::<Outcome<Vec<_>>>()?;
    let plain = module(0)?;
    let with_statement = |number| {
        let statement = format!("if (*p).id == {number}u {{ (*p).alive = 0u; }}\nvfx_integrate(ctx");
        plain.replace("vfx_integrate(ctx", &statement)
    };
    let code = (1..=EDITS).map(|number| time(with_statement(number))).collect::<Outcome<Vec<_>>>()?;
    Ok(json!({ "reload_ms": summary(numbers.into_iter()), "reload_code_ms": summary(code.into_iter()) }))
}

/// Writes the module as another editor would, and gives the milliseconds until its picture is finished.
fn save(watched: &Watched, path: &Path, text: &str) -> Outcome<f64> {
    watched.pause_at(watched.live.status().timeline.playhead + TICKS_BETWEEN)?;
    let begin = Instant::now();
    std::fs::write(path, text).map_err(|error| unwritable(path, &error))?;
    let shows_text = |playback: &Playback| *playback.runtime.show().sources[MODULE] == *text.as_bytes();
    watched.until(|status| status.playback.as_ref().is_some_and(shows_text)).map(|_| milliseconds(begin.elapsed()))
}
