//! Builds a form for a JSON object, choosing each key's widget from its schema.

use egui::{ComboBox, Response, RichText, TextEdit, Ui};
use egui_material_icons::{MaterialIcon, icons::*};
use serde_json::Value;

use super::{
    asset_picker::AssetPicker,
    transforms::{self, floats},
};
use crate::{
    app::{
        theme,
        widgets::{self, color, labelled, numbers},
    },
    edit::{Schema, json},
};

/// Returns the values to offer for a key that refers to something by name, such as a file or a channel.
pub type Choices<'a> = &'a dyn Fn(&str) -> Vec<String>;

pub struct Form<'a> {
    pub choices: Choices<'a>,
    /// Picks the values of the keys that name an image or a mesh.
    pub assets: Option<&'a AssetPicker<'a>>,
    /// The key that was changed last.
    pub changed: Option<&'static str>,
}

/// Turns a key such as `frameRate` into a label such as `Frame rate`.
pub fn title(key: &str) -> String {
    let letters = key.chars().enumerate().flat_map(|(index, letter)| match index {
        0 => vec![letter.to_ascii_uppercase()],
        _ if letter.is_uppercase() => vec![' ', letter.to_ascii_lowercase()],
        _ => vec![letter],
    });
    letters.collect()
}

/// Returns a key's label: the one that its declaration gives, or else its name.
pub fn label_of(key: &str, schema: Schema) -> String {
    schema["title"].as_str().map_or_else(|| title(key), str::to_owned)
}

pub fn small_button(ui: &mut Ui, icon: MaterialIcon, label: &str) -> bool {
    widgets::icon_button(ui, icon, label, None, 20.0).on_hover_text(label).clicked()
}

/// Shows a key's help, and its name in the file, while its label is hovered.
pub fn add_help_tooltip(response: Response, key: &str, schema: Schema) {
    let help = schema["description"].as_str().unwrap_or_default();
    response.on_hover_ui(|ui| _ = ui.label(widgets::prose(format!("{help}\nIn the file: `{key}`").trim())));
}

/// Draws a text field that commits only when it loses focus. Returns the text then, if it has changed.
pub fn text_ui(ui: &mut Ui, label: &str, text: &str, width: f32) -> Option<String> {
    let id = ui.scope_id().with(label);
    let mut typed = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| text.to_owned());
    let response = ui.add(TextEdit::singleline(&mut typed).id(id.with("field")).desired_width(width));
    // The end of a long path, which matters most, is cut off in the field.
    let response = if text.contains('/') { response.on_hover_text(text) } else { response };
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, label));
    match response.has_focus() {
        true => _ = ui.data_mut(|data| data.insert_temp(id, typed.clone())),
        false => ui.data_mut(|data| data.remove::<String>(id)),
    }
    (response.lost_focus() && typed != text && !ui.input(|input| input.key_pressed(egui::Key::Escape))).then_some(typed)
}

pub fn choice_ui<'a>(ui: &mut Ui, label: &str, current: &str, all: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let combo = ComboBox::from_id_salt(label).selected_text(current).width(ui.available_width()).truncate();
    let shown =
        combo.show_ui(ui, |ui| all.filter(|option| ui.selectable_label(*option == current, *option).clicked()).last());
    shown.response.widget_info(|| egui::WidgetInfo {
        current_text_value: Some(current.to_owned()),
        ..egui::WidgetInfo::labeled(egui::Role::ComboBox, true, label)
    });
    shown.inner.flatten().filter(|chosen| *chosen != current)
}

/// Like [`choice_ui`], but shows each value under the words that the schema's `x-labels` has for it.
fn labelled_choice_ui<'a>(
    ui: &mut Ui,
    label: &str,
    schema: Schema,
    current: &str,
    mut all: impl Iterator<Item = &'a str> + Clone,
) -> Option<&'a str> {
    let words = |value: &str| schema["x-labels"][value].as_str().unwrap_or(value).to_owned();
    let shown: Vec<_> = all.clone().map(words).collect();
    let chosen = choice_ui(ui, label, &words(current), shown.iter().map(String::as_str))?;
    all.find(|value| words(value) == chosen)
}

impl Form<'_> {
    /// Returns a form for keys that refer to nothing by name.
    pub fn without_choices() -> Self {
        Self { choices: &|_| Vec::new(), assets: None, changed: None }
    }

    /// Draws a row for each key of `object`, except for the keys in `skipped`.
    pub fn object_ui(&mut self, ui: &mut Ui, schema: Schema, object: &mut Value, skipped: &[&str]) {
        if !object.is_object() {
            ui.weak("This is no object; mend it in the Code panel.");
            return;
        }
        let (kinds, current) = (schema.kinds(), object["kind"].as_str().unwrap_or_default().to_owned());
        if !kinds.is_empty() && !skipped.contains(&"kind") {
            let (chosen, label) = labelled(ui, "Kind", |ui| {
                field_ui(ui, |ui| labelled_choice_ui(ui, "Kind", schema, &current, kinds.iter().map(|(kind, _)| *kind)))
            });
            add_help_tooltip(label, "kind", schema.chosen(object));
            if let Some((kind, other)) = kinds.iter().find(|(kind, _)| Some(*kind) == chosen) {
                *object = transforms::converted_bounds(object, kind).unwrap_or_else(|| other.conform(object));
                self.changed = Some("kind");
            }
        }
        let schema = schema.chosen(object);
        for (key, property) in
            schema.properties(object).filter(|(key, property)| !skipped.contains(key) && property["const"].is_null())
        {
            let (before, is_required) = (object.get(key).cloned(), schema.requires(object, key));
            let mut value = before.clone();
            ui.push_id(key, |ui| self.member_ui(ui, key, property, &mut value, is_required));
            if value != before {
                self.changed = self.changed.or(Some(key));
                match value {
                    Some(value) => object[key] = value,
                    None => _ = object.as_object_mut().map(|members| members.shift_remove(key)),
                }
                if key == "kind" {
                    *object = schema.conform(object);
                }
            }
        }
    }

    fn member_ui(
        &mut self,
        ui: &mut Ui,
        key: &'static str,
        schema: Schema,
        value: &mut Option<Value>,
        is_required: bool,
    ) {
        let (name, is_list) = (label_of(key, schema), schema["type"] == "array" && schema.items()["type"] != "number");
        if is_list {
            return self.list_ui(ui, key, schema, value, is_required);
        }
        if schema.named_values()["x-choices"] == "image" {
            return self.named_images_ui(ui, key, schema, value);
        }
        let is_group = schema["type"] == "object" || !schema.kinds().is_empty();
        if key == "transform" {
            if let Some(matrix) = value {
                transforms::matrix_ui(ui, matrix);
            }
            return;
        }
        let label = RichText::new(&name).color(if value.is_some() { theme::TEXT } else { theme::DIM });
        let (_, label) = labelled(ui, label, |ui| {
            // An absent value without a default has its own meaning, so it gets an Add button instead of a value.
            let is_unset = value.is_none()
                && schema["default"].is_null()
                && (schema["type"] == "number" || schema["type"] == "integer" || ["mesh", "sceneDepth"].contains(&key));
            if !is_group && !is_unset {
                let shown = value.clone().unwrap_or_else(|| schema.example());
                *value = field_ui(ui, |ui| self.value_ui(ui, key, schema, &shown)).or(value.take());
            } else if value.is_none() && small_button(ui, ICON_ADD, &format!("Add {}", name.to_lowercase())) {
                *value = Some(schema.example());
            }
            if !is_required
                && value.is_some()
                && small_button(ui, ICON_CLOSE, &format!("Remove {}", name.to_lowercase()))
                || value.as_ref().is_some_and(|value| value == "")
            {
                value.take_if(|_| !is_required);
            }
        });
        add_help_tooltip(label, key, schema);
        if let Some(object) = value.as_mut().filter(|_| is_group) {
            widgets::indented(ui, |ui| self.object_ui(ui, schema, object, &[]));
        }
    }

    fn list_ui(
        &mut self,
        ui: &mut Ui,
        key: &'static str,
        schema: Schema,
        value: &mut Option<Value>,
        is_required: bool,
    ) {
        let mut items = value.as_ref().and_then(Value::as_array).cloned().unwrap_or_default();
        let (before, name, each) = (items.clone(), label_of(key, schema), schema.items());
        let noun = title(key).trim_end_matches('s').to_lowercase();
        let has_room = schema["maxItems"].as_u64().is_none_or(|max| (items.len() as u64) < max);
        let label = RichText::new(&name).color(if items.is_empty() { theme::DIM } else { theme::TEXT });
        let (adds, label) = labelled(ui, label, |ui| has_room && small_button(ui, ICON_ADD, &format!("Add {noun}")));
        add_help_tooltip(label, key, schema);
        let mut removed = None;
        for (index, item) in items.iter_mut().enumerate().take(64) {
            let mut remove_ui = |ui: &mut Ui| {
                if small_button(ui, ICON_DELETE, &format!("Delete {noun} {}", index + 1)) {
                    removed = Some(index);
                }
            };
            ui.push_id(index, |ui| {
                widgets::indented(ui, |ui| {
                    if item.is_object() {
                        widgets::row(ui, remove_ui, |ui| widgets::section(ui, &format!("{noun} {}", index + 1)));
                        return self.object_ui(ui, each, item, &[]);
                    }
                    ui.horizontal(|ui| {
                        *item = field_ui(ui, |ui| self.value_ui(ui, key, each, item)).unwrap_or(item.take());
                        remove_ui(ui);
                    });
                });
            });
        }
        if let Some(index) = removed {
            items.remove(index);
        }
        if adds {
            items.push(self.next_item(each, &items, &noun));
        }
        if items != before {
            *value = (is_required || !items.is_empty()).then(|| items.into());
        }
    }

    /// Returns a new list item, copied from the last one, with a unique id and with empty references filled in.
    fn next_item(&self, schema: Schema, items: &[Value], noun: &str) -> Value {
        let mut item = items.last().filter(|last| last.is_object()).cloned().unwrap_or_else(|| schema.example());
        for (key, value) in item.as_object_mut().into_iter().flatten() {
            match &**key {
                "id" => {
                    *value =
                        crate::project::free_name(value.as_str().filter(|id| !id.is_empty()).unwrap_or(noun), |id| {
                            items.iter().any(|item| item["id"] == id)
                        })
                        .into()
                }
                "time" if !items.is_empty() => *value = json::number(value.as_f64().unwrap_or_default() + 0.25),
                _ if *value == "" => *value = (self.choices)(key).into_iter().next().unwrap_or_default().into(),
                _ => {}
            }
        }
        item
    }

    /// Draws the widget for one value, and returns the new value if the user has changed it.
    pub fn value_ui(&self, ui: &mut Ui, key: &str, schema: Schema, value: &Value) -> Option<Value> {
        let (name, mut components) = (label_of(key, schema), floats(value));
        match value {
            Value::String(current) if schema["enum"].is_array() => labelled_choice_ui(
                ui,
                &name,
                schema,
                current,
                schema["enum"].as_array()?.iter().filter_map(Value::as_str),
            )
            .map(Into::into),
            _ if takes_player_mesh(schema) => {
                let name = self.name_ui(ui, key, value.as_str().unwrap_or(PLAYER_MESH), schema)?;
                Some(if name == PLAYER_MESH { serde_json::json!({ "source": "player" }) } else { name.into() })
            }
            Value::String(current) => self.name_ui(ui, key, current, schema).map(Into::into),
            // A flag that also takes names lists them, with `true` for the first and `false` for the second.
            &Value::Bool(is_on) if schema["enum"].is_array() => {
                self.value_ui(ui, key, schema, &schema["enum"][usize::from(!is_on)])
            }
            &Value::Bool(mut is_on) => {
                let response = ui.add(egui::Checkbox::without_text(&mut is_on));
                response.widget_info(|| egui::WidgetInfo::selected(egui::Role::CheckBox, true, is_on, &name));
                response.changed().then_some(is_on.into())
            }
            Value::Number(number) if schema["x-radians"] == true => {
                numbers::degrees_ui(ui, &name, number.as_f64()?).map(json::number)
            }
            Value::Number(number) => number_ui(ui, &name, schema, number.as_f64()?).map(json::number),
            Value::Array(_) if key == "rotation" => transforms::rotation_ui(ui, &components),
            Value::Array(_) if is_color(key, schema) && components.len() >= 3 => {
                color::button_ui(ui, &name, &mut components).then(|| components.into_iter().map(json::number).collect())
            }
            Value::Array(_) if !components.is_empty() => {
                let is_changed = numbers::vector_ui(ui, &mut components, &numbers::AXES);
                is_changed.then(|| {
                    components
                        .into_iter()
                        .map(|component| json::number(clamp_to_schema(schema.items(), component)))
                        .collect()
                })
            }
            _ => ui.weak(value.to_string()).clicked().then(|| schema.example()),
        }
    }

    /// Draws a field in which a name can be typed, with a menu of the names that exist.
    fn name_ui(&self, ui: &mut Ui, key: &str, current: &str, schema: Schema) -> Option<String> {
        let label = title(key);
        let typed = text_ui(ui, &label, current, ui.available_width() - if key == "id" { 8.0 } else { 32.0 });
        if key == "id" {
            return typed;
        }
        let button_label = format!("Choose {}", label.to_lowercase());
        let player_mesh = takes_player_mesh(schema).then_some(PLAYER_MESH);
        if let Some(assets) = self.assets
            && let Some(kind) = assets.kind_of(key, schema)
        {
            let button = assets.button_ui(ui, &button_label, kind, current, player_mesh);
            return assets.popup_ui(ui, &button, kind, current, player_mesh).or(typed);
        }
        let button = widgets::icon_button(ui, ICON_EXPAND_MORE, &button_label, None, 20.0);
        let chosen = egui::Popup::menu(&button).show(|ui| {
            let built_in = schema["examples"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .filter(|name| name.contains(':'));
            let choices = (self.choices)(schema["x-choices"].as_str().unwrap_or(key));
            let built_in = built_in.chain(player_mesh);
            let all: Vec<_> = built_in.map(str::to_owned).chain(choices).collect();
            if all.is_empty() {
                ui.weak("There is none in the project.");
            }
            let list = egui::ScrollArea::vertical().max_height(360.0);
            list.show(ui, |ui| {
                all.into_iter().take(500).filter(|name| ui.selectable_label(name == current, name).clicked()).last()
            })
            .inner
        });
        chosen.and_then(|shown| shown.inner).or(typed)
    }
}

/// What a mesh's field shows in place of `{"source": "player"}`.
const PLAYER_MESH: &str = "the player's mesh";

fn takes_player_mesh(schema: Schema) -> bool {
    schema.property("source")["const"] == "player"
}

/// Our schemas mark colours with `x-color`. A pack's values have no such mark, so their names decide.
fn is_color(key: &str, schema: Schema) -> bool {
    schema["x-color"] == true || ["tint", "emissive"].contains(&key) || key.to_lowercase().contains("color")
}

/// Draws `contents` in a row's remaining width, leaving room for the button that removes the key.
pub fn field_ui<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let size = egui::vec2(ui.available_width() - 24.0, 20.0);
    let shown = ui.allocate_ui_with_layout(size, *ui.layout(), |ui| {
        ui.set_width(size.x);
        contents(ui)
    });
    shown.inner
}

fn clamp_to_schema(schema: Schema, value: f64) -> f64 {
    let min = schema["minimum"].as_f64().or(schema["exclusiveMinimum"].as_f64().map(|min| min + 1e-4));
    value.clamp(min.unwrap_or(f64::MIN), schema["maximum"].as_f64().unwrap_or(f64::MAX))
}

fn number_ui(ui: &mut Ui, name: &str, schema: Schema, mut value: f64) -> Option<f64> {
    let is_integer = schema["type"] == "integer";
    let range = schema["minimum"].as_f64().zip(schema["maximum"].as_f64()).filter(|(min, max)| max - min <= 256.0);
    let is_changed = match range {
        Some(range) => numbers::slider_ui(ui, name, &mut value, Some(range.into()), is_integer),
        None => {
            let speed = numbers::step_for(value).max(if is_integer { 0.2 } else { 0.0 });
            let response = ui.add_sized([ui.available_width(), 20.0], numbers::field(&mut value, speed));
            response.widget_info(|| egui::WidgetInfo {
                label: Some(name.to_owned()),
                ..egui::WidgetInfo::drag_value(true, value)
            });
            response.changed()
        }
    };
    is_changed.then(|| clamp_to_schema(schema, if is_integer { value.round() } else { value }))
}
