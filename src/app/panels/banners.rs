//! Shows errors, warnings and progress as banners over the bottom of the viewport.

use super::{PanelContext, Request};
use crate::{
    app::{dock::Pane, theme, widgets::chip},
    edit::SceneItem,
    effect::{
        diagnostic::{Code, Diagnostic},
        source::EnvironmentKind,
    },
    live::{CameraMove, Command, ExportProgress, ExportStatus, earliest_fault},
    session::{BelowFloor, StageChoice},
};
use egui::{Align, Layout, Ui};
use egui_material_icons::icons::*;

struct Banner {
    icon: egui_material_icons::MaterialIcon,
    text: String,
    color: egui::Color32,
    /// The panel that a click on the banner brings to the front.
    pane: Pane,
}

/// Draws the banners. `is_slow` is true once a seek has taken long enough to show its progress.
pub fn ui(ui: &mut Ui, cx: &mut PanelContext<'_>, is_slow: bool) {
    let mut banners = Vec::new();
    if let Some(error) = cx.problems.iter().find(|problem| problem.is_error()) {
        // A failed save is listed before any error in the files, and is not the reason that an old version plays.
        let is_stale = cx.status.is_stale && error.code != Code::FileUnwritable;
        let start = if is_stale { "Playing the last good version: " } else { "" };
        banners.push(Banner {
            icon: ICON_ERROR,
            text: format!("{start}{}", error.message),
            color: theme::ERROR,
            pane: Pane::Problems,
        });
    }
    let refusals = cx.problems.iter().filter(|problem| problem.code == Code::EditRefused);
    banners.extend(refusals.map(|refusal| Banner {
        icon: ICON_WARNING,
        text: format!("{}: {}", refusal.message, refusal.hint),
        color: theme::WARNING,
        pane: Pane::Problems,
    }));
    if let Some(item) = cx.awaited_item.as_ref().filter(|_| !cx.problems.iter().any(Diagnostic::is_error)) {
        let name = if let SceneItem::Model { id } = item { id } else { "the effect" };
        banners.push(Banner {
            icon: ICON_HOURGLASS_TOP,
            text: format!("Loading {name}…"),
            color: theme::COOL,
            pane: Pane::Viewport,
        });
    }
    banners.extend(cx.fit_message.clone().map(|text| Banner {
        icon: ICON_FIT_SCREEN,
        text,
        color: theme::COOL,
        pane: Pane::Inspector,
    }));
    if let Some(ExportStatus::Running(ExportProgress { frames_done: done, frame_count: frames })) = cx.status.export {
        banners.push(Banner {
            icon: ICON_MOVIE,
            text: format!("Exporting: {}%", done * 100 / frames.max(1)),
            color: theme::COOL,
            pane: Pane::Export,
        });
    }
    let overflows =
        cx.problems.iter().filter(|problem| matches!(problem.code, Code::CapacityOverflow | Code::ChannelOverflow));
    banners.extend(overflows.take(3).map(|problem| Banner {
        icon: ICON_WARNING,
        text: problem.message.to_string(),
        color: theme::WARNING,
        pane: Pane::Counters,
    }));
    let overruns = cx.problems.iter().filter(|problem| problem.code == Code::BudgetExceeded);
    banners.extend(overruns.take(3).map(|problem| Banner {
        icon: ICON_SPEED,
        text: problem.message.to_string(),
        color: theme::WARNING,
        pane: Pane::Cost,
    }));
    if let Some(playback) = &cx.status.playback {
        let notes = [
            playback.is_stalling.then(|| Banner {
                icon: ICON_SPEED,
                text: "Too heavy for real time: playing slowly".to_owned(),
                color: theme::WARNING,
                pane: Pane::Counters,
            }),
            (playback.picture_scale < 1.0).then(|| {
                let text =
                    format!("{:.0}% resolution while playing; pause for all of it", playback.picture_scale * 100.0);
                Banner { icon: ICON_BLUR_ON, text, color: theme::DIM, pane: Pane::Counters }
            }),
            playback.is_cull_camera_frozen.then(|| Banner {
                icon: ICON_AC_UNIT,
                text: "The cull camera is frozen".to_owned(),
                color: theme::COOL,
                pane: Pane::Culling,
            }),
            cx.status.progress.filter(|_| is_slow).map(|done| Banner {
                icon: ICON_HOURGLASS_TOP,
                text: format!("Catching up: {:.0}%", done * 100.0),
                color: theme::COOL,
                pane: Pane::Viewport,
            }),
        ];
        banners.extend(notes.into_iter().flatten());
    }
    let fault = cx.status.playback.as_ref().and_then(|playback| earliest_fault(&playback.counters)).map(|location| {
        cx.status.fault.as_ref().map_or_else(
            || format!("A NaN or infinity appears at tick {}; click to go there", location.tick + 1),
            ToString::to_string,
        )
    });
    banners.extend(fault.map(|text| Banner { icon: ICON_ERROR, text, color: theme::ERROR, pane: Pane::Particles }));
    // This banner is drawn first, so that it stays under the pointer while the others come and go.
    below_floor_ui(ui, cx);
    for Banner { icon, text, color, pane } in banners {
        if banner_ui(ui, icon, &text, color) {
            cx.requests.push(Request::Reveal(pane));
            if pane == Pane::Particles {
                cx.send(Command::GoToFault);
            }
        }
    }
}

/// Offers to bring an effect out from under the floor.
fn below_floor_ui(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let Some(playback) = &cx.status.playback else { return };
    let Some(BelowFloor { share, lift }) = playback.below_floor else { return };
    let (offer, commands) = match lift {
        Some(lift) => (format!("click to lift the player by {lift:.1}"), vec![Command::LiftAboveFloor]),
        None => {
            let hidden = StageChoice { kind: Some(EnvironmentKind::None), ..playback.stage_choice };
            let offer = "they do not follow the player, so click to hide the stage".to_owned();
            (offer, vec![Command::Stage(hidden), Command::Camera(CameraMove::Frame)])
        }
    };
    let text = format!("{:.0}% of the particles are under the floor; {offer}", share * 100.0);
    if banner_ui(ui, ICON_VERTICAL_ALIGN_TOP, &text, theme::WARNING) {
        commands.into_iter().for_each(|command| cx.send(command));
    }
}

/// Draws one banner, and returns true if it was clicked.
fn banner_ui(ui: &mut Ui, icon: egui_material_icons::MaterialIcon, text: &str, color: egui::Color32) -> bool {
    let size = egui::vec2(ui.available_width(), 22.0);
    ui.allocate_ui_with_layout(size, Layout::top_down(Align::Min), |ui| chip(ui, icon, text, color)).inner.clicked()
}
