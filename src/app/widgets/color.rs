//! A picker for linear colours that may be brighter than white.

use egui::{Color32, Response, Rgba, Sense, Slider, SliderClamping, Ui, color_picker, ecolor::Hsva};

use super::basic::labelled;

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

fn picker_ui(ui: &mut Ui, channels: &mut [f64]) -> bool {
    let composed = |(color, brightness): (Hsva, f64)| color.to_rgb().map(|channel| f64::from(channel) * brightness);
    let is_current = |state: &(Hsva, f64)| {
        composed(*state).iter().zip(&*channels).all(|(channel, other)| (channel - other).abs() <= state.1 * 2e-3)
    };
    // A grey has no hue to recover from its channels, so the picker's own state is kept while it matches them.
    let (mut color, mut brightness) =
        ui.data(|data| data.get_temp(ui.scope_id())).filter(is_current).unwrap_or_else(|| {
            let brightness = brightness_of(channels);
            (Hsva::from_rgb([0, 1, 2].map(|index| (channels[index].max(0.0) / brightness) as f32)), brightness)
        });
    ui.set_width(270.0);
    ui.spacing_mut().slider_width = 270.0;
    let mut has_changed = color_picker::color_picker_hsva_2d(ui, &mut color, color_picker::Alpha::Opaque);
    ui.spacing_mut().slider_width = 110.0;
    let slider =
        Slider::new(&mut brightness, 1.0..=32.0).logarithmic(true).clamping(SliderClamping::Never).max_decimals(2);
    has_changed |= labelled(ui, "Brightness", |ui| ui.add(slider.suffix("×")).changed()).0;
    if has_changed {
        channels[..3].copy_from_slice(&composed((color, brightness)).map(|channel| (channel * 1e3).round() / 1e3));
    }
    if let Some(alpha) = channels.get_mut(3) {
        let slider = Slider::new(alpha, 0.0..=1.0).clamping(SliderClamping::Never).max_decimals(3);
        has_changed |= labelled(ui, "Alpha", |ui| ui.add(slider).changed()).0;
    }
    ui.data_mut(|data| data.insert_temp(ui.scope_id(), (color, brightness)));
    has_changed
}
