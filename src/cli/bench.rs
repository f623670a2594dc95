//! Prints what the benchmark measures, as a table or as JSON.

use std::io::Write;

use super::Done;
use crate::{
    bench::{Measured, Workload, measure},
    gpu::{Gpu, mention_software},
};

/// The title of each column of times, and its field.
const TIMES: [(&str, &str); 4] =
    [("GPU sim", "gpu_sim_ms"), ("GPU draw", "gpu_draw_ms"), ("CPU", "cpu_ms"), ("frame", "frame_ms")];

pub fn run(named: Vec<Workload>, scale: f64, frames: u32, as_json: bool, out: &mut impl Write) -> Done {
    mention_software(&Gpu::headless()?);
    if !as_json {
        let titles = TIMES.map(|(title, _)| format!(" {title:>9}")).concat();
        writeln!(out, "{:<14} {:>9}{titles}  (median milliseconds)", "workload", "alive")?;
    }
    for workload in if named.is_empty() { Workload::timed() } else { named } {
        let Measured { mut common, own } = measure(workload, scale, frames)?;
        if as_json {
            own.into_iter().for_each(|(key, value)| common[key] = value);
            writeln!(out, "{common}")?;
        } else {
            let times = TIMES.map(|(_, key)| format!(" {:>9.3}", common[key]["median"].as_f64().unwrap_or_default()));
            writeln!(out, "{:<14} {:>9}{}", workload.to_string(), common["alive"].to_string(), times.concat())?;
            for (key, value) in &own {
                writeln!(out, "  {key} {}", value.get("median").unwrap_or(value))?;
            }
        }
        out.flush()?;
    }
    Ok(())
}
