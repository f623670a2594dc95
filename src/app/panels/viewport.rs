//! The Viewport panel, which shows the picture, moves the camera, and holds the toolbars that float over it.

use egui::{Align, Color32, Frame, Layout, Panel, PointerButton, Rect, Response, Sense, Ui, UiBuilder, pos2};
use egui_material_icons::icons::*;
use glam::{UVec2, Vec2};

use super::{
    PanelContext, Request, banners, debug_views, gizmo, lab::Lab, model_picking, overlays, tick_rates, tone_map,
    transport, wipe,
};
use crate::{
    app::{
        actions::Action,
        theme,
        widgets::{self},
    },
    effect::{diagnostic::Code, source::Lighting},
    live::{CameraMove, Command, Playback},
    session::StageChoice,
};

#[derive(Default)]
pub struct Viewport {
    /// The channel on which a click raises an event. If this is `None`, the first channel is used.
    channel: Option<String>,
    wipe: wipe::Wipe,
    gizmo: gizmo::Gizmo,
    catching_up_since: Option<f64>,
}

impl Viewport {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, lab: &Lab) {
        let frame = Frame::new().fill(theme::PANEL).inner_margin(egui::Margin::symmetric(8, 6));
        Panel::bottom("transport").frame(frame).show_separator_line(false).show(ui, |ui| transport::ui(ui, cx));
        let rect = ui.available_rect_before_wrap();
        // A viewport that has been squeezed to nothing has no aspect ratio to give the camera.
        if rect.size().min_elem() < 2.0 {
            return;
        }
        let response = ui.allocate_rect(rect, Sense::click_and_drag());
        let is_split = cx.is_side_by_side && cx.status.comparison.is_some();
        let live_rect = match () {
            () if is_split => rect.split_left_right_at_fraction(0.5).1,
            () if cx.status.tick_rates.is_some() => tick_rates::column(rect, 1),
            () => rect,
        };
        let pixels = (live_rect.size() * ui.pixels_per_point()).round();
        cx.requests.push(Request::Viewport(
            UVec2::new(pixels.x as u32, pixels.y as u32).clamp(UVec2::ONE, UVec2::splat(8192)),
        ));

        let painter = ui.painter_at(rect);
        let playback = cx.status.playback.as_ref();
        let floating = |ui: &mut Ui, layout| ui.new_child(UiBuilder::new().max_rect(rect.shrink(10.0)).layout(layout));
        match playback.and_then(|playback| Some((playback, playback.picture.as_ref()?, cx.textures.live?))) {
            Some((playback, picture, texture)) => {
                painter.image(texture, live_rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
                self.wipe.ui(ui, rect, cx);
                tick_rates::paint(&painter, rect, cx);
                lab.paint_shell(&painter, live_rect, &picture.camera);
                overlays::paint(&painter, live_rect, &picture.camera, cx, playback);
                let projection = gizmo::ScreenProjection { rect: live_rect, camera: &picture.camera };
                move_camera(ui, &response, live_rect, cx);
                if cx.is_picking_bone {
                    model_picking::pick_bone_ui(ui, &response, projection, cx, playback);
                } else {
                    self.click(ui, &response, projection, cx, playback);
                    self.gizmo.ui(ui, projection, cx, playback);
                }
                self.tools_ui(&mut floating(ui, Layout::top_down(Align::Min)), cx, playback);
            }
            None if cx.problems.is_empty() => {
                _ = ui.put(rect, egui::Label::new(egui::RichText::new("Cooking…").color(theme::DIM)))
            }
            None if cx.problems.iter().any(|problem| problem.code == Code::DeviceLost) => {
                _ = ui.put(rect, egui::Label::new("Paused. Press Play to try again."))
            }
            None => _ = ui.put(rect, egui::Label::new("It will play as soon as its errors are fixed.")),
        }
        // Progress is shown only for a seek that takes more than a moment.
        let now = ui.input(|input| input.time);
        self.catching_up_since = cx.status.progress.map(|_| self.catching_up_since.unwrap_or(now));
        banners::ui(
            &mut floating(ui, Layout::bottom_up(Align::Min)),
            cx,
            self.catching_up_since.is_some_and(|since| now - since > 0.15),
        );
    }

    fn channel<'a>(&self, playback: &'a Playback) -> Option<(&'a str, Vec<&'a str>)> {
        let emitters = playback.runtime.compiled_scene().emitters();
        let mut all: Vec<&str> =
            emitters.flat_map(|emitter| &emitter.source.channels).map(|channel| &*channel.id).collect();
        all.sort_unstable();
        all.dedup();
        let chosen = all.iter().find(|id| Some(**id) == self.channel.as_deref()).or(all.first())?;
        Some((chosen, all))
    }

    /// A click with Shift teleports the selected player. While a tool is on or a model is selected, a click selects a
    /// model. Otherwise it raises an event or picks a particle.
    fn click(
        &self,
        ui: &Ui,
        response: &Response,
        projection: gizmo::ScreenProjection<'_>,
        cx: &mut PanelContext<'_>,
        playback: &Playback,
    ) {
        let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) else { return };
        let uv = Vec2::from(<[f32; 2]>::from((pointer - projection.rect.min) / projection.rect.size())).fract_gl();
        if ui.input(|input| input.modifiers.shift) {
            return cx.send(Command::TeleportPlayer { player: cx.selection.player, uv });
        }
        if (cx.tool.is_some() || cx.selection.model.is_some())
            && let Some(selection) = model_picking::model_at(pointer, projection, playback)
        {
            return cx.requests.push(Request::Select(selection));
        }
        let channel =
            self.channel(playback).filter(|_| cx.status.is_playing && !ui.input(|input| input.modifiers.command));
        cx.send(
            channel.map_or(Command::PickAt(uv), |(channel, _)| Command::RaiseEvent { channel: channel.to_owned(), uv }),
        );
    }

    fn tools_ui(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
        let group = |ui: &mut Ui, contents: &mut dyn FnMut(&mut Ui)| {
            Frame::new().fill(theme::GLASS).corner_radius(7).inner_margin(2).show(ui, |ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                contents(ui);
            });
        };
        ui.horizontal_top(|ui| {
            group(ui, &mut |ui| lighting_ui(ui, cx, playback));
            group(ui, &mut |ui| {
                for action in
                    [Action::Frame, Action::ToggleStage, Action::ToggleBounds, Action::ToggleFields, Action::FreezeCull]
                {
                    cx.button_ui(ui, action);
                }
                debug_views::menu_ui(ui, cx, playback);
            });
            for actions in [
                &[Action::MoveTool, Action::RotateTool, Action::ScaleTool, Action::PickBone][..],
                &[Action::Pin, Action::Capture],
            ] {
                group(ui, &mut |ui| actions.iter().for_each(|action| cx.button_ui(ui, *action)));
            }
            let Some((chosen, all)) = self.channel(playback) else { return };
            group(ui, &mut |ui| {
                ui.spacing_mut().interact_size.y = 26.0;
                ui.visuals_mut().widgets.inactive.weak_bg_fill = Color32::TRANSPARENT;
                let menu = ui.menu_button((widgets::icon(ICON_ADS_CLICK, theme::DIM), chosen), |ui| {
                    let clicked = all.iter().filter(|id| ui.selectable_label(**id == chosen, **id).clicked()).last();
                    self.channel = clicked.map(|id| (*id).to_owned()).or(self.channel.take());
                });
                let help = "While it plays, a click on the stage raises an event on this channel. \
                    Ctrl-click picks a particle.";
                menu.response.on_hover_text(help);
            });
        });
        debug_views::legend_ui(ui, cx, playback);
        if cx.is_picking_bone {
            widgets::chip(ui, ICON_LINK, "Click a bone, or any point of a model. Esc cancels.", theme::COOL);
        }
        gizmo::world_space_warning_ui(ui, cx, playback);
    }
}

fn move_camera(ui: &Ui, response: &Response, rect: Rect, cx: &mut PanelContext<'_>) {
    let offset = Vec2::from(<[f32; 2]>::from(response.drag_delta())) / rect.height();
    if offset != Vec2::ZERO {
        let orbits = response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift);
        cx.send(Command::Camera(if orbits { CameraMove::Orbit(offset) } else { CameraMove::Pan(offset) }));
    }
    let zoom = ui.input(|input| (-input.smooth_scroll_delta.y * 0.003).exp() / input.zoom_delta());
    if response.hovered() && zoom != 1.0 {
        cx.send(Command::Camera(CameraMove::Zoom(zoom)));
    }
}

fn lighting_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
    let choice = playback.stage_choice;
    for (lighting, icon, label) in [
        (Lighting::Day, ICON_LIGHT_MODE, "Day"),
        (Lighting::Dusk, ICON_WB_TWILIGHT, "Dusk"),
        (Lighting::Night, ICON_DARK_MODE, "Night"),
    ] {
        let tint = (playback.environment.lighting == lighting).then_some(theme::EMBER);
        if widgets::icon_button(ui, icon, label, tint, 26.0).on_hover_text(format!("{label} (T)")).clicked() {
            cx.send(Command::Stage(StageChoice { lighting: Some(lighting), ..choice }));
        }
    }
    tone_map::button_ui(ui, cx, playback);
}
