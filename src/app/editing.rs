//! Joins the unsaved edits to the session and to the journal.

use std::sync::{
    Arc,
    mpsc::{Receiver, Sender, TryRecvError, channel},
};

use serde_json::json;

use super::panels::{FitTarget, Selection};
use crate::{
    analysis::Fit,
    diagnostic::{Diagnostic, Outcome},
    edit::{Address, Documents, Journal, RecoveryFile, json},
    live::{Command, FitRequest, OpenedProject, Status},
};

/// Seconds after a keystroke: until the text is cooked, and until the next keystroke is another step to undo.
const COOK_AFTER: f64 = 0.2;
const STEP_AFTER: f64 = 0.9;

/// A scene that was made for a lone effect.
struct Staged {
    scene: String,
    effect: String,
    /// Undo takes the scene away, and Redo brings it back.
    is_there: bool,
}

/// A measurement that is under way, and where its result is to be written.
struct PendingFit {
    reply: Receiver<Outcome<Arc<Vec<Fit>>>>,
    effect: Address,
    targets: Vec<FitTarget>,
    /// `None` is all of them.
    emitter: Option<usize>,
}

#[derive(Default)]
pub struct Editing {
    pub documents: Documents,
    /// When a key last changed the code.
    pub typed_at: Option<f64>,
    origin: Option<Arc<OpenedProject>>,
    /// The reply channel that goes with the next edits that are sent.
    on_shown: Option<Sender<()>>,
    /// Something else is being opened, so no edit belongs to what the session has.
    is_leaving: bool,
    journal: Option<Journal>,
    /// Edits from a window that has crashed: those to ask about, and the one whose project is being opened.
    pub recoveries: Vec<RecoveryFile>,
    adopted: Option<RecoveryFile>,
    staged: Option<Staged>,
    fitting: Option<PendingFit>,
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

    /// Drops the edits, because something else is opened or the window closes.
    pub fn leave(&mut self, adopted: Option<RecoveryFile>) {
        self.documents = Documents::default();
        self.staged = None;
        self.fitting = None;
        self.on_shown = None;
        self.keep(None, None);
        self.is_leaving = true;
        self.adopted = adopted;
    }

    fn keep(&self, entry: Option<String>, replaces: Option<RecoveryFile>) {
        if let Some((journal, origin)) = self.journal.as_ref().zip(self.origin.as_ref()) {
            let absolute = |path: &std::path::Path| {
                if origin.folder.is_on_disk() { std::path::absolute(path).unwrap_or_default() } else { path.to_owned() }
            };
            let (path, root) = (absolute(&origin.path), origin.root.as_deref().map(absolute));
            journal.keep(RecoveryFile {
                path,
                root,
                entry,
                folder: origin.folder.location(),
                files: self.documents.unsaved(),
                journal: replaces.and_then(|old| old.journal),
            });
        }
    }

    /// Follows what the session has opened, and what has changed on disk.
    pub fn follow(&mut self, status: &Status, commands: &mut Vec<Command>) {
        if self.origin.as_ref().map(Arc::as_ptr) != status.project.as_ref().map(Arc::as_ptr) {
            self.origin = status.project.clone();
            self.is_leaving = false;
            self.documents = self.origin.as_ref().map(|origin| Documents::new(&origin.folder)).unwrap_or_default();
            if let Some(recovery) = self.adopted.take() {
                // Its journal stays unless the project that has opened is the one that the edits belong to.
                let opened = self.origin.as_ref().map(|origin| origin.folder.location());
                if opened.is_none_or(|folder| recovery.folder.is_some() && folder != recovery.folder)
                    || recovery.missing().is_some()
                {
                    self.recoveries.push(recovery);
                    return;
                }

                self.documents.restore(&recovery.files);
                commands.extend(self.documents.take_edits().map(Command::edit));
                commands.extend(
                    recovery.entry.clone().filter(|entry| status.entry.as_ref() != Some(entry)).map(Command::PlayEntry),
                );
                self.keep(recovery.entry.clone(), Some(recovery));
            }
        }
    }

    /// Returns a channel that is signalled once the edits made so far are on screen.
    pub fn notify_when_shown(&mut self) -> Receiver<()> {
        let (sender, receiver) = channel();
        self.on_shown = Some(sender);
        receiver
    }

    /// Ends a gesture that is over, and sends what has changed.
    pub fn finish_frame(&mut self, context: &egui::Context, status: &Status, commands: &mut Vec<Command>) {
        let (now, is_held) = context.input(|input| (input.time, input.pointer.any_down()));
        let since_typing = self.typed_at.map_or(f64::INFINITY, |typed| now - typed);
        if let Some(wait) = [COOK_AFTER, STEP_AFTER].into_iter().find(|wait| since_typing < *wait) {
            context.request_repaint_after_secs((wait - since_typing) as f32);
        }
        if !is_held && (since_typing >= STEP_AFTER || self.documents.is_dragging()) {
            self.documents.commit_undo_step();
        }
        if since_typing < COOK_AFTER || self.is_leaving {
            return;
        }
        let Some(edits) = self.documents.take_edits() else { return };
        let mut entry = status.entry.clone();
        let mut chosen = None;
        if let Some(Staged { scene, effect, is_there }) = &mut self.staged {
            let was_there = std::mem::replace(is_there, self.documents.text(scene).is_some());
            chosen = (was_there != *is_there).then(|| if *is_there { scene.clone() } else { effect.clone() });
            entry = chosen.clone().or(entry);
        }
        commands.push(Command::Edit { edits, on_shown: self.on_shown.take() });
        commands.extend(chosen.map(Command::PlayEntry));
        self.keep(entry, None);
        context.request_repaint();
    }

    /// Puts the lone effect into a scene of its own, and plays that.
    pub fn stage(&mut self, effect: &str, player: serde_json::Value) {
        self.staged =
            Some(Staged { scene: self.documents.stage(effect, player), effect: effect.to_owned(), is_there: false });
    }

    /// Measures what the selected emitter needs, or all of the player's, and then writes that into `effect`.
    pub fn start_fitting(
        &mut self,
        effect: Address,
        selection: Selection,
        target: FitTarget,
        commands: &mut Vec<Command>,
    ) {
        // One measurement gives both bounds and capacity.
        if let Some(pending) = &mut self.fitting
            && (&pending.effect, pending.emitter) == (&effect, selection.emitter)
        {
            return pending.targets.push(target);
        }
        let (sender, reply) = channel();
        commands.push(Command::Fit(FitRequest { player: selection.player, reply: sender }));
        self.fitting = Some(PendingFit { reply, effect, targets: vec![target], emitter: selection.emitter });
    }

    /// Writes the measured bounds or capacities into the effect, if the session has answered.
    pub fn finish_fitting(&mut self) -> Outcome<()> {
        let Some(pending) = self.fitting.take() else { return Ok(()) };
        let fits = match pending.reply.try_recv() {
            Ok(fits) => fits?,
            Err(TryRecvError::Disconnected) => return Ok(()),
            Err(TryRecvError::Empty) => {
                self.fitting = Some(pending);
                return Ok(());
            }
        };
        let PendingFit { effect, targets, emitter, .. } = pending;
        let chosen = || fits.iter().enumerate().filter(|(at, _)| emitter.is_none_or(|only| only == *at));
        for (target, (at, Fit { bounds, capacity })) in
            targets.iter().flat_map(|target| chosen().map(move |fit| (target, fit)))
        {
            let outwards = |[min, max]: [glam::Vec3; 2]| {
                [(min * 20.0).floor(), (max * 20.0).ceil()].map(|own| json::numbers((own / 20.0).to_array()))
            };
            let (label, key, value) = match target {
                FitTarget::Bounds => (
                    "Fit bounds",
                    "bounds",
                    bounds.map(outwards).map(|[min, max]| json!({ "kind": "aabb", "min": min, "max": max })),
                ),
                FitTarget::Capacity => ("Fit capacity", "capacity", capacity.map(Into::into)),
            };
            if let Some(value) = value {
                self.documents
                    .modify(label, &effect.below(format_args!("emitters/{at}")), |emitter| emitter[key] = value)?;
            }
        }
        Ok(())
    }
}
