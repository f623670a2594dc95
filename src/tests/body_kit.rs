//! Builds small models in code, and puts them into a fixture's scene.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::kit::*;
use crate::{
    effect::{
        cook::fingerprint,
        source::{
            AnimatedProperty, Attachment, Clip, Geometry, Interpolation, Model, ModelNode, ModelParts, PbrMaterial,
            Primitive, SceneModel, SpannedName, Track, Transform, Vertex,
        },
    },
    project::{CompiledScene, PlacedModel},
    session::Session,
};

/// A parallelogram of `cuts` by `cuts` quads, whose front is on the side of `right` × `up`. Its UVs run from 0 to 1.
pub fn sheet(center: Vec3, right: Vec3, up: Vec3, cuts: u32) -> Geometry {
    let side = cuts + 1;
    let vertex = |index: u32| {
        let uv = Vec2::new((index % side) as f32, (index / side) as f32) / cuts as f32;
        let position = center + right * (uv.x * 2.0 - 1.0) + up * (uv.y * 2.0 - 1.0);
        Vertex { position, uv, color: [1.0; 4], ..bytemuck::Zeroable::zeroed() }
    };
    let corners = (0..cuts * cuts).map(|quad| quad / cuts * side + quad % cuts);
    let indices = corners.flat_map(|corner| [0, 1, side + 1, 0, side + 1, side].map(|offset| corner + offset));
    Geometry::new((0..side * side).map(vertex).collect(), indices.collect())
}

/// The six walls of a room from -1 to 1, which have no thickness.
pub fn room(cuts: u32) -> ModelParts {
    let wall = |side: usize| {
        let [normal, right, up] = [0, 1, 2].map(|axis| Vec3::AXES[(side + axis) % 3]);
        sheet(if side < 3 { normal } else { -normal }, right, up, cuts)
    };
    parts((0..6).map(wall))
}

/// A model in which each geometry has a node of its own, named for its index.
pub fn parts(geometries: impl IntoIterator<Item = Geometry>) -> ModelParts {
    let mut parts = ModelParts { materials: vec![PbrMaterial::default()], ..ModelParts::default() };
    for (node, geometry) in geometries.into_iter().enumerate() {
        parts.nodes.push(ModelNode::new(node.to_string(), None, Transform::IDENTITY));
        parts.primitives.push(Primitive { node, geometry: Arc::new(geometry), material: 0, skin: None });
    }
    parts
}

/// Adds a clip that takes a property of a node evenly through `values` in `seconds`.
pub fn animated(
    mut parts: ModelParts,
    node: usize,
    property: AnimatedProperty,
    seconds: f32,
    values: &[&[f32]],
) -> ModelParts {
    let times = (0..values.len()).map(|key| seconds * key as f32 / (values.len() - 1) as f32).collect();
    let track = Track { node, property, interpolation: Interpolation::Linear, times, values: values.concat().into() };
    parts.clips.push(Clip::new("clip", vec![track]));
    parts
}

/// A scene with one model, which plays its clip if it has one, and which all players emit from.
#[derive(Clone)]
pub struct Staged(pub CompiledScene);

impl Staged {
    pub fn new(fixture: &Fixture, parts: ModelParts) -> Self {
        let content = fingerprint([format!("{parts:?}")]);
        let model = Arc::new(Model::new(parts, content));
        let source = SceneModel::new("model", "model.glb");
        let source = SceneModel { animation: model.clips.first().map(|clip| named(&clip.name)), ..source };
        let mut compiled = fixture.compile();
        compiled.models.insert(0, PlacedModel { source, model, path: Some("model.glb".to_owned()) });
        compiled.scene.players.iter_mut().for_each(|player| player.surface = Some(named("model")));
        Self(compiled)
    }

    pub fn placed(mut self, transform: Transform) -> Self {
        self.0.models[0].source.transform = transform;
        self
    }

    pub fn attached_to(mut self, node: &str) -> Self {
        self.0.scene.players[0].attach = Some(Attachment { model: named("model"), node: Some(named(node)) });
        self
    }

    pub fn at(&self, tick: u32) -> Session {
        play(&CONTEXT, self.0.clone(), tick)
    }

    /// Some core fields of each particle of the first emitter, of which there must be at least one.
    pub fn fields<const N: usize>(&self, tick: u32, names: [&str; N]) -> Vec<[Vec4; N]> {
        let particles = &self.at(tick).particles().unwrap()[0];
        assert!(!particles.is_empty(), "no particle is alive");
        let columns = names.map(|name| particles.field(name));
        (0..particles.len()).map(|rank| columns.each_ref().map(|column| column[rank])).collect()
    }

    pub fn positions(&self, tick: u32) -> Vec<Vec3> {
        self.fields(tick, ["position"]).into_iter().map(|[position]| position.truncate()).collect()
    }
}

fn named(name: &str) -> SpannedName {
    SceneModel::new("", name).file
}
