//! Changes what a session plays: to another revision of its files, or to other values of a dial.

use std::sync::Arc;

use super::{Prepared, Session, run::Run};
use crate::{
    cook::{Dial, DialValues},
    diagnostic::Outcome,
    source::Input,
};

impl Session {
    /// Replaces the sources for every tick. The old ones stay on show until [`Session::catch_up`]
    /// has brought the new ones to the playhead, and for good if that fails.
    pub fn reload(&mut self, prepared: Prepared) -> Outcome<()> {
        let camera = prepared.show.scene.camera;
        let mut run = Run::new(&self.engine, prepared, self.runtime().rate(), self.run.checkpoints.budget)?;
        if run.is_dialled && run.simulation.pools.len() == self.run.simulation.pools.len() {
            run.history = Arc::clone(&self.run.history);
        }
        if camera != self.show().scene.camera {
            self.apply(Input::Camera(camera));
            self.follow_recorded_camera();
        }
        // The two revisions share one budget, and the old one has little use left for its part.
        self.run.checkpoints.forget_from(0);
        self.coming = Some(run);
        self.aim(self.playhead);
        Ok(())
    }

    /// The values of a dial's numbers, if the newest revision was cooked for that dial.
    pub fn dial_values(&self, dial: &Arc<Dial>) -> Option<&DialValues> {
        let run = self.coming.as_ref().unwrap_or(&self.run);
        run.runtime().show().dial.as_ref().filter(|own| Arc::ptr_eq(own, dial)).map(|_| &run.simulation.dial)
    }

    /// Gives a dial's numbers these values, for every tick, and compiles nothing. Says whether they are new.
    pub fn turn_dial(&mut self, dial: &Arc<Dial>, values: &DialValues) -> bool {
        if self.dial_values(dial).is_none_or(|own| own == values) {
            return false;
        }
        let (playhead, lives) = (self.playhead, self.known_lives());
        let (shown, coming, tools) = self.split();
        let run = coming.unwrap_or(shown);
        run.simulation.dial.clone_from(values);
        if run.is_dialled {
            run.omissions.gaps.clear();
            run.undo_from(0);
            run.head_for(playhead, tools, Some(&lives));
            self.is_seeking = true;
        }
        true
    }

    /// Whether the revision on show, or the one on its way, reads a dial. Its bits may then differ from its files'.
    pub fn is_provisional(&self) -> bool {
        std::iter::once(&self.run).chain(&self.coming).any(|run| run.runtime().show().dial.is_some())
    }

    /// Whether another revision is on its way to the playhead.
    pub fn is_reloading(&self) -> bool {
        self.coming.is_some()
    }
}
