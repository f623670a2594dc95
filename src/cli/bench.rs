//! Implements the `bench` command, which prints the benchmark's results as a table or as JSON.

use std::io::Write;

use super::CommandResult;
use crate::{
    app::measure_stack,
    device::{Device, warn_if_software},
    tools::bench::{Measured, Workload, measure},
};

/// The heading and the JSON key of each timing column in the table.
const TIME_COLUMNS: [(&str, &str); 4] =
    [("GPU sim", "gpu_sim_ms"), ("GPU draw", "gpu_draw_ms"), ("CPU", "cpu_ms"), ("frame", "frame_ms")];

pub fn run(requested: Vec<Workload>, scale: f64, frames: u32, as_json: bool, out: &mut impl Write) -> CommandResult {
    warn_if_software(&Device::headless()?);
    if !as_json {
        let titles = TIME_COLUMNS.map(|(title, _)| format!(" {title:>9}")).concat();
        writeln!(out, "{:<14} {:>9}{titles}  (median milliseconds)", "workload", "alive")?;
    }
    for workload in if requested.is_empty() { Workload::timed() } else { requested } {
        let Measured { mut common, mut extra } = measure(workload, scale, frames)?;
        if workload == Workload::Stack {
            extra.extend(measure_stack(frames)?);
        }
        if as_json {
            extra.into_iter().for_each(|(key, value)| common[key] = value);
            writeln!(out, "{common}")?;
        } else {
            let times =
                TIME_COLUMNS.map(|(_, key)| format!(" {:>9.3}", common[key]["median"].as_f64().unwrap_or_default()));
            writeln!(out, "{:<14} {:>9}{}", workload.to_string(), common["alive"].to_string(), times.concat())?;
            for (key, value) in &extra {
                writeln!(out, "  {key} {}", value.get("median").unwrap_or(value))?;
            }
        }
        out.flush()?;
    }
    Ok(())
}
