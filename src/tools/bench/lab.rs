//! Times the Lab on every preset.

use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use super::{
    times::{milliseconds, summary},
    watched::Watched,
};
use crate::{
    analysis::analyze,
    diagnostic::{Diagnostic, Outcome},
    live::{Command, LabQuery},
    project::{Project, presets},
    session::{Engine, Session},
};

const REPEATS: u32 = 5;

/// The fields that `bench lab` adds.
pub(super) fn measure(engine: &Engine) -> Outcome<Value> {
    let mut medians = Map::new();
    for (name, _) in presets::ALL {
        let show = Project::open(format!("{}{name}", presets::PREFIX).as_ref(), None)?.load().show;
        let session = Session::open(engine, engine.prepare(show.map_err(Diagnostic::first)?)?, None)?;
        let times = (0..REPEATS).map(|_| {
            let begin = Instant::now();
            analyze(&session.specimen(), || true).map(|_| milliseconds(begin.elapsed()))
        });
        medians.insert(name.to_owned(), summary(times.collect::<Outcome<Vec<_>>>()?.into_iter())["median"].take());
    }
    let longest_frame = summary([longest_frame(engine)?].into_iter());
    Ok(
        json!({ "lab_ms": summary(medians.values().filter_map(Value::as_f64)), "presets": medians, "longest_frame_ms": longest_frame }),
    )
}

/// The longest time between two frames of the slowest preset, while it plays and the Lab measures it again and again.
fn longest_frame(engine: &Engine) -> Outcome<f64> {
    let watched = Watched::open(engine.gpu(), format!("{}embers", presets::PREFIX).into())?;
    watched.live.send(Command::QueryLab(LabQuery { report: true, ..LabQuery::default() }));
    let first = watched.until(|status| status.lab.report.is_some() && !status.lab.is_measuring)?;
    let (mut last, mut longest) = ((first.timeline.playhead, Instant::now()), Duration::ZERO);
    for seed in 1..=REPEATS {
        watched.live.send(Command::Seed(seed));
        for is_measuring in [true, false] {
            watched.until(|status| {
                if status.timeline.playhead != last.0 {
                    longest = longest.max(last.1.elapsed());
                    last = (status.timeline.playhead, Instant::now());
                }
                status.lab.is_measuring == is_measuring
            })?;
        }
    }
    Ok(milliseconds(longest))
}
