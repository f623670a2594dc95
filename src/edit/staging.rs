//! Changes to the scene around an effect.

use serde_json::{Value, json};

use super::{Address, Documents, emitters::free_name, json};
use crate::{
    diagnostic::Outcome,
    project::paths::{beside, file_name, stem},
};

impl Documents {
    /// Makes a scene beside an effect in which that plays alone, as `player` says, and gives its path.
    pub fn stage(&mut self, effect: &str, mut player: Value) -> String {
        let path = |name: &str| beside(effect, &format!("{name}.scene.json"));
        let path = path(&free_name(stem(effect), |name| self.text(&path(name)).is_some()));
        player.as_object_mut().map(|own| own.shift_insert(0, "effect".to_owned(), file_name(effect).into()));
        self.settle();
        self.set("Make a scene", &path, &json::printed(&json!({ "sceneVersion": 1, "players": [player] })));
        self.settle();
        path
    }

    /// Makes a scene's inputs follow an emitter that has been renamed or deleted, in the same step as that.
    pub fn follow_emitter(&mut self, scene: &str, old: &str, new: Option<&str>) -> Outcome<()> {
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
