//! Which parts of a mesh are drawn, in what order, and what shadow they cast.

use serde_json::{Value, json};

use super::kit::*;
use crate::{
    effect::source::{Camera, EnvironmentKind, derive_guid},
    project::{Overwrite, Project, export_pack},
    session::StageChoice,
};

/// Two objects: a triangle on the left, and one on the right.
const TWO_PARTS: &str =
    "o left\nv -2 -1 0\nv -1 -1 0\nv -1.5 1 0\nf 1 2 3\no right\nv 1 -1 0\nv 2 -1 0\nv 1.5 1 0\nf 4 5 6\n";

fn unlit(mesh: &str, more: Value) -> Value {
    drawn(1, merged(json!({ "kind": "mesh", "mesh": mesh, "lighting": "unlit" }), more))
}

#[test]
fn a_file_is_drawn_whole_unless_a_submesh_is_named() {
    for (more, wanted) in
        [(json!({}), [true, true]), (json!({ "submesh": 0 }), [true, false]), (json!({ "submesh": 1 }), [false, true])]
    {
        let fixture = Fixture::new(&spawning(""), unlit("two.obj", more.clone())).file("two.obj", TWO_PARTS);
        let sides = |light: Light| [-1.5, 1.5].map(|x| light.is_lit(x, 0.0));
        assert_eq!(sides(fixture.light(1)), wanted, "{more}");

        let (folder, compiled) = (tempfile::tempdir().unwrap(), fixture.compile());
        let path = folder.path().join("x.pack.json");
        export_pack(&compiled, &compiled.effects[0], &path, &Overwrite::default()).unwrap();
        let mut session = play(&CONTEXT, Project::open(&path, None).unwrap().load().compiled.unwrap(), 1);
        session.view_mut().choose_stage(StageChoice { kind: Some(EnvironmentKind::None), ..StageChoice::default() });
        session.set_camera(Camera::default().with_change(compiled.scene.camera).into());
        assert_eq!(sides(Light::of(&mut session, SIZE)), wanted, "the pack of {more}");
    }
}

#[test]
fn a_blended_mesh_shows_its_near_side_last_however_it_is_mirrored() {
    let hook = "#import emberscope::material::VfxFragment
fn vfx_fragment(in: VfxFragment) -> vec4<f32> { return vec4(f32(in.world_position.z > 0.0), f32(in.world_position.z < 0.0), 0.0, 0.5); }";
    for (particle, player) in [
        ("1.0", [1, 1, 1]),
        ("-1.0, 1.0, 1.0", [1, 1, 1]),
        ("-1.0", [1, 1, 1]),
        ("1.0", [1, 1, -1]),
        ("1.0, -1.0, 1.0", [-1, 1, 1]),
    ] {
        let fields = merged(unlit("builtin:cube", json!({ "material": "glass" })), json!({ "space": "local" }));
        let light = Fixture::new(&spawning(&format!("p.mesh_scale = vec3({particle});")), fields)
            .material("glass", json!({ "blend": "alpha", "hook": "glass.wgsl" }))
            .file("glass.wgsl", hook)
            .players([json!({ "scale": player })])
            .light(1);
        assert_close(light.at(0.1, 0.2), [0.5, 0.25, 0.0], 0.01);
    }
}

#[test]
fn a_mesh_that_its_player_flattens_keeps_its_shading() {
    let light = |depth: f32| {
        let quad = json!({ "kind": "mesh", "mesh": "builtin:quad", "material": "glass" });
        Fixture::new(&spawning("p.color.a = 0.5;"), merged(drawn(1, quad), json!({ "space": "local" })))
            .material("glass", json!({ "blend": "alpha" }))
            .players([json!({ "scale": [1, 1, depth] })])
            .light(1)
            .at(0.1, 0.2)
    };
    assert!(light(1.0).x > 0.01);
    assert_close(light(0.0), light(1.0), 1e-3);
}

#[test]
fn a_blended_mesh_casts_as_much_shadow_as_it_covers() {
    let floor = |blend: &str, color: &str| {
        // A slab towards the sun, outside the view, shades the origin.
        let slab = format!(
            "p.position = vec3(-5.5, 7.5, 4.2) * 0.7; p.mesh_scale = vec3(4.0, 0.1, 4.0); p.color = vec4({color});"
        );
        let camera = json!({ "position": [0, 1, 0], "target": [0, 0, 0] });
        Fixture::new(&spawning(&slab), unlit("builtin:cube", json!({ "material": "m", "castShadows": true })))
            .material("m", json!({ "blend": blend }))
            .scene(json!({ "stage": "studio", "lighting": "day", "camera": camera }))
            .light(1)
            .sum()
            .x
    };
    let (sunny, shaded) = (floor("opaque-cutout", "1, 1, 1, 0"), floor("opaque-cutout", "1"));
    assert!(shaded < sunny * 0.5);
    assert_eq!(
        [floor("alpha", "1, 1, 1, 0"), floor("additive", "0, 0, 0, 1"), floor("alpha", "1")],
        [sunny, sunny, shaded]
    );
    assert_near(floor("alpha", "1, 1, 1, 0.5"), sunny.midpoint(shaded), sunny * 0.03);
}

#[test]
fn a_pack_shader_casts_the_shadow_of_what_it_draws() {
    // The particle is far off. The shader moves its cube towards the sun, outside the view, where it shades the origin.
    let floor = |paint: &str| {
        let shader = format!(
            "#define_import_path game::slab
struct Camera {{ matrix: mat4x4<f32> }}
struct Varyings {{ @builtin(position) clip: vec4<f32>, @location(0) side: f32 }}
@group(0) @binding(0) var<uniform> camera: Camera;
@vertex fn vs_main(@location(0) point: vec3<f32>) -> Varyings {{
    return Varyings(camera.matrix * vec4(vec3(-5.5, 7.5, 4.2) * 0.7 + point * vec3(4.0, 0.1, 4.0), 1.0), point.x);
}}
@fragment fn fs_main(in: Varyings) -> @location(0) vec4<f32> {{ {paint} }}"
        );
        let guid = "5a3b1e00-0000-7000-8000-00000000000a";
        let blend = json!({ "color": { "srcFactor": "one", "dstFactor": "one-minus-src-alpha" } });
        let program = json!({ "module": "game::slab", "vertexEntry": "vs_main", "fragmentEntry": "fs_main" });
        let payload =
            json!({ "passes": [{ "name": "particle-mesh", "program": program, "renderState": { "blend": blend } }] });
        let pack = json!({ "schemaVersion": "3.0.0", "packageId": guid, "assets": { "m": { "kind": "material", "payload": payload } } });
        let renderer = json!({ "material": derive_guid(&guid.parse().unwrap(), "m"), "castShadows": true });
        let camera = json!({ "position": [0, 1, 0], "target": [0, 0, 0] });
        let fixture = Fixture::new(&spawning("p.position.x = 9.0;"), unlit("builtin:cube", renderer))
            .file("m.pack.json", pack.to_string())
            .file("slab.wgsl", shader)
            .scene(json!({ "stage": "studio", "lighting": "day", "camera": camera }));
        assert_eq!(fixture.compile().warnings().next(), None);
        fixture.light(1).sum().x
    };
    let sunny = floor("return vec4(0.0);");
    assert!(floor("return vec4(1.0);") < sunny * 0.5);
    assert_eq!(floor("if in.side < 9.0 { discard; } return vec4(1.0);"), sunny);
}
