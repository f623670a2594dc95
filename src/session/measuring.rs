//! Gives the profiler the parts of a session that it measures one at a time.

use super::{
    Fork, Session,
    run::{Drawable, Rehearsal},
};
use crate::effect::{diagnostic::Result, source::Input};

impl Session {
    /// Makes a copy, before its first tick, that plays with the present settings. A repro keeps all its inputs.
    pub fn fork_to_measure(&self) -> Result<Self> {
        if self.compiled_scene().repro.is_some() {
            return self.fork(Fork::Offline);
        }
        let mut fork = self.fork(Fork::PresentSettings)?;
        if self.view().follows_recorded_camera() {
            // A script may have moved the camera by now, and the copy must start where the script does.
            fork.apply(Input::Camera(self.timeline().inputs().camera_at(&self.compiled_scene().scene, 0).into()));
        }
        Ok(fork)
    }

    /// Lends the present state to a renderer other than the session's own.
    pub fn drawable(&mut self) -> Result<Drawable<'_>> {
        let (run, context) = self.timeline_mut().run_with_context();
        run.drawable(context.shared)
    }

    /// Lets `work` simulate parts of the next tick, and then puts the state back as it was.
    pub fn rehearse_tick<T>(&mut self, work: impl FnOnce(&mut Rehearsal<'_>) -> Result<T>) -> Result<T> {
        let (run, context) = self.timeline_mut().run_with_context();
        run.rehearse_tick(context, work)
    }
}
