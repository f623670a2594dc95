//! A revision has one program: edits of numbers share its pipeline, and give the bits of a fresh run.

use std::sync::Arc;

use glam::Vec3;
use serde_json::json;

use super::kit::*;
use crate::{
    effect::cook::Program,
    project::{CompiledScene, Project},
};

const HEAD: &str = "#import shapes::{WIDE, bend}
const LIFT = 0.5;
const UP = vec3(0.0, LIFT * 2.0, 0.0);
const TINT: vec4<f32> = vec4(1.0, 0.75, 0.5, 1.0);
const COUNT = 3;
const SLOTS = 2;
var<private> carried: f32 = 0.125;";
const SPAWN: &str = "const near = UP.y - 0.25; var row: array<f32, SLOTS>; row[SLOTS - 1] = 0.1;
    var offset = vec3(0.0625, 0.0, 0.0);
    for (var turn = 0; turn < 4; turn++) { var each = 0.01; each *= a; offset.y += each; }
    p.position = UP * near + offset + vec3(f32(ctx.particleId % COUNT) * WIDE, row[SLOTS - 1] + bend(b), carried);
    p.color = TINT; p.sprite_size = vec2(2e-1);";
const SHAPES: &str =
    "#define_import_path shapes\nconst WIDE: f32 = 0.45;\nfn bend(x: f32) -> f32 { return pow(x, 1.5) / 3.0; }";
const HOOK: &str = "#import emberscope::material::VfxFragment
fn vfx_fragment(in: VfxFragment) -> vec4f { return in.color * vec4(1.0, 0.35, 1.0, 1.0); }";

/// An effect in whose files `old` has been replaced by `new`.
fn revision(old: &str, new: &str) -> Fixture {
    let edited = |text: &str| text.replace(old, new);
    Fixture::new(&edited(&module(HEAD, SPAWN, "")), drawn(8, billboard(json!({ "material": "m" }))))
        .file("shapes.wgsl", edited(SHAPES))
        .file("m.wgsl", edited(HOOK))
        .material("m", json!({ "hook": "m.wgsl" }))
}

/// Loads another revision with the caches of `project`, as the window does.
fn reload(project: &mut Project, fixture: &Fixture) -> CompiledScene {
    project.replace_folder(fixture.project("test.scene.json").folder().fresh_view());
    project.load().compiled.unwrap()
}

fn program(compiled: &CompiledScene) -> &Program {
    &compiled.effects[0].emitters[0].program
}

#[test]
fn editing_a_number_equals_a_fresh_run_without_a_new_shader() {
    let original = revision("", "");
    let mut project = original.project("test.scene.json");
    let first = reload(&mut project, &original);
    let mut session = play(&CONTEXT, first.clone(), 3);
    let before = Light::of(&mut session, SIZE);
    let hook = |compiled: &CompiledScene| {
        compiled.effects[0].emitters[0].renderers[0].hook.as_ref().unwrap().fingerprint.clone()
    };
    for (old, new) in [
        ("LIFT = 0.5", "LIFT = -0.75"),
        ("0.75, 0.5", "1.0, 1.0"),
        ("COUNT = 3", "COUNT = 5"),
        ("0.0625", "0.5"),
        ("turn < 4", "turn < 40"),
        ("each = 0.01", "each = 0.2"),
        ("0.45", "0.0"),
        ("1.5", "7.25"),
        ("0.35", "2.0"),
    ] {
        let compiled = reload(&mut project, &revision(old, new));
        assert!(Arc::ptr_eq(&program(&compiled).shader, &program(&first).shader), "`{new}` needs another shader");
        assert_eq!(hook(&compiled), hook(&first), "`{new}` needs other drawing pipelines");

        session.reload(CONTEXT.prepare(compiled).unwrap()).unwrap();
        session.seek(3).unwrap();
        let (mut fresh, light) = (revision(old, new).at(3), Light::of(&mut session, SIZE));
        assert_eq!(
            session.timeline_mut().run_mut().state_hash(),
            fresh.timeline_mut().run_mut().state_hash(),
            "`{new}`"
        );
        assert!(light != before && light == Light::of(&mut fresh, SIZE), "`{new}`");
    }
}

#[test]
fn an_edit_that_changes_the_code_gets_a_shader_of_its_own() {
    let original = revision("", "");
    let mut project = original.project("test.scene.json");
    let first = reload(&mut project, &original);
    for (old, new) in [("SLOTS = 2", "SLOTS = 4"), ("0.125", "0.25"), ("each *= a", "each += a"), ("1.5", "2.0")] {
        let compiled = reload(&mut project, &revision(old, new));
        assert_ne!(program(&compiled).shader.fingerprint, program(&first).shader.fingerprint, "`{new}`");
    }
}

#[test]
fn each_step_of_a_drag_gives_the_numbers_of_a_fresh_cook() {
    for (before, number) in
        [("TINT: vec4<f32> = vec4(1.0, ", "0.75"), ("each = ", "0.01"), ("LIFT = ", "0.5"), ("= vec2(", "2e-1")]
    {
        let mut project = revision("", "").project("test.scene.json");
        let mut steps = Vec::new();
        for value in ["0.3", "0.4", "-12.625", "2.0", "1e-3", "0.7f", "0.1"] {
            let step = revision(&format!("{before}{number}"), &format!("{before}{value}"));
            let (dragged, fresh) = (reload(&mut project, &step), step.compile());
            assert_eq!(program(&dragged).numbers, program(&fresh).numbers, "{before}{value}");
            assert_eq!(program(&dragged).shader.fingerprint, program(&fresh).shader.fingerprint, "{before}{value}");
            assert_eq!(program(&dragged).fingerprint, program(&fresh).fingerprint);
            steps.push(dragged);
        }
    }
}

#[test]
fn hoisted_numbers_mean_what_was_written() {
    let head =
        "struct Span { low: f32, turns: i32 }\nconst SPAN = Span(-1.5, -3);\nconst STEPS = array(1.0, 2.0, 4.0);";
    let spawn = "var whole = SPAN; p.position = vec3(whole.low, f32(whole.turns), STEPS[ctx.particleId + 2u]);";
    assert_eq!(
        Fixture::new(&module(head, spawn, ""), burst(1)).field(1, "position")[0].truncate(),
        Vec3::new(-1.5, -3.0, 4.0)
    );
}

#[test]
fn numbers_past_the_size_of_the_uniform_stay_in_the_code() {
    let sums: String = (1..=1100).map(|term| format!("p.position.x += {term}.0;\n")).collect();
    assert_eq!(Fixture::new(&spawning(&sums), burst(1)).field(1, "position")[0].x, 1100.0 * 1101.0 / 2.0);
}

#[test]
fn a_whole_exponent_still_takes_a_negative_base() {
    let head = "fn raised(x: f32, power: f32) -> f32 { return pow(x, power); }";
    let spawn = "p.position = vec3(pow(n - 3.0, 2.0), raised(n - 2.0, 2.0), 0.0);";
    assert_close(
        Fixture::new(&module(head, spawn, ""), burst(1)).field(1, "position")[0].truncate(),
        [9.0, 4.0, 0.0],
        1e-4,
    );
}

#[test]
fn a_gltf_is_decoded_again_only_when_its_buffer_changes() {
    let gltf = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": "corners.bin", "byteLength": 36 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [2, 2, 0] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
    });
    let triangle = |size: f32| {
        Fixture::new(&spawning(""), drawn(1, json!({ "kind": "mesh", "mesh": "triangle.gltf" })))
            .file("triangle.gltf", gltf.to_string())
            .file("corners.bin", bytemuck::bytes_of(&[Vec3::ZERO, Vec3::X * size, Vec3::Y * size]))
    };
    let mut project = triangle(1.0).project("test.scene.json");
    let [first, same, larger] = [1.0, 1.0, 2.0].map(|size| {
        let compiled = reload(&mut project, &triangle(size));
        assert!(compiled.sources.contains_key("corners.bin"));
        compiled.effects[0].emitters[0].renderers[0].mesh.clone().unwrap()
    });
    assert!(Arc::ptr_eq(&first, &same));
    assert!(larger.vertices.iter().any(|vertex| vertex.position == Vec3::X * 2.0));
}
