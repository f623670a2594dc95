//! Defines what a panel is given in each frame, and the requests that it can make.

use std::{ops::Range, path::PathBuf};

use egui::{TextureId, Ui};
use glam::UVec2;
use serde_json::Value;

use super::{documents::PanelDocuments, selection::Selection, tool::Tool};
use crate::{
    app::{
        actions::Action,
        dialogs::FileRequest,
        dock::{Pane, Workspace},
        theme,
    },
    edit::{Address, Change, SceneChange, SceneItem},
    effect::{
        diagnostic::{Diagnostic, Span},
        source::{EnvironmentKind, Manifest},
    },
    live::{COMPARED_RATES, Command, LabQuery, Status},
    project::{
        paths::{SCENE, has_suffix},
        presets,
    },
};

/// The textures under which egui draws the session's pictures.
#[derive(Clone, Copy, Default)]
pub struct ViewportTextures {
    pub live: Option<TextureId>,
    /// The picture of the pinned revision, during a comparison.
    pub pinned: Option<TextureId>,
    /// The picture at each tick rate, while they are compared.
    pub tick_rates: [Option<TextureId>; COMPARED_RATES.len()],
}

#[derive(Clone, Copy)]
pub enum FitTarget {
    Bounds,
    Capacity,
}

/// Something that a panel asks the editor to do after the frame has been drawn.
pub enum Request {
    Action(Action),
    Command(Command),
    Open(PathBuf),
    /// Opens the system's file dialog.
    Browse(FileRequest),
    Select(Selection),
    Reveal(Pane),
    /// Reports the viewport's size in pixels.
    Viewport(UVec2),
    /// Brings a file to the front of the Code panel, and selects some of its bytes.
    ShowCode {
        path: String,
        bytes: Option<Range<usize>>,
    },
    Change {
        selection: Selection,
        change: Change,
    },
    /// Changes the scene that plays. An effect that is playing on its own gets a scene first.
    ChangeScene(SceneChange),
    /// Records in the project file that a built-in or a file stands in for a GUID.
    MapGuid {
        guid: String,
        target: String,
    },
    /// Creates a scene around the effect that is playing on its own, with this JSON as its player.
    WrapInScene(Value),
    /// Shows why something could not be done.
    ShowProblem(Diagnostic),
}

impl Request {
    pub fn open_preset(name: &str) -> Self {
        Self::Open(format!("{}{name}", presets::PREFIX).into())
    }
}

/// The state that panels read in one frame, and the requests that they add to it.
pub struct PanelContext<'a> {
    pub status: &'a Status,
    pub documents: PanelDocuments<'a>,
    /// True if a keystroke has changed the code in this frame.
    pub has_typed: bool,
    pub workspace: Workspace,
    pub tool: Option<Tool>,
    /// True while a click in the viewport attaches the selected player.
    pub is_picking_bone: bool,
    /// What has been added to the scene and is still loading.
    pub awaited_item: Option<SceneItem>,
    /// The progress or the result of Fit bounds or Fit capacity.
    pub fit_message: Option<String>,
    /// The session's problems, together with those of the window itself.
    pub problems: Vec<Diagnostic>,
    pub textures: ViewportTextures,
    pub is_side_by_side: bool,
    pub selection: Selection,
    pub shows_bounds: bool,
    pub shows_fields: bool,
    pub requests: Vec<Request>,
    /// The Lab results that the visible panels need. Each panel adds its needs in every frame.
    pub lab_query: LabQuery,
}

impl PanelContext<'_> {
    pub fn request_action(&mut self, action: Action) {
        self.requests.push(Request::Action(action));
    }

    pub fn send(&mut self, command: Command) {
        self.requests.push(Request::Command(command));
    }

    /// Whether the state that an action toggles is on.
    pub fn is_on(&self, action: Action) -> bool {
        let playback = self.status.playback.as_ref();
        match action {
            Action::AutoLoop => self.status.auto_loop,
            Action::Pin => self.status.comparison.is_some(),
            Action::CompareTickRates => self.status.tick_rates.is_some(),
            Action::PauseOnFault => self.status.pauses_on_fault,
            Action::Design => self.workspace == Workspace::Design,
            Action::Code => self.workspace == Workspace::Code,
            Action::Debug => self.workspace == Workspace::Debug,
            Action::MoveTool => self.tool == Some(Tool::Move),
            Action::RotateTool => self.tool == Some(Tool::Rotate),
            Action::ScaleTool => self.tool == Some(Tool::Scale),
            Action::PickBone => self.is_picking_bone,
            Action::SideBySide => self.is_side_by_side,
            Action::FollowCamera => playback.is_some_and(|playback| playback.follows_recorded_camera),
            Action::ForgeaxRandoms => {
                playback.is_some_and(|playback| playback.runtime.compiled_scene().has_forgeax_randoms())
            }
            Action::ToggleBounds => self.shows_bounds,
            Action::ToggleFields => self.shows_fields,
            Action::ToggleStage => {
                playback.is_some_and(|playback| playback.environment.kind == EnvironmentKind::Studio)
            }
            Action::FreezeCull => playback.is_some_and(|playback| playback.is_cull_camera_frozen),
            _ => false,
        }
    }

    pub fn is_enabled(&self, action: Action) -> bool {
        match action {
            Action::Unpack => self.repro().is_some(),
            Action::SaveCsv => self.status.lab.table.is_some(),
            Action::Undo => self.documents.can_undo(),
            Action::Redo => self.documents.can_redo(),
            Action::Revert => self.documents.edited().next().is_some(),
            Action::AddEmitter => self.effect().is_some(),
            Action::FitBounds | Action::FitCapacity => self.effect().is_some() && !self.status.is_stale,
            Action::AddModel | Action::AddPanorama => self.repro().is_none(),
            Action::PickBone => self.repro().is_none() && self.selection.model.is_none(),
            Action::Duplicate | Action::Delete if self.selection.scene_model(self.status).is_some() => {
                self.scene().is_some()
            }
            Action::Delete if self.selection.is_spare_player(self.status) => self.scene().is_some(),
            Action::Duplicate | Action::Delete => self.effect().is_some() && self.selection.emitter.is_some(),
            _ => true,
        }
    }

    /// The selected player's effect, if it can be edited.
    pub fn effect(&self) -> Option<Address> {
        self.selection.effect(self.status, &self.documents)
    }

    /// The scene that plays, if one does and it can be edited.
    pub fn scene(&self) -> Option<Address> {
        let compiled = self.status.playback.as_ref()?.runtime.compiled_scene();
        (compiled.repro.is_none() && has_suffix(&compiled.entry, SCENE)).then(|| Address::of_file(&compiled.entry))
    }

    pub fn read_only_reason(&self) -> &'static str {
        match self.repro() {
            Some(_) => "Unpack this repro to edit it.",
            None if self.status.is_stale => "Its file is gone or cannot be read.\nThe Problems panel says more.",
            None => "This effect has no file that can be edited.\nFile > New effect makes one.",
        }
    }

    /// Changes a value in a JSON file, as an undo step named `label`. A failure is shown to the user.
    pub fn modify<T>(&mut self, label: &str, address: &Address, change: impl FnOnce(&mut Value) -> T) {
        self.requests.extend(self.documents.modify(label, address, change).err().map(Request::ShowProblem));
    }

    /// Shows a source location in the Code panel. Returns false if its file cannot be shown there.
    pub fn show_span(&mut self, span: &Span) -> bool {
        let path = self.documents.path_of(&span.file.name);
        path.map(|path| self.requests.push(Request::ShowCode { path, bytes: Some(span.range_on_first_line()) }))
            .is_some()
    }

    /// The repro that is open, if one is.
    pub fn repro(&self) -> Option<&Manifest> {
        Some(&self.status.playback.as_ref()?.runtime.compiled_scene().repro.as_ref()?.manifest)
    }

    /// Like [`PanelContext::button_ui`], with its label.
    pub fn labelled_ui(&mut self, ui: &mut Ui, action: Action) {
        if ui.add_enabled_ui(self.is_enabled(action), |ui| action.labelled_ui(ui, self.is_on(action))).inner {
            self.request_action(action);
        }
    }

    /// Draws an action's icon button, and requests the action if it is clicked.
    pub fn button_ui(&mut self, ui: &mut Ui, action: Action) {
        let tint = self.is_on(action).then_some(theme::EMBER);
        if ui.add_enabled_ui(self.is_enabled(action), |ui| action.button_ui(ui, tint)).inner {
            self.request_action(action);
        }
    }
}
