//! Shows the gizmo of the selected player, model, force field or bounds, and writes the result of dragging it.

mod drag;

use egui::Ui;
use glam::{Affine3A, Mat4, Vec3};
use serde_json::Value;

pub use self::drag::ScreenProjection;
use self::drag::{GizmoDrag, Handle, Knob, round_to_hundredths};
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
    /// The matrix of what the selected player is attached to. It stands still during a drag, even if a clip plays.
    parent: Affine3A,
}

impl Gizmo {
    pub fn ui(&mut self, ui: &Ui, projection: ScreenProjection<'_>, cx: &mut PanelContext<'_>, playback: &Playback) {
        if let Some(index) = cx.selection.model {
            return self.model_ui(ui, projection, cx, index);
        }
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
            (_, _, Some(tool)) => self.player_ui(ui, projection, cx, tool, playback),
            (Some((emitter, address)), None, None) if cx.shows_bounds => {
                self.bounds_ui(ui, projection, cx, emitter, player, address)
            }
            _ => {}
        }
    }

    fn model_ui(&mut self, ui: &Ui, projection: ScreenProjection<'_>, cx: &mut PanelContext<'_>, index: usize) {
        let Some((placed, scene)) = cx.selection.scene_model(cx.status).zip(cx.scene()) else { return };
        let tool = cx.tool.unwrap_or(Tool::Move);
        let Some(pose) = tool.ui(ui, projection, &mut self.pose, placed.source.transform) else { return };
        let (action, numbers) = changed_part(tool, pose);
        cx.modify("Move a model", &scene.below(format_args!("models/{index}")), |model| {
            model[Input::Player(None, action).to_json_member().0] = numbers
        });
    }

    /// Moves a player by editing its scene file or, if there is no scene, by recording an input.
    fn player_ui(
        &mut self,
        ui: &Ui,
        projection: ScreenProjection<'_>,
        cx: &mut PanelContext<'_>,
        tool: Tool,
        playback: &Playback,
    ) {
        let index = cx.selection.player;
        if !self.pose.is_held() {
            self.parent = parent_matrix(playback, index);
        }
        let (home, parent_rotation) =
            (playback.runtime.players()[index].home, self.parent.to_scale_rotation_translation().1.normalize());
        let in_world = Transform {
            position: self.parent.transform_point3(home.position),
            rotation: parent_rotation * home.rotation,
            ..home
        };
        let Some(pose) = tool.ui(ui, projection, &mut self.pose, in_world) else { return };
        let position = self.parent.inverse().transform_point3(pose.position);
        let (action, numbers) =
            changed_part(tool, Transform { position, rotation: parent_rotation.inverse() * pose.rotation, ..pose });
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
                .map(|direction| Handle {
                    points: vec![handle_position(bounds, direction)],
                    color,
                    knob: Some(Knob::Dot),
                })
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

/// Returns the part of a transform that a tool changes, as a player's action and as JSON.
fn changed_part(tool: Tool, pose: Transform) -> (Action, Value) {
    match tool {
        Tool::Move => (Action::Position(pose.position), json::numbers(pose.position.to_array())),
        Tool::Rotate => (Action::Rotation(pose.rotation), json::numbers(pose.rotation.to_array())),
        Tool::Scale => (Action::Scale(pose.scale), json::numbers(pose.scale.to_array())),
    }
}

/// Returns the matrix that a player's own transform is relative to. One that flattens space is of no use to a gizmo.
fn parent_matrix(playback: &Playback, player: usize) -> Affine3A {
    let compiled = playback.runtime.compiled_scene();
    let matrix = compiled.attach_point_of(player).map(|point| {
        let (state, model) = (&playback.runtime.models()[point.model], &compiled.models[point.model].model);
        point.node.map_or(state.placement.affine(), |node| state.node_matrix(model, node, 1.0))
    });
    matrix.filter(|matrix| matrix.matrix3.determinant().is_normal()).unwrap_or_default()
}

/// Says why an emitter stays behind when its player is moved, and offers the repair.
pub fn world_space_warning_ui(ui: &mut Ui, cx: &mut PanelContext<'_>, playback: &Playback) {
    let Some(player) = playback.runtime.players().get(cx.selection.player).filter(|_| cx.selection.model.is_none())
    else {
        return;
    };
    let is_attached = playback.runtime.compiled_scene().attach_point_of(cx.selection.player).is_some();
    let is_moved =
        is_attached || player.motion_rig.is_some() || cx.tool.is_some() && player.home != Transform::IDENTITY;
    let Some(emitter_index) = player
        .effect
        .emitters
        .iter()
        .position(|emitter| is_moved && !emitter.follows_player() && emitter.has_schedule())
    else {
        return;
    };
    egui::Frame::new().fill(theme::GLASS).corner_radius(7).inner_margin(8).show(ui, |ui| {
        ui.set_max_width(400.0);
        let id = &player.effect.emitters[emitter_index].source.id;
        ui.colored_label(theme::WARNING, format!("{id} does not move with the player"));
        ui.label(widgets::prose("Its space is `world`, where positions are used just as the code writes them. `place_in_world` at the end of `vfx_spawn` starts each particle from the player."));
        if cx.effect().is_some() && ui.add(widgets::primary_button("Add place_in_world")).clicked() {
            let selection = Selection::of_emitter(cx.selection.player, emitter_index);
            cx.requests.push(Request::Change { selection, change: Change::PlaceInWorld });
        }
    });
}
