//! The rows of a player's page that attach it to a model, and choose the model that it emits from.

use egui::Ui;
use glam::Vec3;

use super::form::field_ui;
use crate::{
    app::{
        actions::Action,
        panels::{PanelContext, Request, models::shown_models},
        theme,
        widgets::{self, labelled, picker_ui, primary_button},
    },
    edit::{AttachTarget, SceneChange},
    effect::source::SceneModel,
    live::Playback,
};

pub fn ui(ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
    let (player, runtime) = (cx.selection.player, &playback.runtime);
    let compiled = runtime.compiled_scene();
    let source = &compiled.scene.players[player];
    let ids = || shown_models(playback).map(|(_, placed)| &*placed.source.id);
    let model = source.attach.as_ref().map(|attach| &*attach.model.name);
    let attach_to =
        |model, node| SceneChange::Attach { player, target: Some(AttachTarget { model, node }), position: Vec3::ZERO };
    let mut row = |ui: &mut Ui, name, help: &str, contents: &dyn Fn(&mut Ui) -> Option<SceneChange>| {
        let (change, label) = labelled(ui, name, |ui| field_ui(ui, contents));
        label.on_hover_text(widgets::prose(help));
        cx.requests.extend(change.map(Request::ChangeScene));
    };

    row(ui, "Attached to", "The model that the player moves with.", &|ui| {
        let chosen =
            picker_ui(ui, "Attached to", model, "Nothing", ids()).filter(|chosen| chosen.as_deref() != model)?;
        // A player that is detached stays where it is now.
        let position = runtime.players()[player].transform.position;
        Some(chosen.map_or(SceneChange::Attach { player, target: None, position }, |model| attach_to(model, None)))
    });
    if let Some(placed) = compiled.attach_point_of(player).map(|point| &compiled.models[point.model]) {
        let node = source.attach.as_ref().and_then(|attach| Some(&*attach.node.as_ref()?.name));
        row(ui, "Bone", "The bone or node that it follows. Its position is relative to that.", &|ui| {
            let names = placed.model.nodes.iter().map(|node| &*node.name).filter(|name| !name.is_empty());
            let chosen = picker_ui(ui, "Bone", node, "The model's origin", names);
            Some(attach_to(placed.source.id.clone(), chosen.filter(|chosen| chosen.as_deref() != node)?))
        });
    }
    row(ui, "Emits from", "The model on which `sample_surface` finds its points.", &|ui| {
        let default = format!("Default ({})", model.unwrap_or(SceneModel::FIGURE_ID));
        let model = picker_ui(ui, "Emits from", source.surface.as_ref().map(|id| &*id.name), &default, ids())?;
        Some(SceneChange::SetSurface { player, model })
    });
    surface_advice_ui(ui, cx, playback);
    cx.labelled_ui(ui, Action::PickBone);
}

/// Points out a surface that has no effect, and offers the scene's character in place of the studio's figure.
fn surface_advice_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
    let (player, compiled) = (cx.selection.player, playback.runtime.compiled_scene());
    let source = &compiled.scene.players[player];
    let samples_surface = compiled.effect_of(player).emitters.iter().any(|emitter| emitter.program.samples_surface);
    if source.surface.is_some() && !samples_surface {
        let message = "This effect never calls `sample_surface`, so it emits from no model.";
        ui.label(widgets::styled_prose(message, theme::BODY_SIZE, theme::WARNING));
    }
    let character = compiled.models[..compiled.scene.models.len()].iter().find(|placed| !placed.model.skins.is_empty());
    if let Some(id) = character.map(|placed| &placed.source.id)
        && samples_surface
        && source.surface.is_none()
        && source.attach.is_none()
        && ui.add(primary_button(&format!("Emit from {id}"))).clicked()
    {
        cx.requests.push(Request::ChangeScene(SceneChange::SetSurface { player, model: Some(id.clone()) }));
    }
}
