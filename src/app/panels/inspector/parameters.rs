//! The inspector's forms for an effect's `parameters` table, and for the values that a scene gives one player.

use egui::{RichText, Ui};
use egui_material_icons::icons::*;
use serde_json::{Map, Value, json};

use super::{
    form::{choice_ui, field_ui, small_button, text_ui},
    section::group,
};
use crate::{
    app::{
        panels::{PanelContext, parameters::value_ui},
        theme, widgets,
    },
    edit::{Address, Schema, json},
    effect::{
        cook::{CookedEffect, Field, ValueType},
        source::{SchemaKind, limits},
    },
    project::free_name,
};

/// Converts the components of a value to a JSON number, or to an array for a vector.
fn to_json(numbers: &[f64]) -> Value {
    match numbers {
        [only] => json::number(*only),
        _ => numbers.iter().copied().map(json::number).collect(),
    }
}

/// Draws the widget for a parameter's value, and returns the new value if the user has changed it. `written` is the
/// value as its file has it, which is shown if it fits the parameter.
fn edit_value(ui: &mut Ui, field: &Field, written: Option<&Value>) -> Option<Value> {
    let items = written.map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    let written = items.and_then(|items| items.iter().map(Value::as_f64).collect::<Option<Vec<_>>>());
    let default = || field.ty.decode(field.default.unwrap_or_default());
    let before = written.filter(|numbers| field.ty.encode(numbers).is_some()).unwrap_or_else(default);
    let mut numbers = before.clone();
    value_ui(ui, field, &mut numbers);
    (numbers != before).then(|| to_json(&numbers))
}

/// Stores `members` under the key `parameters` of the object at `address`, or removes that key if there are none.
fn store(cx: &mut PanelContext<'_>, address: &Address, members: Map<String, Value>) {
    cx.modify("Change the parameters", address, |object| match members.is_empty() {
        true => _ = object.as_object_mut().map(|object| object.shift_remove("parameters")),
        false => object["parameters"] = members.into(),
    });
}

/// Draws the selected effect's table. An effect whose modules declare `VfxParameters` themselves cannot have one.
pub fn table_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, effect: &CookedEffect) {
    let is_hand_written = !effect.parameters.is_empty() && effect.emitters[0].program.parameter_table().is_empty();
    let Some(address) = cx.effect().filter(|_| !is_hand_written) else { return };
    let before = cx.documents.value(&address.below("parameters")).unwrap_or_else(|| json!({}));
    let Some(before) = before.as_object() else { return };
    let mut table = Map::new();
    group(ui, "Parameters", 0, |ui| {
        for (index, (name, entry)) in before.iter().enumerate() {
            let field = effect.parameters.iter().find(|field| field.name == *name);
            table.extend(ui.push_id(index, |ui| entry_ui(ui, name, entry, field, before)).inner);
        }
        let button = ui.add_enabled(
            before.len() < limits::PARAMETERS.max,
            egui::Button::new((ICON_ADD.rich_text().size(15.0), "Add parameter")),
        );
        if button.on_hover_text("A value that the game can change. Hooks read it as vfx_parameters().NAME.").clicked() {
            let name = free_name("value", |name| before.contains_key(&name.replace('-', "_"))).replace('-', "_");
            table.insert(name, json!({ "type": "f32", "default": 1 }));
        }
        if table != *before {
            store(cx, &address, table);
        }
    });
}

/// Draws one entry of `table`, and returns its name and contents, or `None` if the user has deleted it.
fn entry_ui(
    ui: &mut Ui,
    name: &str,
    entry: &Value,
    field: Option<&Field>,
    table: &Map<String, Value>,
) -> Option<(String, Value)> {
    let (mut new_name, mut entry) = (None, entry.clone());
    let mut is_deleted = false;
    widgets::row(
        ui,
        |ui| is_deleted = small_button(ui, ICON_DELETE, &format!("Delete the parameter {name}")),
        |ui| new_name = text_ui(ui, "Parameter's name", name, ui.available_width() - 12.0),
    );
    widgets::indented(ui, |ui| {
        let Some(written_type) = entry["type"].as_str() else { return };
        let types = Schema::of(SchemaKind::Effect).definition("parameter").property("type");
        let types = types["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let (chosen, _) = widgets::labelled(ui, "Type", |ui| {
            choice_ui(ui, "Type", written_type, types.filter(|ty| !ty.contains('<')))
        });
        if let Some(field) = field {
            let (changed, _) = widgets::labelled(ui, "Default", |ui| edit_value(ui, field, entry.get("default")));
            changed.into_iter().for_each(|default| entry["default"] = default);
        }
        if let Some((spelling, ty)) = chosen.and_then(|spelling| Some((spelling, ValueType::from_spelling(spelling)?)))
        {
            // The components that both types have are kept, if the new type can hold them.
            let mut numbers = field.map(|field| field.ty.decode(field.default.unwrap_or_default())).unwrap_or_default();
            numbers.resize(ty.width(), 0.0);
            entry = json!({ "type": spelling, "default": ty.json(ty.encode(&numbers).unwrap_or_default()) });
        }
    });
    let new_name = new_name.map(|name| name.trim().to_owned()).filter(|name| !table.contains_key(name));
    (!is_deleted).then(|| (new_name.unwrap_or_else(|| name.to_owned()), entry))
}

/// Draws the values that the scene's player at `address` gives the parameters of its effect.
pub fn values_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, address: &Address, effect: &CookedEffect) {
    let before = match cx.documents.value(&address.below("parameters")) {
        None => Some(Map::new()),
        Some(Value::String(text)) if text.trim().is_empty() => Some(Map::new()),
        Some(Value::String(text)) => serde_json::from_str(&text).ok(),
        Some(value) => value.as_object().cloned(),
    };
    if effect.parameters.is_empty() {
        return;
    }
    group(ui, "This player's values", 0, |ui| {
        let Some(before) = before else {
            ui.colored_label(theme::WARNING, "They are not valid now; mend them in the Code panel.");
            return;
        };
        let mut values = before.clone();
        for field in &effect.parameters {
            let written = before.get(&field.name);
            let label = RichText::new(&field.name).color(if written.is_some() { theme::TEXT } else { theme::DIM });
            let row = |ui: &mut Ui| {
                let changed = field_ui(ui, |ui| edit_value(ui, field, written));
                values.extend(changed.map(|value| (field.name.clone(), value)));
                if written.is_some() && small_button(ui, ICON_CLOSE, &format!("Give {} its default", field.name)) {
                    values.shift_remove(&field.name);
                }
            };
            ui.push_id(&field.name, |ui| widgets::labelled(ui, label, row));
        }
        if values != before {
            store(cx, address, values);
        }
    });
}
