//! A game's snapshot is pasted into the window, and a renderer is given its player's mesh.

use serde_json::{Value, json};

use super::*;
use crate::tests::kit::{Fixture, drawn, spawning};

impl Studio {
    /// Pastes a snapshot of what plays, as it would be after ten ticks with another capacity, less its last `cut` bytes.
    fn paste_snapshot(&mut self, cut: usize) {
        let mut player = self.harness.state().1.status().playback.as_ref().unwrap().snapshot(0);
        player["emitters"][0] = json!({ "id": player["emitters"][0]["id"], "phaseTick": 9, "capacity": 3 });
        let text = json!([player]).to_string();
        self.harness.event(Event::Paste(text[..text.len() - cut].to_owned()));
        self.harness.run_steps(3);
    }
}

#[test]
fn a_pasted_snapshot_brings_up_its_differences() {
    let mut studio = Studio::new(Pane::Inspector);
    studio.paste_snapshot(0);
    studio.until("it is at the game's moment", |status| status.playback.as_ref().unwrap().runtime.ticks_run() == 10);
    assert!(studio.harness.query_by_label("1 difference").is_some());
}

#[test]
fn a_pasted_snapshot_that_is_cut_short_is_a_problem() {
    let mut studio = Studio::new(Pane::Inspector);
    studio.paste_snapshot(5);
    assert!(studio.harness.query_all_by_label_contains("cut short").next().is_some());
}

#[test]
fn the_inspector_offers_the_players_mesh() {
    let folder = Arc::new(TempDir::new().unwrap());
    Fixture::new(&spawning(""), drawn(1, json!({ "kind": "mesh", "mesh": "builtin:cube" }))).write_to(folder.path());
    let mut studio = Studio::open(folder, Pane::Inspector);
    ["mesh", "Choose mesh", "the player's mesh"].into_iter().for_each(|label| studio.click(label));
    let effect: Value = serde_json::from_str(&studio.text(EFFECT)).unwrap();
    assert_eq!(effect["emitters"][0]["renderers"][0]["mesh"], json!({ "source": "player" }));
}
