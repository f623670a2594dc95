//! The parts that the inspector's pages are built from.

use egui::{CollapsingHeader, RichText, Ui};
use serde_json::Value;

use super::{
    form::{Form, title},
    names,
};
use crate::{
    app::{panels::PanelContext, theme},
    edit::{Address, Schema},
};

/// The form for the object at `address`. `mend` is given it before and after a change, and may add to that.
pub fn form_ui(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    address: &Address,
    schema: Schema,
    skipped: &[&str],
    mend: impl FnOnce(&Value, &mut Value),
) {
    let Some(before) = cx.documents.value(address) else {
        ui.colored_label(theme::WARNING, format!("{} is not valid now; mend it in the Code panel.", address.path));
        return;
    };
    let (mut value, folder) = (before.clone(), cx.documents.folder());
    let mut form = Form { choices: &|key| names::choices(key, cx, &folder, &address.path), changed: None };
    ui.push_id(address, |ui| form.object_ui(ui, schema, &mut value, skipped));
    if let Some(key) = form.changed {
        mend(&before, &mut value);
        cx.modify(&format!("Change {}", title(key).to_lowercase()), address, |own| *own = value);
    }
}

pub fn group(ui: &mut Ui, title: &str, number: usize, contents: impl FnOnce(&mut Ui)) {
    ui.add_space(4.0);
    CollapsingHeader::new(RichText::new(title).size(14.0))
        .id_salt((title, number))
        .default_open(true)
        .show_unindented(ui, contents);
}
