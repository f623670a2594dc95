//! Collisions with skinned triangles.

use std::{f32::consts::TAU, sync::Arc};

use glam::{Affine3A, Quat, Vec3, Vec4Swizzles};

use super::code;
use crate::{
    effect::source::{
        AnimatedProperty, ClipTime, Geometry, Joint, ModelNode, ModelParts, Skin, SkinWeights, Transform,
    },
    tests::{body_kit::*, kit::*},
};

/// A closed tube along Y from -1 to 1, with a radius of 0.2 and pointed ends. Over one second, its upper bone bends by 80
/// degrees, and the weights blend all along the middle half.
fn elbow(cuts: u32) -> ModelParts {
    let mut tube = sheet(Vec3::ZERO, Vec3::X, Vec3::Y, cuts);
    for vertex in &mut tube.vertices {
        let (sin, cos) = (vertex.uv.x.fract() * TAU).sin_cos();
        let radius = if vertex.position.y.abs() < 1.0 { 0.2 } else { 0.0 };
        vertex.position = Vec3::new(sin * radius, vertex.position.y, cos * radius);
    }
    let shares = tube.vertices.iter().map(|vertex| (vertex.position.y + 0.5).clamp(0.0, 1.0));
    let skin_weights =
        shares.map(|share| SkinWeights { joints: [0, 1, 0, 0], weights: [1.0 - share, share, 0.0, 0.0] }).collect();
    let mut model = parts([Geometry { skin_weights, ..Geometry::new(tube.vertices, tube.indices) }]);
    model.nodes.push(ModelNode::new("upper", None, Transform::IDENTITY));
    model
        .skins
        .push(Skin { joints: [0, 1].map(|node| Joint { node, inverse_bind_matrix: Affine3A::IDENTITY }).into() });
    model.primitives[0].skin = Some(0);
    let [straight, bent] = [0.0, 1.4].map(|angle| Quat::from_rotation_z(angle).to_array());
    animated(model, 1, AnimatedProperty::Rotation, 2.0, &[&straight, &bent, &straight])
}

/// Returns the model's triangles as they are drawn at a tick.
fn drawn_triangles(staged: &Staged, tick: u32) -> Vec<[Vec3; 3]> {
    let model = Arc::clone(&staged.0.models[0].model);
    let time = Some(ClipTime { clip: 0, seconds: tick as f32 / 60.0 });
    let pose = model.pose(Affine3A::IDENTITY, time);
    let triangles = model.primitives.iter().flat_map(|primitive| {
        let vertices = model.posed_vertices(primitive, &pose);
        let corners = primitive.geometry.indices.as_chunks::<3>().0.iter();
        corners.map(move |corners| corners.map(|index| vertices[index as usize].position))
    });
    triangles.collect()
}

fn distance_to_triangles(point: Vec3, triangles: &[[Vec3; 3]]) -> f32 {
    let distances = triangles.iter().map(|&[a, b, c]| {
        let (edges, normal) = ([(a, b), (b, c), (c, a)], (b - a).cross(c - a).normalize());
        if edges.iter().all(|(from, to)| (to - from).cross(point - from).dot(normal) >= 0.0) {
            return (point - a).dot(normal).abs();
        }
        let to_edge = |(from, to): (Vec3, Vec3)| {
            point.distance(from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)))
        };
        edges.map(to_edge).into_iter().fold(f32::MAX, f32::min)
    });
    distances.fold(f32::MAX, f32::min)
}

/// Whether a closed mesh winds around a point, by the sum of its triangles' solid angles.
fn is_enclosed(point: Vec3, triangles: &[[Vec3; 3]]) -> bool {
    let half_angles = triangles.iter().map(|corners| {
        let [a, b, c] = corners.map(|corner| (corner - point).as_dvec3().normalize());
        a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    });
    half_angles.sum::<f64>().abs() > std::f64::consts::PI
}

#[test]
fn the_distance_to_a_bent_joint_is_that_of_the_drawn_triangles() {
    let sample = "p.sub_image = vfx_sdf_sample(p.position, vec3(0.0), 0.0, 0.0).distance;";
    let fixture = Fixture::new(&code("p.position = vec3(a, b, c) - 0.5;", sample), burst(200));
    for cuts in [5, 24] {
        let staged = Staged::new(&fixture, elbow(cuts));
        let triangles = drawn_triangles(&staged, 50);
        for [position, distance] in staged.fields(50, ["position", "sub_image"]) {
            assert_near(distance.x, distance_to_triangles(position.xyz(), &triangles), 1e-4);
        }
    }
}

#[test]
fn a_bending_joint_holds_all_but_a_few_grazing_particles() {
    let spawn = "p.position = (vec3(a, b, c) - 0.5) * vec3(0.1, 0.8, 0.1);
        p.velocity = sample::sample_sphere(sample::random_vec2(ctx, 9u)) * pow(10.0, sample::random_range(ctx, 12u, -1.0, 1.5));";
    for (cuts, bounce) in [(6, 0.9), (20, 0.0)] {
        let collide = format!(
            "p.velocity.y -= 3.0 * ctx.delta; vfx_integrate(ctx, p); collide::collide_scene(p, {bounce:?}, 0.1);"
        );
        let staged = Staged::new(&Fixture::new(&code(spawn, &collide), burst(400)), elbow(cuts));
        let triangles = drawn_triangles(&staged, 90);
        let escaped = staged.positions(90).into_iter().filter(|position| !is_enclosed(*position, &triangles));
        let escaped = escaped.count();
        assert!(escaped <= 8, "{escaped} have escaped with {cuts} cuts and a bounce of {bounce}");
    }
}
