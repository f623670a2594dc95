//! Adds files to the scene that plays and applies changes to it. An effect that plays on its own first gets a scene.

use std::path::{Path, PathBuf};

use glam::Vec3;

use super::Editor;
use crate::{
    app::{
        dialogs::PANORAMAS,
        dock::Pane,
        panels::{Selection, player_for_new_scene},
    },
    edit::{SceneChange, SceneItem, refused},
    effect::diagnostic::Result,
    live::{CameraMove, Command, Playback, Status},
    project::paths::{MESHES, SCENE, has_suffix},
};

fn has_any_suffix(path: &Path, suffixes: &[&str]) -> bool {
    suffixes.iter().any(|suffix| has_suffix(&path.to_string_lossy(), suffix))
}

impl Editor {
    /// Adds a model or a panorama to the scene, and opens any other file.
    pub fn drop_file(&mut self, path: PathBuf) {
        if has_any_suffix(&path, &MESHES) || has_any_suffix(&path, &PANORAMAS) {
            self.files_to_add.push(path);
        } else {
            self.open(path);
        }
    }

    /// Adds the files that have been dropped or chosen, as soon as the project has opened.
    pub(super) fn add_waiting_files(&mut self, status: &Status) {
        let Some(project) = status.project.as_ref().filter(|_| !status.is_opening) else { return };
        for path in std::mem::take(&mut self.files_to_add) {
            let file = project.folder.reference_to(status.entry.as_deref().unwrap_or_default(), &path);
            let is_panorama = has_any_suffix(&path, &PANORAMAS);
            let change = if is_panorama { SceneChange::SetPanorama { file } } else { SceneChange::AddModel { file } };
            self.change_scene(&change, status);
        }
    }

    /// Applies a change to the scene. Whatever it adds is selected once it has loaded.
    pub(super) fn change_scene(&mut self, change: &SceneChange, status: &Status) {
        let result = self.try_scene_change(change, status);
        self.awaited_item = result.clone().ok().flatten();
        self.notice = result.err();
    }

    fn try_scene_change(&mut self, change: &SceneChange, status: &Status) -> Result<Option<SceneItem>> {
        let nothing_plays = || refused("there is no effect to make a scene for", "open an effect or a preset first");
        let entry = status.entry.as_deref().ok_or_else(nothing_plays)?;
        let playback = status.playback.as_ref();
        if playback.is_some_and(|playback| playback.runtime.compiled_scene().repro.is_some()) {
            return Err(refused("a repro cannot be edited", "unpack it first"));
        }
        if has_suffix(entry, SCENE) {
            return self.editing.documents.change_scene(entry, change);
        }
        let player = player_for_new_scene(playback.ok_or_else(nothing_plays)?);
        self.editing.change_scene_around(entry, player, change)
    }

    /// Selects what the last change has added, if it has loaded by now. The scene's first model is also framed.
    pub(super) fn select_awaited_item(&mut self, playback: &Playback) {
        let compiled = playback.runtime.compiled_scene();
        let selection = match &self.awaited_item {
            Some(SceneItem::Model { id }) => compiled.find_model(id).map(Selection::of_model),
            Some(SceneItem::Player { index }) => {
                (*index < compiled.scene.players.len()).then(|| Selection::of_player(*index))
            }
            None => None,
        };
        let Some(selection) = selection else { return };
        self.awaited_item = None;
        if selection.model.is_some() && compiled.scene.models.len() == 1 && self.selection.model.is_none() {
            self.commands.push(frame_command(selection, playback));
        }
        self.selection = selection;
        self.settings.layouts.reveal(Pane::Inspector);
    }

    /// Adds a copy of the selected model one width further along its own X axis, which is how tiles and walls join.
    pub(super) fn duplicate_model(&mut self, status: &Status) {
        let Some(placed) = self.selection.scene_model(status) else { return };
        let width = (placed.model.bounds.max.x - placed.model.bounds.min.x).max(0.0);
        let position = placed.source.transform.affine().transform_point3(Vec3::X * (width * 100.0).round() / 100.0);
        self.change_scene(&SceneChange::DuplicateModel { id: placed.source.id.clone(), position }, status);
    }
}

/// Returns the command that fits the selected model into view, or the particles if no model is selected.
pub(super) fn frame_command(selection: Selection, playback: &Playback) -> Command {
    let placed = selection.model.map(|index| &playback.runtime.compiled_scene().models[index]);
    let bounds = placed.map(|placed| placed.model.bounds.transformed(placed.source.transform.affine()));
    Command::Camera(bounds.filter(|bounds| !bounds.is_empty()).map_or(CameraMove::Frame, CameraMove::FrameBox))
}
