//! Times the Lab on every preset.

use std::time::Instant;

use serde_json::{Map, Value, json};

use super::times::{milliseconds, summary};
use crate::{
    analysis::analyze,
    diagnostic::Outcome,
    project::{Project, presets},
    session::{Engine, Session},
};

const REPEATS: u32 = 5;

/// The fields that `bench lab` adds.
pub(super) fn measure(engine: &Engine) -> Outcome<Value> {
    let mut medians = Map::new();
    for (name, _) in presets::ALL {
        let show = Project::open(format!("{}{name}", presets::PREFIX).as_ref(), None)?.load().show;
        let session = Session::open(engine, engine.prepare(show.map_err(|mut errors| errors.swap_remove(0))?)?, None)?;
        let times = (0..REPEATS).map(|_| {
            let begin = Instant::now();
            analyze(&session.specimen(), || true).map(|_| milliseconds(begin.elapsed()))
        });
        medians.insert(name.to_owned(), summary(times.collect::<Outcome<Vec<_>>>()?.into_iter())["median"].take());
    }
    Ok(json!({ "lab_ms": summary(medians.values().filter_map(Value::as_f64)), "presets": medians }))
}
