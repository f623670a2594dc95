//! Carries out each command.

use std::{
    io::{Cursor, Write},
    path::{Path, PathBuf},
};

use serde_json::json;
use strum::VariantArray;

use super::{
    Done, Failure,
    arguments::{Arguments, Command},
    say,
    simulate::{conclude, emitters_named},
};
use crate::{
    bench::{Workload, measure},
    diagnostic::Diagnostic,
    gpu::{Gpu, mention_software},
    project::{Project, cooked_file, presets, write_file},
    session::write_csv,
};

pub fn run(Arguments { command, path, root }: Arguments, out: &mut impl Write) -> Done {
    let Some(command) = command else { return Ok(crate::app::run(path, root)?) };
    let root = root.as_deref();
    match command {
        Command::New { dir, from } => {
            let effect = presets::copy(&from, &dir)?;
            writeln!(out, "{}", effect.display())?;
            say("Open that file with `emberscope`; it reloads whenever you save.");
        }
        Command::Check { paths, json } => return check(&paths, root, json, out),
        Command::Cook { target, output } => write_file(&output, cooked_file(&target.load(root)?)?.as_bytes())?,
        Command::Describe { target } => writeln!(out, "{:#}", target.load(root)?.only_effect()?.describe())?,
        Command::Schema { kind } => write!(out, "{}", kind.text())?,
        Command::Inspect { play, tick: ticks } => {
            let (mut session, mut problems) = (play.open(root, false)?, Vec::<Diagnostic>::new());
            for tick in ticks {
                play.reach(&mut session, tick)?;
                writeln!(out, "{}", session.snapshot()?)?;
                let found = session.problems();
                problems.retain(|old| found.iter().all(|new| (new.code, &new.place) != (old.code, &old.place)));
                problems.extend(found);
            }
            return conclude(problems);
        }
        Command::Dump { play, tick, emitter } => {
            let mut session = play.open(root, false)?;
            emitters_named(session.show(), emitter.as_slice())?;
            play.reach(&mut session, tick)?;
            let (mut populations, show) = (session.particles()?, session.show());
            populations.retain(|own| {
                emitter.as_ref().is_none_or(|id| show.effect_of(own.player).emitters[own.emitter].source.id == *id)
            });
            write_csv(out, show, &populations)?;
            return conclude(session.problems());
        }
        Command::Render { play, tick, output, size, lighting } => {
            let mut session = play.open(root, true)?;
            session.stage_choice.lighting = lighting;
            play.reach(&mut session, tick)?;
            let mut png = Cursor::new(Vec::new());
            let picture = session.draw(size)?.read(session.gpu())?;
            picture.write_to(&mut png, image::ImageFormat::Png).expect("any RGB picture can be encoded in memory");
            write_file(&output, png.get_ref())?;
            return conclude(session.problems());
        }
        Command::Bench { workloads, scale, frames, json } => {
            return bench(if workloads.is_empty() { Workload::VARIANTS } else { &workloads }, scale, frames, json, out);
        }
    }
    Ok(())
}

fn check(paths: &[PathBuf], root: Option<&Path>, as_json: bool, out: &mut impl Write) -> Done {
    let check = |path: &PathBuf| Project::open(path, root).map_or_else(|error| vec![error], |project| project.check());
    let diagnostics: Vec<_> = paths.iter().flat_map(check).collect();
    let ok = !diagnostics.iter().any(Diagnostic::is_error);
    if as_json {
        writeln!(out, "{}", json!({ "ok": ok, "diagnostics": diagnostics }))?;
        return if ok { Ok(()) } else { Err(Failure::Problems(Vec::new())) };
    }
    conclude(diagnostics).map(|()| say("ok"))
}

fn bench(workloads: &[Workload], scale: f64, frames: u32, as_json: bool, out: &mut impl Write) -> Done {
    mention_software(&Gpu::headless()?);
    if !as_json {
        writeln!(
            out,
            "{:<14} {:>9} {:>9} {:>9} {:>9} {:>9}  (median milliseconds)",
            "workload", "alive", "GPU sim", "GPU draw", "CPU", "frame"
        )?;
    }
    for &workload in workloads {
        let line = measure(workload, scale, frames)?;
        if as_json {
            writeln!(out, "{line}")?;
        } else {
            write!(out, "{:<14} {:>9}", workload.to_string(), line["alive"].to_string())?;
            for key in ["gpu_sim_ms", "gpu_draw_ms", "cpu_ms", "frame_ms"] {
                write!(out, " {:>9.3}", line[key]["median"].as_f64().unwrap_or_default())?;
            }
            let reload = line["reload_ms"]["median"].as_f64().map(|median| format!("  reload {median:.1}"));
            writeln!(out, "{}", reload.unwrap_or_default())?;
        }
        out.flush()?;
    }
    Ok(())
}
