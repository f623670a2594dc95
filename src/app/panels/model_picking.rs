//! Finds the model or the bone under the pointer in the viewport, and shows the bones while one is to be picked.

use egui::{Color32, CursorIcon, Key, Pos2, Response, Stroke, Ui};
use glam::Vec3;

use super::{PanelContext, Request, Selection, gizmo::ScreenProjection, models::shown_models};
use crate::{
    app::{actions::Action, theme},
    edit::{AttachTarget, SceneChange},
    effect::source::{Aabb, Model, Pose, Primitive},
    live::Playback,
};

/// The pointer picks a bone within this many points of its dot.
const PICK_DISTANCE: f32 = 6.0;

/// A point of a model, in the space of the node that moves it.
struct NodePoint {
    model: usize,
    node: usize,
    offset: Vec3,
}

#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
}

impl Ray {
    fn meets_box(self, bounds: Aabb) -> bool {
        let (to_min, to_max) =
            ((bounds.min - self.origin) / self.direction, (bounds.max - self.origin) / self.direction);
        to_min.min(to_max).max_element().max(0.0) <= to_min.max(to_max).min_element()
    }

    /// Returns the distance to a triangle, in lengths of the direction, by the method of Möller and Trumbore.
    fn distance_to(self, [a, b, c]: [Vec3; 3]) -> Option<f32> {
        let (ab, ac, offset) = (b - a, c - a, self.origin - a);
        let (p, q) = (self.direction.cross(ac), offset.cross(ab));
        let [u, v, distance] = [offset.dot(p), self.direction.dot(q), ac.dot(q)].map(|value| value / ab.dot(p));
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
    }
}

struct PrimitiveHit {
    distance: f32,
    /// The primitive's node or, if it has a skin, the bone that pulls hardest on the triangle that was hit.
    node: usize,
}

fn hit_primitive(ray: Ray, model: &Model, primitive: &Primitive, pose: &Pose) -> Option<PrimitiveHit> {
    let geometry = &primitive.geometry;
    let is_rigid = primitive.skin.is_none() && geometry.morph_targets.is_empty();
    // A rigid primitive may be a whole level, so the ray is moved into its space rather than its vertices into the world.
    let posed;
    let (ray, vertices) = if is_rigid {
        let to_local = pose.node_matrices[primitive.node].inverse();
        let local =
            Ray { origin: to_local.transform_point3(ray.origin), direction: to_local.transform_vector3(ray.direction) };
        (Some(local).filter(|ray| ray.meets_box(geometry.bounds))?, &geometry.vertices)
    } else {
        posed = model.posed_vertices(primitive, pose);
        (ray, &posed)
    };
    let hits = geometry.indices.as_chunks::<3>().0.iter().filter_map(|triangle| {
        Some((ray.distance_to(triangle.map(|index| vertices[index as usize].position))?, triangle[0] as usize))
    });
    let (distance, vertex) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let node = primitive.skin.map_or(primitive.node, |skin| {
        let pulls = geometry.skin_weights[vertex];
        let strongest = (0..4).max_by(|a, b| pulls.weights[*a].total_cmp(&pulls.weights[*b])).unwrap_or(0);
        model.skins[skin].joints[usize::from(pulls.joints[strongest])].node
    });
    Some(PrimitiveHit { distance, node })
}

/// Returns the nearest point of a model that a ray meets.
fn cast(ray: Ray, playback: &Playback) -> Option<NodePoint> {
    let hits = shown_models(playback).filter_map(|(index, placed)| {
        let pose = playback.runtime.models()[index].pose(&placed.model, 1.0);
        let hits =
            placed.model.primitives.iter().filter_map(|primitive| hit_primitive(ray, &placed.model, primitive, &pose));
        let PrimitiveHit { distance, node } = hits.min_by(|a, b| a.distance.total_cmp(&b.distance))?;
        let offset = pose.node_matrices[node].inverse().transform_point3(ray.origin + ray.direction * distance);
        Some((distance, NodePoint { model: index, node, offset }))
    });
    hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point)| point)
}

/// Returns the selection of the model under the pointer.
pub fn model_at(pointer: Pos2, projection: ScreenProjection<'_>, playback: &Playback) -> Option<Selection> {
    cast(projection.ray(pointer), playback).map(|point| Selection::of_model(point.model))
}

/// Shows the bones of every model, and attaches the selected player to the bone or the surface that is clicked.
pub fn pick_bone_ui(
    ui: &Ui,
    response: &Response,
    projection: ScreenProjection<'_>,
    cx: &mut PanelContext<'_>,
    playback: &Playback,
) {
    let models = &playback.runtime.compiled_scene().models;
    let pointer = response.hover_pos();
    let hovered = paint_bones(ui, pointer, projection, playback);
    if pointer.is_some() {
        ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
    }
    if let Some(point) = &hovered {
        response.clone().on_hover_text_at_pointer(&models[point.model].model.nodes[point.node].name);
    }
    let picked = pointer
        .filter(|_| response.clicked())
        .and_then(|pointer| hovered.or_else(|| cast(projection.ray(pointer), playback)));
    if picked.is_some() || ui.input(|input| input.key_pressed(Key::Escape)) {
        cx.request_action(Action::PickBone);
    }
    let Some(NodePoint { model: index, node, offset }) = picked else { return };
    let (placed, state) = (&models[index], &playback.runtime.models()[index]);
    let model = &placed.model;
    // The scene refers to a node by its name, so one that has none of its own is replaced by its nearest ancestor that has.
    let mut ancestors = std::iter::successors(Some(node), |node| model.nodes[*node].parent);
    let named = ancestors
        .find(|node| !model.nodes[*node].name.is_empty() && model.find_node(&model.nodes[*node].name) == Some(*node));
    let parent = named.map_or(state.placement.affine(), |node| state.node_matrix(model, node, 1.0));
    let position = (parent.inverse() * state.node_matrix(model, node, 1.0)).transform_point3(offset);
    let target =
        AttachTarget { model: placed.source.id.clone(), node: named.map(|node| model.nodes[node].name.clone()) };
    let position = if position.is_finite() { (position * 1000.0).round() / 1000.0 } else { Vec3::ZERO };
    cx.requests.push(Request::ChangeScene(SceneChange::Attach {
        player: cx.selection.player,
        target: Some(target),
        position,
    }));
}

/// Paints a dot for each bone of a body that a clip moves, joined to its parent's, and returns the one under the pointer.
fn paint_bones(
    ui: &Ui,
    pointer: Option<Pos2>,
    projection: ScreenProjection<'_>,
    playback: &Playback,
) -> Option<NodePoint> {
    let painter = ui.painter_at(projection.rect);
    let mut dots = Vec::new();
    for (index, placed) in shown_models(playback).filter(|(_, placed)| !placed.model.clips.is_empty()) {
        let (model, pose) = (&placed.model, playback.runtime.models()[index].pose(&placed.model, 1.0));
        let is_in_body = model.body_nodes();
        let dot_of = |node: usize| {
            (is_in_body[node] && !model.is_node_static(node))
                .then(|| projection.visible_point(pose.node_matrices[node].translation.into()))?
        };
        for (node, dot) in (0..model.nodes.len()).filter_map(|node| Some((node, dot_of(node)?))) {
            if let Some(parent) = model.nodes[node].parent.and_then(dot_of) {
                painter.line_segment([parent, dot], Stroke::new(1.2, theme::COOL.gamma_multiply(0.55)));
            }
            dots.push((dot, NodePoint { model: index, node, offset: Vec3::ZERO }));
        }
    }
    for (dot, _) in &dots {
        painter.circle(*dot, 3.0, theme::COOL, Stroke::new(1.0, theme::GUTTER));
    }
    let pointer = pointer?;
    let near = dots.into_iter().filter(|(dot, _)| dot.distance(pointer) < PICK_DISTANCE);
    let (dot, point) = near.min_by(|a, b| a.0.distance(pointer).total_cmp(&b.0.distance(pointer)))?;
    painter.circle(dot, 5.0, Color32::WHITE, Stroke::new(1.0, theme::GUTTER));
    Some(point)
}
