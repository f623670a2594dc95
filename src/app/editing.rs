//! Sends the unsaved edits to the session, and keeps a copy of them in the crash journal.

use std::sync::{
    Arc,
    mpsc::{Receiver, Sender, channel},
};

use super::fitting::Fitting;
use crate::{
    edit::{Documents, Journal, RecoveryFile, SceneChange, SceneItem},
    effect::diagnostic::{Diagnostic, Result},
    live::{Command, OpenedProject, Status},
};

/// Typed text is cooked once no key has been pressed for this many seconds.
const COOK_DELAY_SECONDS: f64 = 0.2;
/// A keystroke after a pause of this many seconds starts a new undo step.
const UNDO_STEP_PAUSE_SECONDS: f64 = 0.9;

/// An unsaved scene that was created around an effect that was playing on its own.
struct WrapperScene {
    scene: String,
    effect: String,
    /// Whether the scene's file exists now. Undo removes it, and Redo brings it back.
    exists: bool,
}

#[derive(Default)]
pub struct Editing {
    pub documents: Documents,
    /// The egui time, in seconds, of the last keystroke that changed the code.
    pub typed_at: Option<f64>,
    project: Option<Arc<OpenedProject>>,
    /// The reply channel that goes with the next edits that are sent.
    on_shown: Option<Sender<()>>,
    /// True while another project is being opened, during which no edits are sent to the session.
    is_leaving: bool,
    journal: Option<Journal>,
    /// The unsaved edits of crashed windows that the user has yet to be asked about.
    pub recoveries: Vec<RecoveryFile>,
    /// The recovered edits whose project is being opened.
    restoring: Option<RecoveryFile>,
    wrapper_scene: Option<WrapperScene>,
    pub fitting: Fitting,
}

impl Editing {
    pub fn with_journal(folder: std::path::PathBuf) -> Self {
        let (journal, recoveries) = Journal::start(folder);
        Self { journal: Some(journal), recoveries, ..Self::default() }
    }

    pub fn is_edited(&self) -> bool {
        self.documents.edited().next().is_some()
    }

    pub fn journal_failure(&self) -> Option<Diagnostic> {
        self.journal.as_ref()?.failure()
    }

    /// Drops the edits, because another project is being opened or the window is closing. `restoring` holds recovered
    /// edits to apply once their project has opened.
    pub fn leave(&mut self, restoring: Option<RecoveryFile>) {
        self.documents = Documents::default();
        self.wrapper_scene = None;
        self.fitting = Fitting::default();
        self.on_shown = None;
        self.write_journal(None, None);
        self.is_leaving = true;
        self.restoring = restoring;
    }

    fn write_journal(&self, entry: Option<String>, replaces: Option<RecoveryFile>) {
        if let Some((journal, project)) = self.journal.as_ref().zip(self.project.as_ref()) {
            let absolute = |path: &std::path::Path| {
                if project.folder.is_on_disk() {
                    std::path::absolute(path).unwrap_or_default()
                } else {
                    path.to_owned()
                }
            };
            let (path, root) = (absolute(&project.path), project.root.as_deref().map(absolute));
            journal.store(RecoveryFile {
                path,
                root,
                entry,
                folder: project.folder.location(),
                files: self.documents.unsaved(),
                journal: replaces.and_then(|old| old.journal),
            });
        }
    }

    /// Starts new documents when the session has opened another project, and restores recovered edits into them.
    pub fn sync_with_session(&mut self, status: &Status, commands: &mut Vec<Command>) {
        if self.project.as_ref().map(Arc::as_ptr) != status.project.as_ref().map(Arc::as_ptr) {
            self.project = status.project.clone();
            self.is_leaving = false;
            self.documents = self.project.as_ref().map(|project| Documents::new(&project.folder)).unwrap_or_default();
            if let Some(recovery) = self.restoring.take() {
                // If the project that has opened is not the one that the edits belong to, they are offered again.
                let opened = self.project.as_ref().map(|project| project.folder.location());
                if opened.is_none_or(|folder| recovery.folder.is_some() && folder != recovery.folder)
                    || recovery.missing_path().is_some()
                {
                    self.recoveries.push(recovery);
                    return;
                }

                self.documents.restore(&recovery.files);
                commands.extend(self.documents.take_edits().map(Command::edit));
                commands.extend(
                    recovery.entry.clone().filter(|entry| status.entry.as_ref() != Some(entry)).map(Command::PlayEntry),
                );
                self.write_journal(recovery.entry.clone(), Some(recovery));
            }
        }
    }

    /// Returns a channel that is signalled once the edits made so far are on screen.
    pub fn notify_when_shown(&mut self) -> Receiver<()> {
        let (sender, receiver) = channel();
        self.on_shown = Some(sender);
        receiver
    }

    /// Ends the undo step once a drag or a run of typing is over, and sends the changed text to the session.
    pub fn finish_frame(&mut self, context: &egui::Context, status: &Status, commands: &mut Vec<Command>) {
        let (now, is_held) = context.input(|input| (input.time, input.pointer.any_down()));
        let since_typing = self.typed_at.map_or(f64::INFINITY, |typed| now - typed);
        if let Some(wait) = [COOK_DELAY_SECONDS, UNDO_STEP_PAUSE_SECONDS].into_iter().find(|wait| since_typing < *wait)
        {
            context.request_repaint_after_secs((wait - since_typing) as f32);
        }
        if !is_held && (since_typing >= UNDO_STEP_PAUSE_SECONDS || self.documents.is_dragging()) {
            self.documents.commit_undo_step();
        }
        if since_typing < COOK_DELAY_SECONDS || self.is_leaving {
            return;
        }
        let Some(edits) = self.documents.take_edits() else { return };
        let mut entry = status.entry.clone();
        let mut chosen = None;
        if let Some(WrapperScene { scene, effect, exists }) = &mut self.wrapper_scene {
            let existed = std::mem::replace(exists, self.documents.text(scene).is_some());
            chosen = (existed != *exists).then(|| if *exists { scene.clone() } else { effect.clone() });
            entry = chosen.clone().or(entry);
        }
        commands.push(Command::Edit { edits, on_shown: self.on_shown.take() });
        commands.extend(chosen.map(Command::ContinueIn));
        self.write_journal(entry, None);
        context.request_repaint();
    }

    /// Creates a scene around an effect that is playing on its own, and plays that scene. Returns its path.
    pub fn wrap_in_scene(&mut self, effect: &str, player: serde_json::Value) -> String {
        let scene = self.documents.wrap_in_scene(effect, player);
        self.wrapper_scene = Some(WrapperScene { scene: scene.clone(), effect: effect.to_owned(), exists: false });
        scene
    }

    /// Applies a change to the scene around an effect that is playing on its own. That scene is created with `player`,
    /// unless an earlier change has created it and it has yet to load.
    pub fn change_scene_around(
        &mut self,
        effect: &str,
        player: serde_json::Value,
        change: &SceneChange,
    ) -> Result<Option<SceneItem>> {
        if let Some(wrapper) = self.wrapper_scene.as_mut().filter(|wrapper| wrapper.effect == effect)
            && self.documents.text(&wrapper.scene).is_some()
        {
            // The scene is played again, in case the user has gone back to the effect since.
            wrapper.exists = false;
            return self.documents.change_scene(&wrapper.scene, change);
        }
        let scene = self.wrap_in_scene(effect, player);
        self.documents.change_new_scene(&scene, change)
    }
}
