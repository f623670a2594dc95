//! The Tweak panel, which shows one emitter: its emission, its behaviour stack, its look and its other numbers.

mod add_menu;
mod card;
mod curve_editor;
mod emission;
mod gradient_editor;
mod handles;
mod input_row;
mod key_selection;
mod knob_rows;
mod look;
mod ramp;
mod sliders;
mod stack_list;
mod tabs;

use std::sync::Arc;

use egui::{Align, Layout, Response, RichText, Ui, WidgetInfo};
use egui_material_icons::icons::{ICON_ADD, ICON_TUNE};
use strum::VariantArray;

use self::{add_menu::Offer, stack_list::StackView};
pub(super) use self::{input_row::constant_ui, sliders::label_with_unit};
use super::{PanelContext, text_cache::TextCache};
use crate::{
    app::{theme, widgets},
    edit::{
        Knob, knobs,
        stack::{Catalog, HookKind, Stack, StackEdit, shared_modules},
    },
    effect::{
        cook::{BIRTHS_PER_UNIT, CookedEmitter},
        diagnostic::SourceFile,
    },
    live::Playback,
    project::paths::stem,
};

#[derive(Default)]
pub struct Tweak {
    tabs: tabs::Tabs,
    knobs: TextCache<Vec<Knob>>,
    stacks: TextCache<Option<Stack>>,
    /// The emitter that is shown. It stays while the selection is on no emitter.
    shown: usize,
    /// The project's modules that define blocks, as they were when a menu of blocks was last opened.
    project_modules: Vec<Arc<SourceFile>>,
    /// The files that `catalog` was made from.
    catalog_sources: Vec<Arc<SourceFile>>,
    catalog: Option<Arc<Catalog>>,
    /// The function of a block that has just been added, whose card is to be scrolled into view.
    added: Option<String>,
}

impl Tweak {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
        let effect = &playback.runtime.players()[cx.selection.player].effect;
        if cx.effect().is_none() && cx.documents.path_of(&effect.emitters[0].program.span.file.name).is_none() {
            return widgets::empty_state(ui, ICON_TUNE, cx.read_only_reason());
        }
        self.shown = cx.selection.emitter.unwrap_or(self.shown).min(effect.emitters.len() - 1);
        let (index, emitter) = (self.shown, &effect.emitters[self.shown]);

        // The built-in module has no file until its first edit makes a copy.
        let module = &emitter.program.span.file;
        let path = cx.documents.path_of(&module.name);
        let (path, catalog) = (path.as_deref(), self.catalog(emitter));
        let text = path.and_then(|path| cx.documents.text(path)).unwrap_or_else(|| module.text.as_str().into());
        let stack = self.stacks.get(path.unwrap_or_default(), &text, |text| Stack::read(text, &catalog));
        let knobs = self.knobs.get(path.unwrap_or_default(), &text, knobs);
        let view = Option::as_ref(&stack).map(|stack| StackView {
            stack,
            catalog: &catalog,
            path,
            knobs: &knobs,
            effect,
            emitter: index,
        });

        ui.horizontal_top(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                if let Some(view) = &view {
                    let button = ui.button((ICON_ADD.rich_text().size(15.0), "Block"));
                    button.widget_info(|| WidgetInfo::labeled(egui::Role::Button, true, "Add a block"));
                    self.add_menu_ui(cx, view, &button.on_hover_text("Add a block"), HookKind::VARIANTS);
                }
                ui.with_layout(Layout::left_to_right(Align::Min).with_main_wrap(true), |ui| {
                    self.tabs.ui(ui, cx, effect, index)
                });
            });
        });
        ui.separator();
        ui.spacing_mut().scroll.floating_allocated_width = 8.0;
        egui::ScrollArea::vertical().id_salt(index).auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 3.0;
            ui.spacing_mut().interact_size.y = 20.0;
            ui.spacing_mut().button_padding.y = 1.0;
            ui.push_id(index, |ui| {
                emission::ui(ui, cx, effect, index);
                let entries = stack.iter().flat_map(Stack::all_entries);
                let is_in_hook = |knob: &&Knob| entries.clone().any(|entry| entry.statement.contains(&knob.offset));
                if let Some(path) = path {
                    let is_distance = |knob: &&Knob| text[knob.offset..].starts_with(BIRTHS_PER_UNIT);
                    emission::distance_ui(ui, cx, path, knobs.iter().find(is_distance));
                    let values = knobs.iter().filter(|knob| !is_in_hook(knob) && !is_distance(knob));
                    knob_rows::section_ui(ui, cx, "Values", path, values.collect());
                }
                match &view {
                    Some(view) => HookKind::VARIANTS.iter().for_each(|hook| self.hook_ui(ui, cx, view, *hook)),
                    None => {
                        _ = ui.colored_label(theme::WARNING, "The module's hooks cannot be read. Problems says why.")
                    }
                }
                look::ui(ui, cx, emitter, index);
                self.other_files_ui(ui, cx, emitter);
                ui.add_space(8.0);
            });
        });
    }

    /// Returns the blocks that an emitter's module can use. They are read again when a shared module has changed.
    fn catalog(&mut self, emitter: &CookedEmitter) -> Arc<Catalog> {
        let imported = emitter.program.shared_modules().filter(|file| file.text.contains("@block"));
        let sources: Vec<_> = imported.chain(&self.project_modules).cloned().collect();
        if !sources.iter().map(|file| &file.text).eq(self.catalog_sources.iter().map(|file| &file.text)) {
            self.catalog_sources = sources;
            self.catalog = None;
            self.stacks = TextCache::default();
        }
        Arc::clone(self.catalog.get_or_insert_with(|| Arc::new(Catalog::with(&self.catalog_sources))))
    }

    /// Draws a hook's heading, with a button that adds a block to it, and then its cards.
    fn hook_ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, view: &StackView<'_>, hook: HookKind) {
        ui.add_space(4.0);
        let add_ui = |ui: &mut Ui| {
            let label = format!("Add to {hook}");
            let button = widgets::icon_button(ui, ICON_ADD, &label, None, 20.0).on_hover_text(label);
            self.add_menu_ui(cx, view, &button, &[hook]);
        };
        widgets::row(ui, add_ui, |ui| {
            ui.label(widgets::section_title(&hook.to_string()));
            let when = if hook == HookKind::Spawn { "once, at birth" } else { "on every tick" };
            ui.label(RichText::new(when).size(11.0).color(theme::FAINT));
        });
        ui.push_id(hook, |ui| view.cards_ui(ui, cx, hook, &mut self.added));
    }

    /// Shows the menu of the blocks for `hooks` while `button` has it open, and adds the one that is chosen.
    fn add_menu_ui(&mut self, cx: &mut PanelContext<'_>, view: &StackView<'_>, button: &Response, hooks: &[HookKind]) {
        if button.clicked() {
            self.project_modules = shared_modules(&cx.documents.folder());
        }
        if let Some(Offer { hook, block }) = add_menu::popup_ui(button, view, hooks) {
            self.added = Some(block.function.clone());
            view.request_edit(cx, hook, StackEdit::Add { block, channel: 0 });
        }
    }

    /// Draws the knobs of the emitter's shared modules and material hooks.
    fn other_files_ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, emitter: &CookedEmitter) {
        let hooks = emitter.renderers.iter().filter_map(|renderer| Some(renderer.hook.as_ref()?.file()));
        let others = emitter.program.shared_modules().chain(hooks);
        let mut paths: Vec<_> = others.filter_map(|file| cx.documents.path_of(&file.name)).collect();
        paths.dedup();
        for path in paths {
            let knobs = self.knobs.get(&path, &cx.documents.text(&path).unwrap_or_default(), knobs);
            knob_rows::section_ui(ui, cx, &stem(&path), &path, knobs.iter().collect());
        }
    }
}
