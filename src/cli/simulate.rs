//! What the commands that simulate have in common.

use std::path::Path;

use super::{
    Done, Failure,
    arguments::{Play, Target},
    report,
};
use crate::{
    diagnostic::{Diagnostic, Outcome},
    gpu::{Gpu, mention_software},
    project::{Loaded, Project, Show},
    runtime::FrameClock,
    session::{EmitterKey, Engine, Session, recovered},
    source::{Action, Input, RandomStream},
};

impl Target {
    pub fn load(&self, root: Option<&Path>, random: Option<RandomStream>) -> Done<Loaded> {
        let mut project = Project::open(&self.path, root)?;
        project.random = random;
        if let Some(name) = &self.effect {
            project.choose(name)?;
        }
        let loaded = project.load();
        report(loaded.show.iter().flat_map(Show::remarks));
        Ok(loaded)
    }
}

/// The emitters with these ids, in every player.
pub fn emitters_named(show: &Show, ids: &[String]) -> Done<Vec<EmitterKey>> {
    ids.iter().try_for_each(|id| show.check(&Input::Player(None, Action::Mask(id.clone(), false))))?;
    Ok((0..show.cast.len()).flat_map(|player| ids.iter().map(move |id| (player, id.clone()))).collect())
}

impl Play {
    /// Opens a session for each target, before its first tick and without checkpoints.
    /// Mistakes in the files and options come before the GPU.
    pub fn open<const N: usize>(&self, targets: [&Target; N], root: Option<&Path>, draws: bool) -> Done<[Session; N]> {
        let patch = Input::Player(None, Action::Set(self.set.clone()));
        let mut shows = Vec::new();
        for target in targets {
            let show = target.load(root, self.random)?.show?;
            show.check(&patch)?;
            shows.push((emitters_named(&show, &self.mute)?, emitters_named(&show, &self.isolate)?, show));
        }
        let gpu = Gpu::headless()?;
        mention_software(&gpu);
        let (engine, mut sessions) = (Engine::new(&gpu), Vec::new());
        for (muted, isolated, show) in shows {
            let prepared = if draws { engine.prepare_to_draw(show) } else { engine.prepare(show) }?;
            let mut session = Session::open(&engine, prepared, self.hz)?;
            session.timeline_mut().run_mut().set_checkpoint_budget(0);
            if let Some(seed) = self.seed {
                session.timeline_mut().set_seeds(seed);
            }
            if !self.set.is_empty() {
                session.apply(patch.clone());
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

    /// Brings the session to `tick`, and loses the device on the way if that is asked for.
    pub fn reach(&self, session: &mut Session, tick: u32) -> Done {
        let recoveries = session.timeline().recoveries();
        if let Some(loss) = self.lose_device_at.filter(|loss| *loss <= tick && recoveries == 0) {
            self.play_to(session, loss)?;
            session.gpu().lose();
        }
        self.play_to(session, tick)?;
        (recoveries..session.timeline().recoveries()).for_each(|_| report([&recovered(tick)]));
        Ok(())
    }

    /// At once or, with `--fps`, frame by frame.
    fn play_to(&self, session: &mut Session, tick: u32) -> Outcome<()> {
        if let Some(fps) = self.fps {
            session.seek(if tick < session.timeline().playhead() { 0 } else { session.timeline().playhead() })?;
            let mut clock = FrameClock::new(session.runtime().rate());
            while session.timeline().playhead() < tick {
                let due = clock.advance(1.0 / fps).min(tick - session.timeline().playhead());
                if due > 0 {
                    session.play(due)?;
                    session.timeline_mut().run_mut().poll_counters()?;
                }
            }
        }
        session.seek(tick)
    }
}

/// Reports what went wrong while simulating, and fails if any of it is an error.
pub fn conclude(problems: Vec<Diagnostic>) -> Done {
    if problems.iter().any(Diagnostic::is_error) {
        return Err(Failure::Problems(problems));
    }
    report(&problems);
    Ok(())
}
