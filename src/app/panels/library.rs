//! The Library panel, which lists the project's effects and scenes and the presets, each with a thumbnail.

use std::{collections::HashMap, sync::Arc};

use egui::{Align2, Color32, FontId, Rect, Response, Sense, Stroke, TextureHandle, Ui, vec2};
use egui_material_icons::icons::*;
use image::RgbImage;

use super::{PanelContext, Request, common::scrolling};
use crate::{
    app::{actions::Action, theme, widgets},
    live::{Command, THUMBNAIL_SIZE},
    project::{
        is_unplayable,
        paths::{SCENE, stem},
        presets,
    },
};

const GAP: f32 = 5.0;
/// A search field appears once the project has this many entries.
const SEARCH_THRESHOLD: usize = 12;

#[derive(Default)]
pub struct Library {
    filter: String,
    /// The thumbnails by entry or preset path. An entry's thumbnail can change, so its source image is kept too.
    textures: HashMap<String, (Option<Arc<RgbImage>>, TextureHandle)>,
}

fn card_ui(ui: &Ui, rect: Rect, key: &str, name: &str, texture: Option<&TextureHandle>, is_open: bool) -> Response {
    let response = ui.interact(rect, ui.scope_id().with(key), Sense::click());
    response.widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, true, is_open, key));
    let (painter, icon) = (
        ui.painter_at(rect),
        if key.ends_with(SCENE) {
            ICON_MOVIE
        } else if is_unplayable(key) {
            ICON_WARNING
        } else {
            ICON_FLARE
        },
    );
    painter.rect_filled(rect, 6.0, theme::BAR);
    match texture {
        Some(texture) => egui::Image::new(texture).corner_radius(6).paint_at(ui, rect),
        None => {
            _ = painter.text(
                rect.center() - vec2(0.0, 7.0),
                Align2::CENTER_CENTER,
                icon.codepoint,
                FontId::new(20.0, icon.font_family()),
                theme::FAINT,
            )
        }
    }
    let band = rect.with_min_y(rect.bottom() - 17.0);
    painter.rect_filled(
        band,
        egui::CornerRadius { sw: 6, se: 6, ..Default::default() },
        Color32::from_black_alpha(150),
    );
    let name = if key.ends_with(SCENE) { format!("{name} scene") } else { name.to_owned() };
    painter.text(
        band.left_center() + vec2(6.0, 0.0),
        Align2::LEFT_CENTER,
        name,
        FontId::proportional(11.5),
        theme::TEXT,
    );
    let outline = if is_open {
        theme::EMBER
    } else if response.hovered() {
        theme::TEXT
    } else {
        Color32::TRANSPARENT
    };
    painter.rect_stroke(rect, 6.0, Stroke::new(1.5, outline), egui::StrokeKind::Inside);
    response
}

/// Lays out a grid, and calls `card` only for the items that are in view.
fn grid_ui<T>(ui: &mut Ui, items: &[T], mut card: impl FnMut(&Ui, Rect, &T)) {
    let columns = ((ui.available_width() / 92.0) as usize).max(1);
    let width = (ui.available_width() + GAP) / columns as f32 - GAP;
    let size = vec2(width, width * THUMBNAIL_SIZE.y as f32 / THUMBNAIL_SIZE.x as f32);
    let (_, whole) =
        ui.allocate_space(vec2(ui.available_width(), items.len().div_ceil(columns) as f32 * (size.y + GAP)));
    for (index, item) in items.iter().enumerate() {
        let rect = Rect::from_min_size(
            whole.min + (size + vec2(GAP, GAP)) * vec2((index % columns) as f32, (index / columns) as f32),
            size,
        );
        if ui.is_rect_visible(rect) {
            card(ui, rect, item);
        }
    }
}

impl Library {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let status = cx.status;
        let is_current = |key: &String, uploaded: &Arc<RgbImage>| {
            status.thumbnails.get(key).is_some_and(|newest| Arc::ptr_eq(uploaded, newest))
        };
        self.textures.retain(|key, (source, _)| source.as_ref().is_none_or(|uploaded| is_current(key, uploaded)));
        ui.horizontal(|ui| {
            cx.labelled_ui(ui, Action::NewEffect);
            match status.entries.len() >= SEARCH_THRESHOLD {
                true => {
                    _ = ui.add(
                        egui::TextEdit::singleline(&mut self.filter).hint_text("Search").desired_width(f32::INFINITY),
                    )
                }
                false => self.filter.clear(),
            }
        });
        let filter = self.filter.to_lowercase();
        let entries: Vec<_> = status
            .entries
            .iter()
            .filter(|entry| status.preset().is_none() && entry.to_lowercase().contains(&filter))
            .collect();
        scrolling(ui, |ui| {
            if !entries.is_empty() {
                widgets::section(ui, "This project");
                grid_ui(ui, &entries, |ui, rect, entry| self.entry_ui(ui, rect, cx, entry));
            }
            widgets::section(ui, "Presets");
            grid_ui(ui, &presets::ALL, |ui, rect, (name, about)| {
                let key = format!("{}{name}", presets::PREFIX);
                let (_, texture) = self
                    .textures
                    .entry(key.clone())
                    .or_insert_with(|| (None, widgets::upload(ui, &presets::thumbnail(name))));
                if card_ui(ui, rect, &key, name, Some(texture), status.preset() == Some(name))
                    .on_hover_text(*about)
                    .clicked()
                {
                    cx.requests.push(Request::open_preset(name));
                }
            });
        });
    }

    fn entry_ui(&mut self, ui: &Ui, rect: Rect, cx: &mut PanelContext<'_>, entry: &String) {
        cx.lab_query.thumbnails.push(entry.clone());
        let texture = cx.status.thumbnails.get(entry).map(|picture| {
            &self
                .textures
                .entry(entry.clone())
                .or_insert_with(|| (Some(Arc::clone(picture)), widgets::upload(ui, picture)))
                .1
        });
        if card_ui(ui, rect, entry, &stem(entry), texture, cx.status.entry.as_ref() == Some(entry))
            .on_hover_text(entry)
            .clicked()
        {
            cx.send(Command::PlayEntry(entry.clone()));
        }
    }
}
