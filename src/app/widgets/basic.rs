//! Buttons, labels and row layouts that several panels use.

use egui::{
    Align, Align2, Color32, FontId, Frame, Layout, Margin, Rect, Response, RichText, Role, Sense, Ui, WidgetInfo, vec2,
};
use egui_material_icons::MaterialIcon;

use super::{mesh, prose, styled_prose};
use crate::app::theme;

pub fn icon(icon: MaterialIcon, color: Color32) -> RichText {
    icon.rich_text().size(16.0).color(color)
}

/// Draws a square icon button, tinted with `tint` while its state is on. Screen readers and tests find it by `label`.
pub fn icon_button(ui: &mut Ui, icon: MaterialIcon, label: &str, tint: Option<Color32>, side: f32) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(side, side), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, ui.is_enabled(), tint.is_some(), label));
    let fill = match tint {
        Some(color) => color.gamma_multiply(if response.hovered() { 0.28 } else { 0.16 }),
        None if response.hovered() || response.has_focus() => theme::HOVERED,
        None => Color32::TRANSPARENT,
    };
    let color = tint.unwrap_or(if response.hovered() { Color32::WHITE } else { theme::DIM });
    ui.painter().rect_filled(rect, 5.0, fill);
    ui.painter().text(
        rect.center(),
        Align2::CENTER_CENTER,
        icon.codepoint,
        FontId::new((side * 0.68).round(), icon.font_family()),
        color,
    );
    response
}

/// Draws an icon and a short message on a tinted pill.
pub fn chip(ui: &mut Ui, symbol: MaterialIcon, text: &str, color: Color32) -> Response {
    let frame = Frame::new()
        .fill(theme::GLASS.blend(color.gamma_multiply(0.14)))
        .corner_radius(11)
        .inner_margin(Margin::symmetric(9, 1));
    let shown = frame.show(ui, |ui| {
        ui.spacing_mut().interact_size.y = 20.0;
        ui.horizontal(|ui| {
            let mut parts: [egui::WidgetText; 2] =
                [icon(symbol, color).size(14.0).into(), styled_prose(text, 12.5, color).into()];
            if ui.layout().prefer_right_to_left() {
                parts.reverse();
            }
            parts.map(|part| ui.add(egui::Label::new(part).truncate()))
        })
    });
    shown.response.interact(Sense::click())
}

/// Draws the heading of a section of a panel.
pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(4.0);
    ui.label(section_title(title));
}

pub fn section_title(title: &str) -> RichText {
    RichText::new(title.to_uppercase()).size(10.5).extra_letter_spacing(1.0).color(theme::DIM)
}

/// Draws the message of a panel that has nothing to show.
pub fn empty_state(ui: &mut Ui, symbol: MaterialIcon, text: &str) {
    ui.vertical_centered(|ui| {
        ui.add_space(((ui.available_height() - 60.0) / 2.0).clamp(0.0, 40.0));
        ui.label(icon(symbol, theme::FAINT).size(24.0));
        ui.label(styled_prose(text, theme::BODY_SIZE, theme::DIM));
    });
}

/// Draws a row with `right` at its right end, and `left` truncated to the remaining width.
pub fn row(ui: &mut Ui, right: impl FnOnce(&mut Ui), left: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            right(ui);
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
            ui.with_layout(Layout::left_to_right(Align::Center), left);
        });
    });
}

/// Draws a form row with a label in a fixed column, where it wraps if it must, and `contents` beside it. Also returns
/// the label's response.
pub fn labelled<T>(
    ui: &mut Ui,
    name: impl Into<egui::WidgetText>,
    contents: impl FnOnce(&mut Ui) -> T,
) -> (T, Response) {
    let shown = ui.horizontal(|ui| {
        let width = (ui.available_width() * 0.36).clamp(88.0, 132.0);
        let label = ui.allocate_ui_with_layout(vec2(width, 20.0), Layout::left_to_right(Align::Center), |ui| {
            ui.set_width(width);
            ui.add(egui::Label::new(name).wrap().sense(Sense::CLICK))
        });
        // The row claims no more than the available width, because a wider row would widen every row below it.
        let room = ui.available_rect_before_wrap();
        let mut rest = ui.new_child(egui::UiBuilder::new().max_rect(room));
        let made = contents(&mut rest);
        ui.advance_cursor_after_rect(rest.min_rect().with_max_x(rest.min_rect().right().min(room.right())));
        (made, label.inner)
    });
    shown.inner
}

/// Draws an icon beside a message that wraps and can be copied.
pub fn notice(ui: &mut Ui, icon: RichText, text: String) {
    ui.horizontal_top(|ui| {
        ui.label(icon);
        ui.add(egui::Label::new(prose(&text)).wrap().selectable(true));
    });
}

/// Draws `contents` indented, with a vertical line that ties it to the row above.
pub fn indented(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let rect = Frame::new().inner_margin(Margin { left: 10, ..Margin::ZERO }).show(ui, contents).response.rect;
    ui.painter().vline(rect.left() + 2.0, rect.y_range(), egui::Stroke::new(1.0, theme::HOVERED));
}

/// Returns a highlighted button, for a dialog's default choice.
pub fn primary_button(label: &str) -> egui::Button<'static> {
    egui::Button::new(RichText::new(label).color(theme::GUTTER)).fill(theme::EMBER)
}

/// Draws a name at the left of a row and its value at the right.
pub fn value_row(ui: &mut Ui, name: &str, value: impl Into<String>, color: Color32) {
    row(ui, |ui| _ = ui.label(RichText::new(value).monospace().color(color)), |ui| _ = ui.weak(name));
}

pub fn dot(ui: &mut Ui, color: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(10.0, 10.0), Sense::hover());
    ui.painter().circle_filled(rect.center(), 3.5, color);
}

/// Draws a thin bar that is filled to `share`, over a fainter bar that is filled to `peak`.
pub fn meter(ui: &mut Ui, share: f32, peak: f32, color: Color32) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 4.0), Sense::hover());
    for (share, color) in [(1.0, theme::RAISED), (peak, color.gamma_multiply(0.25)), (share, color)] {
        ui.painter().rect_filled(
            Rect::from_min_size(rect.min, vec2(rect.width() * share.clamp(0.0, 1.0), rect.height())),
            2.0,
            color,
        );
    }
    response
}

/// Draws the heat colour ramp, with up to three labels spread below it.
pub fn legend(ui: &mut Ui, width: f32, labels: &[String]) {
    let (rect, _) = ui.allocate_exact_size(vec2(width, if labels.is_empty() { 6.0 } else { 21.0 }), Sense::hover());
    let rung = |share: f32| [0.0, 6.0].map(|down| (rect.min + vec2(width * share, down), theme::ramp(share)));
    mesh::paint_strip(ui.painter(), [0.0, 0.25, 0.5, 0.75, 1.0].map(rung));
    for (label, anchor) in labels.iter().zip([Align2::LEFT_BOTTOM, Align2::CENTER_BOTTOM, Align2::RIGHT_BOTTOM]) {
        ui.painter().text(anchor.pos_in_rect(&rect), anchor, label, FontId::proportional(10.5), theme::DIM);
    }
}

/// Uploads an image as an egui texture.
pub fn upload(ui: &Ui, picture: &image::RgbImage) -> egui::TextureHandle {
    let size = [picture.width(), picture.height()].map(|side| side as usize);
    ui.ctx().load_texture("picture", egui::ColorImage::from_rgb(size, picture), egui::TextureOptions::LINEAR)
}
