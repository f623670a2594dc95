//! Shows the baked card beside the live effect, under a light that a drag moves.

use std::{f32::consts::PI, sync::Arc};

use egui::{
    Align2, Color32, ColorImage, CursorIcon, FontId, Painter, Rect, Sense, Stroke, TextureHandle, Ui, pos2, vec2,
};
use egui_material_icons::icons::*;
use glam::{Vec2, Vec3};

use crate::{
    app::{theme, widgets},
    live::{BakeStatus, CardControls},
    tools::capture::CardComparison,
};

const GAP: f32 = 4.0;
const MAX_HEIGHT: f32 = 260.0;
/// The backdrop is a little lighter than the panel, so that dark smoke and bright fire both show on it.
const BACKDROP: Color32 = Color32::from_rgb(0x2c, 0x31, 0x3c);

/// The textures of the comparison that is shown.
#[derive(Default)]
pub struct CardView(Option<Uploaded>);

struct Uploaded {
    comparison: Arc<CardComparison>,
    live: TextureHandle,
    card: TextureHandle,
}

/// Returns the direction to the light for a place in the unit disc. The middle is the front, half way out is the side,
/// and the rim is the back.
fn light_at(place: Vec2) -> Vec3 {
    let (sine, cosine) = (place.length().min(1.0) * PI).sin_cos();
    (place.normalize_or(Vec2::Y) * sine).extend(cosine)
}

/// The inverse of [`light_at`].
fn place_of(to_light: Vec3) -> Vec2 {
    to_light.truncate().normalize_or(Vec2::Y) * to_light.z.clamp(-1.0, 1.0).acos() / PI
}

impl CardView {
    pub fn ui(&mut self, ui: &mut Ui, status: &BakeStatus, controls: &mut CardControls) {
        self.upload(ui, status.comparison.as_ref());
        let width = (ui.available_width() - GAP) / 2.0;
        let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), width.min(MAX_HEIGHT)), Sense::hover());
        let textures = self.0.as_ref().map_or([None; 2], |shown| [Some(&shown.live), Some(&shown.card)]);
        for ((texture, title), left) in textures.into_iter().zip(["Live", "Baked"]).zip([0.0, width + GAP]) {
            let rect = Rect::from_min_size(row.min + vec2(left, 0.0), vec2(width, row.height()));
            let response =
                ui.interact(rect, ui.scope_id().with(title), Sense::drag()).on_hover_cursor(CursorIcon::Grab);
            response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, title));
            if let Some(pointer) = response.interact_pointer_pos() {
                let place = (pointer - rect.center()) / light_reach(rect);
                controls.to_light = Some(light_at(Vec2::new(place.x, -place.y)));
            }
            let painter = ui.painter_at(rect);
            painter.rect_filled(rect, 6.0, BACKDROP);
            if let Some(texture) = texture {
                let size = texture.size_vec2() * (rect.size() / texture.size_vec2()).min_elem();
                let tint = Color32::WHITE.gamma_multiply(if status.progress.is_some() { 0.45 } else { 1.0 });
                let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
                painter.image(texture.id(), Rect::from_center_size(rect.center(), size), whole, tint);
            }
            painter.text(rect.min + vec2(7.0, 5.0), Align2::LEFT_TOP, title, FontId::proportional(11.5), theme::DIM);
            if let Some(to_light) = controls.to_light {
                paint_light(&painter, rect, to_light, response.dragged());
            }
        }
        if let Some(share) = status.progress {
            widgets::meter(ui, share, 0.0, theme::EMBER).on_hover_text("Baking the preview");
        } else {
            ui.allocate_space(vec2(0.0, 4.0));
        }
        let is_lit = status.sheets.as_ref().is_none_or(|sheets| sheets.flipbook.plan.is_lit());
        let hint = match controls.to_light {
            None => "Drag on a picture to move the light.",
            Some(_) if !is_lit => "Only a normal or a six-way map lets it light the card.",
            Some(to_light) if to_light.z < 0.0 => "The light is behind the effect.",
            Some(_) => "Drag further out to light it from behind.",
        };
        let has_light = controls.to_light.is_some();
        let reset_ui = |ui: &mut Ui| {
            if has_light && widgets::icon_button(ui, ICON_RESTART_ALT, "Use the scene's light", None, 18.0).clicked() {
                controls.to_light = None;
            }
        };
        widgets::row(ui, reset_ui, |ui| _ = ui.label(egui::RichText::new(hint).size(11.5).weak()));
    }

    fn upload(&mut self, ui: &Ui, comparison: Option<&Arc<CardComparison>>) {
        if self.0.as_ref().map(|shown| Arc::as_ptr(&shown.comparison)) == comparison.map(Arc::as_ptr) {
            return;
        }
        let texture = |picture: &image::RgbaImage| {
            let size = [picture.width(), picture.height()].map(|side| side as usize);
            ui.ctx().load_texture(
                "card",
                ColorImage::from_rgba_premultiplied(size, picture),
                egui::TextureOptions::LINEAR,
            )
        };
        self.0 = comparison.map(|comparison| Uploaded {
            comparison: Arc::clone(comparison),
            live: texture(&comparison.live),
            card: texture(&comparison.card),
        });
    }
}

/// Returns how far from a picture's middle the light is right behind the effect.
fn light_reach(picture: Rect) -> f32 {
    picture.size().min_elem() / 2.0 - 6.0
}

/// Draws the light as a small sun, which is hollow while it is behind the effect.
fn paint_light(painter: &Painter, picture: Rect, to_light: Vec3, is_dragged: bool) {
    if is_dragged {
        painter.circle_stroke(
            picture.center(),
            light_reach(picture) / 2.0,
            Stroke::new(1.0, Color32::from_white_alpha(36)),
        );
    }
    let place = place_of(to_light) * light_reach(picture);
    let center = picture.center() + vec2(place.x, -place.y);
    let stroke = Stroke::new(1.2, theme::WARNING);
    painter.circle(center, 3.5, if to_light.z < 0.0 { Color32::TRANSPARENT } else { theme::WARNING }, stroke);
    for ray in (0..8).map(|index| egui::Vec2::angled(index as f32 * PI / 4.0)) {
        painter.line_segment([center + ray * 6.0, center + ray * 8.5], stroke);
    }
}
