//! What the library's blocks and curves do to particles.

use glam::{Quat, Vec3, Vec4, Vec4Swizzles};
use serde_json::json;

use super::{kit::*, stack_kit::*};
use crate::{
    edit::stack::{Catalog, ColorKey, CurveKey, Driver, Tangent, Value, curve_at, gradient_at},
    engine::runtime::TickRate,
    project::{Folder, Project, export_pack},
    session::Session,
    tools::analysis::analyze,
};

/// A burst that lives long, leaves a ring, and moves.
fn moving_with(blocks: &[&str]) -> String {
    let text =
        with_blocks(BARE, &["spawn_in_torus", "launch_in_cone", "set_lifetime", "place_in_world", "vfx_integrate"]);
    with_blocks(&with_input(&text, "set_lifetime", "lifetime", Value::Constant(vec![9.0])), blocks)
}

#[test]
fn forces_follow_the_player_alike_in_both_spaces() {
    check_following(moving_with(&[
        "push",
        "drag",
        "vortex",
        "attract",
        "orbit",
        "drift",
        "limit_speed",
        "kill_in_box",
    ]));
}

#[test]
fn a_ring_swirls_with_half_of_its_sprites_mirrored() {
    let text = with_blocks(BARE, &["spawn_on_arc", "launch_around", "set_size", "mirror_randomly", "spin_about"]);
    let particles = &Fixture::new(&text, burst(100)).at(30).particles().unwrap()[0];
    for (position, velocity) in particles.field("position").iter().zip(particles.field("velocity")) {
        assert_close(velocity.xyz(), position.xyz().cross(Vec3::Y), 1e-4);
    }
    let mirrored = particles.field("sprite_size").iter().filter(|size| size.x == -size.y).count();
    assert!((35..65).contains(&mirrored), "{mirrored}");
    assert_close(
        Quat::from_vec4(particles.field("mesh_orientation")[0]) * Vec3::X,
        Vec3::new(0.707, 0.0, -0.707),
        0.03,
    );
}

/// No force acts here, because whether a slow particle under a pull bounces depends on its speed in the world.
#[test]
fn colliders_follow_the_player_alike_in_both_spaces() {
    let text = moving_with(&["launch_outward", "bounce_on_plane", "bounce_on_sphere"]);
    check_following(with_input(&text, "launch_outward", "speed", Value::Constant(vec![-2.0])));
}

/// Checks that a player that is moved, turned and scaled has the particles of one that is not.
fn check_following(text: String) {
    let (position, rotation) = (Vec3::new(3.0, 1.0, -2.0), Quat::from_rotation_x(1.0));
    let placed = json!({ "position": position.to_array(), "rotation": rotation.to_array(), "scale": 2, "seed": 1 });
    let fixture =
        Fixture::new(&text, burst(20)).emitter("local", &text, merged(burst(20), json!({ "space": "local" })));
    let particles = fixture.players([json!({ "seed": 1 }), placed]).at(30).particles().unwrap();
    let [plain, _, world, local] = [0, 1, 2, 3].map(|index| particles[index].field("position"));
    assert_eq!([world.len(), local.len()], [plain.len(); 2]);
    assert!(plain.len() > 10);
    for ((plain, world), local) in plain.iter().zip(world).zip(local) {
        assert_close(local.xyz(), plain.xyz(), 2e-3);
        assert_close(world.xyz(), position + rotation * plain.xyz() * 2.0, 5e-3);
    }
}

#[test]
fn gravity_keeps_to_the_worlds_floor_in_both_spaces() {
    let text = with_input(
        &moving_with(&["gravity", "bounce_on_floor"]),
        "bounce_on_floor",
        "bounce",
        Value::Constant(vec![0.0]),
    );
    let (position, rotation) = (Vec3::new(0.0, 3.0, 0.0), Quat::from_rotation_z(2.0));
    let placed = json!({ "position": position.to_array(), "rotation": rotation.to_array(), "scale": 2 });
    let fixture = Fixture::new(&text, burst(8)).emitter("local", &text, merged(burst(8), json!({ "space": "local" })));
    let particles = fixture.players([placed]).at(90).particles().unwrap();
    for (world, local) in particles[0].field("position").iter().zip(particles[1].field("position")) {
        assert_near(world.y, 0.02, 1e-4);
        assert_close(position + rotation * local.xyz() * 2.0, world.xyz(), 1e-2);
    }
}

#[test]
fn no_force_depends_on_the_tick_rate() {
    let forces = Catalog::library().blocks.iter().filter(|block| block.group == "Forces").map(|block| &*block.function);
    let fixture = Fixture::new(&moving_with(&forces.chain(["spin"]).collect::<Vec<_>>()), burst(8));
    let [slow, fast] = [120, 240].map(|hz| {
        let prepared = CONTEXT.prepare(fixture.compile()).unwrap();
        let mut session = Session::open(&CONTEXT, prepared, TickRate::new(hz.into())).unwrap();
        session.seek(hz / 2).unwrap();
        let particles = &session.particles().unwrap()[0];
        [particles.field("position"), particles.field("sprite_rotation")].concat()
    });
    slow.iter().zip(fast).for_each(|(slow, fast)| assert_close(slow.xyz(), fast.xyz(), 0.03));
}

#[test]
fn the_editor_draws_the_curves_that_particles_follow() {
    let tangents =
        [Tangent::Linear, Tangent::Smooth { slope: 3.0 }, Tangent::Broken { slope_in: -5.0, slope_out: 9.0 }];
    let driver = Driver::Code("f32(ctx.particleId) / 100.0".to_owned());
    for count in [2, 8, 9, 32] {
        let times = (0..count).map(|index| (0.125 + 0.75 * index as f64 / count as f64, index));
        let curve = times.clone().map(|(time, index)| CurveKey {
            time,
            value: (index * index % 5) as f64,
            tangent: tangents[index % 3],
        });
        let gradient =
            times.map(|(time, index)| ColorKey { time, color: [(index % 2) as f64, (index % 3) as f64, 0.5, time] });
        let (curve, gradient): (Vec<_>, Vec<_>) = (curve.collect(), gradient.collect());
        let text = with_blocks(BARE, &["set_size", "set_color"]);
        let size = Value::Curve { vector: Vec::new(), driver: driver.clone(), keys: curve.clone() };
        let color = Value::Gradient { driver: driver.clone(), keys: gradient.clone() };
        let text = with_input(&with_input(&text, "set_size", "size", size), "set_color", "color", color);
        let particles = &Fixture::new(&text, burst(101)).at(1).particles().unwrap()[0];
        for ((size, color), id) in particles.field("sprite_size").iter().zip(particles.field("color")).zip(0..) {
            let t = f64::from(id) / 100.0;
            assert_near(size.x, curve_at(&curve, t) as f32, 2e-3);
            assert!(color.abs_diff_eq(Vec4::from_array(gradient_at(&gradient, t).map(|part| part as f32)), 2e-3));
        }
    }
}

#[test]
fn a_hit_raises_one_event_before_it_kills() {
    let text = moving_with(&["gravity", "kill_on_hit", "event_on_hit"]);
    let events = json!({
        "channels": [{ "id": "hit", "capacity": 64, "overflow": "drop-newest" }],
        "events": [{ "id": "splash", "channel": "hit", "subEmitter": "child", "fanOut": 1, "recursionDepth": 1 }],
    });
    let fixture = Fixture::new(&text, merged(burst(10), events)).emitter("child", &spawning(""), json!({}));
    let session = fixture.players([json!({ "position": [0, 1, 0] })]).at(90);
    assert_eq!([0, 1].map(|emitter| session.counters()[0][emitter].alive), [0, 10]);
}

#[test]
fn no_shape_has_a_finding_in_the_lab() {
    // The figure is not on this stage.
    let shapes = Catalog::library().blocks.iter().filter(|block| block.function.starts_with("spawn_"));
    let mut modules = shapes
        .filter(|block| block.function != "spawn_on_surface")
        .map(|block| (&block.function, with_blocks(BARE, &[&block.function, "set_size", "place_in_world"])));
    let first = Fixture::new(&modules.next().unwrap().1, rate(100.0));
    let fixture = modules.fold(first, |fixture, (id, text)| fixture.emitter(id, &text, rate(100.0)));
    let report = analyze(&fixture.at(1).scene_snapshot(), || true).unwrap();
    assert_eq!(report.open_findings().map(|finding| finding.to_string()).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_block_exports_to_a_pack_that_cooks() {
    let functions: Vec<_> = Catalog::library().blocks.iter().map(|block| &*block.function).collect();
    let compiled = Fixture::new(&with_blocks(BARE, &functions), burst(1)).compile();
    let folder = tempfile::tempdir().unwrap();
    export_pack(&compiled, &compiled.effects[0], &folder.path().join("out.pack.json"), &Default::default()).unwrap();
    let problems = Project::new(Folder::on_disk(folder.path()), None).check(true);
    problems.iter().for_each(|problem| assert!(!problem.is_error(), "{problem}"));
    let exported = read(&std::fs::read_to_string(folder.path().join("out.e.vfx.wgsl")).unwrap());
    assert!(exported.all_entries().filter(|entry| entry.call.is_some()).count() > functions.len() * 3 / 4);
}
