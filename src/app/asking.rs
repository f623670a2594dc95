//! Shows the question that is due, and acts on its answer, so that no edit is lost unasked.

use std::{path::PathBuf, sync::Arc};

use egui::Ui;

use super::{
    desk::Desk,
    panels::Selection,
    prompts::{self, Answer, Leave, NewEffect, Prompt},
};
use crate::{
    edit::Orphan,
    live::{Command, Exporting, Status},
    project::presets::Copy,
};

impl Desk {
    pub fn open(&mut self, path: PathBuf) {
        self.ask_to_leave(Leave::Open(path));
    }

    pub fn ask_to_leave(&mut self, leave: Leave) {
        if self.editing.is_edited() { self.prompt = Some(Prompt::Unsaved(leave)) } else { self.leave(leave) }
    }

    fn leave(&mut self, leave: Leave) {
        (self.notice, self.selection, self.wants_to_quit) = (None, Selection::default(), matches!(leave, Leave::Quit));
        let (opened, adopted) = match leave {
            Leave::Quit => (None, None),
            Leave::Open(path) => (Some(Command::Open(path, None)), None),
            Leave::Restore(orphan) => {
                (Some(Command::Open(orphan.path.clone(), orphan.folder.clone().or(orphan.root.clone()))), Some(orphan))
            }
        };
        self.editing.leave(adopted);
        self.commands.extend(opened);
    }

    pub(super) fn ask_for_new_effect(&mut self, copy: Copy, status: &Status, then: Option<Leave>) {
        // A lone effect has a folder of its own, so the next goes beside that.
        let origin = status.origin.as_ref();
        let folder = origin.and_then(|origin| Some((origin.folder.location()?, origin.path.is_dir())));
        let folder =
            folder.and_then(|(root, is_opened)| if is_opened { Some(root) } else { root.parent().map(Into::into) });
        self.prompt = Some(Prompt::New(NewEffect::new(copy, folder), then));
    }

    /// A preset is saved as a copy.
    pub(super) fn save(&mut self, status: &Status, then: Option<Leave>) {
        if let Some(preset) = status.preset() {
            let copy = Copy {
                preset: preset.to_owned(),
                name: None,
                drafts: self.editing.documents.drafts(),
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

    pub(super) fn is_asking(&self) -> bool {
        self.prompt.is_some() || self.editing.documents.conflict().is_some() || !self.editing.orphans.is_empty()
    }

    pub(super) fn prompts_ui(&mut self, ui: &Ui, status: &Status) {
        if let Some(path) = self.editing.documents.conflict().map(str::to_owned) {
            return prompts::conflict_ui(ui, &mut self.editing.documents, &path);
        }
        self.ask_about_refusals(status);
        match self.prompt.take() {
            Some(Prompt::Overwrite(refusal)) => match prompts::overwrite_ui(ui, &refusal.files) {
                Some(true) => self.commands.push(refusal.retry.clone()),
                Some(false) => {}
                None => self.prompt = Some(Prompt::Overwrite(refusal)),
            },
            Some(Prompt::Unsaved(leave)) => match prompts::unsaved_ui(ui, self.editing.documents.edited()) {
                Some(Answer::Keep) => self.save(status, Some(leave)),
                Some(Answer::Discard) => self.leave(leave),
                Some(Answer::Cancel) => {}
                None => self.prompt = Some(Prompt::Unsaved(leave)),
            },
            Some(Prompt::New(mut new, then)) => match new.ui(ui, &mut self.dialogs) {
                Some(Some(path)) if new.takes_edits() => self.leave(then.unwrap_or(Leave::Open(path))),
                Some(Some(path)) => self.show_new_effect(path, status),
                Some(None) => {}
                None => self.prompt = Some(Prompt::New(new, then)),
            },
            None if !status.is_opening && status.path.is_some() => self.recovery_ui(ui, status),
            other => self.prompt = other,
        }
    }

    /// Brings up the question for a write that the session has refused, unless it has been asked already.
    fn ask_about_refusals(&mut self, status: &Status) {
        let of_export = if let Some(Exporting::Refused(refusal)) = &status.export { Some(refusal) } else { None };
        if self.prompt.is_none() {
            let new = status.refusal.iter().chain(of_export).find(|refusal| refusal.take_question());
            self.prompt = new.map(|refusal| Prompt::Overwrite(Arc::clone(refusal)));
        }
    }

    /// An opened folder that holds it stays open.
    fn show_new_effect(&mut self, path: PathBuf, status: &Status) {
        let root =
            status.origin.as_ref().filter(|origin| origin.path.is_dir()).and_then(|origin| origin.folder.location());
        match root.and_then(|root| Some(path.strip_prefix(root).ok()?.to_str()?.replace('\\', "/"))) {
            Some(entry) => self.commands.push(Command::Choose(entry)),
            None => self.open(path),
        }
    }

    fn recovery_ui(&mut self, ui: &Ui, status: &Status) {
        let Some(orphan) = self.editing.orphans.last_mut() else { return };
        let answer = match orphan.missing() {
            None => prompts::recovery_ui(ui, orphan),
            Some(missing) => {
                let open = status.origin.as_ref().and_then(|origin| Some((origin, origin.folder.location()?)));
                let open = open.filter(|(origin, folder)| origin.path.exists() && orphan.fits(folder));
                let answer = prompts::gone_ui(ui, orphan, &missing, open.as_ref().map(|(_, folder)| &**folder));
                if let Some((origin, folder)) = open.filter(|_| answer == Some(Answer::Keep)) {
                    let (path, root) = (origin.path.clone(), origin.root.clone());
                    *orphan = Orphan { path, root, folder: Some(folder), ..orphan.clone() };
                }
                answer
            }
        };
        let Some(answer) = answer else { return };
        match (answer, self.editing.orphans.pop()) {
            (Answer::Keep, Some(orphan)) => {
                // The others would only replace it, so they wait for the next start.
                self.editing.orphans.clear();
                self.ask_to_leave(Leave::Restore(orphan));
            }
            (Answer::Discard, Some(orphan)) => orphan.discard(),
            _ => {}
        }
    }
}
