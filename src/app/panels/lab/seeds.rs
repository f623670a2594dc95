//! Shows one moment under twelve seeds, because a small burst can clump by chance even without a bias.

use std::sync::Arc;

use egui::{Align2, FontId, TextureHandle, Ui, vec2};
use egui_material_icons::icons::*;

use crate::{
    app::{panels::PanelContext, theme, widgets},
    live::{Command, Playback, SeedSheet, SeedSheetQuery},
};

/// The sheet shows at most this tick of a cycle, so that simulating twelve seeds stays quick.
const MAX_TICK: u32 = 600;

#[derive(Default)]
pub struct Seeds {
    /// The moment that the sheet shows, with the title of the effect that it was taken from.
    moment: Option<(SeedSheetQuery, String)>,
    /// The sheet that was uploaded last, with a texture for each of its pictures.
    uploaded: Option<(Arc<SeedSheet>, Vec<TextureHandle>)>,
}

impl Seeds {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
        let (player, title) = (&playback.runtime.players()[0], &playback.runtime.compiled_scene().title);
        let is_retaken = ui.button((widgets::icon(ICON_REFRESH, theme::DIM), "Use this moment and view")).clicked();
        self.moment.take_if(|(_, taken_from)| is_retaken || taken_from != title);
        let camera = playback.picture.as_ref().map_or(*playback.runtime.camera(), |picture| picture.camera);
        let tick = player.ticks_in_cycle.clamp(1, MAX_TICK);
        let moment = self
            .moment
            .get_or_insert_with(|| (SeedSheetQuery { first_seed: player.seed, tick, camera }, title.clone()))
            .0;
        cx.lab_query.sheet = Some(moment);

        let observed = &cx.status.lab;
        let sheet = match &observed.sheet {
            Some(Ok(sheet)) => sheet,
            Some(Err(error)) => return widgets::empty_state(ui, ICON_ERROR, &error.message),
            None => return widgets::empty_state(ui, ICON_CASINO, "Drawing twelve seeds…"),
        };
        self.uploaded.take_if(|(known, _)| !Arc::ptr_eq(known, sheet));
        let (.., textures) = self.uploaded.get_or_insert_with(|| {
            (Arc::clone(sheet), sheet.iter().map(|(_, picture)| widgets::upload(ui, picture)).collect())
        });
        let columns = ((ui.available_width() / 140.0) as usize).clamp(1, 4);
        let width = (ui.available_width() - 3.0 * (columns - 1) as f32) / columns as f32;
        ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
        for (seeds, textures) in sheet.chunks(columns).zip(textures.chunks(columns)) {
            ui.horizontal(|ui| {
                for ((seed, _), texture) in seeds.iter().zip(textures) {
                    let tint = egui::Color32::WHITE.gamma_multiply(if observed.is_drawing_sheet { 0.4 } else { 1.0 });
                    let image = egui::Image::new((texture.id(), vec2(width, width / texture.aspect_ratio())))
                        .corner_radius(4)
                        .tint(tint);
                    let response = ui
                        .add(image.sense(egui::Sense::click()).alt_text(format!("Seed {seed}")))
                        .on_hover_text("Click to play this seed");
                    let color = if *seed == player.seed { theme::EMBER } else { theme::TEXT };
                    ui.painter().text(
                        response.rect.left_top() + vec2(5.0, 3.0),
                        Align2::LEFT_TOP,
                        seed,
                        FontId::monospace(11.0),
                        color,
                    );
                    if response.clicked() {
                        cx.send(Command::Seed(*seed));
                    }
                }
            });
        }
        let advice =
            format!("Tick {}. If a small burst clumps under some seeds, draw it with `stratified_vec2`.", moment.tick);
        ui.label(widgets::styled_prose(&advice, 12.0, theme::DIM));
    }
}
