//! The `lab` workload: times the Lab's analysis of every preset.

use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use super::{
    live_driver::LiveDriver,
    metrics::{milliseconds, summary},
};
use crate::{
    effect::diagnostic::{Diagnostic, Result},
    live::{Command, LabQuery},
    project::{Project, presets},
    session::{GpuContext, Session},
    tools::analysis::analyze,
};

const REPEATS: u32 = 5;

/// Runs the workload and returns its extra JSON fields.
pub(super) fn measure(context: &GpuContext) -> Result<Value> {
    let mut medians = Map::new();
    for (name, _) in presets::ALL {
        let compiled = Project::open(format!("{}{name}", presets::PREFIX).as_ref(), None)?.load().compiled;
        let session = Session::open(context, context.prepare(compiled.map_err(Diagnostic::first)?)?, None)?;
        let times = (0..REPEATS).map(|_| {
            let started = Instant::now();
            analyze(&session.scene_snapshot(), || true).map(|_| milliseconds(started.elapsed()))
        });
        medians.insert(name.to_owned(), summary(times.collect::<Result<Vec<_>>>()?.into_iter())["median"].take());
    }
    let longest_frame = summary([longest_frame(context)?].into_iter());
    Ok(
        json!({ "lab_ms": summary(medians.values().filter_map(Value::as_f64)), "presets": medians, "longest_frame_ms": longest_frame }),
    )
}

/// Returns the longest gap between two frames, in milliseconds, while the slowest preset plays and the Lab analyses it
/// repeatedly.
fn longest_frame(context: &GpuContext) -> Result<f64> {
    let driver = LiveDriver::open(context.gpu(), format!("{}embers", presets::PREFIX).into())?;
    driver.live.send(Command::QueryLab(LabQuery { report: true, ..LabQuery::default() }));
    let first = driver.wait_until(|status| status.lab.report.is_some() && !status.lab.is_measuring)?;
    let mut last_tick = first.timeline.playhead;
    let mut last_frame_time = Instant::now();
    let mut longest = Duration::ZERO;
    for seed in 1..=REPEATS {
        driver.live.send(Command::Seed(seed));
        for is_measuring in [true, false] {
            driver.wait_until(|status| {
                if status.timeline.playhead != last_tick {
                    longest = longest.max(last_frame_time.elapsed());
                    last_tick = status.timeline.playhead;
                    last_frame_time = Instant::now();
                }
                status.lab.is_measuring == is_measuring
            })?;
        }
    }
    Ok(milliseconds(longest))
}
