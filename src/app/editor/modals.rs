//! Shows the modal dialog that is due and acts on its answer. No edit is dropped without asking.

use std::path::PathBuf;

use egui::Ui;

use super::Editor;
use crate::{
    app::{
        panels::Selection,
        prompts::{self, Answer, NewEffect, NewEffectAnswer, Palette},
    },
    edit::RecoveryFile,
    live::{Command, OverwriteRefusal, Status},
    project::presets::PresetCopy,
};

/// A way of leaving the open project, which drops its unsaved edits.
pub(super) enum Leave {
    Quit,
    Open(PathBuf),
    Restore(RecoveryFile),
}

/// The modal dialog that is open.
pub(super) enum Prompt {
    Unsaved(Leave),
    /// `then` is what follows once the files are written. Without it, they are opened.
    NewEffect {
        form: NewEffect,
        then: Option<Leave>,
    },
    Palette(Palette),
    Overwrite(OverwriteRefusal),
}

impl Editor {
    pub fn open(&mut self, path: PathBuf) {
        self.ask_to_leave(Leave::Open(path));
    }

    pub fn request_quit(&mut self) {
        self.ask_to_leave(Leave::Quit);
    }

    fn ask_to_leave(&mut self, leave: Leave) {
        if self.editing.is_edited() { self.prompt = Some(Prompt::Unsaved(leave)) } else { self.leave(leave) }
    }

    fn leave(&mut self, leave: Leave) {
        self.notice = None;
        self.selection = Selection::default();
        self.awaited_item = None;
        self.is_picking_bone = false;
        self.panels.note.clear();
        self.wants_to_quit = matches!(leave, Leave::Quit);
        match leave {
            Leave::Quit => self.editing.leave(None),
            Leave::Open(path) => {
                self.commands.push(Command::open(path));
                self.editing.leave(None);
            }
            Leave::Restore(recovery) => {
                let root = recovery.folder.clone().or(recovery.root.clone());
                self.commands.push(Command::Open { path: recovery.path.clone(), root });
                self.editing.leave(Some(recovery));
            }
        }
    }

    pub(super) fn ask_for_new_effect(&mut self, copy: PresetCopy, status: &Status, then: Option<Leave>) {
        // An effect that was opened as a file has its own folder, so the new effect goes beside that folder.
        let project = status.project.as_ref();
        let folder = project.and_then(|project| Some((project.folder.location()?, project.path.is_dir())));
        let folder =
            folder.and_then(|(root, is_opened)| if is_opened { Some(root) } else { root.parent().map(Into::into) });
        self.prompt = Some(Prompt::NewEffect { form: NewEffect::new(copy, folder), then });
    }

    /// Saves the edits, and then does `then`. A preset cannot be changed, so the user is asked to save a copy.
    pub(super) fn save(&mut self, status: &Status, then: Option<Leave>) {
        if let Some(preset) = status.preset() {
            let copy = PresetCopy {
                preset: preset.to_owned(),
                name: None,
                overlay: self.editing.documents.drafts(),
                entry: status.entry.clone(),
            };
            return self.ask_for_new_effect(copy, status, then);
        }
        self.notice = self.editing.documents.save().err();
        if let Some(leave) = then
            && self.notice.is_none()
        {
            self.leave(leave);
        }
    }

    pub(super) fn has_modal(&self) -> bool {
        self.prompt.is_some() || self.editing.documents.conflict().is_some() || !self.editing.recoveries.is_empty()
    }

    pub(super) fn prompts_ui(&mut self, ui: &Ui, status: &Status) {
        if let Some(path) = self.editing.documents.conflict().map(str::to_owned) {
            return prompts::conflict_ui(ui, &mut self.editing.documents, &path);
        }
        if self.prompt.is_none() {
            self.prompt = self.refusals.pop_front().map(Prompt::Overwrite);
        }
        match self.prompt.take() {
            Some(Prompt::Overwrite(refusal)) => match prompts::overwrite_ui(ui, &refusal.files) {
                Some(true) => self.commands.push(*refusal.retry),
                Some(false) => {}
                None => self.prompt = Some(Prompt::Overwrite(refusal)),
            },
            Some(Prompt::Unsaved(leave)) => match prompts::unsaved_ui(ui, self.editing.documents.edited()) {
                Some(Answer::Keep) => self.save(status, Some(leave)),
                Some(Answer::Discard) => self.leave(leave),
                Some(Answer::Cancel) => {}
                None => self.prompt = Some(Prompt::Unsaved(leave)),
            },
            Some(Prompt::NewEffect { mut form, then }) => match form.ui(ui, &mut self.dialogs) {
                Some(NewEffectAnswer::Created(path)) if form.includes_edits() => {
                    self.leave(then.unwrap_or(Leave::Open(path)))
                }
                Some(NewEffectAnswer::Created(path)) => self.show_new_effect(path, status),
                Some(NewEffectAnswer::Cancelled) => {}
                None => self.prompt = Some(Prompt::NewEffect { form, then }),
            },
            None if !status.is_opening && status.path.is_some() => self.recovery_ui(ui, status),
            other => self.prompt = other,
        }
    }

    /// Plays a newly created effect. If it is inside the open folder, that folder stays open.
    fn show_new_effect(&mut self, path: PathBuf, status: &Status) {
        let root = status
            .project
            .as_ref()
            .filter(|project| project.path.is_dir())
            .and_then(|project| project.folder.location());
        match root.and_then(|root| Some(path.strip_prefix(root).ok()?.to_str()?.replace('\\', "/"))) {
            Some(entry) => self.commands.push(Command::PlayEntry(entry)),
            None => self.open(path),
        }
    }

    fn recovery_ui(&mut self, ui: &Ui, status: &Status) {
        let Some(recovery) = self.editing.recoveries.last_mut() else { return };
        let answer = match recovery.missing_path() {
            None => prompts::recovery_ui(ui, recovery),
            Some(missing) => {
                let open = status.project.as_ref().and_then(|project| Some((project, project.folder.location()?)));
                let open = open.filter(|(project, folder)| project.path.exists() && recovery.fits(folder));
                let answer =
                    prompts::missing_project_ui(ui, recovery, &missing, open.as_ref().map(|(_, folder)| &**folder));
                if let Some((project, folder)) = open.filter(|_| answer == Some(Answer::Keep)) {
                    let (path, root) = (project.path.clone(), project.root.clone());
                    *recovery = RecoveryFile { path, root, folder: Some(folder), ..recovery.clone() };
                }
                answer
            }
        };
        let Some(answer) = answer else { return };
        match (answer, self.editing.recoveries.pop()) {
            (Answer::Keep, Some(recovery)) => {
                // Restoring another window's edits would replace these, so the others wait for the next start.
                self.editing.recoveries.clear();
                self.ask_to_leave(Leave::Restore(recovery));
            }
            (Answer::Discard, Some(recovery)) => recovery.discard(),
            _ => {}
        }
    }
}
