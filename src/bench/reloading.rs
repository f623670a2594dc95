//! Times edits of a module from the text in memory to their picture, through the thread that the window uses.

use std::time::Instant;

use serde_json::{Value, json};

use super::{
    times::{milliseconds, summary},
    watched::{MODULE, Watched},
    workloads::{SCENE, Workload},
};
use crate::{diagnostic::Outcome, edit::Documents, gpu::Gpu, live::Status, project::Project};

const EDITS: u32 = 10;
/// What plays between two edits: longer than the longest lifetime.
const TICKS_BETWEEN: u32 = 180;

/// The fields that `bench reload` adds.
pub(super) fn measure(gpu: &Gpu, scale: f64) -> Outcome<Value> {
    let module = |edit| Workload::Reload.files(scale, edit).text(MODULE).map(|file| file.text.to_string());
    let project = Project::new(Workload::Reload.files(scale, 0), Some(SCENE.to_owned()));
    let (watched, mut documents, _folder) = Watched::copy_of(gpu, &project)?;
    let mut time = |text: String| edit(&watched, &mut documents, &text);
    let numbers = (1..=EDITS).map(|number| time(module(number)?)).collect::<Outcome<Vec<_>>>()?;
    let plain = module(0)?;
    let with_statement = |number| {
        let statement = format!("if (*p).id == {number}u {{ (*p).alive = 0u; }}\nvfx_integrate(ctx");
        plain.replace("vfx_integrate(ctx", &statement)
    };
    let code = (1..=EDITS).map(|number| time(with_statement(number))).collect::<Outcome<Vec<_>>>()?;
    Ok(json!({
        "reload_ms": summary(numbers.iter().map(|[first, _]| *first)),
        "reload_exact_ms": summary(numbers.iter().map(|[_, exact]| *exact)),
        "reload_code_ms": summary(code.iter().map(|[first, _]| *first)),
    }))
}

/// The milliseconds until the first picture of `text` is finished, and until the one that is no sketch is.
fn edit(watched: &Watched, documents: &mut Documents, text: &str) -> Outcome<[f64; 2]> {
    let before = watched.pause_at(watched.live.status().timeline.playhead + TICKS_BETWEEN)?;
    let begin = Instant::now();
    documents.set("Edit", MODULE, text);
    watched.send_edits(documents);
    let is_new = |status: &Status| status.revisions > before.revisions;
    let is_exact = |status: &Status| status.playback.as_ref().is_some_and(|own| own.runtime.show().dial.is_none());
    let first = watched.until(is_new).map(|_| milliseconds(begin.elapsed()))?;
    watched.until(|status| is_new(status) && is_exact(status)).map(|_| [first, milliseconds(begin.elapsed())])
}
