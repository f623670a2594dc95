//! Shows the gizmo of the selected player, force field or bounds, and writes the result of dragging it.

mod drag;

use egui::Ui;
use glam::{Mat4, Vec3};
use serde_json::Value;

pub use self::drag::ScreenProjection;
use self::drag::{GizmoDrag, Handle, round_to_hundredths};
use super::{PanelContext, Request, Selection, Tool};
use crate::{
    app::{theme, widgets},
    edit::{Address, Change, json},
    effect::{
        cook::CookedEmitter,
        source::{Action, Bounds, Input, Transform},
    },
    engine::runtime::PlayerState,
    live::{Command, Playback},
};

#[derive(Default)]
pub struct Gizmo {
    pose: GizmoDrag<Transform>,
    bounds: GizmoDrag<Bounds>,
}

impl Gizmo {
    pub fn ui(&mut self, ui: &Ui, projection: ScreenProjection<'_>, cx: &mut PanelContext<'_>, playback: &Playback) {
        let Some(player) = playback.runtime.players().get(cx.selection.player) else { return };
        let emitter = cx.selection.emitter.zip(cx.effect());
        let emitter = emitter.map(|(emitter_index, effect)| {
            (&player.effect.emitters[emitter_index], effect.below(format_args!("emitters/{emitter_index}")))
        });
        match (&emitter, cx.selection.field, cx.tool) {
            (Some((emitter, address)), Some(field_index), tool) => {
                let (scale, rotation, position) =
                    emitter.source.force_fields[field_index].world_from_field.to_scale_rotation_translation();
                if let Some(pose) = tool.unwrap_or(Tool::Move).ui(
                    ui,
                    projection,
                    &mut self.pose,
                    Transform { position, rotation, scale },
                ) {
                    let matrix = json::numbers(Mat4::from(pose.affine()).to_cols_array());
                    cx.modify(
                        "Move a force field",
                        &address.below(format_args!("forceFields/{field_index}")),
                        |field| field["transform"] = matrix,
                    );
                }
            }
            (_, _, Some(tool)) => self.player_ui(ui, projection, cx, tool, player.home),
            (Some((emitter, address)), None, None) if cx.shows_bounds => {
                self.bounds_ui(ui, projection, cx, emitter, player, address)
            }
            _ => {}
        }
    }

    /// Moves a player by editing its scene file or, if there is no scene, by recording an input.
    fn player_ui(
        &mut self,
        ui: &Ui,
        projection: ScreenProjection<'_>,
        cx: &mut PanelContext<'_>,
        tool: Tool,
        home: Transform,
    ) {
        let Some(pose) = tool.ui(ui, projection, &mut self.pose, home) else { return };
        let index = cx.selection.player;
        let (action, numbers) = match tool {
            Tool::Move => (Action::Position(pose.position), json::numbers(pose.position.to_array())),
            Tool::Rotate => (Action::Rotation(pose.rotation), json::numbers(pose.rotation.to_array())),
            Tool::Scale => (Action::Scale(pose.scale), json::numbers(pose.scale.to_array())),
        };
        let input = Input::Player(Some(index), action);
        match cx.scene() {
            Some(scene) => cx.modify("Move a player", &scene.below(format_args!("players/{index}")), |player| {
                player[input.to_json_member().0] = numbers
            }),
            None => cx.send(Command::Input(input)),
        }
    }

    fn bounds_ui(
        &mut self,
        ui: &Ui,
        projection: ScreenProjection<'_>,
        cx: &mut PanelContext<'_>,
        emitter: &CookedEmitter,
        player: &PlayerState,
        address: &Address,
    ) {
        let (matrix, color) = (
            emitter.bounds_transform(&player.transform).affine(),
            theme::emitter_color(cx.selection.emitter.unwrap_or(0)),
        );
        // There is a handle on each of the six sides, and one in the centre.
        let directions = [Vec3::X, Vec3::Y, Vec3::Z, -Vec3::X, -Vec3::Y, -Vec3::Z, Vec3::ZERO];
        let handle_position = |bounds: Bounds, direction: Vec3| {
            matrix.transform_point3(match bounds {
                Bounds::Aabb { min, max } => min.midpoint(max) + (max - min) / 2.0 * direction,
                Bounds::Sphere { center, radius } => center + direction * radius,
            })
        };
        let handles = |bounds| {
            directions
                .map(|direction| Handle { points: vec![handle_position(bounds, direction)], color, has_knob: true })
                .into()
        };
        let dragged = self.bounds.ui(ui, projection, emitter.source.bounds, handles, |handle, start, [from, to]| {
            let (direction, position) = (directions[handle], handle_position(start, directions[handle]));
            let shift = round_to_hundredths(matrix.inverse().transform_vector3(projection.across(position, to - from)));
            let out = round_to_hundredths(Vec3::splat(projection.along(
                position,
                matrix.transform_vector3(direction),
                to - from,
            )))
            .x;
            match start {
                Bounds::Aabb { min, max } if direction == Vec3::ZERO => {
                    Bounds::Aabb { min: min + shift, max: max + shift }
                }
                Bounds::Aabb { min, max } if handle < 3 => Bounds::Aabb { min, max: (max + direction * out).max(min) },
                Bounds::Aabb { min, max } => Bounds::Aabb { min: (min + direction * out).min(max), max },
                Bounds::Sphere { center, radius } if direction == Vec3::ZERO => {
                    Bounds::Sphere { center: center + shift, radius }
                }
                Bounds::Sphere { center, radius } => Bounds::Sphere { center, radius: (radius + out).max(0.01) },
            }
        });
        let vector = |vector: Vec3| json::numbers(vector.to_array());
        let members: [(&str, Value); 2] = match dragged {
            Some(Bounds::Aabb { min, max }) => [("min", vector(min)), ("max", vector(max))],
            Some(Bounds::Sphere { center, radius }) => {
                [("center", vector(center)), ("radius", json::numbers([radius])[0].take())]
            }
            None => return,
        };
        cx.modify("Change the bounds", &address.below("bounds"), |bounds| {
            members.map(|(key, value)| bounds[key] = value)
        });
    }
}

/// Says why an emitter stays behind when its player is moved, and offers the repair.
pub fn world_space_warning_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
    let Some(player) = playback.runtime.players().get(cx.selection.player) else { return };
    let is_moved = player.motion_rig.is_some() || cx.tool.is_some() && player.home != Transform::IDENTITY;
    let spawns =
        |emitter: &CookedEmitter| emitter.source.schedule.rate > 0.0 || !emitter.source.schedule.bursts.is_empty();
    let Some(emitter_index) =
        player.effect.emitters.iter().position(|emitter| is_moved && !emitter.follows_player() && spawns(emitter))
    else {
        return;
    };
    egui::Frame::new().fill(theme::GLASS).corner_radius(7).inner_margin(8).show(ui, |ui| {
        ui.set_max_width(400.0);
        let id = &player.effect.emitters[emitter_index].source.id;
        ui.colored_label(theme::WARNING, format!("{id} does not move with the player"));
        ui.label("Its space is `world`, where positions are used just as the code writes them. `place_in_world` at the end of `vfx_spawn` starts each particle from the player.");
        if cx.effect().is_some() && ui.add(widgets::primary_button("Add place_in_world")).clicked() {
            let selection = Selection::of_emitter(cx.selection.player, emitter_index);
            cx.requests.push(Request::Change { selection, change: Change::PlaceInWorld });
        }
    });
}
