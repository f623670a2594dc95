//! Builds the colliders that the distance field's debug view needs in the background, so that playback never waits.

use std::sync::Arc;

use crate::{
    effect::diagnostic::Result,
    engine::sim::bodies::Bodies,
    live::background::{BackgroundTask, CancelToken, RevisionKey, Waker},
    session::Session,
    stage::DebugView,
};

/// The result of the task keeps the colliders in the device's cache, where the view then finds them.
#[derive(Default)]
pub struct ColliderWait(BackgroundTask<RevisionKey, Bodies>);

impl ColliderWait {
    /// Returns the view that can be drawn at once. That is the shaded picture while the colliders are being built.
    pub fn drawable_view(&mut self, wanted: DebugView, session: &Session, waker: &Waker) -> Result<DebugView> {
        let (context, scene) = (session.timeline().context(), session.compiled_scene());
        if wanted != DebugView::DistanceField {
            self.0.reset();
        } else if !context.has_colliders(scene) {
            self.0.update(RevisionKey::of(session), waker, || {
                let (context, scene) = (context.clone(), Arc::clone(scene));
                Ok(move |_: &CancelToken| context.solid_bodies(&scene))
            })?;
            if self.0.is_running() {
                return Ok(DebugView::Shaded);
            }
        }
        Ok(wanted)
    }

    /// Returns true once for each build that ends.
    pub fn has_just_ended(&mut self) -> bool {
        let was_running = self.0.is_running();
        self.0.poll();
        was_running && !self.0.is_running()
    }
}
