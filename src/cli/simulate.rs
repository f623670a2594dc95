//! What the commands that simulate have in common.

use std::path::Path;

use super::{
    Done, Failure,
    arguments::{Play, Target},
    report,
};
use crate::{
    diagnostic::Diagnostic,
    gpu::{Gpu, mention_software},
    project::{Loaded, Project, Show},
    runtime::FrameClock,
    session::{EmitterKey, Engine, Session, Visibility},
    source::{Action, Input},
};

impl Target {
    pub fn load(&self, root: Option<&Path>) -> Done<Loaded> {
        let mut project = Project::open(&self.path, root)?;
        self.effect.iter().try_for_each(|name| project.choose(name))?;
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
    /// Opens the session before its first tick. Mistakes in the files and options come before the GPU.
    pub fn open(&self, root: Option<&Path>, draws: bool) -> Done<Session> {
        let show = self.target.load(root)?.show?;
        let patch = Input::Player(None, Action::Set(self.set.clone()));
        show.check(&patch)?;
        let [muted, isolated] = [emitters_named(&show, &self.mute)?, emitters_named(&show, &self.isolate)?];

        let gpu = Gpu::headless()?;
        mention_software(&gpu);
        let engine = Engine::new(&gpu);
        let prepared = if draws { engine.prepare_to_draw(show) } else { engine.prepare(show) }?;
        let mut session = Session::open(&engine, prepared, self.hz)?;
        self.seed.into_iter().for_each(|seed| session.set_seeds(seed));
        session.apply(patch);
        session.set_visibility(Visibility {
            muted: muted.into_iter().collect(),
            isolated: isolated.into_iter().collect(),
            ..Visibility::default()
        });
        Ok(session)
    }

    /// Brings the session to `tick`: at once or, with `--fps`, frame by frame.
    pub fn reach(&self, session: &mut Session, tick: u32) -> Done {
        if let Some(fps) = self.fps {
            if tick < session.runtime().ticks_run() {
                session.seek(0)?;
            }
            let mut clock = FrameClock::new(self.hz);
            while session.runtime().ticks_run() < tick {
                let due = clock.advance(1.0 / fps).min(tick - session.runtime().ticks_run());
                if due > 0 {
                    session.play(due)?;
                    session.poll_counters()?;
                }
            }
        }
        Ok(session.seek(tick)?)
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
