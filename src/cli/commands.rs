//! Dispatches the parsed command line, and implements the commands that have no file of their own.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use serde_json::json;

use super::{
    CommandResult, Failure,
    arguments::{Arguments, Command, PlayOptions, Target},
    print_to_stderr, report,
    simulate::{emitters_named, finish_with_problems},
};
use crate::{
    effect::diagnostic::{Diagnostic, without_repeats},
    project::{Output, Project, presets, program_from_loaded},
    session::{CHECKPOINT_BUDGET, DebugView, Session, fit_color_range, recovered, write_csv},
    tools::capture::{capture, first_difference, model_notice, replay, unpack},
};

/// Runs the command, or opens the window if there is none. Data is written to `out`.
pub fn run(Arguments { command, path, root, random }: Arguments, out: &mut impl Write) -> CommandResult {
    let Some(command) = command else {
        return crate::app::run(path, root, random).map_err(Failure::Window);
    };
    let root = root.as_deref();
    match command {
        Command::New { dir, from, name } => {
            let effect = presets::PresetCopy { preset: from, name, ..Default::default() }.write(&dir)?;
            writeln!(out, "{}", effect.display())?;
            print_to_stderr("Open that file with `emberscope`; it reloads whenever you save.");
        }
        Command::Check { paths, json, portable } => return check(&paths, root, json, portable, out),
        Command::Cook { target, output, replacing } => {
            let loaded = target.load(root, None)?;
            let output =
                Output::single(&output, loaded.compiled.as_ref().map_err(Clone::clone)?, &replacing.overwrite())?;
            output.write(program_from_loaded(&loaded)?.as_bytes())?;
        }
        Command::Describe { target } => writeln!(out, "{:#}", target.load(root, None)?.only_effect()?.describe())?,
        Command::Schema { kind } => write!(out, "{}", kind.text())?,
        Command::Inspect { target, play, tick } => return inspect(&target, &play, &tick, root, out),
        Command::Dump { target, play, tick, emitter } => {
            let [mut session] = play.open([&target], root, false)?;
            emitters_named(session.compiled_scene(), emitter.as_slice())?;
            play.advance_to(&mut session, tick)?;
            let mut populations = session.particles()?;
            let compiled = session.compiled_scene();
            populations.retain(|particles| {
                emitter
                    .as_ref()
                    .is_none_or(|id| compiled.effect_of(particles.player).emitters[particles.emitter].source.id == *id)
            });
            write_csv(out, compiled, &populations)?;
            return finish_with_problems(session.timeline().problems());
        }
        Command::Render { target, play, tick, output, size, stage, view, replacing } => {
            let [mut session] = play.open([&target], root, true)?;
            let output = Output::single(&output, session.compiled_scene(), &replacing.overwrite())?;
            stage.apply(&mut session);
            play.advance_to(&mut session, tick)?;
            let mut coloring = view.default_coloring();
            if matches!(view, DebugView::Velocity | DebugView::Field) {
                fit_color_range(&mut coloring, &session.particles()?);
            }
            output.write(&session.draw_as(size, view, &coloring)?.read_png()?)?;
            return finish_with_problems(session.timeline().problems());
        }
        Command::Analyze { target, play, json, deny, fix } => {
            return super::analyze::run(&target, &play, super::analyze::Options { json, deny, fix }, root, out);
        }
        Command::Profile { target, play, options } => return super::profile::run(&target, &play, options, root, out),
        Command::Capture { target, play, tick, output, size, note, replacing } => {
            let [mut session] = play.open([&target], root, true)?;
            let output = Output::single(&output, session.compiled_scene(), &replacing.overwrite())?;
            play.advance_to(&mut session, tick)?;
            let existing_note = session
                .compiled_scene()
                .repro
                .as_ref()
                .map(|repro| repro.manifest.note.clone())
                .filter(|_| note.is_empty());
            output.write(&capture(&mut session, size, &existing_note.unwrap_or(note))?.to_bytes())?;
            model_notice(session.compiled_scene()).into_iter().for_each(print_to_stderr);
            return finish_with_problems(session.timeline().problems());
        }
        Command::Replay { path, play } => {
            let [mut session] = play.open([&Target { path, effect: None }], root, true)?;
            let tick = session.compiled_scene().repro.as_ref().map_or(0, |repro| repro.manifest.tick);
            play.advance_to(&mut session, tick)?;
            let (mut snapshot, verdict) = replay(&mut session)?;
            snapshot["replay"] = json!(verdict);
            writeln!(out, "{snapshot}")?;
            // A repro often records a fault, so problems during the replay are printed but do not fail the command.
            report(&session.timeline().problems());
            verdict.failure().map_or(Ok(()), Err)?;
            print_to_stderr(&verdict.summary);
        }
        Command::Unpack { path, dir, replacing } => {
            let compiled = Target { path, effect: None }.load(root, None)?.compiled?;
            writeln!(out, "{}", unpack(&compiled, &dir, &replacing.overwrite())?.display())?;
        }
        Command::Snapshot { path, player, json } => {
            return super::snapshot::run(&path, player.as_deref(), json, root, out);
        }
        Command::Diff { a, b, play, effect, ticks, json } => {
            let targets = [a, b].map(|path| Target { path, effect: effect.clone() });
            return diff(play.open(targets.each_ref(), root, false)?, &play, ticks, json, out);
        }
        Command::Export { target, play, options } => return super::export::run(&target, &play, options, root, out),
        Command::Bake { target, play, stage, replacing } => {
            return super::export::bake(&target, &play, &stage, replacing.overwrite(), root, out);
        }
        Command::Bench { workloads, scale, frames, json } => {
            return super::bench::run(workloads, scale, frames, json, out);
        }
    }
    Ok(())
}

/// Prints a snapshot for each of `ticks`, and then each problem once, in its latest form.
fn inspect(
    target: &Target,
    play: &PlayOptions,
    ticks: &[u32],
    root: Option<&Path>,
    out: &mut impl Write,
) -> CommandResult {
    let [mut session] = play.open([target], root, false)?;
    let mut problems = Vec::<Diagnostic>::new();
    if !ticks.is_sorted() {
        session.timeline_mut().run_mut().set_checkpoint_budget(CHECKPOINT_BUDGET);
    }
    for &tick in ticks {
        play.advance_to(&mut session, tick)?;
        writeln!(out, "{}", session.timeline_mut().snapshot()?)?;
        let found = session.timeline().problems();
        problems.retain(|old| found.iter().all(|new| (new.code, &new.span) != (old.code, &old.span)));
        problems.extend(found);
    }
    finish_with_problems(problems)
}

/// Prints the first difference between two sessions, and fails if there is one.
fn diff(
    [mut a, mut b]: [Session; 2],
    play: &PlayOptions,
    ticks: u32,
    as_json: bool,
    out: &mut impl Write,
) -> CommandResult {
    let gpu = a.gpu().clone();
    let found = first_difference(&mut a, &mut b, ticks, |tick| {
        if play.lose_device_at == Some(tick) {
            gpu.simulate_device_loss();
        }
        true
    })?;
    (0..a.timeline().recoveries()).for_each(|_| report([&recovered(a.timeline().playhead())]));
    match (&found, as_json) {
        (Some(found), true) => writeln!(out, "{}", json!(found)),
        (None, true) => writeln!(out, "{}", json!({ "firstDifferentTick": null, "ticks": ticks })),
        (Some(found), false) => writeln!(out, "They differ, {found}"),
        (None, false) => writeln!(out, "They are the same for {ticks} ticks"),
    }?;
    finish_with_problems([a.timeline().problems(), b.timeline().problems()].concat())?;
    found.map_or(Ok(()), |_| Err(Failure::Problems(Vec::new())))
}

/// Validates and cooks each path without a GPU, and prints the diagnostics.
fn check(paths: &[PathBuf], root: Option<&Path>, as_json: bool, portable: bool, out: &mut impl Write) -> CommandResult {
    let check =
        |path: &PathBuf| Project::open(path, root).map_or_else(|error| vec![error], |project| project.check(portable));
    let diagnostics: Vec<_> = without_repeats(paths.iter().flat_map(check)).collect();
    let ok = !diagnostics.iter().any(Diagnostic::is_error);
    if as_json {
        writeln!(out, "{}", json!({ "ok": ok, "diagnostics": diagnostics }))?;
        return if ok { Ok(()) } else { Err(Failure::Problems(Vec::new())) };
    }
    finish_with_problems(diagnostics).map(|()| print_to_stderr("ok"))
}
