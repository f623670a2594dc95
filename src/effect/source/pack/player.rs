//! Finds the parameter values that a scene in a pack gives the player of an effect.

use std::sync::Arc;

use crate::effect::{
    diagnostic::{Code, SourceFile},
    source::{
        ParameterValues,
        json::{self, Node},
    },
};

/// Searches `node` and all that it holds for a player component: an object with an `effect` that `is_effect` accepts,
/// and with `parameters`.
fn find_player(node: &Node<'_>, is_effect: &impl Fn(&Node<'_>) -> bool) -> Option<ParameterValues> {
    if node.get("effect").present().is_some_and(is_effect) {
        return ParameterValues::read(&node.get("parameters")).ok().filter(|values| !values.text.is_empty());
    }
    node.entries().map(|(_, member)| member).chain(node.elements()).find_map(|child| find_player(&child, is_effect))
}

/// Returns the `parameters` of the first player that has any, among the players of the effect `guid` in the scenes of
/// `pack`. A player names its effect by GUID, or by an index into its scene's `refs`.
pub fn player_parameters(pack: &Arc<SourceFile>, guid: &str) -> Option<ParameterValues> {
    // Most packs have no scene, and a large one is slow to parse again.
    pack.text.contains("\"scene\"").then_some(())?;
    let found = json::read(pack, Code::PackInvalid, |root| {
        let assets = root.get("assets");
        let assets = assets.elements().chain(assets.entries().map(|(_, asset)| asset));
        let mut scenes = assets.filter(|asset| asset.get("kind").string() == Ok("scene"));
        Ok(scenes.find_map(|scene| {
            let is_guid = |node: &Node<'_>| node.string().is_ok_and(|name| name.eq_ignore_ascii_case(guid));
            let index = scene.get("refs").elements().position(|reference| is_guid(&reference));
            let is_index = |node: &Node<'_>| index.is_some_and(|index| node.to_value() == index);
            find_player(&scene.get("payload"), &|effect| is_guid(effect) || is_index(effect))
        }))
    });
    found.ok().flatten()
}
