//! The rows of a key whose value gives images names of the author's choosing, such as a material's `textures`.

use egui::{RichText, Ui};
use egui_material_icons::icons::{ICON_ADD, ICON_DELETE};
use serde_json::{Map, Value};

use super::form::{Form, add_help_tooltip, field_ui, label_of, small_button, text_ui};
use crate::{
    app::{
        theme,
        widgets::{self, labelled},
    },
    edit::Schema,
};

/// What a new entry starts as. Its name becomes part of a WGSL function's name.
const FIRST_NAME: &str = "noise";
const FIRST_IMAGE: &str = "builtin:clouds";

impl Form<'_> {
    pub(super) fn named_images_ui(&self, ui: &mut Ui, key: &str, schema: Schema, value: &mut Option<Value>) {
        let before = value.as_ref().and_then(Value::as_object).cloned().unwrap_or_default();
        let label =
            RichText::new(label_of(key, schema)).color(if before.is_empty() { theme::DIM } else { theme::TEXT });
        let (adds, label) = labelled(ui, label, |ui| small_button(ui, ICON_ADD, "Add named texture"));
        add_help_tooltip(label, key, schema);

        let mut after = Map::new();
        for (index, (name, image)) in before.iter().enumerate() {
            let row_ui = |ui: &mut Ui| {
                let typed = text_ui(ui, "Texture name", name, ui.available_width() * 0.3);
                let chosen = field_ui(ui, |ui| self.value_ui(ui, name, schema.named_values(), image));
                if !small_button(ui, ICON_DELETE, &format!("Delete {name}")) {
                    // A name that another entry has would replace that entry.
                    let name = typed.filter(|typed| !before.contains_key(typed)).unwrap_or_else(|| name.clone());
                    after.insert(name, chosen.unwrap_or_else(|| image.clone()));
                }
            };
            ui.push_id(index, |ui| widgets::indented(ui, |ui| _ = ui.horizontal(row_ui)));
        }
        if adds {
            let mut names = std::iter::once(FIRST_NAME.to_owned()).chain((2..).map(|n| format!("{FIRST_NAME}_{n}")));
            after.extend(names.find(|name| !before.contains_key(name)).map(|name| (name, FIRST_IMAGE.into())));
        }
        if after != before {
            *value = (!after.is_empty()).then(|| after.into());
        }
    }
}
