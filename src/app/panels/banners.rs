//! What must not be missed, over the bottom of the picture.

use super::{Request, Scope};
use crate::{
    app::{dock::Pane, theme, widgets::chip},
    diagnostic::Code,
    live::{CameraMove, Command, Exporting, earliest_fault},
    session::{BelowFloor, StageChoice},
    source::StageKind,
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
    // This one goes first, so that it stays under the pointer while the others come and go.
    below_floor_ui(ui, scope);
    for (icon, text, color, pane) in banners {
        if is_clicked(ui, icon, &text, color) {
            scope.requests.push(Request::Reveal(pane));
            if pane == Pane::Particles {
                scope.send(Command::GoToFault);
            }
        }
    }
}

/// Offers to bring an effect out from under the floor.
fn below_floor_ui(ui: &mut Ui, scope: &mut Scope<'_>) {
    let Some(playback) = &scope.status.playback else { return };
    let Some(BelowFloor { share, lift }) = playback.below_floor else { return };
    let (offer, commands) = match lift {
        Some(lift) => (format!("click to lift the player by {lift:.1}"), vec![Command::LiftAboveFloor]),
        None => {
            let hidden = StageChoice { kind: Some(StageKind::None), ..playback.stage_choice };
            let offer = "they do not follow the player, so click to hide the stage".to_owned();
            (offer, vec![Command::Stage(hidden), Command::Camera(CameraMove::Frame)])
        }
    };
    let text = format!("{:.0}% of the particles are under the floor; {offer}", share * 100.0);
    if is_clicked(ui, ICON_VERTICAL_ALIGN_TOP, &text, theme::WARNING) {
        commands.into_iter().for_each(|command| scope.send(command));
    }
}

/// Shows one banner.
fn is_clicked(ui: &mut Ui, icon: egui_material_icons::MaterialIcon, text: &str, color: egui::Color32) -> bool {
    let size = egui::vec2(ui.available_width(), 22.0);
    ui.allocate_ui_with_layout(size, Layout::top_down(Align::Min), |ui| chip(ui, icon, text, color)).inner.clicked()
}
