//! Shared steps of the commands that simulate: loading a target, opening its session, and playing to a tick.

use std::path::Path;

use super::{
    CommandResult, Failure,
    arguments::{PlayOptions, Target},
    report,
};
use crate::{
    device::{Device, warn_if_software},
    effect::{
        diagnostic::{Diagnostic, Result},
        source::{Action, Input, RandomStream},
    },
    engine::runtime::FrameClock,
    project::{CompiledScene, Loaded, Project},
    session::{EmitterKey, GpuContext, Session, recovered},
};

impl Target {
    /// Opens and cooks the target, and prints its warnings.
    pub fn load(&self, root: Option<&Path>, random: Option<RandomStream>) -> CommandResult<Loaded> {
        let loaded = self.load_quietly(root, random)?;
        report(loaded.compiled.iter().flat_map(CompiledScene::warnings));
        Ok(loaded)
    }

    pub fn load_quietly(&self, root: Option<&Path>, random: Option<RandomStream>) -> CommandResult<Loaded> {
        let mut project = Project::open(&self.path, root)?;
        project.random = random.into();
        if let Some(name) = &self.effect {
            project.choose(name)?;
        }
        Ok(project.load())
    }
}

/// Returns the keys of the emitters with these ids in every player. Fails if an id is unknown.
pub fn emitters_named(compiled: &CompiledScene, ids: &[String]) -> CommandResult<Vec<EmitterKey>> {
    ids.iter().try_for_each(|id| compiled.check_input(&Input::Player(None, Action::Mask(id.clone(), false))))?;
    Ok((0..compiled.player_effects.len()).flat_map(|player| ids.iter().map(move |id| (player, id.clone()))).collect())
}

/// A cooked target, with the emitters that `--mute` and `--isolate` name in it.
struct CheckedTarget {
    compiled: CompiledScene,
    muted: Vec<EmitterKey>,
    isolated: Vec<EmitterKey>,
}

impl PlayOptions {
    /// Opens a session for each target, before its first tick and without checkpoints. Mistakes in the files and
    /// options are reported before the GPU is opened. `will_draw` also builds the render pipelines.
    pub fn open<const N: usize>(
        &self,
        targets: [&Target; N],
        root: Option<&Path>,
        will_draw: bool,
    ) -> CommandResult<[Session; N]> {
        let set_parameters = Input::Player(None, Action::Set(self.set.clone()));
        let mut checked_targets = Vec::new();
        let scenes = targets.iter().map(|target| Ok(target.load_quietly(root, self.random)?.compiled?));
        let scenes = scenes.collect::<CommandResult<Vec<_>>>()?;
        report(scenes.iter().flat_map(CompiledScene::warnings));
        for compiled in scenes {
            compiled.check_input(&set_parameters)?;
            let muted = emitters_named(&compiled, &self.mute)?;
            let isolated = emitters_named(&compiled, &self.isolate)?;
            checked_targets.push(CheckedTarget { compiled, muted, isolated });
        }
        let gpu = Device::headless()?;
        warn_if_software(&gpu);
        let context = GpuContext::new(&gpu);
        let mut sessions = Vec::new();
        for CheckedTarget { compiled, muted, isolated } in checked_targets {
            let prepared = if will_draw { context.prepare_to_draw(compiled) } else { context.prepare(compiled) }?;
            let mut session = Session::open(&context, prepared, self.hz)?;
            session.timeline_mut().run_mut().set_checkpoint_budget(0);
            if let Some(seed) = self.seed {
                session.timeline_mut().set_seeds(seed);
            }
            if !self.set.is_empty() {
                session.apply(set_parameters.clone());
            }
            if !muted.is_empty() || !isolated.is_empty() {
                let mut visibility = session.visibility();
                visibility.muted.extend(muted);
                visibility.isolated.extend(isolated);
                session.set_visibility(visibility);
            }
            sessions.push(session);
        }
        Ok(sessions.try_into().unwrap_or_else(|_| unreachable!("there is a session for each target")))
    }

    /// Plays the session to `tick`, and destroys the device on the way if `--lose-device-at` asks for that.
    pub fn advance_to(&self, session: &mut Session, tick: u32) -> CommandResult {
        let recoveries = session.timeline().recoveries();
        if let Some(loss_tick) = self.lose_device_at.filter(|loss_tick| *loss_tick <= tick && recoveries == 0) {
            self.play_to(session, loss_tick)?;
            session.gpu().simulate_device_loss();
        }
        self.play_to(session, tick)?;
        (recoveries..session.timeline().recoveries()).for_each(|_| report([&recovered(tick)]));
        Ok(())
    }

    /// Seeks directly to `tick` or, with `--fps`, plays there frame by frame.
    fn play_to(&self, session: &mut Session, tick: u32) -> Result<()> {
        if let Some(fps) = self.fps {
            session.seek(if tick < session.timeline().playhead() { 0 } else { session.timeline().playhead() })?;
            let mut clock = FrameClock::new(session.runtime().rate());
            while session.timeline().playhead() < tick {
                let due_ticks = clock.advance(1.0 / fps).min(tick - session.timeline().playhead());
                if due_ticks > 0 {
                    session.play(due_ticks)?;
                    session.timeline_mut().run_mut().poll_counters()?;
                }
            }
        }
        session.seek(tick)
    }
}

/// Prints the problems that arose while simulating, and fails if any of them is an error.
pub fn finish_with_problems(problems: Vec<Diagnostic>) -> CommandResult {
    if problems.iter().any(Diagnostic::is_error) {
        return Err(Failure::Problems(problems));
    }
    report(&problems);
    Ok(())
}
