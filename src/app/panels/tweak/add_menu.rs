//! The searchable menu from which a block is added to a hook.

use std::sync::Arc;

use egui::{Key, Popup, PopupCloseBehavior, Response, RichText, Sense, TextEdit, Ui, UiBuilder, WidgetInfo, vec2};

use super::{card::group_style, stack_list::StackView};
use crate::{
    app::{theme, widgets},
    edit::stack::{Block, HookKind},
};

const MENU_WIDTH: f32 = 340.0;
const LIST_HEIGHT: f32 = 380.0;

/// What has been typed into the open menu, and which of its matches Enter would add.
#[derive(Clone, Default)]
struct Search {
    text: String,
    highlighted: usize,
}

/// A block, and the hook that it would be added to.
#[derive(Clone)]
pub struct Offer {
    pub hook: HookKind,
    pub block: Arc<Block>,
}

/// Returns the blocks that match every word of `search`, with those whose labels match before the rest.
fn matches<'a>(offers: &'a [Offer], search: &str) -> Vec<&'a Offer> {
    let search = search.trim().to_lowercase().replace("colour", "color");
    let has_words = |text: &str| search.split_whitespace().all(|word| text.to_lowercase().contains(word));
    let score = |block: &Block| {
        let label = block.label.to_lowercase();
        let all_text = format!("{label} {} {}", block.group, block.help.replace("colour", "color"));
        [label == search, label.starts_with(&search), has_words(&label), has_words(&all_text)].iter().position(|is| *is)
    };
    let mut found: Vec<_> = offers.iter().filter(|offer| score(&offer.block).is_some()).collect();
    found.sort_by_key(|offer| score(&offer.block));
    found
}

/// Shows the menu of the blocks for `hooks` while `button` has it open, and returns the user's choice.
pub fn popup_ui(button: &Response, view: &StackView<'_>, hooks: &[HookKind]) -> Option<Offer> {
    let id = button.id.with("search");
    if button.clicked() {
        button.ctx.data_mut(|data| data.remove::<Search>(id));
    }
    let popup = Popup::from_toggle_button_response(button).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let shown = popup.align(egui::RectAlign::BOTTOM_END).show(|ui| {
        ui.set_width(MENU_WIDTH);
        let mut search: Search = ui.data(|data| data.get_temp(id)).unwrap_or_default();
        let offers_for = |&hook: &HookKind| {
            view.stack.offers(hook).into_iter().map(move |block| Offer { hook, block: Arc::clone(block) })
        };
        let chosen = list_ui(ui, &hooks.iter().flat_map(offers_for).collect::<Vec<_>>(), &mut search);
        view.catalog
            .faults
            .iter()
            .chain(&view.stack.catalog.faults)
            .for_each(|fault| _ = ui.label(widgets::prose(fault)));
        ui.data_mut(|data| data.insert_temp(id, search));
        chosen.inspect(|_| ui.close())
    });
    shown?.inner
}

fn list_ui(ui: &mut Ui, offers: &[Offer], search: &mut Search) -> Option<Offer> {
    let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
        .map(|key| ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, key)));
    let field = ui.add(TextEdit::singleline(&mut search.text).hint_text("Search blocks").desired_width(f32::INFINITY));
    field.widget_info(|| WidgetInfo::labeled(egui::Role::TextInput, true, "Search blocks"));
    field.request_focus();
    let found = matches(offers, &search.text);
    let moved = (search.highlighted + usize::from(down)).saturating_sub(usize::from(up));
    search.highlighted = if field.changed() { 0 } else { moved.min(found.len().saturating_sub(1)) };

    let mut chosen = found.get(search.highlighted).filter(|_| enter);
    // The list keeps its height while it is filtered, so that the search field stays where it is.
    let list = egui::ScrollArea::vertical().max_height(LIST_HEIGHT).min_scrolled_height(LIST_HEIGHT).auto_shrink(false);
    list.show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for (index, offer) in found.iter().enumerate() {
            if search.text.is_empty() && (index == 0 || found[index - 1].block.group != offer.block.group) {
                widgets::section(ui, &format!("{}: {}", offer.hook, offer.block.group));
            }
            let row = row_ui(ui, offer, index == search.highlighted);
            if index == search.highlighted && (up || down || field.changed()) {
                row.scroll_to_me(None);
            }
            chosen = chosen.or(row.clicked().then_some(offer));
        }
        if found.is_empty() {
            ui.weak("No block has these words.");
        }
    });
    chosen.map(|offer| Offer::clone(offer))
}

/// Draws a block's icon and label, with its help below them.
fn row_ui(ui: &mut Ui, Offer { hook, block }: &Offer, is_highlighted: bool) -> Response {
    let background = ui.painter().add(egui::Shape::Noop);
    let contents = |ui: &mut Ui| {
        egui::Frame::new().inner_margin(vec2(6.0, 3.0)).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.horizontal_top(|ui| {
                let (icon, color) = group_style(&block.group);
                ui.label(widgets::icon(icon, color).size(15.0));
                ui.vertical(|ui| {
                    ui.spacing_mut().interact_size.y = 16.0;
                    let hook_ui =
                        |ui: &mut Ui| _ = ui.label(RichText::new(hook.to_string()).size(11.0).color(theme::FAINT));
                    widgets::row(ui, hook_ui, |ui| _ = ui.label(&block.label));
                    ui.add(
                        egui::Label::new(RichText::new(block.help.replace('`', "")).size(11.5).color(theme::DIM))
                            .wrap(),
                    );
                });
            });
        });
    };
    let response = ui.scope_builder(UiBuilder::new().sense(Sense::click()), contents).response;
    response.widget_info(|| WidgetInfo::labeled(egui::Role::MenuItem, true, &block.label));
    if is_highlighted || response.hovered() {
        let fill = if response.hovered() { theme::HOVERED } else { theme::RAISED };
        ui.painter().set(background, egui::Shape::rect_filled(response.rect, 5.0, fill));
    }
    response
}
