//! Finds any action, panel, file, effect or preset by a few of its letters.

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

const SHOWN: usize = 12;

#[derive(Default)]
pub struct Palette {
    query: String,
    chosen: usize,
}

struct Offer {
    icon: MaterialIcon,
    label: String,
    /// Its keys, or what kind of thing it is.
    aside: String,
    request: Request,
}

fn offers(ui: &Ui, cx: &PanelContext<'_>) -> Vec<Offer> {
    let offer = |icon, label: &str, aside: &str, request| Offer {
        icon,
        label: label.to_owned(),
        aside: aside.to_owned(),
        request,
    };
    let actions = Action::VARIANTS
        .iter()
        .filter(|action| cx.is_possible(**action) && **action != Action::Palette)
        .map(|&action| offer(action.about().icon, action.about().label, &action.keys(ui), Request::Act(action)));
    let panes =
        Pane::VARIANTS.iter().map(|&pane| offer(pane.icon(), &pane.to_string(), "panel", Request::Reveal(pane)));
    let files = cx
        .status
        .files
        .iter()
        .map(|path| offer(ICON_CODE, path, "file", Request::ShowCode { path: path.clone(), bytes: None }));
    let entries = cx
        .status
        .entries
        .iter()
        .map(|entry| offer(ICON_FLARE, entry, "play", Request::Send(Command::PlayEntry(entry.clone()))));
    let presets =
        presets::ALL.iter().map(|(name, _)| offer(ICON_AUTO_AWESOME, name, "preset", Request::open_preset(name)));
    actions.chain(panes).chain(presets).chain(entries).chain(files).collect()
}

/// Lower is better. Each word of the query must be in the label; at its start is best, and next at that of a word.
fn rank(label: &str, query: &str) -> Option<usize> {
    let label = label.to_lowercase();
    let each = query.split_whitespace().map(|word| {
        let at = label.find(&word.to_lowercase())?;
        Some(if at == 0 { 0 } else { 1 + usize::from(label[..at].ends_with(char::is_alphanumeric)) })
    });
    each.sum()
}

impl Palette {
    /// Says whether it is done with.
    pub fn ui(&mut self, ui: &Ui, cx: &mut PanelContext<'_>) -> bool {
        let id = egui::Id::unique("palette");
        let modal = Modal::new(id).area(Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, 90.0)));
        let shown = modal.frame(Frame::popup(ui.style()).inner_margin(10).corner_radius(10)).show(ui.ctx(), |ui| {
            ui.set_width(480.0);
            let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
                .map(|key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)));
            // Before the field is shown, so that it gets the keys of its first frame too.
            ui.memory_mut(|memory| memory.request_focus(id.with("query")));
            let field = TextEdit::singleline(&mut self.query)
                .id(id.with("query"))
                .hint_text("Type a command, a panel, a file or a preset");
            let field = ui.add(field.desired_width(f32::INFINITY).font(egui::FontId::proportional(16.0)).margin(6));

            let mut found: Vec<_> =
                offers(ui, cx).into_iter().filter_map(|own| Some((rank(&own.label, &self.query)?, own))).collect();
            found.sort_by_key(|(rank, _)| *rank);
            found.truncate(SHOWN);
            self.chosen = if field.changed() {
                0
            } else {
                (self.chosen + down).saturating_sub(up).min(found.len().saturating_sub(1))
            };
            ui.spacing_mut().item_spacing.y = 1.0;
            let each = found.into_iter().enumerate().filter(|(at, (_, Offer { icon, label, aside, .. }))| {
                let button = Button::selectable(*at == self.chosen, (widgets::icon(*icon, theme::DIM), label))
                    .shortcut_text(aside);
                ui.add_sized([ui.available_width(), 26.0], button.truncate()).clicked()
                    || enter > 0 && *at == self.chosen
            });
            each.last().map(|(_, (_, offer))| offer.request)
        });
        let is_done = shown.should_close() || shown.inner.is_some();
        cx.requests.extend(shown.inner);
        is_done
    }
}
