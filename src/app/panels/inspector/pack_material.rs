//! The inspector's form for the values and render states of a material in a ForgeaX pack.

use egui::Ui;
use serde_json::json;

use super::{
    form::{Form, title},
    section::form_ui,
};
use crate::{
    app::{panels::PanelContext, widgets},
    edit::{Address, Schema},
    effect::source::ParticleInput,
};

/// Lists the particle inputs that a material declares, in its JSON or in the comments of its shader.
pub fn inputs_ui(ui: &mut Ui, inputs: &[ParticleInput]) {
    for ParticleInput { name, lane, .. } in inputs {
        let (_, label) = widgets::labelled(ui, format!("Input lane {lane}"), |ui| ui.monospace(name));
        label.on_hover_text("The shader gets this field if the renderer's material inputs name it.");
    }
}

pub fn material_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, address: &Address) {
    let Some(material) = cx.documents.value(address).filter(|material| material.is_object()) else { return };
    let (schema, before) = (Schema::of_pack(), material.get("values").cloned().unwrap_or(json!({})));
    let (mut values, standard, mut form) = (before.clone(), schema.definition("values"), Form::without_choices());
    ui.push_id(address, |ui| {
        form.object_ui(ui, standard, &mut values, &[]);
        // The remaining values belong to the material's own shader, so they have no schema.
        for (key, value) in values
            .as_object_mut()
            .into_iter()
            .flatten()
            .filter(|(key, value)| standard["properties"][key].is_null() && !value.is_object())
        {
            let (changed, _) =
                widgets::labelled(ui, title(key), |ui| form.value_ui(ui, key, standard.property(key), value));
            if let Some(new) = changed {
                *value = new;
            }
        }
    });
    if values != before {
        cx.modify("Change the material", address, |material| material["values"] = values);
    }
    for (index, pass) in
        material["passes"].as_array().into_iter().flatten().enumerate().filter(|(_, pass)| pass.is_object())
    {
        widgets::section(ui, &format!("Pass {}", pass["name"].as_str().unwrap_or_default()));
        let draws_particles = pass["name"].as_str().is_some_and(|name| name.starts_with("particle-"));
        let skipped: &[&str] = if draws_particles { &[] } else { &["program"] };
        form_ui(ui, cx, &address.below(format_args!("passes/{index}")), schema.definition("pass"), skipped, |_, _| ());
    }
}
