//! The Inspector panel, which edits every JSON key of the selected object in place.

mod asset_picker;
mod attachment;
mod form;
mod model;
mod named_images;
mod names;
mod pack_material;
mod parameters;
mod player;
mod section;
mod transforms;

use egui::{RichText, Ui};
use egui_material_icons::icons::*;
use serde_json::json;
use strum::VariantArray;

pub(super) use self::asset_picker::{AssetKind, AssetPicker};
use self::{
    form::{small_button, text_ui, title},
    section::{form_ui, group},
};
use super::{PanelContext, Request, Selection};
use crate::{
    app::{actions::Action, theme, widgets},
    edit::{Address, Change, Schema, Trigger},
    effect::{
        cook::CookedEmitter,
        source::{Material, RendererKind, SchemaKind, Shape},
    },
    live::Playback,
};

pub fn ui(ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
    let Selection { player, emitter, renderer, field, model } = cx.selection;
    let effect = &playback.runtime.players()[player].effect;
    // Each selection keeps its own scroll position.
    egui::ScrollArea::vertical().id_salt(cx.selection).auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        ui.spacing_mut().interact_size.y = 20.0;
        if let Some(index) = model {
            return model::ui(ui, cx, playback, index);
        }
        let Some(index) = emitter else { return player::ui(ui, cx, playback) };
        let Some(address) = cx.effect().map(|effect| effect.below(format_args!("emitters/{index}"))) else {
            return widgets::empty_state(ui, ICON_LOCK, cx.read_only_reason());
        };
        let mut page = EmitterPage { cx, address, cooked: &effect.emitters[index], index };
        ui.push_id((player, index), |ui| match (renderer, field) {
            (Some(renderer), _) => page.renderer_ui(ui, renderer),
            (_, Some(field)) => page.field_ui(ui, field),
            _ => page.emitter_ui(ui),
        });
    });
}

/// Draws the menu items that add a renderer, a sub-emitter or a force field to an emitter.
pub fn additions_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, selection: Selection) {
    let mut offer = |ui: &mut Ui, label: String, change| {
        if ui.button(label).clicked() {
            cx.requests.push(Request::Change { selection, change });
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
        cx.requests.push(Request::Change { selection, change: Change::AddForceField });
    }
}

/// The inspector's page for one emitter.
struct EmitterPage<'a, 'b> {
    cx: &'a mut PanelContext<'b>,
    address: Address,
    cooked: &'a CookedEmitter,
    index: usize,
}

impl EmitterPage<'_, '_> {
    fn change(&mut self, change: Change) {
        self.cx.requests.push(Request::Change { selection: self.cx.selection, change });
    }

    /// Draws a heading with a Duplicate and a Delete button. A button is left out if its change is `None`.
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
        let (source, color, mut renamed) = (&self.cooked.source, theme::emitter_color(self.index), None);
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
            let selection = self.cx.selection;
            ui.menu_button((ICON_ADD.rich_text().size(15.0), "Add"), |ui| additions_ui(ui, self.cx, selection));
            [Action::FitBounds, Action::FitCapacity].into_iter().for_each(|action| self.cx.labelled_ui(ui, action));
        });
        ui.add_space(3.0);
        let schema = Schema::of(SchemaKind::Effect).definition("emitter");
        form_ui(
            ui,
            self.cx,
            &self.address,
            schema,
            &["id", "backend", "renderers", "forceFields"],
            names::update_event_channels,
        );
        for index in 0..source.renderers.len() {
            ui.separator();
            self.renderer_ui(ui, index);
        }
        for index in 0..source.force_fields.len() {
            ui.separator();
            self.field_ui(ui, index);
        }
    }

    fn renderer_ui(&mut self, ui: &mut Ui, index: usize) {
        let (renderer, material) = (&self.cooked.source.renderers[index], &self.cooked.renderers[index].material);
        let changes = [Some(Change::DuplicateRenderer(index)), Some(Change::DeleteRenderer(index))];
        self.heading_ui(ui, &format!("renderer {}", index + 1), changes, |ui| {
            _ = ui.label(RichText::new(title(renderer.kind().into())).size(15.0))
        });
        let schema = Schema::of(SchemaKind::Effect).definition("emitter").property("renderers").items();
        let (mut skipped, mut material_skipped) = (Vec::new(), Material::keys_unused_on(renderer.kind()));
        if let Shape::Billboard { sheet, .. } = renderer.shape {
            // Program v3 accepts a width on a billboard, and ignores it.
            skipped.push("width");
            // A renderer and its material file can both hold a flipbook. Only the one that counts is offered.
            let has_material_file = !material.is_builtin();
            if sheet.is_none() && has_material_file { &mut skipped } else { &mut material_skipped }
                .push("textureSheet");
        }
        form_ui(ui, self.cx, &self.address.below(format_args!("renderers/{index}")), schema, &skipped, |_, _| ());
        let address = material
            .span
            .as_ref()
            .and_then(|span| self.cx.documents.path_of(&span.file.name))
            .map(|path| Address { path, pointer: material.pointer.clone() });
        group(ui, "Material", index, |ui| {
            if material.pack_values.is_some() {
                pack_material::inputs_ui(ui, material.particle_inputs.as_deref().unwrap_or_default());
                if let Some(address) = &address {
                    pack_material::material_ui(ui, self.cx, address);
                }
                return;
            }
            if let Some(address) = &address {
                form_ui(ui, self.cx, address, Schema::of(SchemaKind::Material), &material_skipped, |_, _| ());
            }
            let (label, help) = match address {
                Some(_) => ("Make its own copy", "Others that use this material then no longer change with it."),
                None => ("New material", "A file for a texture, a tint, stretching, lighting and more."),
            };
            if ui.button(label).on_hover_text(help).clicked() {
                let written = address.and_then(|address| self.cx.documents.value(&address));
                self.change(Change::NewMaterial {
                    renderer: index,
                    material: written.unwrap_or_else(|| json!({ "materialVersion": 1, "falloff": material.falloff })),
                });
            }
        });
    }

    fn field_ui(&mut self, ui: &mut Ui, index: usize) {
        let changes = [None, Some(Change::DeleteForceField(index))];
        self.heading_ui(ui, &format!("force field {}", index + 1), changes, |ui| {
            _ = ui.label(RichText::new("Force field").size(15.0))
        });
        let schema = Schema::of(SchemaKind::Effect).definition("forceField");
        form_ui(ui, self.cx, &self.address.below(format_args!("forceFields/{index}")), schema, &[], |_, _| ());
    }
}
