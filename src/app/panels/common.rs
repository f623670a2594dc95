//! Helpers that many panels share.

use egui::Ui;
use serde_json::{Value, json};

use crate::{edit::json, live::Playback};

/// Returns the name of a player's effect, preceded by the player's index if there are several players.
pub fn player_name(playback: &Playback, player: usize) -> String {
    let players = playback.runtime.players();
    let name = &players[player].effect.name;
    if players.len() == 1 { name.clone() } else { format!("{player}  {name}") }
}

/// Returns the JSON of a player that keeps an effect, which is playing on its own, as it is now in a new scene.
pub fn player_for_new_scene(playback: &Playback) -> Value {
    let player = &playback.runtime.players()[0];
    json!({ "seed": player.seed, "position": json::numbers(player.home.position.to_array()) })
}

pub fn scrolling(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, contents);
}
