//! Draws one entry of the behaviour stack: a block with its inputs, or a statement of other code.

use std::sync::Arc;

use egui::{Color32, Frame, Id, Margin, Rect, Response, RichText, Sense, Ui, UiBuilder, WidgetInfo, vec2};
use egui_material_icons::{MaterialIcon, icons::*};

use super::{
    emission, knob_rows,
    stack_list::{Place, StackView},
};
use crate::{
    app::{
        panels::{PanelContext, Request},
        theme, widgets,
    },
    edit::stack::{Block, Call, Entry, Parameter, StackEdit, Value},
};

const CARD_FILL: Color32 = Color32::from_rgb(0x1e, 0x21, 0x28);
const HEADER_HEIGHT: f32 = 22.0;
/// A card shows this many lines of a longer statement.
const MAX_CODE_LINES: usize = 4;

/// Where a card's header is being dragged to.
pub struct CardDrag {
    pub y: f32,
    pub is_released: bool,
}

pub struct CardResponse {
    pub rect: Rect,
    pub drag: Option<CardDrag>,
}

/// The icon and the colour that stand for a group of blocks.
pub fn group_style(group: &str) -> (MaterialIcon, Color32) {
    let (icon, hue) = match group {
        "Shape" => (ICON_DEPLOYED_CODE, 1),
        "Placement" | "World" => (ICON_MY_LOCATION, 1),
        "Velocity" | "Inherit" => (ICON_NORTH_EAST, 2),
        "Forces" => (ICON_AIR, 2),
        "Motion" => (ICON_MOVING, 2),
        "Collisions" => (ICON_SPORTS_TENNIS, 5),
        "Kill" => (ICON_BLOCK, 5),
        "Life" => (ICON_HOURGLASS_EMPTY, 4),
        "Size" => (ICON_OPEN_IN_FULL, 0),
        "Rotation" => (ICON_ROTATE_RIGHT, 0),
        "Color" => (ICON_PALETTE, 6),
        "Flipbook" => (ICON_THEATERS, 6),
        "Events" => (ICON_BOLT, 4),
        _ => (ICON_EXTENSION, 3),
    };
    (icon, theme::emitter_color(hue))
}

impl StackView<'_> {
    fn entry(&self, place: Place) -> &Entry {
        &self.stack.entries(place.hook)[place.entry]
    }

    pub fn card_ui(&self, ui: &mut Ui, cx: &mut PanelContext<'_>, place: Place, id: Id) -> CardResponse {
        let entry = self.entry(place);
        let frame =
            Frame::new().fill(CARD_FILL).corner_radius(6).inner_margin(Margin { left: 6, right: 4, top: 2, bottom: 2 });
        let contents = |ui: &mut Ui| {
            ui.set_width(ui.available_width());
            let mut is_folded = ui.data(|data| data.get_temp(id.with("folded"))).unwrap_or(false);
            let header = self.header_ui(ui, cx, place, id, is_folded);
            if header.clicked() && entry.call.is_some() {
                is_folded = !is_folded;
                ui.data_mut(|data| data.insert_temp(id.with("folded"), is_folded));
            }
            let top = ui.cursor().top();
            match &entry.call {
                Some(call) if entry.is_enabled() && !is_folded => self.inputs_ui(ui, cx, place, call),
                Some(_) => {}
                None => self.code_ui(ui, cx, entry),
            }
            if ui.cursor().top() > top {
                ui.add_space(2.0);
            }
            let pointer = header.interact_pointer_pos().filter(|_| header.dragged() || header.drag_stopped());
            pointer.map(|pointer| CardDrag { y: pointer.y, is_released: header.drag_stopped() })
        };
        let shown = ui.scope_builder(UiBuilder::new().scope_id(id), |ui| frame.show(ui, contents).inner);
        CardResponse { rect: shown.response.rect, drag: shown.inner }
    }

    /// Draws the row by which a card is dragged, folded, switched off and removed.
    fn header_ui(&self, ui: &mut Ui, cx: &mut PanelContext<'_>, place: Place, id: Id, is_folded: bool) -> Response {
        let entry = self.entry(place);
        let code = &self.stack.text()[entry.statement.clone()];
        let title = entry.block().map_or_else(|| code.lines().next().unwrap_or_default(), |block| &block.label);
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), HEADER_HEIGHT));
        let header = ui.interact(rect, id.with("header"), Sense::click_and_drag());
        header.widget_info(|| WidgetInfo::labeled(egui::Role::ListItem, true, title));
        header.context_menu(|ui| self.menu_ui(ui, cx, place));

        let is_hovered = ui.rect_contains_pointer(rect);
        let buttons = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let more = widgets::icon_button(ui, ICON_MORE_VERT, &format!("More for {title}"), None, 20.0);
            egui::Popup::menu(&more).show(|ui| self.menu_ui(ui, cx, place));
            if entry.call.is_none() || !is_hovered && entry.is_enabled() {
                return;
            }
            let mut button = |icon, verb: &str, edit| {
                if widgets::icon_button(ui, icon, &format!("{verb} {title}"), None, 20.0).on_hover_text(verb).clicked()
                {
                    self.request_edit(cx, place.hook, edit);
                }
            };
            button(ICON_DELETE, "Remove", StackEdit::Remove { entry: place.entry });
            let switch = StackEdit::Switch { entry: place.entry, is_on: !entry.is_enabled() };
            match entry.is_enabled() {
                true => button(ICON_VISIBILITY, "Switch off", switch),
                false => button(ICON_VISIBILITY_OFF, "Switch on", switch),
            }
        };
        let name = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = 6.0;
            let Some(block) = entry.block() else {
                ui.label(widgets::icon(ICON_CODE, theme::FAINT).size(15.0));
                ui.add(egui::Label::new(code_text(title)).show_tooltip_when_elided(false));
                return;
            };
            let (icon, color) = group_style(&block.group);
            let [color, text] = if entry.is_enabled() { [color, Color32::WHITE] } else { [theme::FAINT; 2] };
            ui.label(widgets::icon(icon, color).size(15.0));
            ui.label(RichText::new(title).color(text));
            if is_folded && block.input_position(|_| true).is_some() {
                ui.label(widgets::icon(ICON_MORE_HORIZ, theme::FAINT).size(15.0));
            }
        };
        widgets::row(&mut ui.new_child(UiBuilder::new().max_rect(rect)), buttons, name);

        if header.double_clicked() && entry.call.is_none() {
            self.show_code(cx, entry);
        }
        match entry.block() {
            _ if header.dragged() => header.on_hover_and_drag_cursor(egui::CursorIcon::Grabbing),
            Some(block) => header.on_hover_ui(|ui| _ = ui.label(widgets::prose(&block.help))),
            None => header.on_hover_text(RichText::new(format!("{}\n{code}", entry.note).trim()).monospace()),
        }
    }

    fn show_code(&self, cx: &mut PanelContext<'_>, entry: &Entry) {
        let show = |path: &str| Request::ShowCode { path: path.to_owned(), bytes: Some(entry.statement.clone()) };
        cx.requests.extend(self.path.map(show));
    }

    fn menu_ui(&self, ui: &mut Ui, cx: &mut PanelContext<'_>, place @ Place { hook, entry: index }: Place) {
        let entry = self.entry(place);
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        let mut item = |ui: &mut Ui, icon, label: &str, is_possible: bool, edit: StackEdit| {
            if ui.add_enabled(is_possible, egui::Button::new((widgets::icon(icon, theme::DIM), label))).clicked() {
                self.request_edit(cx, hook, edit);
            }
        };
        let is_last = index + 1 == self.stack.entries(hook).len();
        item(
            ui,
            ICON_ARROW_UPWARD,
            "Move up",
            index > 0,
            StackEdit::Move { entry: index, before: index.saturating_sub(1) },
        );
        item(ui, ICON_ARROW_DOWNWARD, "Move down", !is_last, StackEdit::Move { entry: index, before: index + 2 });
        if let Some(block) = entry.block() {
            let (icon, label) =
                if entry.is_enabled() { (ICON_VISIBILITY_OFF, "Switch off") } else { (ICON_VISIBILITY, "Switch on") };
            item(ui, icon, label, true, StackEdit::Switch { entry: index, is_on: !entry.is_enabled() });
            item(ui, ICON_CONTENT_COPY, "Duplicate", entry.can_be_duplicated(), StackEdit::Duplicate { entry: index });
            let is_alternative = |other: &&Arc<Block>| {
                other.group == block.group && other.function != block.function && !other.takes(&Parameter::Channel)
            };
            let alternatives: Vec<_> = self.stack.offers(hook).into_iter().filter(is_alternative).collect();
            if entry.is_enabled() && !alternatives.is_empty() {
                ui.menu_button((widgets::icon(ICON_SWAP_HORIZ, theme::DIM), "Replace with"), |ui| {
                    for other in alternatives {
                        let edit = StackEdit::Replace { entry: index, block: Arc::clone(other) };
                        item(ui, group_style(&other.group).0, &other.label, true, edit);
                    }
                });
            }
        }
        item(ui, ICON_DELETE, "Remove", true, StackEdit::Remove { entry: index });
        if self.path.is_some() && ui.button((widgets::icon(ICON_CODE, theme::DIM), "Show in the code")).clicked() {
            self.show_code(cx, entry);
        }
    }

    fn inputs_ui(&self, ui: &mut Ui, cx: &mut PanelContext<'_>, place: Place, call: &Call) {
        let remark = |ui: &mut Ui, text: &str, color| _ = ui.label(RichText::new(text).size(11.5).color(color));
        if !self.entry(place).note.is_empty() {
            remark(ui, &self.entry(place).note, theme::DIM);
        }
        if let Some(later) = self.stack.overwritten_by(place.hook, place.entry) {
            remark(ui, &format!("This has no effect, because {} overwrites it.", later.label), theme::WARNING);
        }
        for (position, (parameter, argument)) in call.block.parameters.iter().zip(&call.arguments).enumerate() {
            match (parameter, &argument.value) {
                (Parameter::Input(_), _) => _ = ui.push_id(position, |ui| self.input_ui(ui, cx, place, call, position)),
                (Parameter::Channel, Value::Constant(index)) => self.channel_ui(ui, cx, index[0] as usize),
                _ => {}
            }
        }
    }

    /// Draws the sub-emitters that a channel feeds, with their numbers of children.
    fn channel_ui(&self, ui: &mut Ui, cx: &mut PanelContext<'_>, channel: usize) {
        let source = &self.effect.emitters[self.emitter].source;
        let events = source.events.iter().filter(|event| event.channel == channel);
        let mut children: Vec<_> = events.map(|event| event.sub_emitter).collect();
        children.dedup();
        widgets::labelled(ui, "Sub-emitter", |ui| {
            for &child in &children {
                ui.colored_label(theme::emitter_color(child), &self.effect.emitters[child].source.id);
            }
            if children.is_empty() {
                ui.colored_label(theme::WARNING, "none");
            }
        });
        if let Some((effect, channel)) = cx.effect().zip(source.channels.get(channel)) {
            let parent = effect.below(format_args!("emitters/{}", self.emitter));
            emission::children_ui(ui, cx, &parent, |link| link.channel == channel.id);
        }
    }

    /// Draws the lines of a statement after its first, and the numbers in it that can be tweaked.
    fn code_ui(&self, ui: &mut Ui, cx: &mut PanelContext<'_>, entry: &Entry) {
        let lines: Vec<_> = self.stack.text()[entry.statement.clone()].lines().collect();
        for (number, line) in lines.iter().enumerate().take(MAX_CODE_LINES + 1).skip(1) {
            let is_cut = number == MAX_CODE_LINES && lines.len() > number + 1;
            ui.add(egui::Label::new(code_text(if is_cut { "    …" } else { line })).truncate());
        }
        if let Some(path) = self.path {
            let knobs = self.knobs.iter().filter(|knob| entry.statement.contains(&knob.offset));
            knob_rows::rows_ui(ui, cx, path, knobs.collect());
        }
    }
}

pub fn code_text(code: &str) -> RichText {
    RichText::new(code).monospace().size(11.0).color(theme::DIM)
}
