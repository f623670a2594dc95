//! Builds the status from the worker's parts.

use super::{Worker, publisher::PlaybackSnapshot};
use crate::{
    effect::diagnostic::{Code, without_repeats},
    live::{
        command::{Command, Event, OverwriteRefusal},
        comparison::Comparison,
        export::RefusedExport,
        status::{Playback, Status, Timeline},
        tick_rates::RateComparison,
    },
    session::Session,
};

impl Worker {
    pub(super) fn publish(&mut self) {
        if let Some(RefusedExport { files, retry }) = self.exporter.poll() {
            let retry = Box::new(Command::Export(retry));
            self.publisher.emit(Event::OverwriteRefused(OverwriteRefusal { files, retry }));
        }
        // During a reload the old revision stays at the playhead, so only a seek makes the session unfit to show.
        if let Some(session) = &self.session
            && (self.progress().is_none() || session.timeline().is_reloading() || self.publisher.snapshot().is_none())
        {
            self.publisher.set_snapshot(self.playback_snapshot(session));
        }
        self.publisher.publish(self.status());
        self.reloader.send_replies();
    }

    fn progress(&self) -> Option<f32> {
        self.session.as_ref()?.timeline().progress().filter(|_| self.recovery.failure().is_none())
    }

    fn playback_snapshot(&self, session: &Session) -> PlaybackSnapshot {
        let is_stalling = self.is_running() && self.pacer.is_stalling();
        let mut problems = session.timeline().problems();
        problems.retain(|problem| is_stalling || problem.code != Code::IntentQueueOverflow);
        problems.extend(session.compiled_scene().warnings().cloned().chain(self.recovery.note()));
        let playback = Playback {
            runtime: session.runtime().clone(),
            counters: session.counters().to_vec(),
            picture: self.viewport.picture().cloned(),
            picture_scale: self.viewport.scale(self.is_running()),
            passes: self.viewport.pass_times().to_vec(),
            environment: session.environment(),
            stage_choice: session.view().stage_choice(),
            below_floor: session.below_floor(),
            visibility: session.visibility(),
            is_cull_camera_frozen: session.view().is_cull_camera_frozen(),
            follows_recorded_camera: session.view().follows_recorded_camera(),
            queue_overflows: session.timeline().queue_overflows(),
            is_stalling,
            pool_bytes: session.timeline().run().pool_bytes(),
        };
        PlaybackSnapshot { playback, problems }
    }

    fn status(&self) -> Status {
        let snapshot = self.publisher.snapshot();
        let mut problems = self.reloader.errors().to_vec();
        problems.extend(self.index.watch_problem().cloned());
        problems.extend(self.recovery.failure().cloned());
        problems.extend(self.saver.error().cloned());
        problems.extend(snapshot.iter().flat_map(|snapshot| &snapshot.problems).cloned());
        let mut problems: Vec<_> = without_repeats(problems).collect();
        problems.sort_by_key(|problem| problem.severity);
        Status {
            problems,
            thumbnails: self.thumbnails.pictures(),
            export: self.exporter.status(),
            is_stale: self.session.is_some() && !self.reloader.errors().is_empty(),
            is_playing: self.transport.is_playing,
            auto_loop: self.transport.auto_loop,
            pauses_on_fault: self.transport.pauses_on_fault,
            reload_seconds: self.reloader.last_duration().map(|duration| duration.as_secs_f32()),
            pack_losses: self.saver.pack_losses().to_vec(),
            last_save: self.saver.last_save().cloned(),
            progress: self.progress(),
            timeline: self.session.as_ref().map(Timeline::of).unwrap_or_default(),
            playback: snapshot.map(|snapshot| snapshot.playback.clone()),
            comparison: self.comparison.as_ref().map(Comparison::status),
            tick_rates: self.tick_rates.as_ref().map(RateComparison::status),
            lab: self.lab.results(),
            debug: self.viewport.debug().clone(),
            fault: self.faults.fault().cloned(),
            ..self.index.status()
        }
    }
}
