//! Collisions with the stage and the models, through `collide_scene` and `scene_sdf`.

mod skinned;

use std::sync::Arc;

use glam::{Quat, Vec3, Vec4Swizzles};
use serde_json::json;

use super::{body_kit::*, kit::*, minimal_gpu::MINIMAL_CONTEXT};
use crate::{
    effect::{
        cook::portability_problems,
        source::{AnimatedProperty, ModelNode, ModelParts, Transform},
    },
    engine::sim::bodies::BodyCache,
    stage::props_model,
};

const HEAD: &str = "#import emberscope::{sample, collide, surface}\n#import forgeax_vfx::data::scene_sdf";
const GRAVITY: &str = "p.velocity.y -= 9.8 * ctx.delta;";
/// Sends particles from near the origin in all directions, at 1 to 100,000 units a second.
const SCATTER: &str = "p.position = sample::sample_box(sample::random_vec3(ctx, 9u)) * 0.2;
    p.velocity = sample::sample_sphere(vec2(a, b)) * pow(10.0, c * 5.0);";

/// A module whose `vfx_update` is `update` and nothing more.
fn code(spawn: &str, update: &str) -> String {
    module(HEAD, spawn, &format!("{update} //")).replace("//\n    vfx_integrate(ctx, p);", "")
}

/// Falls and collides. `sub_image` counts the hits.
fn bouncing(spawn: &str, bounce: f32, friction: f32) -> String {
    let collide = format!("collide::collide_scene(p, {bounce:?}, {friction:?})");
    code(spawn, &format!("{GRAVITY} vfx_integrate(ctx, p); p.sub_image += f32({collide});"))
}

/// Moves a sphere with `vfx_sdf_collide`. `sub_image` keeps the greatest status.
fn sweeping(spawn: &str, before: &str, arguments: &str) -> String {
    let update = format!(
        "{before} let moved = vfx_sdf_collide(p.position, p.velocity, ctx.delta, {arguments});
        p.position = moved.position; p.velocity = moved.velocity; p.sub_image = max(p.sub_image, f32(moved.status));"
    );
    code(spawn, &update)
}

fn ground(cuts: u32) -> ModelParts {
    parts([sheet(Vec3::ZERO, Vec3::Z * 4.0, Vec3::X * 4.0, cuts)])
}

/// Turned, stretched and mirrored.
fn askew() -> Transform {
    Transform {
        rotation: Quat::from_scaled_axis(Vec3::new(0.3, 0.5, 0.7)),
        scale: Vec3::new(-1.0, 2.0, 0.7),
        ..Transform::IDENTITY
    }
}

#[track_caller]
fn assert_inside_room(positions: Vec<Vec3>, placement: Transform) {
    let room_from_world = placement.affine().inverse();
    let escaped = positions.iter().map(|position| room_from_world.transform_point3(*position));
    let escaped: Vec<_> = escaped.filter(|position| !position.abs().cmplt(Vec3::ONE).all()).collect();
    assert!(escaped.is_empty(), "{} have escaped, the first to {}", escaped.len(), escaped[0]);
}

#[test]
fn walls_without_thickness_hold_at_any_speed() {
    for (bounce, friction) in [(1.0, 0.0), (0.0, 0.0), (0.4, 0.3)] {
        let fixture = Fixture::new(&bouncing(SCATTER, bounce, friction), burst(1500));
        assert_inside_room(Staged::new(&fixture, room(7)).placed(askew()).positions(90), askew());
    }
}

#[test]
fn the_walls_of_a_fine_mesh_hold_at_every_length_of_step() {
    let spawn = "p.position = sample::sample_box(sample::random_vec3(ctx, 9u)) * 0.2 + vec3(0.0, 0.7, 0.7);
        p.velocity = sample::sample_sphere(vec2(a, b)) * pow(10.0, c * 3.0 - 0.3);";
    let fixture = Fixture::new(&bouncing(spawn, 1.0, 0.0), burst(1500));
    assert_inside_room(Staged::new(&fixture, room(40)).positions(60), Transform::IDENTITY);
}

#[test]
fn sharp_corners_hold_what_slides_into_them() {
    // Stretching a turned room makes a needle of it, with one tip at the bottom.
    let rotation = Quat::from_rotation_arc(Vec3::ONE.normalize(), Vec3::Y);
    let mut needle = room(2);
    needle
        .nodes
        .iter_mut()
        .for_each(|node| *node = ModelNode::new("", None, Transform { rotation, ..Transform::IDENTITY }));
    let scale = Vec3::new(0.5, 2.0, 0.5);
    let fixture = Fixture::new(&bouncing(SCATTER, 0.3, 0.0), burst(500));
    let positions = Staged::new(&fixture, needle).placed(Transform { scale, ..Transform::IDENTITY }).positions(150);
    let unstretched = positions.into_iter().map(|position| position / scale).collect();
    assert_inside_room(unstretched, Transform { rotation, ..Transform::IDENTITY });
}

#[test]
fn walls_hold_far_from_the_origin() {
    let placement = Transform { position: Vec3::new(900.0, 40.0, -700.0), ..askew() };
    let spawn = format!("{SCATTER} p.position += vec3(900.0, 40.0, -700.0);");
    let fixture = Fixture::new(&bouncing(&spawn, 0.3, 0.0), burst(1000));
    assert_inside_room(Staged::new(&fixture, room(3)).placed(placement).positions(90), placement);
}

#[test]
fn particles_come_to_rest_on_the_true_surface() {
    let fixture = Fixture::new(&bouncing("p.position = vec3(a, 0.3 + b * 0.2, c);", 0.3, 0.5), burst(200));
    let staged = Staged::new(&fixture, ground(9));
    let settled = staged.fields(70, ["position", "velocity", "sub_image"]);
    assert_eq!(settled, staged.fields(90, ["position", "velocity", "sub_image"]));
    for [position, velocity, hits] in settled {
        assert!(
            (0.0..2e-4).contains(&position.y) && velocity.length() < 1e-5 && hits.x >= 1.0,
            "{position} {velocity}"
        );
    }
}

#[test]
fn a_particle_slides_freely_over_the_seams_of_a_floor() {
    let spawn = "p.position = vec3(a - 3.0, 0.0, b); p.velocity.x = 4.0;";
    let fixture = Fixture::new(&bouncing(spawn, 0.5, 0.0), burst(500));
    // Each tile has a side that reaches down from its edge.
    let sides = (-3_i8..4).map(|x| sheet(Vec3::new(x.into(), -0.5, 0.0), Vec3::Z * 4.0, Vec3::Y * 0.5, 1));
    let tiles = parts(sides.chain([sheet(Vec3::ZERO, Vec3::Z * 4.0, Vec3::X * 4.0, 8)]));
    for [velocity, hits] in Staged::new(&fixture, tiles).fields(60, ["velocity", "sub_image"]) {
        assert!(velocity.xyz().abs_diff_eq(Vec3::X * 4.0, 1e-4) && hits.x == 0.0, "{velocity} after {hits} hits");
    }
}

#[test]
fn the_studio_is_solid_where_the_camera_does_not_look() {
    let spawn = "p.position = vec3(3.5 - 2.0 * n, 0.0, -1.5);";
    let camera = json!({ "position": [0, 0, 5], "target": [0, 0, 9] });
    let fixture = Fixture::new(&bouncing(spawn, 0.0, 1.0), burst(2))
        .scene(json!({ "stage": "studio", "floorHeight": -2, "camera": camera }));
    let heights = fixture.field(60, "position");
    assert_near(heights[0].y, -1.0, 2e-4);
    assert_near(heights[1].y, -2.0, 1e-5);
}

#[test]
fn a_local_particle_meets_a_model_where_it_is_in_the_world() {
    let fixture = Fixture::new(&bouncing("", 0.3, 1.0), merged(burst(1), json!({ "space": "local" })))
        .players([json!({ "position": [0, 1, 0], "scale": [2, 2, 2] })]);
    assert_near(Staged::new(&fixture, ground(1)).positions(90)[0].y, -0.5, 2e-4);
}

#[test]
fn a_rising_platform_carries_its_particles() {
    let lift = animated(ground(2), 0, AnimatedProperty::Translation, 2.0, &[&[0.0; 3], &[0.0, 6.0, 0.0]]);
    let fixture = Fixture::new(&bouncing("p.position = vec3(a, 0.2 + b, c);", 0.0, 0.5), burst(100));
    for [position, velocity] in Staged::new(&fixture, lift).fields(60, ["position", "velocity"]) {
        assert_near(position.y, 3.0, 2e-4);
        assert_close(velocity.xyz(), [0.0, 3.0, 0.0], 0.01);
    }
}

#[test]
fn a_moving_part_cannot_push_a_particle_through_a_wall() {
    let plates = [0.0, 0.5].map(|height| sheet(Vec3::Y * height, Vec3::Z * 4.0, Vec3::X * 4.0, 1));
    let press = animated(parts(plates), 1, AnimatedProperty::Translation, 1.0, &[&[0.0; 3], &[0.0, -2.0, 0.0]]);
    let fixture = Fixture::new(&bouncing("p.position = vec3(a, 0.01 + b * 0.4, c);", 0.2, 0.5), burst(100));
    assert!(Staged::new(&fixture, press).positions(50).iter().all(|position| position.y > 0.0));
}

#[test]
fn a_sample_of_the_distance_field_is_exact() {
    let spawn = "p.position = sample::sample_box(vec3(a, b, c)) * 3.0;
        p.sub_image = vfx_sdf_sample(p.position, vec3(0.0), 0.0, 0.0).distance; p.mesh_scale = vfx_sdf_normal(p.position);";
    let half_size = askew().scale.abs();
    let staged = Staged::new(&Fixture::new(&code(spawn, ""), burst(500)), room(6)).placed(askew());
    for [position, distance, normal] in staged.fields(1, ["position", "sub_image", "mesh_scale"]) {
        let beyond = |point: Vec3| (askew().rotation.inverse() * point).abs() - half_size;
        let to_box = |point: Vec3| beyond(point).max(Vec3::ZERO).length() - beyond(point).max_element().min(0.0);
        assert_near(distance.x, to_box(position.xyz()), 1e-4);
        assert_near(to_box(position.xyz() - normal.xyz() * distance.x), 0.0, 1e-4);
    }
}

#[test]
fn a_swept_sphere_bounces_as_forgeax_defines() {
    let code = sweeping("p.position.y = 0.6; p.velocity = vec3(6.0, -60.0, 0.0);", "", "0.1, 0.5, 0.25");
    let staged = Staged::new(&Fixture::new(&code, burst(1)), ground(3));
    let [position, velocity, status] = staged.fields(1, ["position", "velocity", "sub_image"])[0];
    assert_close(velocity.xyz(), [4.5, 30.0, 0.0], 1e-3);
    assert_close(position.xyz(), [0.0875, 0.35, 0.0], 2e-3);
    assert_eq!(status.x, 1.0);
}

#[test]
fn a_swept_sphere_rolls_along_a_floor_at_full_speed() {
    let spawn = "p.position = vec3(-3.0, 0.1, a); p.velocity.x = 6.0;";
    let staged = Staged::new(&Fixture::new(&sweeping(spawn, GRAVITY, "0.1, 0.0, 0.0"), burst(50)), ground(5));
    for [position, status] in staged.fields(60, ["position", "sub_image"]) {
        assert_close(position.xyz().with_z(0.0), [3.0, 0.1, 0.0], 2e-3);
        assert_eq!(status.x, 1.0);
    }
}

#[test]
fn a_swept_sphere_stays_in_a_room_at_any_speed() {
    for arguments in ["0.0, 0.9, 0.0", "0.05, 0.2, 0.1"] {
        let fixture = Fixture::new(&sweeping(SCATTER, GRAVITY, arguments), burst(300));
        assert_inside_room(Staged::new(&fixture, room(3)).placed(askew()).positions(30), askew());
    }
}

#[test]
fn a_sweep_with_bad_arguments_does_not_move() {
    let fixture =
        Fixture::new(&sweeping("p.velocity.x = 1.0;", "let n = f32(p.id);", "0.1 - n, 1.5 - n, 0.0"), burst(2));
    for [position, status] in Staged::new(&fixture, ground(1)).fields(1, ["position", "sub_image"]) {
        assert_eq!((position.xyz(), status.x), (Vec3::ZERO, 5.0));
    }
}

/// Emits from a turning room and collides with it, with all eight storage buffers bound.
fn everything() -> Staged {
    let spawn = "let point = surface::sample_surface(vec3(a, b, c)); p.position = point.position * 0.9;
        p.velocity = point.velocity + f32(structured_input[0].x); p.lifetime = 0.5;";
    let imports = "#import forgeax_vfx::data::{structured_input, force_fields}\n";
    let code = imports.to_owned() + &bouncing(spawn, 0.5, 0.2).replace(GRAVITY, "vfx_apply_force_fields(ctx, p);");
    let transform = glam::Mat4::from_scale(Vec3::splat(3.0)).to_cols_array();
    let field = json!({ "kind": "sphere", "transform": transform, "strength": -9, "attenuation": 0 });
    let fields = json!({ "schedule": { "rate": 300, "warmupSeconds": 0.1 }, "forceFields": [field] });
    let turning =
        animated(room(2), 1, AnimatedProperty::Rotation, 0.4, &[&[0.0, 0.0, 0.0, 1.0], &[0.6, 0.0, 0.0, 0.8]]);
    Staged::new(&Fixture::new(&code, fields), turning).attached_to("1")
}

#[test]
fn a_seek_gives_the_state_that_playing_gives() {
    let staged = everything();
    let mut played = staged.at(0);
    (1..=70).for_each(|tick| played.seek(tick).unwrap());
    let mut sought = staged.at(150);
    sought.seek(70).unwrap();
    let minimal = play(&MINIMAL_CONTEXT, staged.0, 70);
    let [played, sought, minimal] =
        [played, sought, minimal].map(|mut session| session.timeline_mut().run_mut().state_hash().unwrap());
    assert_eq!([&sought, &minimal], [&played; 2]);
}

#[test]
fn moving_a_model_builds_no_collider_again() {
    let cache = BodyCache::new(CONTEXT.gpu());
    let staged = Staged::new(&Fixture::new(&bouncing("", 0.0, 0.0), burst(1)), ground(1));
    let [before, after] =
        [staged.clone(), staged.placed(askew())].map(|staged| cache.prepare(&staged.0, props_model).unwrap());
    assert!(Arc::ptr_eq(&before.colliders.unwrap(), &after.colliders.unwrap()));
}

#[test]
fn other_colliders_need_nothing_of_the_scene() {
    let update = "collide::collide_plane(p, vec3(0.0, 1.0, 0.0), 0.0, 0.5, 0.0);";
    let compiled = Fixture::new(&module("#import emberscope::{collide, surface}", "", update), burst(1)).compile();
    assert!(BodyCache::new(CONTEXT.gpu()).prepare(&compiled, props_model).unwrap().list.is_empty());
}

#[test]
fn the_portability_check_names_what_forgeax_lacks() {
    let problems = portability_problems(&everything().0.effects[0]);
    for name in ["collide_scene", "sample_surface"] {
        let problem = problems.iter().find(|problem| *problem.message == format!("ForgeaX has no `{name}`"));
        assert!(problem.unwrap().span.as_ref().unwrap().text().ends_with(name));
    }
}
