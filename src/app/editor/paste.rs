//! Opens a game's snapshot that is pasted into the window, and brings the Game panel forward for any snapshot.

use std::sync::{Arc, mpsc::channel};

use egui::{Event, Ui};

use super::Editor;
use crate::{
    app::dock::Pane,
    effect::{diagnostic::SourceFile, source::GameSnapshot},
    live::{Command, Status},
};

impl Editor {
    /// Takes text that is pasted outside any text field as a snapshot.
    pub(super) fn open_pasted_snapshot(&mut self, ui: &Ui) {
        if self.has_modal() || ui.ctx().text_edit_focused() {
            return;
        }
        let pasted = |event: &Event| if let Event::Paste(text) = event { Some(text.clone()) } else { None };
        let Some(text) = ui.input(|input| input.events.iter().find_map(pasted)) else { return };
        match GameSnapshot::parse(&SourceFile::new("the pasted text", &text)) {
            Ok(snapshot) => {
                let (on_failure, failure) = channel();
                self.commands.push(Command::OpenSnapshot { snapshot: Arc::new(snapshot), on_failure });
                self.paste_failure = Some(failure);
                self.notice = None;
            }
            Err(problem) => self.notice = Some(problem),
        }
        ui.ctx().request_repaint();
    }

    /// Reacts to a snapshot that the session has opened, or has failed to open, since the last frame.
    pub(super) fn notice_snapshot(&mut self, status: &Status) {
        if let Some(problem) = self.paste_failure.as_ref().and_then(|failure| failure.try_recv().ok()) {
            self.notice = Some(problem);
        }
        let moment =
            status.playback.as_ref().and_then(|playback| playback.runtime.compiled_scene().game_moment.as_ref());
        let snapshot = moment.map(|moment| &moment.matched.snapshot);
        if snapshot.map(Arc::as_ptr) != self.last_frame.snapshot.as_ref().map(Arc::as_ptr) {
            self.last_frame.snapshot = snapshot.cloned();
            if snapshot.is_some() {
                self.settings.layouts.reveal(Pane::Game);
            }
        }
    }
}
