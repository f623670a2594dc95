//! Every key of what is selected, edited in place in its JSON.

mod form;
mod names;
mod packed;
mod player;
mod poses;

use egui::{CollapsingHeader, RichText, Ui};
use egui_material_icons::icons::*;
use serde_json::{Value, json};
use strum::VariantArray;

use self::form::{Form, small_button, text_ui, title};
use super::{Request, Scope, Selection};
use crate::{
    app::{actions::Action, theme, widgets},
    cook::CookedEmitter,
    edit::{Address, Change, Schema, Trigger},
    live::Playback,
    source::{Material, RendererKind, SchemaKind},
};

pub fn ui(ui: &mut Ui, scope: &mut Scope<'_>, playback: &Playback) {
    let Selection { player, emitter, renderer, field } = scope.selection;
    let effect = &playback.runtime.players()[player].effect;
    // Each selection keeps its own place.
    egui::ScrollArea::vertical().id_salt((player, emitter, renderer, field)).auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        ui.spacing_mut().interact_size.y = 20.0;
        let Some(at) = emitter else { return player::ui(ui, scope, playback) };
        let Some(address) = scope.effect().map(|effect| effect.below(format_args!("emitters/{at}"))) else {
            return widgets::nothing(ui, ICON_LOCK, scope.why_read_only());
        };
        let mut page = Page { scope, address, cooked: &effect.emitters[at], at };
        ui.push_id((player, at), |ui| match (renderer, field) {
            (Some(renderer), _) => page.renderer_ui(ui, renderer),
            (_, Some(field)) => page.field_ui(ui, field),
            _ => page.emitter_ui(ui),
        });
    });
}

/// The form for the object at `address`. `mend` is given it before and after a change, and may add to that.
fn form_ui(
    ui: &mut Ui,
    scope: &mut Scope<'_>,
    address: &Address,
    schema: Schema,
    skipped: &[&str],
    mend: impl FnOnce(&Value, &mut Value),
) {
    let Some(before) = scope.documents.value(address) else {
        ui.colored_label(theme::WARNING, format!("{} is not valid now; mend it in the Code panel.", address.path));
        return;
    };
    let (mut value, folder) = (before.clone(), scope.documents.folder());
    let mut form = Form { choices: &|key| names::choices(key, scope, &folder, &address.path), changed: None };
    ui.push_id(address, |ui| form.object_ui(ui, schema, &mut value, skipped));
    if let Some(key) = form.changed {
        mend(&before, &mut value);
        scope.modify(&format!("Change {}", title(key).to_lowercase()), address, |own| *own = value);
    }
}

fn group(ui: &mut Ui, title: &str, number: usize, contents: impl FnOnce(&mut Ui)) {
    ui.add_space(4.0);
    CollapsingHeader::new(RichText::new(title).size(14.0))
        .id_salt((title, number))
        .default_open(true)
        .show_unindented(ui, contents);
}

/// The menu of all that can be added to the selected emitter.
pub fn additions_ui(ui: &mut Ui, scope: &mut Scope<'_>, selection: Selection) {
    let mut offer = |ui: &mut Ui, label: String, change| {
        if ui.button(label).clicked() {
            scope.requests.push(Request::Change(selection, change));
        }
    };
    ui.menu_button((widgets::icon(ICON_BLUR_ON, theme::DIM), "Add renderer"), |ui| {
        RendererKind::VARIANTS.iter().for_each(|kind| offer(ui, kind.to_string(), Change::AddRenderer(*kind)));
    });
    ui.menu_button((widgets::icon(ICON_SUBDIRECTORY_ARROW_RIGHT, theme::DIM), "Add sub-emitter"), |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        Trigger::VARIANTS.iter().for_each(|trigger| offer(ui, trigger.to_string(), Change::AddSubEmitter(*trigger)));
    });
    if ui.button((widgets::icon(ICON_AIR, theme::DIM), "Add force field")).clicked() {
        scope.requests.push(Request::Change(selection, Change::AddForceField));
    }
}

/// One emitter's settings.
struct Page<'a, 'b> {
    scope: &'a mut Scope<'b>,
    address: Address,
    cooked: &'a CookedEmitter,
    at: usize,
}

impl Page<'_, '_> {
    fn change(&mut self, change: Change) {
        self.scope.requests.push(Request::Change(self.scope.selection, change));
    }

    /// A title with buttons that duplicate and delete, where there is a change for that.
    fn heading_ui(&mut self, ui: &mut Ui, noun: &str, changes: [Option<Change>; 2], left: impl FnOnce(&mut Ui)) {
        let buttons = |ui: &mut Ui| {
            for (change, (icon, verb)) in
                changes.into_iter().zip([(ICON_CONTENT_COPY, "Duplicate"), (ICON_DELETE, "Delete")]).rev()
            {
                if let Some(change) = change
                    && small_button(ui, icon, &format!("{verb} {noun}"))
                {
                    self.change(change);
                }
            }
        };
        widgets::row(ui, buttons, left);
    }

    fn emitter_ui(&mut self, ui: &mut Ui) {
        let (source, color, mut renamed) = (&self.cooked.source, theme::emitter_color(self.at), None);
        self.heading_ui(ui, "this emitter", [Some(Change::DuplicateEmitter), Some(Change::DeleteEmitter)], |ui| {
            widgets::dot(ui, color);
            ui.style_mut().override_font_id = Some(egui::FontId::proportional(16.0));
            renamed = text_ui(ui, "Emitter's name", &source.id, ui.available_width() - 12.0);
        });
        if let Some(id) = renamed {
            self.change(Change::RenameEmitter(id.trim().to_owned()));
        }
        ui.add_space(3.0);
        ui.horizontal_wrapped(|ui| {
            let selection = self.scope.selection;
            ui.menu_button((ICON_ADD.rich_text().size(15.0), "Add"), |ui| additions_ui(ui, self.scope, selection));
            [Action::FitBounds, Action::FitCapacity].into_iter().for_each(|action| self.scope.labelled_ui(ui, action));
        });
        ui.add_space(3.0);
        let schema = Schema::of(SchemaKind::Effect).definition("emitter");
        form_ui(
            ui,
            self.scope,
            &self.address,
            schema,
            &["id", "backend", "renderers", "forceFields"],
            names::follow_channels,
        );
        for at in 0..source.renderers.len() {
            ui.separator();
            self.renderer_ui(ui, at);
        }
        for at in 0..source.force_fields.len() {
            ui.separator();
            self.field_ui(ui, at);
        }
    }

    fn renderer_ui(&mut self, ui: &mut Ui, at: usize) {
        let (renderer, material) = (&self.cooked.source.renderers[at], &self.cooked.looks[at].material);
        let changes = [Some(Change::DuplicateRenderer(at)), Some(Change::DeleteRenderer(at))];
        self.heading_ui(ui, &format!("renderer {}", at + 1), changes, |ui| {
            _ = ui.label(RichText::new(title(renderer.kind().into())).size(15.0))
        });
        let schema = Schema::of(SchemaKind::Effect).definition("emitter").property("renderers").items();
        form_ui(ui, self.scope, &self.address.below(format_args!("renderers/{at}")), schema, &[], |_, _| ());
        let address = material
            .place
            .as_ref()
            .and_then(|place| self.scope.documents.path_of(&place.file.name))
            .map(|path| Address { path, pointer: material.pointer.clone() });
        group(ui, "Material", at, |ui| {
            if material.pack_values.is_some() {
                if let Some(address) = &address {
                    packed::material_ui(ui, self.scope, address);
                }
                return;
            }
            if let Some(address) = &address {
                form_ui(
                    ui,
                    self.scope,
                    address,
                    Schema::of(SchemaKind::Material),
                    &Material::keys_unused_on(renderer.kind()),
                    |_, _| (),
                );
            }
            let (label, help) = match address {
                Some(_) => ("Make its own copy", "Others that use this material then no longer change with it."),
                None => ("New material", "A file for a texture, a tint, stretching, lighting and more."),
            };
            if ui.button(label).on_hover_text(help).clicked() {
                let written = address.and_then(|address| self.scope.documents.value(&address));
                self.change(Change::NewMaterial(
                    at,
                    written.unwrap_or_else(|| json!({ "materialVersion": 1, "falloff": material.falloff })),
                ));
            }
        });
    }

    fn field_ui(&mut self, ui: &mut Ui, at: usize) {
        let changes = [None, Some(Change::DeleteForceField(at))];
        self.heading_ui(ui, &format!("force field {}", at + 1), changes, |ui| {
            _ = ui.label(RichText::new("Force field").size(15.0))
        });
        let schema = Schema::of(SchemaKind::Effect).definition("forceField");
        form_ui(ui, self.scope, &self.address.below(format_args!("forceFields/{at}")), schema, &[], |_, _| ());
    }
}
