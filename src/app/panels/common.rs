//! Helpers that many panels share.

use egui::Ui;

use crate::live::Playback;

/// Returns the name of a player's effect, preceded by the player's index if there are several players.
pub fn player_name(playback: &Playback, player: usize) -> String {
    let players = playback.runtime.players();
    let name = &players[player].effect.name;
    if players.len() == 1 { name.clone() } else { format!("{player}  {name}") }
}

pub fn scrolling(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, contents);
}
