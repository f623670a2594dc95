//! Implements the commands `export` and `bake`, with their progress bar and cancellation by Ctrl+C.

use std::{
    io::Write,
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
};

use indicatif::{ProgressBar, ProgressStyle};

use super::{
    CommandResult, Failure,
    arguments::{ExportOptions, PlayOptions, StageOptions, Target},
    print_to_stderr, report,
    simulate::finish_with_problems,
};
use crate::{
    effect::{
        diagnostic::{Diagnostic, Result},
        source::{BakeSetup, PROJECT_FILE},
    },
    project::{
        CompiledScene, Overwrite, Project, export_pack,
        paths::{PACK, has_suffix},
    },
    session::recovered,
    tools::capture::{ExportRequest, export, sheet_path},
};

pub fn run(
    target: &Target,
    play: &PlayOptions,
    options: ExportOptions,
    root: Option<&Path>,
    out: &mut impl Write,
) -> CommandResult {
    let overwrite = options.replacing.overwrite();
    if has_suffix(&options.output.to_string_lossy(), PACK) {
        let loaded = target.load(root, None)?;
        let effect = loaded.only_effect()?;
        report(&export_pack(&loaded.compiled?, &effect, &options.output, &overwrite)?);
        return Ok(writeln!(out, "{}", options.output.display())?);
    }
    let ExportOptions { output: path, form, size, from, seconds, grid, loops, backdrop, alpha, stage, bake, .. } =
        options;
    let request = ExportRequest {
        path,
        form,
        size,
        fps: play.fps,
        from,
        seconds,
        grid,
        loops,
        backdrop,
        alpha,
        fits_camera: false,
        bake: bake.settings(),
        overwrite,
    };
    write(request, target, play, &stage, root, out)
}

/// Bakes a flipbook with the settings in the project file.
pub fn bake(
    target: &Target,
    play: &PlayOptions,
    stage: &StageOptions,
    overwrite: Overwrite,
    root: Option<&Path>,
    out: &mut impl Write,
) -> CommandResult {
    let compiled = target.load_quietly(root, play.random)?.compiled?;
    let mut settings = Project::open(&target.path, root)?.folder().bake_settings(&compiled.entry)?;
    // An option takes the place of what was saved.
    for player in &mut settings.setup.players {
        player.seed.take_if(|_| play.seed.is_some());
        player.parameters.retain(|(name, _)| play.set.iter().all(|(given, _)| given != name));
    }
    check_setup(&settings.setup, &compiled)?;
    let path = compiled.location.unwrap_or_default().join(sheet_path(&settings, &compiled.title));
    // If the folder cannot be created, the bake fails too and reports the reason.
    _ = path.parent().map(std::fs::create_dir_all);
    write(
        ExportRequest { fps: play.fps, overwrite, ..ExportRequest::flipbook(path, settings) },
        target,
        play,
        stage,
        root,
        out,
    )
}

/// Refuses saved choices that name an emitter or a parameter which is gone. It may only have been renamed, and the
/// sheet would then show something else than the last time.
fn check_setup(setup: &BakeSetup, compiled: &CompiledScene) -> Result<()> {
    let players = setup.players.iter().take(compiled.player_effects.len()).enumerate();
    let mut inputs = players.flat_map(|(index, player)| player.naming_inputs(index));
    inputs.try_for_each(|input| compiled.check_input(&input)).map_err(|problem| {
        let place = format!("in the `setup` that {PROJECT_FILE} has for the bake of `{}`", compiled.entry);
        Diagnostic { message: format!("{place}: {}", problem.message).into(), ..problem }
    })
}

fn write(
    request: ExportRequest,
    target: &Target,
    play: &PlayOptions,
    stage: &StageOptions,
    root: Option<&Path>,
    out: &mut impl Write,
) -> CommandResult {
    static IS_CANCELLED: AtomicBool = AtomicBool::new(false);

    request.check()?;
    // A bake draws with pipelines of its own.
    let is_bake = request.bake_settings().is_some();
    let [mut session] = play.open([target], root, !is_bake)?;
    let compiled = session.compiled_scene();
    let request =
        ExportRequest { fits_camera: compiled.scene.camera.position.is_none() && compiled.repro.is_none(), ..request };
    if let Some(settings) = &request.bake {
        session.apply_setup(&settings.setup);
    }
    stage.apply(&mut session);

    // If the handler cannot be installed, Ctrl+C still ends the process, and only leaves a hidden staging file behind.
    _ = ctrlc::set_handler(|| IS_CANCELLED.store(true, Ordering::Relaxed));
    let template = if is_bake { "{bar:40} {percent}%, {eta} left" } else { "{bar:40} {pos}/{len} frames, {eta} left" };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let bar = ProgressBar::new(1).with_style(style);
    let gpu = session.gpu().clone();
    let mut lose_device_at = play.lose_device_at;
    let exported = export(&mut session, &request, &mut |done, frames| {
        if lose_device_at.take_if(|frame| done >= *frame).is_some() {
            gpu.simulate_device_loss();
        }
        bar.set_length(frames.into());
        bar.set_position(done.into());
        !IS_CANCELLED.load(Ordering::Relaxed)
    });
    bar.finish_and_clear();
    let Some(exported) = exported? else {
        print_to_stderr("Cancelled; nothing was written.");
        return Err(Failure::Problems(Vec::new()));
    };
    (0..session.timeline().recoveries()).for_each(|_| report([&recovered(session.timeline().playhead())]));
    writeln!(out, "{}", exported.path.display())?;
    print_to_stderr(&exported.summary);
    finish_with_problems(session.timeline().problems())
}
