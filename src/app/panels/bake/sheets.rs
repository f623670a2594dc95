//! Shows one sheet of the preview at a time, and the share of it that is in use.

use std::sync::Arc;

use egui::{Color32, Rect, Sense, Stroke, StrokeKind, TextureHandle, Ui, pos2, vec2};
use glam::UVec2;

use crate::{
    app::{theme, widgets},
    live::{BakeStatus, CardControls, PreviewedSheets},
    tools::capture::SheetKind,
};

const MAX_HEIGHT: f32 = 340.0;

#[derive(Default)]
pub struct SheetView {
    chosen: Option<SheetKind>,
    uploaded: Option<Uploaded>,
}

struct Uploaded {
    sheets: Arc<PreviewedSheets>,
    kind: SheetKind,
    texture: TextureHandle,
}

fn label(kind: SheetKind) -> &'static str {
    match kind {
        SheetKind::Color => "Colour",
        SheetKind::Albedo => "Albedo",
        SheetKind::Normal => "Normal",
        SheetKind::Motion => "Motion",
        SheetKind::Emission => "Emission",
        SheetKind::Depth => "Depth",
        SheetKind::SixWayA => "Six-way A",
        SheetKind::SixWayB => "Six-way B",
    }
}

impl SheetView {
    pub fn ui(&mut self, ui: &mut Ui, status: &BakeStatus, controls: &mut CardControls) {
        let Some(sheets) = &status.sheets else { return };
        let first = sheets.pictures.keys().next().copied();
        let Some(mut kind) = self.chosen.filter(|kind| sheets.pictures.contains_key(kind)).or(first) else { return };
        ui.add_space(2.0);
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = vec2(1.0, 1.0);
            ui.spacing_mut().button_padding.x = 4.0;
            for &other in sheets.pictures.keys().filter(|_| sheets.pictures.len() > 1) {
                let tab = ui.selectable_value(&mut kind, other, egui::RichText::new(label(other)).size(11.5));
                tab.widget_info(|| {
                    egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Show {}", label(other)))
                });
            }
        });
        self.chosen = Some(kind);
        self.uploaded.take_if(|shown| shown.kind != kind || !Arc::ptr_eq(&shown.sheets, sheets));
        let upload =
            || Uploaded { sheets: Arc::clone(sheets), kind, texture: widgets::upload(ui, &sheets.pictures[&kind]) };
        let texture = &self.uploaded.get_or_insert_with(upload).texture;
        picture_ui(ui, texture, sheets, status, controls);

        let flipbook = &sheets.flipbook;
        let percent = |share: f32| format!("{:.0}%", share * 100.0);
        widgets::value_row(ui, "Sheet in use", percent(flipbook.used_share), theme::TEXT);
        widgets::meter(ui, flipbook.used_share, 0.0, theme::GOOD);
        widgets::value_row(ui, "The fullest frame spans", percent(flipbook.framing.fullest_span), theme::TEXT);
        if let Some(remark) = flipbook.left_out_remark() {
            ui.label(egui::RichText::new(remark).size(11.5).weak());
        }
    }
}

/// Draws a sheet with its grid, and marks the frame that the card shows. A click holds a frame, or lets it go.
fn picture_ui(
    ui: &mut Ui,
    texture: &TextureHandle,
    sheets: &PreviewedSheets,
    status: &BakeStatus,
    controls: &mut CardControls,
) {
    let layout = &sheets.flipbook.framing.layout;
    let size = texture.size_vec2() * (vec2(ui.available_width(), MAX_HEIGHT) / texture.size_vec2()).min_elem();
    let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), size.y), Sense::hover());
    let rect = Rect::from_center_size(row.center(), size);
    let response = ui.interact(rect, ui.scope_id().with("sheet"), Sense::click());
    let cell = size / vec2(layout.grid.x as f32, layout.grid.y as f32);
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
        let place = (pointer - rect.min) / cell;
        let place = UVec2::new(place.x as u32, place.y as u32).min(layout.grid - 1);
        let frame = place.y * layout.grid.x + place.x;
        controls.held_frame = Some(frame).filter(|frame| *frame < layout.frames && controls.held_frame != Some(*frame));
    }
    response.on_hover_text("Click a frame to hold the card at it, and again to let it play.");
    let painter = ui.painter_at(rect);
    let tint = Color32::WHITE.gamma_multiply(if status.progress.is_some() { 0.45 } else { 1.0 });
    painter.image(texture.id(), rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), tint);
    let line = Stroke::new(1.0, Color32::from_white_alpha(14));
    (1..layout.grid.x).for_each(|column| _ = painter.vline(rect.left() + cell.x * column as f32, rect.y_range(), line));
    (1..layout.grid.y).for_each(|row| _ = painter.hline(rect.x_range(), rect.top() + cell.y * row as f32, line));
    if let Some(comparison) = status.comparison.as_ref().filter(|_| status.progress.is_none()) {
        let place = layout.corner(comparison.frame as u32) / layout.cell;
        let marked = Rect::from_min_size(rect.min + cell * vec2(place.x as f32, place.y as f32), cell);
        let color = if controls.held_frame.is_some() { theme::COOL } else { theme::EMBER };
        painter.rect_stroke(marked, 0.0, Stroke::new(1.0, color), StrokeKind::Inside);
    }
}
