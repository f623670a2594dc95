//! Edits of a scene's models and players that keep every reference to them valid.

use glam::Vec3;
use serde_json::{Map, Value, json};

use super::{
    Address, Documents,
    documents::{refused, unreadable},
    json,
};
use crate::{
    effect::{diagnostic::Result, source::SceneModel},
    project::{
        free_name,
        paths::{safe_file_name, stem},
    },
};

type Object = Map<String, Value>;

/// A change to a scene. Models are named by their ids, and files by their paths from the scene's file.
#[derive(Clone, Debug, PartialEq)]
pub enum SceneChange {
    AddModel {
        file: String,
    },
    /// Adds a copy that stands at `position`.
    DuplicateModel {
        id: String,
        position: Vec3,
    },
    RenameModel {
        id: String,
        new_id: String,
    },
    /// Also detaches the model's players, and removes its changes of clip.
    DeleteModel {
        id: String,
    },
    SetPanorama {
        file: String,
    },
    AddPlayer {
        effect: String,
    },
    /// Also removes the player's inputs.
    DeletePlayer {
        player: usize,
    },
    /// Attaches a player or, without a target, detaches it. `position` is relative to the target.
    Attach {
        player: usize,
        target: Option<AttachTarget>,
        position: Vec3,
    },
    SetSurface {
        player: usize,
        model: Option<String>,
    },
    /// Starts a clip, or the rest pose, at a tick. If the model has a change of clip at that tick, that one is
    /// altered and keeps its other settings.
    SetClip {
        model: String,
        tick: u32,
        clip: Option<String>,
    },
    DeleteClipChange {
        model: String,
        tick: u32,
    },
}

/// A node of a model, or the model's origin.
#[derive(Clone, Debug, PartialEq)]
pub struct AttachTarget {
    pub model: String,
    pub node: Option<String>,
}

/// What a change has added to a scene, or given a new name.
#[derive(Clone, Debug, PartialEq)]
pub enum SceneItem {
    Model { id: String },
    Player { index: usize },
}

impl SceneChange {
    fn label(&self) -> &'static str {
        match self {
            Self::AddModel { .. } | Self::DuplicateModel { .. } => "Add a model",
            Self::RenameModel { .. } => "Rename a model",
            Self::DeleteModel { .. } => "Delete a model",
            Self::SetPanorama { .. } => "Set the panorama",
            Self::AddPlayer { .. } => "Add a player",
            Self::DeletePlayer { .. } => "Delete a player",
            Self::Attach { .. } => "Attach a player",
            Self::SetSurface { .. } => "Choose a surface",
            Self::SetClip { .. } | Self::DeleteClipChange { .. } => "Change the clip",
        }
    }

    /// Returns `None` if the scene lacks what the change refers to.
    fn apply(&self, scene: &mut Object) -> Option<Option<SceneItem>> {
        match self {
            Self::AddModel { file } => {
                let name = Some(safe_file_name(&stem(file))).filter(|name| !name.is_empty());
                return add_model(scene, name.as_deref().unwrap_or("model"), json!({ "id": "", "file": file }))
                    .map(Some);
            }
            Self::DuplicateModel { id, position } => {
                let mut copy = list(scene, "models")?.iter().find(|model| model["id"] == **id)?.clone();
                copy["position"] = json::numbers(position.to_array());
                return add_model(scene, id, copy).map(Some);
            }
            Self::RenameModel { id, new_id } => {
                rename_model(scene, id, new_id);
                return Some(Some(SceneItem::Model { id: new_id.clone() }));
            }
            Self::DeleteModel { id } => delete_model(scene, id)?,
            Self::SetPanorama { file } => set(scene, "environment", Some(json!(file))),
            Self::AddPlayer { effect } => {
                let players = list(scene, "players")?;
                players.push(json!({ "effect": effect }));
                return Some(Some(SceneItem::Player { index: players.len() - 1 }));
            }
            Self::DeletePlayer { player } => delete_player(scene, *player)?,
            Self::Attach { player, target, position } => {
                let attach = target.as_ref().map(|target| match &target.node {
                    Some(node) => json!({ "model": target.model, "node": node }),
                    None => json!({ "model": target.model }),
                });
                let player = objects(scene, "players").nth(*player)?;
                set(player, "attach", attach);
                set(player, "position", (*position != Vec3::ZERO).then(|| json::numbers(position.to_array())));
            }
            Self::SetSurface { player, model } => {
                set(objects(scene, "players").nth(*player)?, "surface", model.as_deref().map(Into::into));
            }
            Self::SetClip { model, tick, clip } => {
                let inputs = list(scene, "inputs")?;
                if let Some(index) = find_clip_change(inputs, model, *tick) {
                    inputs[index]["animation"] = json!(clip);
                } else {
                    let earlier = inputs.iter().rposition(|input| input["tick"].as_u64() <= Some((*tick).into()));
                    inputs.insert(
                        earlier.map_or(0, |index| index + 1),
                        json!({ "tick": tick, "model": model, "animation": clip }),
                    );
                }
            }
            Self::DeleteClipChange { model, tick } => {
                let inputs = list(scene, "inputs")?;
                inputs.remove(find_clip_change(inputs, model, *tick)?);
            }
        }
        Some(None)
    }
}

impl Documents {
    /// Applies a change to the scene at `path`, as one undo step.
    pub fn change_scene(&mut self, path: &str, change: &SceneChange) -> Result<Option<SceneItem>> {
        self.transact(|documents| documents.apply_scene_change(change.label(), path, change))
    }

    /// Applies a change to the scene that the last undo step has created, as a part of that step.
    pub fn change_new_scene(&mut self, path: &str, change: &SceneChange) -> Result<Option<SceneItem>> {
        let label = self.reopen_step();
        let result = self.apply_scene_change(&label, path, change);
        self.commit_undo_step();
        result
    }

    fn apply_scene_change(&mut self, label: &str, path: &str, change: &SceneChange) -> Result<Option<SceneItem>> {
        self.modify(label, &Address::of_file(path), |scene| {
            let scene = scene.as_object_mut().ok_or_else(|| unreadable(path))?;
            if let SceneChange::RenameModel { new_id, .. } = change
                && (new_id.is_empty() || is_model_id(scene, new_id))
            {
                return Err(refused(format!("a model cannot be called `{new_id}`"), "choose a name that is free"));
            }
            let added = change.apply(scene).ok_or_else(|| unreadable(path))?;
            scene.retain(|key, value| !(matches!(&**key, "models" | "inputs") && *value == json!([])));
            Ok(added)
        })?
    }
}

/// Returns the list under a key, which is created if it is missing.
fn list<'a>(scene: &'a mut Object, key: &str) -> Option<&'a mut Vec<Value>> {
    scene.entry(key).or_insert(json!([])).as_array_mut()
}

fn objects<'a>(scene: &'a mut Object, key: &str) -> impl Iterator<Item = &'a mut Object> + use<'a> {
    scene.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}

/// Sets a key or, given `None`, removes it.
fn set(object: &mut Object, key: &str, value: Option<Value>) {
    match value {
        Some(value) => object.insert(key.to_owned(), value),
        None => object.shift_remove(key),
    };
}

fn is_model_id(scene: &Object, id: &str) -> bool {
    let mut models = scene.get("models").and_then(Value::as_array).into_iter().flatten();
    id == SceneModel::FIGURE_ID || models.any(|model| model["id"] == id)
}

/// Adds a model under `name`, or under a numbered name if that is taken.
fn add_model(scene: &mut Object, name: &str, mut model: Value) -> Option<SceneItem> {
    let id = free_name(name, |id| is_model_id(scene, id));
    model["id"] = json!(id);
    list(scene, "models")?.push(model);
    Some(SceneItem::Model { id })
}

fn rename_model(scene: &mut Object, id: &str, new_id: &str) {
    let rename = |name: Option<&mut Value>| name.filter(|name| **name == id).map(|name| *name = new_id.into());
    objects(scene, "models").for_each(|model| _ = rename(model.get_mut("id")));
    objects(scene, "inputs").for_each(|input| _ = rename(input.get_mut("model")));
    for player in objects(scene, "players") {
        rename(player.get_mut("surface"));
        rename(player.get_mut("attach").and_then(|attach| attach.get_mut("model")));
    }
}

fn delete_model(scene: &mut Object, id: &str) -> Option<()> {
    list(scene, "models")?.retain(|model| model["id"] != id);
    list(scene, "inputs")?.retain(|input| input["model"] != id);
    for player in objects(scene, "players") {
        player.retain(|key, value| !(key == "surface" && *value == id || key == "attach" && value["model"] == id));
    }
    Some(())
}

fn delete_player(scene: &mut Object, player: usize) -> Option<()> {
    // A player's seed is its index by default, so those that move up keep their look by stating it.
    for (index, later) in objects(scene, "players").enumerate().skip(player + 1) {
        later.entry("seed").or_insert(index.into());
    }
    list(scene, "players").filter(|players| player < players.len())?.remove(player);
    list(scene, "inputs")?.retain(|input| input["player"] != player);
    for index in objects(scene, "inputs").filter_map(|input| input.get_mut("player")) {
        if let Some(later) = index.as_u64().filter(|index| *index > player as u64) {
            *index = (later - 1).into();
        }
    }
    Some(())
}

/// Returns the index among a scene's `inputs` of the one that changes a model's clip at a tick.
pub fn find_clip_change(inputs: &[Value], model: &str, tick: u32) -> Option<usize> {
    inputs.iter().rposition(|input| input["model"] == model && input["tick"] == tick)
}
