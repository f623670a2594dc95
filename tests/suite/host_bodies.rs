//! A host's own meshes and distance fields, which effects collide with and emit from.

use emberscope::{
    Body, BodyMesh, DistanceGrid, PlayerId, Spawn,
    glam::{Affine3A, UVec3, Vec3},
};

use crate::{
    bare_host::{FLOAT_REVERSED, Host, in_memory},
    fixture::*,
};

/// A triangle in the plane y = 0 that covers the origin.
fn triangle() -> BodyMesh {
    let positions = vec![Vec3::new(-4.0, 0.0, -4.0), Vec3::new(0.0, 0.0, 8.0), Vec3::new(4.0, 0.0, -4.0)];
    BodyMesh { positions, indices: vec![0, 1, 2], ..BodyMesh::default() }
}

/// Spawns one particle that runs `update`, and then reports its position.
fn reporter(host: &mut Host, update: &str) -> PlayerId {
    let head = "#import emberscope::{collide, surface}\n#import forgeax_vfx::data::gpu_events";
    let update = format!("{update} _ = vfx_emit_event(1u, p.position, 1.0, p.id); p.velocity = vec3(0.0);");
    let effect = host.loaded(in_memory(&Fixture::new(&module(head, "p.position.y = 3.0;", &update), burst(1))));
    host.engine.spawn(effect, Spawn::default()).unwrap()
}

fn position_after_a_tick(host: &mut Host) -> Vec3 {
    host.update(1);
    eventually("the position has arrived", || {
        host.update(0);
        host.engine.take_gpu_events().pop().map(|(_, event)| event.position)
    })
}

const DROP: &str = "p.velocity.y = -600.0; vfx_integrate(ctx, p); collide::collide_scene(p, 0.0, 0.0);";

#[test]
fn a_body_stops_particles_until_it_is_removed() {
    let mut host = Host::new(FLOAT_REVERSED);
    reporter(&mut host, DROP);
    let body =
        host.engine.add_body(&Body::solid(&triangle()).unwrap(), &[Affine3A::from_translation(Vec3::Y)]).unwrap();
    assert_near(position_after_a_tick(&mut host).y, 1.0, 1e-3);
    host.engine.remove_body(body);
    assert_near(position_after_a_tick(&mut host).y, -9.0, 1e-3);
}

#[test]
fn a_distance_grid_is_solid_where_it_is_negative() {
    let (origin, spacing) = (Vec3::splat(-1.55), 0.1);
    let point = |index: u32| origin + UVec3::new(index % 32, index / 32 % 32, index / 1024).as_vec3() * spacing;
    let distances = (0..32 * 32 * 32).map(|index| point(index).distance(Vec3::Y * 0.2) - 1.0).collect();
    let ball = DistanceGrid { origin, spacing, dimensions: UVec3::splat(32), distances }.to_mesh().unwrap();
    let mut host = Host::new(FLOAT_REVERSED);
    reporter(&mut host, DROP);
    host.engine.add_body(&Body::solid(&ball).unwrap(), &[Affine3A::IDENTITY]).unwrap();
    assert_near(position_after_a_tick(&mut host).y, 1.2, 0.01);
}

#[test]
fn a_player_emits_from_a_body_as_the_host_poses_it() {
    let mut host = Host::new(FLOAT_REVERSED);
    let player = reporter(&mut host, "p.position = surface::sample_surface(vec3(0.5)).position;");
    assert_eq!(position_after_a_tick(&mut host), Vec3::ZERO);
    let skinned = BodyMesh { joints: vec![[0, 1, 0, 0]; 3], weights: vec![[0.5, 0.5, 0.0, 0.0]; 3], ..triangle() };
    let body = host.engine.add_body(&Body::surface(&skinned).unwrap(), &[Affine3A::IDENTITY; 2]).unwrap();
    host.engine.set_surface(player, body).unwrap();
    host.engine.set_body_pose(body, &[Affine3A::IDENTITY, Affine3A::from_translation(Vec3::Y * 4.0)]).unwrap();
    assert_near(position_after_a_tick(&mut host).y, 2.0, 1e-5);
}

#[test]
fn a_malformed_body_is_refused() {
    assert!(Body::solid(&BodyMesh { indices: vec![0, 1, 3], ..triangle() }).is_err());
    assert!(Body::solid(&BodyMesh { normals: vec![Vec3::Y], ..triangle() }).is_err());
    assert!(Body::solid(&BodyMesh { positions: vec![Vec3::NAN; 3], ..triangle() }).is_err());
    let grid = DistanceGrid { origin: Vec3::ZERO, spacing: 1.0, dimensions: UVec3::splat(2), distances: vec![0.0; 7] };
    assert!(grid.to_mesh().is_err());
    assert!(Host::new(FLOAT_REVERSED).engine.add_body(&Body::solid(&triangle()).unwrap(), &[]).is_err());
}
