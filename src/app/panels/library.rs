//! The opened folder's effects and scenes, and the presets.

use egui::{Response, Ui};
use egui_material_icons::{MaterialIcon, icons::*};

use super::{Request, Scope, scrolling};
use crate::{
    app::{theme, widgets},
    live::Command,
    project::presets,
};

fn preset_icon(name: &str) -> MaterialIcon {
    match name {
        "muzzle-flash" => ICON_FLARE,
        "impact-sparks" => ICON_AUTO_AWESOME,
        "explosion" => ICON_EXPLOSION,
        "smoke" => ICON_CLOUD,
        "debris" => ICON_LANDSLIDE,
        "fire" => ICON_LOCAL_FIRE_DEPARTMENT,
        "water-splash" => ICON_WATER_DROP,
        "fireworks" => ICON_CELEBRATION,
        "lightning" => ICON_BOLT,
        "vortex" => ICON_TORNADO,
        "rain" => ICON_RAINY,
        "biased-burst" => ICON_SCIENCE,
        _ => ICON_GRAIN,
    }
}

fn entry_ui(ui: &mut Ui, icon: MaterialIcon, name: &str, is_open: bool) -> Response {
    let icon = widgets::icon(icon, if is_open { theme::EMBER } else { theme::DIM });
    ui.add_sized(
        [ui.available_width(), 25.0],
        egui::Button::selectable(is_open, (icon, name, egui::Atom::grow())).truncate(),
    )
}

pub fn ui(ui: &mut Ui, scope: &mut Scope<'_>) {
    let status = scope.status;
    scrolling(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        if !status.entries.is_empty() {
            widgets::section(ui, "This folder");
            for entry in &status.entries {
                let icon = if entry.ends_with(".scene.json") { ICON_MOVIE } else { ICON_FLARE };
                if entry_ui(ui, icon, entry, status.entry.as_ref() == Some(entry)).clicked() {
                    scope.send(Command::Choose(entry.clone()));
                }
            }
            ui.add_space(6.0);
        }
        widgets::section(ui, "Presets");
        ui.add_space(3.0);
        for (name, about) in presets::ALL {
            if entry_ui(ui, preset_icon(name), name, status.preset() == Some(name)).on_hover_text(about).clicked() {
                scope.requests.push(Request::Open(format!("{}{name}", presets::PREFIX).into()));
            }
        }
    });
}
