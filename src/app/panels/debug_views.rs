//! The viewport's menu of debug views, and the legend that explains their colours.

use egui::{Align2, Color32, FontId, Frame, RichText, Sense, Ui, vec2};
use egui_material_icons::icons::*;
use strum::VariantArray;

use super::PanelContext;
use crate::{
    app::{theme, widgets},
    live::{Command, DebugSettings, Playback},
    session::DebugView,
    tools::analysis::Measure,
};

/// A particle field, or one component of it, that a debug view can colour by.
#[derive(PartialEq)]
struct FieldChoice {
    label: String,
    field: String,
    component: Option<usize>,
}

pub fn menu_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
    let view = cx.status.debug.view;
    let tint = (view != DebugView::Shaded).then_some(theme::EMBER);
    let button = widgets::icon_button(ui, ICON_LAYERS, "Debug views", tint, 26.0).on_hover_text("Debug views");
    egui::Popup::menu(&button).show(|ui| {
        let offered = DebugView::VARIANTS
            .iter()
            .filter(|option| playback.picture.as_ref().is_none_or(|picture| option.is_supported_by(&picture.gpu)));
        for &option in offered {
            if ui.selectable_label(option == view, option.to_string()).clicked() {
                cx.send(Command::DebugView {
                    settings: DebugSettings { view: option, coloring: option.default_coloring() },
                    fit_range: true,
                });
            }
        }
    });
}

/// Draws a swatch for each colour of the overdraw view, over the fewest layers that it stands for.
fn overdraw_legend_ui(ui: &mut Ui) {
    const SWATCH: egui::Vec2 = vec2(30.0, 12.0);
    ui.label(RichText::new("Layers of particles on a pixel").size(12.0));
    let colors = DebugView::OVERDRAW_COLORS;
    let (rect, _) = ui.allocate_exact_size(vec2(SWATCH.x * colors.len() as f32, SWATCH.y + 15.0), Sense::hover());
    for (band, [red, green, blue]) in colors.into_iter().enumerate() {
        let swatch = egui::Rect::from_min_size(rect.min + vec2(SWATCH.x * band as f32, 0.0), SWATCH - vec2(2.0, 0.0));
        ui.painter().rect_filled(swatch, 2.0, Color32::from_rgb(red, green, blue));
        let layers = format!("{}{}", 1 << band, if band + 1 == colors.len() { "+" } else { "" });
        ui.painter().text(
            swatch.center_bottom() + vec2(0.0, 2.0),
            Align2::CENTER_TOP,
            layers,
            FontId::proportional(11.0),
            theme::TEXT,
        );
    }
}

pub fn legend_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
    let DebugSettings { view, coloring } = &cx.status.debug;
    if !matches!(view, DebugView::Overdraw | DebugView::Velocity | DebugView::Field) {
        return;
    }
    Frame::new().fill(theme::GLASS).corner_radius(7).inner_margin(8).show(ui, |ui| {
        if *view == DebugView::Overdraw {
            return overdraw_legend_ui(ui);
        }
        let mut chosen = coloring.clone();
        let mut fits = false;
        ui.horizontal(|ui| {
            let emitters = playback
                .runtime
                .players()
                .get(cx.selection.player)
                .into_iter()
                .flat_map(|player| &player.effect.emitters);
            let mut all: Vec<FieldChoice> = Vec::new();
            for measure in emitters.flat_map(|emitter| Measure::field_measures(&emitter.program)) {
                let (field, component) = match &measure {
                    Measure::Component(column, component) => (column.title(), Some(*component)),
                    _ => ("velocity".to_owned(), None),
                };
                let choice = FieldChoice { label: measure.to_string(), field, component };
                if !all.contains(&choice) {
                    all.push(choice);
                }
            }
            let current =
                all.iter().find(|choice| choice.field == coloring.field && choice.component == coloring.component);
            egui::ComboBox::from_id_salt("field")
                .selected_text(current.map_or(&coloring.field, |choice| &choice.label))
                .width(80.0)
                .show_ui(ui, |ui| {
                    if let Some(FieldChoice { field, component, .. }) = all
                        .iter()
                        .filter(|choice| ui.selectable_label(Some(*choice) == current, &choice.label).clicked())
                        .last()
                    {
                        chosen.field = field.clone();
                        chosen.component = *component;
                        fits = true;
                    }
                });
            let speed = (coloring.range[1] - coloring.range[0]).abs().max(0.01) / 200.0;
            chosen.range.iter_mut().for_each(|end| _ = ui.add(egui::DragValue::new(end).speed(speed).max_decimals(3)));
            fits |= widgets::icon_button(ui, ICON_FIT_WIDTH, "Fit the range", None, 22.0)
                .on_hover_text("Fit the range to the particles alive now")
                .clicked();
        });
        widgets::legend(ui, 220.0, &[]);
        if fits || chosen != *coloring {
            cx.send(Command::DebugView { settings: DebugSettings { view: *view, coloring: chosen }, fit_range: fits });
        }
    });
}
