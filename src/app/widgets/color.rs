//! A picker for linear colours that may be brighter than white.

use egui::{Color32, Rect, Response, Rgba, Sense, Slider, SliderClamping, Stroke, TextEdit, Ui, ecolor, vec2};

use super::{basic::labelled, mesh};

const PICKER_WIDTH: f32 = 260.0;

/// The hue, saturation and value of an sRGB colour, as a paint program has them. Each runs from 0 to 1.
#[derive(Clone, Copy, PartialEq)]
struct Hsv {
    h: f32,
    s: f32,
    v: f32,
}

impl From<Rgba> for Hsv {
    fn from(linear: Rgba) -> Self {
        let (h, s, v) = ecolor::hsv_from_rgb([linear.r(), linear.g(), linear.b()].map(ecolor::gamma_from_linear));
        Self { h, s, v }
    }
}

impl Hsv {
    fn linear(self) -> Rgba {
        let [red, green, blue] = ecolor::rgb_from_hsv((self.h, self.s, self.v)).map(ecolor::linear_from_gamma);
        Rgba::from_rgb(red, green, blue)
    }
}

fn brightness_of(channels: &[f64]) -> f64 {
    channels[..3].iter().fold(1.0, |largest, channel| channel.max(largest))
}

/// Converts three or four linear channels to a displayable colour. One that is brighter than white is dimmed to fit.
pub fn display_color(channels: &[f64]) -> Color32 {
    let [red, green, blue] = [0, 1, 2].map(|index| (channels[index].max(0.0) / brightness_of(channels)) as f32);
    let alpha = channels.get(3).map_or(1.0, |alpha| alpha.clamp(0.0, 1.0) as f32);
    Color32::from(Rgba::from_rgb(red, green, blue)).gamma_multiply(alpha)
}

/// Draws a swatch that opens the colour picker. Returns true if the colour has changed.
pub fn button_ui(ui: &mut Ui, label: &str, channels: &mut [f64]) -> bool {
    let (rect, response) = ui.allocate_exact_size(egui::vec2(ui.available_width(), 20.0), Sense::click());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ColorWell, true, label));
    ui.painter().rect_filled(rect, 5.0, display_color(&channels[..3]));
    if let Some(alpha) = channels.get(3) {
        let bar = rect.shrink2(egui::vec2(4.0, 0.0)).with_min_y(rect.bottom() - 3.0);
        ui.painter().rect_filled(bar, 0.0, Color32::BLACK);
        ui.painter().rect_filled(bar.split_left_right_at_fraction(alpha.clamp(0.0, 1.0) as f32).0, 0.0, Color32::WHITE);
    }
    popup_ui(&response, channels)
}

/// Shows the colour picker in a popup that a click on `response` toggles. Returns true if the colour has changed.
pub fn popup_ui(response: &Response, channels: &mut [f64]) -> bool {
    let popup = egui::Popup::from_toggle_button_response(response)
        .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
    popup.show(|ui| picker_ui(ui, channels)).is_some_and(|shown| shown.inner)
}

/// Draws a rectangle whose colour at each point is `color_at` that point's share of the way across and down. Returns the
/// point that the pointer holds, in the same terms.
fn gradient_ui(
    ui: &mut Ui,
    label: &str,
    height: f32,
    marked: egui::Vec2,
    color_at: impl Fn(egui::Vec2) -> Hsv,
) -> Option<egui::Vec2> {
    const STEPS: u8 = 12;
    let (rect, response) = ui.allocate_exact_size(vec2(PICKER_WIDTH, height), Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Slider, true, label));
    let vertex = |column: u8, row: u8| {
        let share = vec2(column.into(), row.into()) / f32::from(STEPS);
        (rect.lerp_inside(share), Color32::from(color_at(share).linear()))
    };
    for row in 0..STEPS {
        mesh::paint_strip(ui.painter(), (0..=STEPS).map(|column| [vertex(column, row), vertex(column, row + 1)]));
    }
    let marker = rect.lerp_inside(marked);
    ui.painter().circle(marker, 6.0, color_at(marked).linear(), Stroke::new(2.0, Color32::WHITE));
    ui.painter().circle_stroke(marker, 7.5, Stroke::new(1.0, Color32::from_black_alpha(160)));
    let share_of = |pointer: egui::Pos2, rect: Rect| (rect.clamp(pointer) - rect.min) / rect.size();
    response.interact_pointer_pos().map(|pointer| share_of(pointer, rect))
}

/// Parses an sRGB colour of three, four, six or eight hexadecimal digits, with or without `#`. Returns it with its alpha,
/// if it has one.
fn parse_hex(text: &str) -> Option<(Color32, Option<f64>)> {
    let digits = text.trim().trim_start_matches('#');
    let width = match digits.len() {
        3 | 4 => 1,
        6 | 8 => 2,
        _ => return None,
    };
    let channel =
        |index: usize| u8::from_str_radix(&digits.get(index * width..(index + 1) * width)?.repeat(2 / width), 16).ok();
    let alpha = if digits.len() == width * 4 { Some(f64::from(channel(3)?) / 255.0) } else { None };
    Some((Color32::from_rgb(channel(0)?, channel(1)?, channel(2)?), alpha))
}

/// Draws a field with the colour in hexadecimal. Returns what has been typed or pasted into it, once that is a colour.
fn hex_ui(ui: &mut Ui, color: Color32) -> Option<(Color32, Option<f64>)> {
    let id = ui.scope_id().with("hex");
    let current = format!("#{:02X}{:02X}{:02X}", color.r(), color.g(), color.b());
    let mut text =
        ui.data(|data| data.get_temp(id)).filter(|_| ui.memory(|memory| memory.has_focus(id))).unwrap_or(current);
    let response =
        ui.add(TextEdit::singleline(&mut text).id(id).font(egui::TextStyle::Monospace).desired_width(f32::INFINITY));
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, "Hex"));
    // A short form is also how a long one starts, so it counts only once the field is left.
    let is_complete = response.changed() && text.trim().trim_start_matches('#').len() >= 6;
    let typed = ui.data(|data| data.get_temp::<String>(id)).filter(|_| response.lost_focus());
    let parsed = if is_complete {
        parse_hex(&text)
    } else {
        typed.filter(|typed| typed.len() < 6).and_then(|typed| parse_hex(&typed))
    };
    ui.data_mut(|data| data.insert_temp(id, text));
    parsed
}

fn picker_ui(ui: &mut Ui, channels: &mut [f64]) -> bool {
    let composed = |(color, brightness): (Hsv, f64)| {
        let linear = color.linear();
        [linear.r(), linear.g(), linear.b()].map(|channel| f64::from(channel) * brightness)
    };
    let is_current = |state: &(Hsv, f64)| {
        composed(*state).iter().zip(&*channels).all(|(channel, other)| (channel - other).abs() <= state.1 * 2e-4)
    };
    // A grey has no hue to recover from its channels, so the picker's own state is kept while it matches them.
    let (mut color, mut brightness) =
        ui.data(|data| data.get_temp(ui.scope_id())).filter(is_current).unwrap_or_else(|| {
            let brightness = brightness_of(channels);
            let [red, green, blue] = [0, 1, 2].map(|index| (channels[index].max(0.0) / brightness) as f32);
            (Hsv::from(Rgba::from_rgb(red, green, blue)), brightness)
        });
    ui.set_width(PICKER_WIDTH);
    ui.spacing_mut().item_spacing.y = 8.0;
    let before = color;
    let shade = |share: egui::Vec2| Hsv { s: share.x, v: 1.0 - share.y, ..before };
    color = gradient_ui(ui, "Shade", 170.0, vec2(color.s, 1.0 - color.v), shade).map_or(color, shade);
    let hue = |share: egui::Vec2| Hsv { h: share.x, s: 1.0, v: 1.0 };
    color.h = gradient_ui(ui, "Hue", 14.0, vec2(color.h, 0.5), hue).map_or(color.h, |share| share.x);
    let typed = labelled(ui, "Hex", |ui| hex_ui(ui, color.linear().into())).0;
    color = typed.map_or(color, |(typed, _)| Rgba::from(typed).into());
    let mut has_changed = color != before || typed.is_some();
    if let Some((alpha, typed_alpha)) = channels.get_mut(3).zip(typed.and_then(|(_, alpha)| alpha)) {
        *alpha = (typed_alpha * 1e3).round() / 1e3;
    }
    ui.spacing_mut().slider_width = 100.0;
    let slider =
        Slider::new(&mut brightness, 1.0..=32.0).logarithmic(true).clamping(SliderClamping::Never).max_decimals(2);
    has_changed |= labelled(ui, "Brightness", |ui| ui.add(slider.suffix("×")).changed()).0;
    if has_changed {
        channels[..3].copy_from_slice(&composed((color, brightness)).map(|channel| (channel * 1e4).round() / 1e4));
    }
    if let Some(alpha) = channels.get_mut(3) {
        let slider = Slider::new(alpha, 0.0..=1.0).clamping(SliderClamping::Never).max_decimals(3);
        has_changed |= labelled(ui, "Alpha", |ui| ui.add(slider).changed()).0;
    }
    ui.data_mut(|data| data.insert_temp(ui.scope_id(), (color, brightness)));
    has_changed
}

#[test]
fn hex_is_read_in_each_of_its_forms() {
    let orange = Color32::from_rgb(0xff, 0x88, 0x00);
    assert_eq!(["#FF8800", " ff8800 ", "#f80"].map(parse_hex), [Some((orange, None)); 3]);
    assert_eq!(parse_hex("ff880033"), Some((orange, Some(0.2))));
    assert_eq!(["", "#ff88f", "orange", "ééé"].map(parse_hex), [None; 4]);
}
