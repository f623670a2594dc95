//! Edits of the scene file and the project file around an effect.

use serde_json::{Map, Value, json};

use super::{Address, Documents, json};
use crate::project::free_name;
use crate::{
    effect::{
        diagnostic::Result,
        source::{BakeSettings, Metric, PROJECT_FILE, ProjectFile, json::normalize_whole_numbers},
    },
    project::paths::{file_name, resolve_relative, stem},
};

impl Documents {
    /// Creates a scene beside an effect, with `player` as its only player, and returns the scene's path.
    pub fn wrap_in_scene(&mut self, effect: &str, mut player: Value) -> String {
        let path = |name: &str| resolve_relative(effect, &format!("{name}.scene.json"));
        let path = path(&free_name(&stem(effect), |name| self.text(&path(name)).is_some()));
        if let Some(player) = player.as_object_mut() {
            player.shift_insert(0, "effect".to_owned(), file_name(effect).into());
        }
        self.commit_undo_step();
        self.set("Make a scene", &path, &json::pretty_print(&json!({ "sceneVersion": 1, "players": [player] })));
        self.commit_undo_step();
        path
    }

    /// Records in the project file that `target`, a built-in or a path below the root, stands in for a GUID.
    pub fn map_guid(&mut self, guid: &str, target: &str) -> Result<()> {
        self.transact(|documents| {
            documents
                .modify_project_file("Map a GUID", "guids", |guids| _ = guids.insert(guid.to_owned(), target.into()))
        })
    }

    /// Sets one limit of the project's budget or, given `None`, removes it.
    pub fn set_budget_limit(&mut self, metric: Metric, max: Option<f64>) -> Result<()> {
        self.modify_project_file("Change the budget", "budget", |limits| match max {
            Some(max) => _ = limits.insert(metric.to_string(), normalize_whole_numbers(max.into())),
            None => _ = limits.shift_remove(&metric.to_string()),
        })
    }

    /// Saves how an effect or a scene is baked, given its path below the root.
    pub fn set_bake_settings(&mut self, entry: &str, settings: &BakeSettings) -> Result<()> {
        self.store_bake_settings("Change the bake", entry, settings)
    }

    fn store_bake_settings(&mut self, label: &str, entry: &str, settings: &BakeSettings) -> Result<()> {
        self.modify_project_file(label, "bakes", |bakes| {
            bakes.insert(entry.to_owned(), normalize_whole_numbers(settings.to_json()));
        })
    }

    /// Changes the object under one key of the project file. The file and the key are created if they are missing.
    fn modify_project_file(
        &mut self,
        label: &str,
        key: &str,
        change: impl FnOnce(&mut Map<String, Value>),
    ) -> Result<()> {
        if self.text(PROJECT_FILE).is_none() {
            self.set(label, PROJECT_FILE, &ProjectFile::empty_file());
        }
        self.modify(label, &Address::of_file(PROJECT_FILE), |file| {
            let object = file.as_object_mut().map(|keys| keys.entry(key).or_insert(json!({})));
            object.and_then(Value::as_object_mut).map(change);
        })
    }

    /// Updates the choices that the bake of `entry` has saved for `players`, after an emitter of theirs has been renamed
    /// or deleted, as part of the same undo step.
    pub fn update_bake_setup(&mut self, entry: &str, players: &[usize], old: &str, new: Option<&str>) -> Result<()> {
        let Ok(before) = self.folder().bake_settings(entry) else { return Ok(()) };
        let mut settings = before.clone();
        let setups = settings.setup.players.iter_mut().enumerate().filter(|(index, _)| players.contains(index));
        setups.for_each(|(_, setup)| setup.rename_emitter(old, new));
        if settings == before {
            return Ok(());
        }
        let label = self.reopen_step();
        self.store_bake_settings(&label, entry, &settings)
    }

    /// Updates a scene's inputs after an emitter has been renamed or deleted, as part of the same undo step.
    pub fn update_scene_inputs(&mut self, scene: &str, old: &str, new: Option<&str>) -> Result<()> {
        let label = self.reopen_step();
        self.modify(&label, &Address::of_file(scene), |scene| {
            let inputs = scene.get_mut("inputs").and_then(Value::as_array_mut).into_iter().flatten();
            let named = inputs
                .filter_map(Value::as_object_mut)
                .flatten()
                .filter(|(key, _)| *key == "mask" || *key == "culling");
            for ids in named.filter_map(|(_, ids)| ids.as_object_mut()) {
                let moved = ids.shift_remove(old).zip(new);
                ids.extend(moved.map(|(value, id)| (id.to_owned(), value)));
            }
        })
    }
}
