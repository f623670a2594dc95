//! What must not be missed, over the bottom of the picture.

use super::{Request, Scope};
use crate::{
    app::{dock::Pane, theme, widgets::chip},
    diagnostic::Code,
    live::{Command, Exporting, earliest_fault},
};
use egui::{Align, Layout, Ui};
use egui_material_icons::icons::*;

/// `is_slow` says that a seek has taken long enough to be mentioned.
pub fn ui(ui: &mut Ui, scope: &mut Scope<'_>, is_slow: bool) {
    let mut banners = Vec::new();
    if let Some(error) = scope.problems.iter().find(|problem| problem.is_error()) {
        // A failed save comes before the errors in the files.
        let is_stale = scope.status.is_stale && error.code != Code::FileUnwritable;
        let start = if is_stale { "Playing the last good version: " } else { "" };
        banners.push((ICON_ERROR, format!("{start}{}", error.message), theme::ERROR, Pane::Problems));
    }
    let refusals = scope.problems.iter().filter(|problem| problem.code == Code::EditRefused);
    banners.extend(
        refusals.map(|own| (ICON_WARNING, format!("{}: {}", own.message, own.hint), theme::WARNING, Pane::Problems)),
    );
    if let Some(Exporting::Running(done, frames)) = scope.status.export {
        banners.push((ICON_MOVIE, format!("Exporting: {}%", done * 100 / frames.max(1)), theme::COOL, Pane::Export));
    }
    let overflows =
        scope.problems.iter().filter(|problem| matches!(problem.code, Code::CapacityOverflow | Code::ChannelOverflow));
    banners.extend(
        overflows.take(3).map(|problem| (ICON_WARNING, problem.message.to_string(), theme::WARNING, Pane::Counters)),
    );
    if let Some(playback) = &scope.status.playback {
        let notes = [
            playback.is_stalling.then(|| {
                (ICON_SPEED, "Too heavy for real time: playing slowly".to_owned(), theme::WARNING, Pane::Counters)
            }),
            (playback.picture_scale < 1.0).then(|| {
                let text =
                    format!("{:.0}% resolution while playing; pause for all of it", playback.picture_scale * 100.0);
                (ICON_BLUR_ON, text, theme::DIM, Pane::Counters)
            }),
            playback
                .is_cull_camera_frozen
                .then(|| (ICON_AC_UNIT, "The cull camera is frozen".to_owned(), theme::COOL, Pane::Culling)),
            scope.status.progress.filter(|_| is_slow).map(|done| {
                (ICON_HOURGLASS_TOP, format!("Catching up: {:.0}%", done * 100.0), theme::COOL, Pane::Viewport)
            }),
        ];
        banners.extend(notes.into_iter().flatten());
    }
    let fault =
        scope.status.playback.as_ref().and_then(|playback| earliest_fault(&playback.counters)).map(|(tick, ..)| {
            scope.status.fault.as_ref().map_or_else(
                || format!("A NaN or infinity appears at tick {}; click to go there", tick + 1),
                ToString::to_string,
            )
        });
    banners.extend(fault.map(|text| (ICON_ERROR, text, theme::ERROR, Pane::Particles)));
    for (icon, text, color, pane) in banners {
        let size = egui::vec2(ui.available_width(), 22.0);
        if ui
            .allocate_ui_with_layout(size, Layout::top_down(Align::Min), |ui| chip(ui, icon, &text, color))
            .inner
            .clicked()
        {
            scope.requests.push(Request::Reveal(pane));
            if pane == Pane::Particles {
                scope.send(Command::GoToFault);
            }
        }
    }
}
