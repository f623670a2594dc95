//! The inspector's page for a player.

use egui::{RichText, Ui};
use serde_json::json;

use super::{
    attachment,
    form::choice_ui,
    parameters,
    section::{form_ui, group, stage_ui},
};
use crate::{
    app::{
        actions::Action,
        panels::{
            PanelContext, Request,
            common::{player_for_new_scene, player_name},
        },
        widgets,
    },
    edit::{Schema, json},
    effect::source::{Renderer, SchemaKind},
    live::Playback,
};

pub fn ui(ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
    let index = cx.selection.player;
    let schema = Schema::of(SchemaKind::Scene);
    let player = &playback.runtime.players()[index];
    ui.label(RichText::new(player_name(playback, index)).size(16.0));
    ui.horizontal_wrapped(|ui| {
        [Action::AddEmitter, Action::FitBounds, Action::FitCapacity]
            .into_iter()
            .for_each(|action| cx.labelled_ui(ui, action));
    });
    ui.weak("Select an emitter in the outliner for its own settings.");
    let address = cx.scene().map(|scene| scene.below(format_args!("players/{index}")));
    let motions = schema.definition("player").property("motion");
    if cx.repro().is_none() {
        group(ui, "Attachment", 0, |ui| attachment::ui(ui, cx, playback));
    }
    group(ui, "Motion", 0, |ui| {
        let written =
            address.as_ref().and_then(|address| cx.documents.value(&address.below("motion/kind"))).unwrap_or_default();
        let kinds = std::iter::once("none").chain(motions.kinds().into_iter().map(|(kind, _)| kind));
        let (chosen, label) =
            widgets::labelled(ui, "Rig", |ui| choice_ui(ui, "Rig", written.as_str().unwrap_or("none"), kinds));
        label
            .on_hover_text("Moves the player by itself, so that you see the effect in flight. It is saved in a scene.");
        let mut channels = player
            .effect
            .emitters
            .iter()
            .filter(|emitter| !emitter.raises_events())
            .flat_map(|emitter| &emitter.source.channels);
        let motion = chosen.map(|kind| match channels.next().filter(|_| kind == "projectile") {
            Some(channel) => json!({ "kind": kind, "channel": channel.id }),
            None => json!({ "kind": kind }),
        });
        match (&address, motion) {
            (Some(address), Some(motion)) => cx.modify("Change the motion", address, |player| {
                player.as_object_mut().map(|player| {
                    if chosen == Some("none") {
                        player.shift_remove("motion")
                    } else {
                        player.insert("motion".to_owned(), motion)
                    }
                })
            }),
            (Some(address), None) if !written.is_null() => {
                form_ui(ui, cx, &address.below("motion"), motions, &["kind"], |_, _| ())
            }
            (None, Some(motion)) => {
                // A projectile starts up and to the left, so that its flight is centred on the stage.
                let start = if chosen == Some("projectile") { glam::vec3(-2.5, 1.0, 0.0) } else { glam::Vec3::Y };
                let position = if player.home.position == glam::Vec3::ZERO { start } else { player.home.position };
                cx.requests.push(Request::WrapInScene(
                    json!({ "seed": player.seed, "position": json::numbers(position.to_array()), "motion": motion }),
                ));
            }
            _ => {}
        }
    });
    let mut renderers = player.effect.emitters.iter().flat_map(|emitter| &emitter.source.renderers);
    if address.is_none() && renderers.any(Renderer::draws_player_mesh) {
        let button = ui
            .button("Give the player a mesh")
            .on_hover_text("The effect draws its player's mesh, which is saved in a scene.");
        if button.clicked() {
            let mut player = player_for_new_scene(playback);
            player["mesh"] = "builtin:sphere".into();
            cx.requests.push(Request::WrapInScene(player));
        }
    }
    parameters::table_ui(ui, cx, &player.effect);
    if let Some(address) = address {
        parameters::values_ui(ui, cx, &address, &player.effect);
        group(ui, "Player", 0, |ui| {
            form_ui(
                ui,
                cx,
                &address,
                schema.definition("player"),
                &["motion", "parameters", "attach", "surface"],
                |_, _| (),
            )
        });
    }
    stage_ui(ui, cx, playback);
}
