//! A picture of each renderer, checked against the geometry that it must have.

use glam::{UVec2, Vec3};
use serde_json::{Value, json};

use super::kit::*;

fn strip(kind: &str, more: Value) -> Value {
    let kind_fields = match kind {
        "ribbon" => json!({ "stripKey": "alive-index" }),
        "trail" => json!({ "historyLength": 31 }),
        _ => json!({ "endpointField": "velocity" }),
    };
    merged(
        merged(json!({ "kind": kind, "material": "builtin:flat", "capacity": 500, "width": 0.1 }), kind_fields),
        more,
    )
}

fn mesh(more: Value) -> Value {
    merged(json!({ "kind": "mesh", "mesh": "builtin:cube", "lighting": "unlit" }), more)
}

#[track_caller]
fn assert_area(light: &Light, square_units: f32) {
    assert_near(light.lit().len() as f32 / PIXELS_PER_UNIT.powi(2), square_units, square_units * 0.12);
}

#[test]
fn a_turned_billboard_keeps_its_size() {
    let code = spawning("p.sprite_size = vec2(0.8, 0.2); p.sprite_rotation = 0.7853982;");
    let turned = Fixture::new(&code, burst(1)).light(1);
    assert_area(&turned, 1.6 * 0.4);
    assert!(turned.is_lit(0.5, 0.5) && !turned.is_lit(0.5, -0.5));
}

#[test]
fn a_soft_billboard_fades_around_its_pivot() {
    let soft = billboard(json!({ "material": "builtin:soft", "pivot": [0.5, 0] }));
    let moved = Fixture::new(&spawning("p.sprite_size = vec2(1.0);"), drawn(1, soft)).light(1);
    [(1.0, 1.0), (1.4, 1.0), (1.725, 0.5), (-0.1, 0.0)]
        .into_iter()
        .for_each(|(x, alpha)| assert_near(moved.at(x, 0.0).x, alpha, 0.05));
}

#[test]
fn a_cutout_billboard_ends_where_its_alpha_is_half() {
    let cutout = billboard(json!({ "material": "builtin:soft", "blend": "opaque-cutout" }));
    assert_area(
        &Fixture::new(&spawning("p.sprite_size = vec2(1.0);"), drawn(1, cutout)).light(1),
        std::f32::consts::PI * 0.725 * 0.725,
    );
}

#[test]
fn a_soft_particle_fades_in_world_units() {
    let scene = json!({ "stage": "studio", "camera": { "position": [0, 5, 0], "target": [0, 0, 0] } });
    let soft = billboard(json!({ "softParticle": { "fadeDistance": 2 } }));
    let fixture =
        Fixture::new(&spawning("p.position.y = 0.5; p.sprite_size = vec2(1.0);"), drawn(1, soft)).scene(scene);
    assert_near((fixture.light(1).at(0.0, 0.0) - fixture.light(0).at(0.0, 0.0)).x, 0.25, 0.01);
}

#[test]
fn a_hook_that_takes_derivatives_is_drawn_as_quads() {
    // A derivative, though it adds nothing, keeps a hook on the rasteriser.
    let hook = |zero| {
        format!(
            "#import emberscope::material::VfxFragment\nfn vfx_fragment(in: VfxFragment) -> vec4f {{ return in.color + {zero}; }}"
        )
    };
    let code = spawning(
        "p.position = vec3(a, b, c) * 5.0 - 2.5; p.sprite_size = vec2(0.3, 0.1) * d * d * d; p.sprite_rotation = n; p.color = vec4(a, b, c, d);",
    );
    let [splatted, rasterised] = ["0.0", "min(abs(dpdx(in.uv.x)), 0.0)"].map(|zero| {
        let fixture = Fixture::new(&code, drawn(5000, billboard(json!({ "material": "m" }))))
            .scene(json!({ "stage": "studio", "floorHeight": -1 }));
        let mut session = fixture.material("m", json!({ "hook": "h.wgsl" })).file("h.wgsl", hook(zero)).at(1);
        let (light, passes) = Light::with_passes(&mut session, SIZE);
        (light, passes.iter().any(|pass| pass == "tiles"))
    });
    assert_eq!((splatted.1, rasterised.1), (true, false));
    splatted.0.pixels.iter().zip(&rasterised.0.pixels).for_each(|(one, other)| assert_close(*one, *other, 0.02));
}

/// The light of 20,000 additive particles in one place.
fn pile(color: &str) -> Vec3 {
    Fixture::new(&spawning(&format!("p.color = vec4({color}, 1.0);")), burst(20_000)).light(1).at(0.0, 0.0)
}

#[test]
fn sums_of_light_saturate() {
    assert_close(pile("60000.0, 1.0, 0.0") / 1e4, [6.5504, 2.0, 0.0], 0.01);
}

#[test]
fn faint_particles_add_up() {
    assert_near(pile("vec3(0.000005)").x, 0.1, 0.005);
}

#[test]
fn a_particle_that_is_not_finite_is_not_drawn() {
    let nan = "bitcast<f32>(0x7fc00000u + ctx.seed)";
    let spoil = format!(
        "p.position.x = n * 0.001; p.velocity.y = 1.0; if n > 0.0 {{ if a < 0.5 {{ p.position.y = {nan}; }} else {{ p.color.g = bitcast<f32>(0x7f800000u + ctx.seed); }} }}"
    );
    let renderers = [
        billboard(json!({})),
        billboard(json!({ "blend": "alpha", "sorting": "view-depth" })),
        mesh(json!({})),
        strip("trail", json!({})),
        strip("beam", json!({})),
    ];
    for renderer in renderers {
        let [spoilt, alone] = [2000, 1].map(|count| {
            let mut session =
                Fixture::new(&spawning(&spoil), drawn(count, renderer.clone())).scene(json!({ "bloom": 0.3 })).at(9);
            session.draw(SIZE).unwrap().read().unwrap()
        });
        assert!(spoilt == alone && alone.iter().any(|channel| *channel > 0), "{renderer}");
    }
}

#[test]
fn infinite_light_stays_white_through_bloom() {
    // Enough bright quads overflow the half floats of the target to infinity.
    let mut glaring = Fixture::new(&spawning("p.color = vec4(6e4); p.sprite_size = vec2(0.2);"), burst(9))
        .scene(json!({ "bloom": 0.1 }))
        .at(1);
    let picture = glaring.draw(SIZE).unwrap().read().unwrap();
    assert!((70..90).all(|x| picture[(x, 60)].0 == [255; 3]));
}

/// Each pixel of a row shows which of many particles was drawn last there.
#[test]
fn every_sort_matches_a_stable_sort_on_the_cpu() {
    let spawn = "let column = f32(p.id % 100u) - 49.5; let depth = floor(a * 40.0) * 0.0625;
        p.position = vec3(column, 0.5, 0.0) / 28.970562 * (5.0 + depth) / 5.0 - vec3(0.0, 0.0, depth);
        p.sprite_size = vec2(0.4 / 28.970562 * (5.0 + depth) / 5.0);
        custom.key = floor(b * 30.0) * 1000.5 - 9000.0; p.color = vec4(f32(p.id / 100u), f32(ctx.seed), 0.0, 1.0);";
    for sorting in ["none", "view-depth", "view-distance", "custom-ascending", "custom-descending"] {
        let renderer = billboard(
            json!({ "blend": "alpha", "sorting": sorting, "attributes": { "sort": { "source": "custom", "name": "key" } } }),
        );
        let fixture = Fixture::new(&module("struct VfxCustom { key: f32 }", spawn, ""), drawn(9000, renderer));
        // The players are equally far away, so the last is drawn last.
        let mut session = fixture.players([json!({}), json!({}), json!({})]).at(1);
        let (light, particles) = (Light::of(&mut session, SIZE), &session.particles().unwrap()[2]);
        let keys: Vec<f32> = match sorting {
            "none" => vec![0.0; 9000],
            "view-depth" | "view-distance" => particles.field("position").iter().map(|position| position.z).collect(),
            _ => particles
                .values(particles.program.layout.column("key", true).unwrap())
                .map(|key| if sorting == "custom-ascending" { key.x } else { -key.x })
                .collect(),
        };
        for column in 0..100 {
            let last = (0..90).max_by(|a, b| keys[a * 100 + column].total_cmp(&keys[b * 100 + column])).unwrap();
            assert_eq!(
                light.pixels[59 * 160 + 30 + column],
                Vec3::new(last as f32, 2.0, 0.0),
                "{sorting}, column {column}"
            );
        }
    }
}

#[test]
fn blended_players_are_drawn_from_far_to_near() {
    let code = spawning("p.sprite_size = vec2(0.5); p.color = vec4(f32(ctx.seed), 1.0, 0.0, 1.0);");
    let fixture =
        Fixture::new(&code, merged(drawn(1, billboard(json!({ "blend": "alpha" }))), json!({ "space": "local" })));
    assert_eq!(fixture.players([-1, 2, 0].map(|z| json!({ "position": [0, 0, z] }))).light(1).at(0.0, 0.0).x, 1.0);
}

#[test]
fn a_renderer_draws_its_oldest_or_newest_from_the_fields_that_it_maps() {
    let code = module(
        "struct VfxCustom { place: vec3f, shown: u32 }",
        "custom.place.x = n * 0.3 - 1.5; custom.shown = u32(n != 1.0);",
        "",
    );
    let attributes = json!({ "position": { "source": "custom", "name": "place" }, "visibility": { "source": "custom", "name": "shown" } });
    let lit = |overflow: &str| {
        let light = Fixture::new(
            &code,
            drawn(10, billboard(json!({ "capacity": 3, "overflow": overflow, "attributes": attributes }))),
        )
        .light(1);
        (0..10_u8).filter(|index| light.is_lit(f32::from(*index) * 0.3 - 1.5, 0.0)).collect::<Vec<_>>()
    };
    assert_eq!([lit("drop-newest"), lit("drop-oldest")], [vec![0, 2], vec![7, 8, 9]]);
}

#[test]
fn each_player_has_one_unbroken_ribbon() {
    // Three particles stand on each corner of three sides of a square.
    let code = spawning("let corner = p.id / 3u; p.position = vec3(f32(corner / 2u), f32(corner % 3u != 0u), 0.0);");
    let fields = merged(drawn(12, strip("ribbon", json!({}))), json!({ "space": "local" }));
    let light = Fixture::new(&code, fields)
        .players([json!({ "position": [-1.5, 0, 0] }), json!({ "position": [0.5, 0, 0] })])
        .light(1);
    assert_eq!(light.islands(), 2);
    assert_area(&light, 2.0 * 3.0 * 0.2);
    assert!(light.is_lit(-1.56, 1.06), "the outside of the corner is filled");
    assert!(light.pixels.iter().all(|pixel| pixel.x < 0.91), "no quads overlap");
}

#[test]
fn a_ribbons_orientation_decides_its_visible_area() {
    let line = spawning("p.position.x = n * 0.05 - 1.5; p.velocity.y = 0.001;");
    let area = |more| {
        Fixture::new(&line, drawn(61, strip("ribbon", merged(json!({ "width": 0.3 }), more)))).light(1).lit().len()
            as f32
    };
    assert_near(area(json!({ "twist": std::f32::consts::PI })) / area(json!({})), 2.0 / std::f32::consts::PI, 0.06);
    assert!(area(json!({ "facing": "velocity" })) < area(json!({ "facing": "custom" })) * 0.1);
}

#[test]
fn a_ribbon_can_pass_the_camera() {
    let passing =
        Fixture::new(&spawning("p.position = vec3(0.0, -0.5, n * 20.0);"), drawn(2, strip("ribbon", json!({}))))
            .light(1);
    assert!(passing.is_lit(0.0, -2.0) && passing.lit().iter().all(|pixel| pixel.y > 60));
}

#[test]
fn a_trail_narrows_behind_its_particle() {
    let light = Fixture::new(
        &spawning("p.position.x = -2.0; p.velocity.x = 4.0;"),
        drawn(1, strip("trail", json!({ "width": 0.3 }))),
    )
    .light(60);
    assert_area(&light, 2.0 * 0.3);
    assert!(light.is_lit(1.9, 0.22) && !light.is_lit(0.5, 0.22) && !light.is_lit(-0.2, 0.0) && light.islands() == 1);
}

#[test]
fn a_trail_never_jumps_to_another_particle_or_to_the_origin() {
    let code = spawning("p.position = vec3(1.0, n + 1.0, 0.0); p.velocity.x = 60.0; p.lifetime = 0.05 + a * 0.4;");
    for overflow in ["drop-newest", "drop-oldest"] {
        let trail = strip("trail", json!({ "capacity": 40, "historyLength": 6, "overflow": overflow }));
        let fixture =
            Fixture::new(&code, merged(rate(300.0), json!({ "renderers": [trail] }))).players([json!({}), json!({})]);
        let mut session = fixture.inputs(json!([{ "tick": 33, "player": 1, "restart": true }])).at(0);
        for tick in [20, 34, 90] {
            session.seek(tick).unwrap();
            for particles in session.particles().unwrap() {
                let drawn =
                    if overflow == "drop-newest" { 0..40 } else { particles.len().saturating_sub(40)..particles.len() };
                for (rank, position) in particles.field("position").iter().enumerate() {
                    let history = particles.trail(0, rank);
                    assert_eq!(history.is_empty(), !drawn.contains(&rank));
                    history.iter().rev().zip(0_u8..).for_each(|(point, age)| {
                        assert_close(*point, position.truncate() - Vec3::X * f32::from(age), 1e-3)
                    });
                }
            }
        }
    }
}

#[test]
fn a_beam_tapers_to_its_endpoint() {
    let code =
        module("struct VfxCustom { way: vec3f }", "p.position.x = -1.0; custom.way.x = 0.5; p.lifetime = 4.0;", "");
    let beam = |taper: f32| {
        strip(
            "beam",
            json!({ "width": 0.3, "taper": taper, "attributes": { "endpoint": { "source": "custom", "name": "way" } } }),
        )
    };
    assert_area(&Fixture::new(&code, drawn(1, beam(1.0))).light(1), 2.0 * 0.6);
    let tapered = Fixture::new(&code, drawn(1, beam(0.0))).light(1);
    assert_area(&tapered, 0.6);
    assert!(tapered.is_lit(-0.9, 0.22) && !tapered.is_lit(0.5, 0.22));
}

#[test]
fn a_mesh_is_scaled_then_turned_then_moved() {
    let code = spawning(
        "p.mesh_scale = vec3(2.0, 0.4, 0.001); p.mesh_orientation = vec4(0.0, 0.0, 3.0, 3.0); p.position.x = 1.0; p.color.g = 0.5;",
    );
    let light = Fixture::new(&code, drawn(1, mesh(json!({})))).light(1);
    assert_close(light.at(1.0, 0.9), [1.0, 0.5, 1.0], 0.01);
    assert!(!light.is_lit(1.3, 0.0) && !light.is_lit(1.0, 1.1));
    assert!(Fixture::new(&spawning("p.mesh_scale.y = 0.0;"), drawn(1, mesh(json!({})))).light(1).lit().is_empty());
}

#[test]
fn meshes_obey_their_shadow_settings() {
    let scene =
        json!({ "stage": "studio", "lighting": "day", "camera": { "position": [0, 5, 0], "target": [0, 0, 0] } });
    // A slab towards the sun, outside the view, shades the origin.
    let slab = spawning("p.position = vec3(-5.5, 7.5, 4.2) * 0.7; p.mesh_scale = vec3(2.0, 0.1, 2.0);");
    let brightness = |casts: bool, receiver: Value| {
        let caster = Fixture::new(&slab, drawn(1, mesh(json!({ "castShadows": casts })))).scene(scene.clone());
        caster
            .emitter(
                "low",
                &spawning("p.mesh_scale = vec3(0.3);"),
                drawn(1, mesh(merged(json!({ "lighting": "standard" }), receiver))),
            )
            .light(1)
            .at(0.0, 0.0)
            .x
    };
    assert!(
        brightness(true, json!({ "enabled": false })) < brightness(false, json!({ "enabled": false })) * 0.5,
        "the floor"
    );
    assert!(brightness(true, json!({})) < brightness(false, json!({})) * 0.5);
    assert_eq!(brightness(true, json!({ "receiveShadows": false })), brightness(false, json!({})));
}

#[test]
fn what_a_hook_discards_casts_no_shadow() {
    let floor = |condition: &str| {
        let hook = format!(
            "#import emberscope::material::VfxFragment
fn vfx_fragment(in: VfxFragment) -> vec4<f32> {{ if {condition} {{ discard; }} return in.color; }}"
        );
        let slab = spawning("p.position = vec3(-5.5, 7.5, 4.2) * 0.7; p.mesh_scale = vec3(2.0, 0.1, 2.0);");
        Fixture::new(&slab, drawn(1, mesh(json!({ "material": "holed", "castShadows": true }))))
            .material("holed", json!({ "hook": "holed.wgsl" }))
            .file("holed.wgsl", hook)
            .scene(json!({ "stage": "studio", "lighting": "day", "camera": { "position": [0, 5, 0], "target": [0, 0, 0] } }))
            .light(1)
            .at(0.0, 0.0)
            .x
    };
    assert!(floor("in.age < 0.0") < floor("in.age >= 0.0") * 0.5);
}

fn empty_stage(lighting: &str) -> Light {
    let scene =
        json!({ "stage": "studio", "lighting": lighting, "camera": { "position": [2, 2, 6], "target": [0, 2, 0] } });
    Light::of(&mut Fixture::new(&spawning(""), json!({})).scene(scene).at(0), UVec2::new(320, 240))
}

#[test]
fn the_stage_darkens_with_the_hour() {
    let [day, dusk, night] = ["day", "dusk", "night"].map(empty_stage);
    assert!(day.sum().y > dusk.sum().y * 3.0 && dusk.sum().y > night.sum().y * 2.0);
}

#[test]
fn the_stage_is_antialiased() {
    let day = empty_stage("day");
    // Along the wall's slanting top, many columns have a pixel that is part sky and part wall.
    let has_blend = |x: &usize| {
        let column: Vec<_> = (70..110).map(|y| day.pixels[y * 320 + x].z).collect();
        column.windows(3).any(|three| three[0] - three[1] > 0.05 && three[1] - three[2] > 0.05)
    };
    assert!((130..250).filter(has_blend).count() > 40);
}

#[test]
fn large_integer_keys_sort_exactly() {
    for (ty, key, sorting) in
        [("u32", "4000000000u + p.id", "custom-descending"), ("i32", "-2000000000 - i32(p.id)", "custom-ascending")]
    {
        let spawn = format!("custom.key = {key}; p.sprite_size = vec2(0.5); p.color = vec4(n + 1.0, 0.0, 0.0, 1.0);");
        let renderer = billboard(
            json!({ "blend": "alpha", "sorting": sorting, "attributes": { "sort": { "source": "custom", "name": "key" } } }),
        );
        let light = Fixture::new(&module(&format!("struct VfxCustom {{ key: {ty} }}"), &spawn, ""), drawn(3, renderer))
            .light(1);
        assert_eq!(light.at(0.0, 0.0).x, 1.0, "{ty}");
    }
}

#[test]
fn a_ribbon_keeps_its_width_through_sharp_corners() {
    let zigzag = spawning("p.position = vec3(n * 0.5 - 2.0, (n % 2.0) * 3.0 - 1.5, 0.0);");
    let light = Fixture::new(&zigzag, drawn(9, strip("ribbon", json!({ "width": 0.06 })))).light(1);
    // Eight segments, which overlap by 0.043 at each of seven corners.
    assert_near(light.sum().x / PIXELS_PER_UNIT.powi(2), 8.0 * 3.04 * 0.12 - 7.0 * 0.043, 0.15);
}

#[test]
fn a_blended_mesh_shows_its_near_side_over_its_far_side() {
    for (shape, x) in
        [("builtin:cube", 1.5), ("builtin:cube", -1.5), ("builtin:sphere", 1.5), ("builtin:cylinder", 1.5)]
    {
        let code =
            spawning(&format!("p.mesh_scale = vec3({x}, 1.5, 1.5); p.mesh_orientation = vec4(0.3, 0.4, 0.0, 1.0);"));
        let [blended, opaque] = ["alpha", "opaque-cutout"].map(|blend| {
            Fixture::new(&code, drawn(1, mesh(json!({ "mesh": shape, "material": "m", "lighting": "standard" }))))
                .material("m", json!({ "blend": blend }))
                .scene(json!({ "stage": "studio" }))
                .light(1)
        });
        for index in 0..25 {
            let [x, y] = [index % 5 - 2, index / 5 + 1].map(|step| step as f32 * 0.09);
            assert_close(blended.at(x, y), opaque.at(x, y), 0.05 + opaque.at(x, y).max_element() * 0.2);
        }
    }
}

#[test]
fn each_object_of_an_obj_is_drawn_as_modelled() {
    let obj = "o l\nv -1 1 0\nv -1 -1 0\nv 1 -1 0\nv 1 -0.5 0\nv -0.5 -0.5 0\nv -0.5 1 0\nf 3 4 5 6 1 2
        o red\nv 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 0 1 0 1 0 0\nf 7 8 9";
    let [concave, colored] = [0, 1].map(|submesh| {
        let fields = drawn(1, mesh(json!({ "mesh": "a.obj", "submesh": submesh })));
        Fixture::new(&spawning(""), fields).file("a.obj", obj).light(1)
    });
    let points = [(-0.75, 0.75), (0.75, -0.75), (-0.75, -0.75), (-0.25, -0.25), (0.25, -0.25)];
    assert_eq!(points.map(|(x, y)| concave.is_lit(x, y)), [true, true, true, false, false]);
    assert_close(colored.at(0.2, 0.2), Vec3::X, 0.01);
}

#[test]
fn many_emitters_that_look_alike_draw_as_each_does_alone() {
    let code = |index: u32| {
        spawning(&format!(
            "p.position = vec3({index}.0 * 0.4 - 2.2, a * 3.0 - 1.5, 0.0); p.sprite_size = vec2(0.02 + b * b * b * 0.14); p.color.r = c;"
        ))
    };
    for blend in ["additive", "alpha"] {
        let fields = || drawn(1100, billboard(json!({ "blend": blend })));
        let all = (1..12).fold(Fixture::new(&code(0), fields()), |all, index| {
            all.emitter(&format!("e{index}"), &code(index), fields())
        });
        let (all, passes_of_all) = Light::with_passes(&mut all.at(2), SIZE);
        let (one, passes_of_one) = Light::with_passes(&mut Fixture::new(&code(9), fields()).at(2), SIZE);
        assert!(passes_of_all.iter().any(|pass| pass == "gather"), "{blend}: {passes_of_all:?}");
        assert!(passes_of_one.iter().all(|pass| pass != "gather"), "{blend}: {passes_of_one:?}");
        assert!(one.lit().len() > 300);
        for pixel in one.lit().into_iter().map(|pixel| (pixel.y * SIZE.x + pixel.x) as usize) {
            assert_close(all.pixels[pixel], one.pixels[pixel], 0.02 * one.pixels[pixel].max_element());
        }
    }
}
