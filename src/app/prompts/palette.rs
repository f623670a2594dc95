//! The command palette, which finds any action, panel, file, effect or preset from a few letters.

use egui::{Align2, Button, Frame, Key, Modal, Modifiers, TextEdit, Ui, vec2};
use egui_material_icons::{MaterialIcon, icons::*};
use strum::VariantArray;

use crate::{
    app::{
        actions::Action,
        dock::Pane,
        panels::{PanelContext, Request},
        theme, widgets,
    },
    live::Command,
    project::presets,
};

const MAX_RESULTS: usize = 12;

#[derive(Default)]
pub struct Palette {
    query: String,
    chosen: usize,
}

struct PaletteItem {
    icon: MaterialIcon,
    label: String,
    /// The text at the right of the row: an action's shortcut, or the kind of the item.
    detail: String,
    request: Request,
}

fn items(ui: &Ui, cx: &PanelContext<'_>) -> Vec<PaletteItem> {
    let item = |icon, label: &str, detail: &str, request| PaletteItem {
        icon,
        label: label.to_owned(),
        detail: detail.to_owned(),
        request,
    };
    let actions = Action::VARIANTS
        .iter()
        .filter(|action| cx.is_enabled(**action) && **action != Action::Palette)
        .map(|&action| item(action.info().icon, action.info().label, &action.keys(ui), Request::Action(action)));
    let panes = Pane::VARIANTS.iter().map(|&pane| item(pane.icon(), &pane.to_string(), "panel", Request::Reveal(pane)));
    let files = cx
        .status
        .files
        .iter()
        .map(|path| item(ICON_CODE, path, "file", Request::ShowCode { path: path.clone(), bytes: None }));
    let entries = cx
        .status
        .entries
        .iter()
        .map(|entry| item(ICON_FLARE, entry, "play", Request::Command(Command::PlayEntry(entry.clone()))));
    let presets =
        presets::ALL.iter().map(|(name, _)| item(ICON_AUTO_AWESOME, name, "preset", Request::open_preset(name)));
    actions.chain(panes).chain(presets).chain(entries).chain(files).collect()
}

/// Scores a label against the query, where lower is better, or returns `None` unless it contains every word. A match at
/// the start of the label is best, followed by one at the start of a word.
fn rank(label: &str, query: &str) -> Option<usize> {
    let label = label.to_lowercase();
    let each = query.split_whitespace().map(|word| {
        let offset = label.find(&word.to_lowercase())?;
        Some(if offset == 0 { 0 } else { 1 + usize::from(label[..offset].ends_with(char::is_alphanumeric)) })
    });
    each.sum()
}

impl Palette {
    /// Draws the palette, and returns true when it should close.
    pub fn ui(&mut self, ui: &Ui, cx: &mut PanelContext<'_>) -> bool {
        let id = egui::Id::unique("palette");
        let modal = Modal::new(id).area(Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, 90.0)));
        let shown = modal.frame(Frame::popup(ui.style()).inner_margin(10).corner_radius(10)).show(ui.ctx(), |ui| {
            ui.set_width(480.0);
            let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
                .map(|key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)));
            // Focus is requested before the field is drawn, so that it also gets the keys typed in its first frame.
            ui.memory_mut(|memory| memory.request_focus(id.with("query")));
            let field = TextEdit::singleline(&mut self.query)
                .id(id.with("query"))
                .hint_text("Type a command, a panel, a file or a preset");
            let field = ui.add(field.desired_width(f32::INFINITY).font(egui::FontId::proportional(16.0)).margin(6));

            let mut found: Vec<_> =
                items(ui, cx).into_iter().filter_map(|item| Some((rank(&item.label, &self.query)?, item))).collect();
            found.sort_by_key(|(rank, _)| *rank);
            found.truncate(MAX_RESULTS);
            self.chosen = if field.changed() {
                0
            } else {
                (self.chosen + down).saturating_sub(up).min(found.len().saturating_sub(1))
            };
            ui.spacing_mut().item_spacing.y = 1.0;
            let each = found.into_iter().enumerate().filter(|(index, (_, PaletteItem { icon, label, detail, .. }))| {
                let button = Button::selectable(*index == self.chosen, (widgets::icon(*icon, theme::DIM), label))
                    .shortcut_text(detail);
                ui.add_sized([ui.available_width(), 26.0], button.truncate()).clicked()
                    || enter > 0 && *index == self.chosen
            });
            each.last().map(|(_, (_, item))| item.request)
        });
        let is_done = shown.should_close() || shown.inner.is_some();
        cx.requests.extend(shown.inner);
        is_done
    }
}
