//! Gathers the status that the window reads.

use crate::live::{Playback, Status, Timeline, comparison::Comparison};
use crate::{
    diagnostic::Code,
    session::{Session, recovered},
};
use std::sync::Arc;

use super::Worker;

impl Worker {
    pub(super) fn status(&mut self) -> Status {
        let is_stalling = self.is_running() && self.pacing.is_stalling();
        let progress = self.session.as_ref().and_then(Session::progress).filter(|_| self.failure.is_none());
        if let Some(session) = self
            .session
            .as_ref()
            .filter(|session| progress.is_none() || session.is_reloading() || self.status.playback.is_none())
        {
            self.run_problems = session.problems();
            self.run_problems.retain(|problem| is_stalling || problem.code != Code::IntentQueueOverflow);
            self.run_problems
                .extend(session.show().remarks().cloned().chain(self.recovered_at.map(|(_, tick)| recovered(tick))));
            self.status.playback = Some(Playback {
                runtime: session.runtime().clone(),
                counters: session.counters().to_vec(),
                picture: self.picture.clone(),
                picture_scale: self.scale(),
                passes: self.passes.clone(),
                stage: session.stage(),
                stage_choice: session.stage_choice(),
                below_floor: session.below_floor(),
                visibility: session.visibility(),
                is_cull_camera_frozen: session.is_cull_camera_frozen(),
                follows_recorded_camera: session.follows_recorded_camera(),
                queue_overflows: session.queue_overflows(),
                is_stalling,
                pool_bytes: session.pool_bytes(),
            });
        }
        let unwritten = self.status.written.iter().filter_map(|written| written.as_ref().err());
        let mut problems: Vec<_> = self
            .load_problems
            .iter()
            .chain(&self.watch_problem)
            .chain(&self.failure)
            .chain(unwritten)
            .chain(&self.run_problems)
            .cloned()
            .collect();
        problems.sort_by_key(|problem| problem.severity);
        Status {
            problems,
            progress,
            timeline: self.session.as_ref().map(Timeline::of).unwrap_or_default(),
            observed: self.lab.observed(),
            thumbnails: Arc::clone(&self.gallery.pictures),
            export: self.exporter.status(),
            compared: self.comparison.as_ref().map(Comparison::status),
            ..self.status.clone()
        }
    }
}
