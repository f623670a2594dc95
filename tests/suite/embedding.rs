//! The engine inside a bare host.

use std::path::Path;

use emberscope::{
    Engine, Lights, PointLight, Preview, Settings, Spawn, TargetFormats, Transform, View, WorldBounds,
    glam::{
        Mat4, Vec3,
        camera::{lh, rh},
    },
    wgpu::TextureFormat,
};
use serde_json::json;

use crate::{bare_host::*, fixture::*, players::with_player_mesh, shell::Shell};

fn previewed_hash(scene: &Path, tick: u32) -> String {
    let mut preview = Preview::open(scene).unwrap();
    preview.seek(tick).unwrap();
    preview.snapshot().unwrap()["stateHash"].as_str().unwrap().to_owned()
}

/// The pixel on the picture's middle row that shows a point with this x and z.
fn pixel_at(x: f32, z: f32) -> usize {
    let column = (0.5 + 0.5 * x / ((5.0 - z) * 22.5_f32.to_radians().tan())) * SIDE as f32;
    (SIDE / 2 * SIDE + column as u32) as usize
}

/// Plays one tick of a fixture in a host of these formats, and returns the red of its picture with a wall.
fn red_on_wall(formats: TargetFormats, fixture: &Fixture) -> Vec<f32> {
    let mut host = Host::new(formats);
    let effect = host.loaded(in_memory(fixture));
    host.engine.spawn(effect, Spawn::default()).unwrap();
    host.play(1);
    host.red(true, Lights::default())
}

#[test]
fn an_orthographic_view_shows_near_particles_as_large_as_far_ones() {
    let spawn = "p.position = vec3(n * 1.25 - 1.25, 0.0, 7.0 - n * 5.0); p.sprite_size = vec2(0.25);";
    let fixture = Fixture::new(&spawning(spawn), burst(3));
    let mirrored = Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0));
    // The near plane is behind the camera, and so is the first particle. The wall hides the third.
    let cases = [
        (SRGB_STANDARD, Mat4::IDENTITY, rh::proj::directx::orthographic(-2.0, 2.0, -2.0, 2.0, -10.0, 50.0)),
        (FLOAT_REVERSED, Mat4::IDENTITY, rh::proj::directx::orthographic(-2.0, 2.0, -2.0, 2.0, 50.0, -10.0)),
        (FLOAT_REVERSED, mirrored, lh::proj::directx::orthographic(-2.0, 2.0, -2.0, 2.0, 50.0, -10.0)),
    ];
    for (formats, turn, clip_from_view) in cases {
        let mut host = Host::new(formats);
        host.view = View { view_from_world: turn * host.view.view_from_world, clip_from_view };
        let effect = host.loaded(in_memory(&fixture));
        host.engine.spawn(effect, Spawn::default()).unwrap();
        host.play(1);
        let red = host.red(true, Lights::default());
        let lit = (0..SIDE).filter(|column| red[(SIDE / 2 * SIDE + column) as usize] > 0.5);
        assert_eq!(Vec::from_iter(lit), Vec::from_iter((8..16).chain(28..36)));
    }
}

#[test]
fn a_forward_host_gets_lit_decals() {
    let spawn = "p.sprite_size = vec2(0.5); p.position = vec3(n * 2.0 - 1.0, 0.0, n); p.mesh_orientation = normalize(vec4(1.0, 0.0, 0.0, 1.0));";
    let fixture = Fixture::new(&spawning(spawn), drawn(2, billboard(json!({ "material": "m", "blend": "alpha" }))))
        .material("m", json!({ "decal": true, "falloff": false }));
    for formats in [SRGB_STANDARD, FLOAT_REVERSED] {
        let red = red_on_wall(formats, &fixture);
        assert!((0.05..0.95).contains(&red[pixel_at(-1.0, 0.0)]), "{}", red[pixel_at(-1.0, 0.0)]);
        assert_eq!(red[pixel_at(1.0, 0.0)], 0.0, "the second decal's box does not reach the wall");
    }
}

#[test]
fn a_host_gets_its_picture_bent() {
    let mut leaning_right = std::io::Cursor::new(Vec::new());
    let normal = image::RgbImage::from_pixel(2, 2, image::Rgb([230, 128, 204]));
    normal.write_to(&mut leaning_right, image::ImageFormat::Png).unwrap();
    let fixture = Fixture::new(&spawning("p.sprite_size = vec2(0.2); p.position.z = 1.0;"), burst(1))
        .emitter(
            "haze",
            &spawning("p.sprite_size = vec2(3.0); p.position.z = 2.0;"),
            drawn(1, billboard(json!({ "material": "m" }))),
        )
        .material("m", json!({ "distortion": { "strength": 0.5 }, "normalMap": "n.png", "falloff": false }))
        .file("n.png", leaning_right.into_inner());
    for formats in [SRGB_STANDARD, FLOAT_REVERSED] {
        let red = red_on_wall(formats, &fixture);
        assert_near(red[pixel_at(-0.4, 2.0)], 1.0, 0.01);
        assert_eq!(red[pixel_at(0.0, 2.0)], 0.0);
    }
}

#[test]
fn a_bare_host_gets_the_state_hash_of_a_preview() {
    let shell = Shell::with(&busy(0.1).players([json!({ "seed": 7, "position": [1, 0, 0] })]).inputs(json!([])));
    shell.run("cook fx.vfx.json -o fx.vfxprogram", 0);
    let expected = previewed_hash(&shell.path("test.scene.json"), 45);
    for file in ["fx.vfx.json", "fx.vfxprogram"] {
        let mut host = Host::new(SRGB_STANDARD);
        let effect = host.loaded(shell.path(file));
        let player = host.engine.spawn(effect, Spawn { seed: Some(7), ..Spawn::at(Vec3::X) }).unwrap();
        // Several updates may share an encoder, and a frame may have any number of ticks.
        let view = host.view;
        host.record(|engine, recorder| {
            [3.0, 0.0, 8.0, 4.0].map(|ticks| engine.update(recorder, ticks * TICK, &view).unwrap())
        });
        host.play(30);
        assert_eq!(host.state_hash(), expected, "{file}");
        assert!(host.engine.counters(player)[1].alive > 0);
        assert_eq!(host.engine.inspect_players()[0]["emitters"][1]["id"], "child");
    }
}

#[test]
fn a_changing_set_of_players_is_captured_in_a_repro_that_replays() {
    let (shell, mut host) = (Shell::with(&busy(0.1)), Host::new(FLOAT_REVERSED));
    let (own, preset) = (host.loaded(shell.path("fx.vfx.json")), host.loaded("preset:impact-sparks"));
    let mut players = Vec::new();
    for frame in 0..40_u16 {
        let place = Vec3::new(f32::from(frame) * 0.05, 0.0, 0.0);
        // The pools grow under living players, and later ones take over segments that have been used.
        if frame % 4 == 0 {
            players.push(host.engine.spawn(if frame == 28 { preset } else { own }, Spawn::at(-place)).unwrap());
        }
        match frame {
            10 => host.engine.set_parameter(players[1], "lift", &[0.3]).unwrap(),
            17 | 23 => host.engine.despawn(players[usize::from(frame == 23) * 2]),
            26 => host.engine.stop(players[3]),
            30 => host.engine.restart(players[4]),
            31 => host.engine.teleport(players[3], Spawn::at(Vec3::Y).transform).unwrap(),
            33 => host.engine.set_time_scale(players[5], 0.5).unwrap(),
            38 => host.engine.signal(players[1], "hit", place, 2.0).unwrap(),
            _ => {}
        }
        host.engine
            .set_transform(players[players.len() / 2], Transform { position: place, ..Transform::IDENTITY })
            .unwrap();
        // The camera turns away for a while, which restarts the emitters that are culled.
        host.view.view_from_world =
            Mat4::from_translation(Vec3::Z * if (12..16).contains(&frame) { 60.0 } else { -5.0 });
        host.update([1, 2, 0, 3][usize::from(frame % 4)]);
    }
    let folder = shell.path("repros");
    let path =
        arrived(host.record(|engine, recorder| engine.capture_repro(recorder, &folder, "from the game")).unwrap());
    let replayed = shell.json(&format!("replay repros/{}", path.file_name().unwrap().display()), 0);
    assert_eq!(replayed["stateHash"], host.state_hash());
    assert_eq!(replayed["players"].as_array().unwrap().len(), 8);
    assert!(host.engine.take_problems().is_empty());

    shell.run(&format!("unpack repros/{} out", path.file_name().unwrap().display()), 0);
    assert_eq!(shell.read("out/e.vfx.wgsl"), shell.read("e.vfx.wgsl"));
    assert_eq!(
        replayed["stateHash"],
        previewed_hash(&shell.path("out/repro.scene.json"), replayed["tick"].as_u64().unwrap() as u32)
    );
}

#[test]
fn every_kind_of_target_shows_particles_alike() {
    // Sprites behind, just in front of and well in front of the wall, and a lit cube that hides a fourth.
    let sprites = "p.position = array(vec3(-1.5, 0.0, -1.0), vec3(-0.5, 0.0, 0.25), vec3(0.4, 0.0, 1.0), vec3(1.4, 0.0, 0.3))[ctx.particleId];
        p.sprite_size = vec2(0.25); p.color = vec4(0.5, 0.0, 0.0, 1.0);";
    let cube = json!({ "kind": "mesh", "mesh": "builtin:cube", "material": "builtin:flat" });
    let fixture =
        Fixture::new(&spawning(sprites), drawn(4, billboard(json!({ "softParticle": { "fadeDistance": 0.5 } }))))
            .emitter("cube", &spawning("p.position = vec3(1.2, 0.0, 1.0); p.mesh_scale = vec3(0.5);"), drawn(1, cube));
    let dark =
        Lights { sun: Vec3::ZERO, zenith: Vec3::ZERO, horizon: Vec3::ZERO, ground: Vec3::ZERO, ..Lights::default() };
    let lamp = [PointLight { position: Vec3::new(1.2, 0.0, 3.0), radius: 0.1, color: Vec3::splat(4.0), range: 20.0 }];
    let places = [pixel_at(-1.5, -1.0), pixel_at(-0.5, 0.25), pixel_at(0.4, 1.0), pixel_at(1.4, 0.3)];
    let mut lit_cubes = Vec::new();
    for formats in [SRGB_STANDARD, FLOAT_REVERSED, TargetFormats { sample_count: 4, ..SRGB_STANDARD }] {
        let mut host = Host::new(formats);
        let effect = host.loaded(in_memory(&fixture));
        host.engine.spawn(effect, Spawn::default()).unwrap();
        host.play(1);
        // Multisampled depth cannot be read, so nothing fades against it.
        let faded = if formats.sample_count == 1 { 0.25 } else { 0.5 };
        for (has_wall, expected) in [(false, [0.5, 0.5, 0.5, 0.0]), (true, [0.0, faded, 0.5, 0.0])] {
            let red = host.red(has_wall, dark);
            let found = places.map(|pixel| red[pixel]);
            assert!(
                found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 0.01),
                "{found:?} in {formats:?}"
            );
        }
        lit_cubes.push(host.red(true, Lights { point_lights: &lamp, ..dark })[places[3]]);
    }
    assert!(lit_cubes[0] > 0.1 && lit_cubes.iter().all(|red| (red - lit_cubes[0]).abs() < 0.02), "{lit_cubes:?}");
}

#[test]
fn an_off_centre_projection_moves_sprites_as_it_moves_the_scene() {
    let mut host = Host::new(SRGB_STANDARD);
    let effect = host.loaded(in_memory(&Fixture::new(&spawning("p.sprite_size = vec2(0.2);"), burst(1))));
    host.engine.spawn(effect, Spawn::default()).unwrap();
    host.play(1);
    host.view.clip_from_view = Mat4::from_translation(Vec3::new(0.5, 0.25, 0.0)) * host.view.clip_from_view;
    let red = host.red(false, Lights::default());
    assert_eq!([red[pixel_at(0.0, 0.0)], red[(SIDE * 3 / 8 * SIDE + SIDE * 3 / 4) as usize]], [0.0, 1.0]);
}

#[test]
fn a_player_goes_when_its_last_descendant_has_died() {
    let events = json!({
        "channels": [{ "id": "hit", "capacity": 4, "overflow": "drop-newest" }],
        "events": [{ "id": "split", "channel": "hit", "subEmitter": "child", "fanOut": 1, "recursionDepth": 1 }],
    });
    let parent = module(
        "#import emberscope::events::emit_event",
        "",
        "if ctx.tick == 5u { emit_event(0u, p.position, 1.0); p.alive = 0u; }",
    );
    let fixture =
        Fixture::new(&parent, merged(burst(1), events)).emitter("child", &spawning("p.lifetime = 0.2;"), json!({}));
    let mut host = Host::new(SRGB_STANDARD);
    // These two wait for their effect to load.
    let effect = host.engine.load(in_memory(&fixture));
    let players = [true, false].map(|despawns_when_finished| {
        host.engine.spawn(effect, Spawn { despawns_when_finished, ..Spawn::default() }).unwrap()
    });
    host.loaded("preset:empty");
    host.play(16);
    assert_eq!((host.engine.players().count(), host.engine.counters(players[0])[1].alive), (2, 1));
    host.play(8);
    assert_eq!(Vec::from_iter(host.engine.players()), [players[1]]);
}

#[test]
fn a_game_plays_the_last_good_save() {
    let code = |red: f32| {
        module(
            "struct VfxParameters { gain: f32 }",
            "p.sprite_size = vec2(9.0);",
            &format!("p.color.r = {red:?} * forgeax_vfx_parameters.gain;"),
        )
    };
    let (shell, mut host) = (Shell::with(&Fixture::new(&code(0.25), burst(1))), Host::new(FLOAT_REVERSED));
    host.engine.enable_hot_reload();
    let other = host.loaded("preset:empty");
    let effect = host.loaded(shell.path("fx.vfx.json"));
    let player = host.engine.spawn(effect, Spawn::default()).unwrap();
    host.engine.set_parameter(player, "gain", &[2.0]).unwrap();
    host.play(1);
    // The pools of the effect that plays move up.
    host.engine.unload(other);
    let mut until_red = |red: f32, problems: usize| {
        let mut found = 0;
        eventually("the save shows", || {
            host.play(1);
            found += host.engine.take_problems().len();
            (found >= problems && host.red(false, Lights::default())[0] == red).then_some(())
        });
    };
    until_red(0.5, 0);
    shell.write("e.vfx.wgsl", "fn {");
    until_red(0.5, 1);
    shell.write("e.vfx.wgsl", code(3.0));
    until_red(6.0, 0);
}

#[test]
fn an_effect_that_does_not_fit_the_device_stops_no_other() {
    let huge = Fixture::new(&spawning(""), merged(burst(16_000_000), json!({ "capacity": 16_000_000 })));
    let mut host = Host::new(SRGB_STANDARD);
    let effects = [host.loaded(in_memory(&huge)), host.loaded(in_memory(&runner()))];
    let [_, small] = effects.map(|effect| host.engine.spawn(effect, Spawn::default()).unwrap());
    host.play(3);
    assert_eq!(Vec::from_iter(host.engine.take_problems()[0].codes()), ["vfx-limit-exceeded"]);
    assert_eq!((Vec::from_iter(host.engine.players()), host.engine.counters(small)[0].alive), (vec![small], 1));
}

#[test]
fn a_hosts_mistakes_are_errors() {
    let code = |error: emberscope::Error| error.codes().collect::<String>();
    let linear = Settings::new(TargetFormats { color: TextureFormat::Rgba8Unorm, ..SRGB_STANDARD });
    assert_eq!(Engine::new(&DEVICE.0, &DEVICE.1, linear).err().map(code).unwrap(), "vfx-host-invalid");

    let mut host = Host::new(SRGB_STANDARD);
    let (missing, effect) = (host.loaded("preset:missing"), host.loaded(in_memory(&runner())));
    assert_eq!(code(host.engine.spawn(missing, Spawn::default()).unwrap_err()), "vfx-effect-unavailable");
    assert_eq!(code(host.engine.spawn(effect, Spawn::at(Vec3::NAN)).unwrap_err()), "vfx-host-invalid");
    let player = host.engine.spawn(effect, Spawn::default()).unwrap();
    assert_eq!(code(host.engine.set_parameter(player, "gain", &[1.0]).unwrap_err()), "vfx-value-unknown-field");
    assert_eq!(code(host.engine.signal(player, "hit", Vec3::ZERO, 1.0).unwrap_err()), "vfx-channel-invalid");
    for clip_from_view in [Mat4::ZERO, Mat4::NAN, Host::new(FLOAT_REVERSED).view.clip_from_view] {
        let view = View { clip_from_view, ..host.view };
        assert_eq!(
            code(host.record(|engine, recorder| engine.update(recorder, TICK, &view)).unwrap_err()),
            "vfx-host-invalid"
        );
    }
}

#[test]
fn the_example_games_effect_plays() {
    let mut preview =
        emberscope::Preview::open(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/sparks.vfx.json")).unwrap();
    preview.seek(10).unwrap();
    assert_eq!(preview.alive(), 600);
}

#[test]
fn a_host_exchanges_data_with_the_hooks_of_each_player() {
    let head = "#import forgeax_vfx::data::{structured_input, gpu_events}";
    let update = "p.position = vec3(f32(structured_input[0].x), vfx_parameters().lift, ctx.world_time);
        _ = vfx_emit_event(1u, p.position, 1.0, p.id);";
    let fixture = Fixture::new(&module(head, "", update), burst(2)).parameters(json!({ "lift": { "type": "f32" } }));
    let (shell, mut host) = (Shell::with(&fixture), Host::new(FLOAT_REVERSED));
    let effect = host.loaded(shell.path("fx.vfx.json"));
    host.play(5);
    let first = host.engine.spawn(effect, Spawn::default()).unwrap();
    host.engine.set_structured_input(first, &[[7, 0, 0, 0]]).unwrap();
    host.update(1);
    let second = host.engine.spawn(effect, Spawn::default()).unwrap();
    host.engine.set_parameters(second, r#"{"lift": 3}"#).unwrap();
    assert!(host.engine.set_parameters(second, r#"{"lfit": 4}"#).is_err());
    assert!(host.engine.set_structured_input(second, &vec![[0; 4]; 4097]).is_err());
    host.update(2);

    let mut events = Vec::new();
    eventually("the events have arrived", || {
        host.update(0);
        events.extend(host.engine.take_gpu_events());
        (events.len() >= 10).then_some(())
    });
    let ticks = [(5, first), (6, first), (6, second), (7, first), (7, second)];
    let expected = ticks.into_iter().flat_map(|(tick, player): (u16, _)| {
        let [x, y] = if player == first { [7.0, 0.0] } else { [0.0, 3.0] };
        [0, 1].map(|id| (player, id, Vec3::new(x, y, f32::from(tick + 1) / 60.0)))
    });
    let received = events.iter().map(|(player, event)| (*player, event.particle_id, event.position));
    assert_eq!(Vec::from_iter(received), Vec::from_iter(expected));

    let folder = shell.path("repros");
    let path = arrived(host.record(|engine, recorder| engine.capture_repro(recorder, &folder, "")).unwrap());
    let replayed = shell.json(&format!("replay repros/{}", path.file_name().unwrap().display()), 0);
    assert_eq!(replayed["stateHash"], host.state_hash());
}

#[test]
fn a_games_meshes_reach_its_repro_from_any_root() {
    let (shells, mut host) = ([(); 2].map(|()| Shell::with(&with_player_mesh())), Host::new(FLOAT_REVERSED));
    for shell in &shells {
        let effect = host.engine.load_with_mesh(shell.path("fx.vfx.json"), "art/wedge.obj");
        host.wait_for(effect);
        host.engine.spawn(effect, Spawn::default()).unwrap();
    }
    host.play(3);
    assert!(host.engine.take_problems().is_empty());
    let folder = shells[0].path("repros");
    let path = arrived(host.record(|engine, recorder| engine.capture_repro(recorder, &folder, "")).unwrap());
    let (_, messages) = shells[0].run(&format!("replay repros/{}", path.file_name().unwrap().display()), 0);
    assert!(!messages.contains("stands in"), "{messages}");
}

#[test]
fn a_games_world_bounds_cull_its_player() {
    let (shell, mut host) = (Shell::with(&with_player_mesh()), Host::new(FLOAT_REVERSED));
    let effect = host.loaded(shell.path("fx.vfx.json"));
    let player = host.engine.spawn(effect, Spawn::default()).unwrap();
    let behind = WorldBounds { min: Vec3::splat(9.0), max: Vec3::splat(10.0) };
    assert!(host.engine.set_world_bounds(player, Some(WorldBounds { min: behind.max, max: behind.min })).is_err());
    let steps = [Some(behind), None].map(|bounds| {
        host.engine.set_world_bounds(player, bounds).unwrap();
        host.play(2);
        host.engine.inspect_players()[0]["emitters"][0]["phaseTick"].clone()
    });
    assert_eq!(steps, [json!(null), json!(1)]);
}

#[test]
fn a_player_that_is_spawned_ahead_waits_for_its_restart() {
    let (shell, mut host) = (Shell::with(&runner()), Host::new(FLOAT_REVERSED));
    let effect = host.loaded(shell.path("fx.vfx.json"));
    let player = host.engine.spawn(effect, Spawn { is_playing: false, ..Spawn::default() }).unwrap();
    host.play(6);
    assert_eq!(host.engine.counters(player)[0].spawned, 0);
    host.engine.restart(player);
    host.play(4);
    assert_eq!(host.engine.counters(player)[0].spawned, 1);
}

#[test]
fn a_games_teleport_leaves_nothing_on_the_way() {
    let code =
        module("#import emberscope::player::place_in_world", "p.sprite_size = vec2(0.2); place_in_world(ctx, p);", "");
    let mut host = Host::new(FLOAT_REVERSED);
    let effect = host.loaded(in_memory(&Fixture::new(&code, rate(600.0))));
    let player = host.engine.spawn(effect, Spawn::at(Vec3::NEG_X)).unwrap();
    host.update(2);
    host.engine.teleport(player, Spawn::at(Vec3::X).transform).unwrap();
    host.update(3);
    let red = host.red(false, Lights::default());
    assert_eq!([-1.0, -0.33, 0.0, 0.33, 1.0].map(|x| red[pixel_at(x, 0.0)] > 0.1), [true, false, false, false, true]);
}
