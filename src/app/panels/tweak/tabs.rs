//! Draws the tabs that choose the emitter which the Tweak panel shows. They also add, rename, copy and delete emitters.

use egui::{Button, Key, RichText, TextEdit, Ui, WidgetInfo};
use egui_material_icons::icons::{ICON_ADD, ICON_CONTENT_COPY, ICON_DELETE, ICON_EDIT};

use super::stack_list::request_change;
use crate::{
    app::{
        actions::Action,
        panels::{PanelContext, Request, Selection},
        theme, widgets,
    },
    edit::Change,
    effect::cook::CookedEffect,
};

#[derive(Default)]
pub struct Tabs {
    renaming: Option<Renaming>,
}

/// A new name that is being typed into an emitter's tab.
struct Renaming {
    emitter: usize,
    typed: String,
    has_had_focus: bool,
}

impl Tabs {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, effect: &CookedEffect, shown: usize) {
        ui.spacing_mut().item_spacing = egui::vec2(3.0, 3.0);
        for (index, emitter) in effect.emitters.iter().enumerate() {
            match self.renaming.take_if(|renaming| renaming.emitter == index) {
                Some(renaming) => self.renaming = renaming.ui(ui, cx, &emitter.source.id),
                None => self.tab_ui(ui, cx, index, &emitter.source.id, index == shown),
            }
        }
        let add_ui = |ui: &mut Ui| widgets::icon_button(ui, ICON_ADD, "Add an emitter", None, 22.0);
        if cx.is_enabled(Action::AddEmitter) && add_ui(ui).on_hover_text("Add an emitter").clicked() {
            cx.request_action(Action::AddEmitter);
        }
    }

    fn tab_ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, emitter: usize, id: &str, is_shown: bool) {
        let color = theme::emitter_color(emitter);
        let name = RichText::new(id).color(if is_shown { color } else { theme::DIM });
        let tab = ui.add(Button::new(name).frame_when_inactive(is_shown).fill(color.gamma_multiply(0.16)).truncate());
        tab.widget_info(|| WidgetInfo::selected(egui::Role::Tab, true, is_shown, format!("Tweak {id}")));
        if tab.clicked() {
            cx.requests.push(Request::Select(Selection::of_emitter(cx.selection.player, emitter)));
        }
        if cx.effect().is_none() {
            return;
        }
        let mut is_renamed = tab.double_clicked();
        tab.on_hover_text("Double-click to rename").context_menu(|ui| {
            let mut item = |icon, label: &str| ui.button((widgets::icon(icon, theme::DIM), label)).clicked();
            is_renamed |= item(ICON_EDIT, "Rename");
            if item(ICON_CONTENT_COPY, "Duplicate") {
                request_change(cx, emitter, Change::DuplicateEmitter);
            }
            if item(ICON_DELETE, "Delete") {
                request_change(cx, emitter, Change::DeleteEmitter);
            }
        });
        if is_renamed {
            self.renaming = Some(Renaming { emitter, typed: String::new(), has_had_focus: false });
        }
    }
}

impl Renaming {
    /// Draws the field in the place of the tab of the emitter `id`. Returns `None` once the typing is over.
    fn ui(mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, id: &str) -> Option<Self> {
        let field = ui.add(TextEdit::singleline(&mut self.typed).hint_text(id).desired_width(80.0));
        field.widget_info(|| WidgetInfo::labeled(egui::Role::TextInput, true, "Emitter's new name"));
        if !std::mem::replace(&mut self.has_had_focus, true) {
            field.request_focus();
        }
        if field.has_focus() {
            return Some(self);
        }
        let name = self.typed.trim();
        if !name.is_empty() && !ui.input(|input| input.key_pressed(Key::Escape)) {
            request_change(cx, self.emitter, Change::RenameEmitter(name.to_owned()));
        }
        None
    }
}
