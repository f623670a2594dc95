//! The `export` command: its progress bar, and cancelling with Ctrl+C.

use std::{
    io::Write,
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
};

use indicatif::{ProgressBar, ProgressStyle};

use super::{
    Done, Failure,
    arguments::{Exporting, Play, Target},
    report, say,
    simulate::conclude,
};
use crate::{
    capture::{Export, export},
    project::{
        export_pack,
        paths::{PACK, has_suffix},
    },
    session::{StageChoice, recovered},
};

pub fn run(target: &Target, play: &Play, options: Exporting, root: Option<&Path>, out: &mut impl Write) -> Done {
    static IS_CANCELLED: AtomicBool = AtomicBool::new(false);

    let overwrite = options.replacing.overwrite();
    if has_suffix(&options.output.to_string_lossy(), PACK) {
        let loaded = target.load(root, None)?;
        let effect = loaded.only_effect()?;
        report(&export_pack(&loaded.show?, &effect, &options.output, &overwrite)?);
        return Ok(writeln!(out, "{}", options.output.display())?);
    }
    let Exporting { output: path, form, size, from, seconds, grid, loops, backdrop, alpha, lighting, .. } = options;
    let request = Export {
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
        reframes: false,
        overwrite,
    };
    request.check()?;
    let [mut session] = play.open([target], root, true)?;
    let (show, own) = (session.show(), session.view().stage_choice());
    let request = Export { reframes: show.scene.camera.position.is_none() && show.repro.is_none(), ..request };
    session.view_mut().choose_stage(StageChoice { lighting: lighting.or(own.lighting), ..own });

    // Without a handler, Ctrl+C still ends the process, and only leaves a hidden file behind.
    _ = ctrlc::set_handler(|| IS_CANCELLED.store(true, Ordering::Relaxed));
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} frames, {eta} left").expect("the template is valid");
    let (bar, gpu, mut loss) = (ProgressBar::new(1).with_style(style), session.gpu().clone(), play.lose_device_at);
    let exported = export(&mut session, &request, &mut |done, frames| {
        if loss.take_if(|frame| done >= *frame).is_some() {
            gpu.lose();
        }
        bar.set_length(frames.into());
        bar.set_position(done.into());
        !IS_CANCELLED.load(Ordering::Relaxed)
    });
    bar.finish_and_clear();
    let Some(exported) = exported? else {
        say("Cancelled; nothing was written.");
        return Err(Failure::Problems(Vec::new()));
    };
    (0..session.timeline().recoveries()).for_each(|_| report([&recovered(session.timeline().playhead())]));
    writeln!(out, "{}", exported.path.display())?;
    say(&exported.summary);
    conclude(session.timeline().problems())
}
