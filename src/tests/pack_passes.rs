//! The passes of a pack's material: their keys, their input comments, and what is said about those that cannot be used.

use glam::Vec3;
use serde_json::{Value, json};

use super::{
    kit::*,
    pack_kit::{material_with_pass, packed},
};
use crate::effect::diagnostic::{Code, Diagnostic};

/// A billboard's shader whose colour is `color`. `head` comes before its functions, and `inputs` after its inputs.
fn billboard_shader(head: &str, inputs: &str, color: &str) -> String {
    format!(
        "#define_import_path demo::paint
{head}
struct Out {{ @builtin(position) clip: vec4f, @location(0) color: vec4f }}
@vertex fn vs_main(@builtin(vertex_index) index: u32, @location(0) center: vec3f{inputs}) -> Out {{
    var corners = array(vec2f(-1, -1), vec2f(1, -1), vec2f(1, 1), vec2f(-1, -1), vec2f(1, 1), vec2f(-1, 1));
    return Out(vec4(center + vec3(corners[index] * 0.5, 0.0), 1.0), {color});
}}
@fragment fn fs_main(in: Out) -> @location(0) vec4f {{ return in.color; }}
"
    )
}

/// Two emitters that draw with `renderer`, a material and a shader.
fn two_emitters(renderer: Value, material: Value, shader: &str) -> Fixture {
    let code = module("struct VfxCustom { heat: f32 }", "custom.heat = 0.25;", "");
    let fixture = Fixture::new(&code, drawn(1, renderer.clone())).emitter("other", &code, drawn(1, renderer));
    packed(fixture, material).file("paint.wgsl", shader)
}

fn warnings(fixture: &Fixture) -> Vec<Diagnostic> {
    fixture.compile().warnings().cloned().collect()
}

#[track_caller]
fn only_warning(fixture: &Fixture) -> Diagnostic {
    let mut warnings = warnings(fixture);
    assert_eq!(warnings.len(), 1, "{warnings:#?}");
    warnings.remove(0)
}

/// Checks that the line which a diagnostic quotes is a line of the file that it names, and returns that line.
#[track_caller]
fn quoted_line(fixture: &Fixture, problem: &Diagnostic) -> String {
    let span = problem.span.as_ref().expect("it has a place");
    let (_, bytes) =
        fixture.all_files().into_iter().rfind(|(name, _)| *name == span.file.name).expect("it names a file");
    let line = &span.file.text[span.line_range()];
    assert_eq!(String::from_utf8(bytes).unwrap().lines().nth(span.line_and_column().0 - 1), Some(line), "{problem}");
    line.to_owned()
}

#[test]
fn a_pass_that_the_renderer_cannot_use_is_warned_of_once() {
    let mesh = json!({ "kind": "mesh", "mesh": "builtin:cube" });
    for name in ["particle-billboard", "particle-mseh", "Particle-Mesh", "forward"] {
        let fixture = two_emitters(mesh.clone(), material_with_pass(name), "");
        let warning = only_warning(&fixture);
        assert!(warning.message.contains(name) && warning.hint.contains("`particle-mesh`"), "{warning}");
        assert!(quoted_line(&fixture, &warning).contains(name));
    }
    let plain = json!({ "passes": [{ "name": "forward", "program": { "module": "forgeax::default-unlit" } }] });
    assert_eq!(warnings(&two_emitters(mesh, plain, "")), []);
}

#[test]
fn a_material_may_have_passes_for_other_kinds_too() {
    let mut material = material_with_pass("particle-trail");
    material["passes"].as_array_mut().unwrap().push(material_with_pass("particle-billboard")["passes"][0].take());
    assert_eq!(warnings(&two_emitters(billboard(json!({})), material, &billboard_shader("", "", "material.ink"))), []);
}

#[test]
fn a_fault_in_a_shader_quotes_the_authors_own_line_once() {
    let blind = "#define_import_path demo::paint
@vertex fn vs_main(@location(0) corner: vec3f) -> @builtin(position) vec4f { return vec4(corner, 1.0); }
@fragment fn fs_main() -> @location(0) vec4f { return material.ink; }";
    let mesh = json!({ "kind": "mesh", "mesh": "builtin:cube" });
    let fixture = two_emitters(mesh, material_with_pass("particle-mesh"), blind);
    assert!(quoted_line(&fixture, &only_warning(&fixture)).contains("vs_main"));

    let broken = |shader: String| two_emitters(billboard(json!({})), material_with_pass("particle-billboard"), &shader);
    let shared = "#define_import_path demo::shade\noverride gain: f32 = missing;";
    for (fixture, wanted) in [
        (broken(billboard_shader("", "", "material.ink").replace("vs_main", "other")), "#define_import_path"),
        (broken(billboard_shader("override gain: f32 = missing;", "", "vec4(gain)")), "override gain"),
        (
            broken(billboard_shader("#import demo::shade::gain", "", "vec4(gain)")).file("shade.wgsl", shared),
            "override gain",
        ),
        (
            broken(billboard_shader("#import forgeax_material::parameters::material", "", "material.inc")),
            "material.inc",
        ),
        (broken(billboard_shader("", "", "material.ink") + "const unfinished ="), "const unfinished"),
        // This clashes with a struct that we declare for the shader.
        (broken(billboard_shader("struct ForgeaxMaterialParameters { a: f32 }", "", "material.ink")), "demo::paint"),
    ] {
        let line = quoted_line(&fixture, &only_warning(&fixture));
        assert!(line.contains(wanted), "{line}");
    }
}

#[test]
fn a_module_that_plays_by_itself_has_its_mistakes_in_its_own_file() {
    let code = module("#import forgeax_vfx::data::force_fields", "", "");
    let fixture = Fixture::new(&spawning(""), burst(1)).file("alone.vfx.wgsl", code);
    let errors = fixture.project("alone.vfx.wgsl").load().compiled.unwrap_err();
    assert!(quoted_line(&fixture, &errors[0]).starts_with("#import"));
}

#[test]
fn an_unfinished_last_declaration_is_not_blamed_on_the_code_after_it() {
    for end in ["const unfinished =", "fn unfinished(a: f32,\n", "const unfinished = 1 // to do\n\n"] {
        let fixture = Fixture::new(&(spawning("") + end), burst(1));
        let error = fixture.error();
        assert!(
            error.message.contains("the file ends") && quoted_line(&fixture, &error).contains("unfinished"),
            "{error}"
        );
    }
}

fn with_program(keys: Value, shader: &str) -> Fixture {
    let mut material = material_with_pass("particle-billboard");
    material["passes"][0]["program"] = merged(material["passes"][0]["program"].take(), keys);
    two_emitters(billboard(json!({ "blend": "alpha" })), material, shader)
}

fn depth_shader(binding: u32) -> String {
    let head = format!("@group(0) @binding({binding}) var depth: texture_depth_2d;");
    billboard_shader(&head, "", "vec4(1.0 - textureLoad(depth, vec2(0, 0), 0), 0.0, 0.0, 1.0)")
}

#[test]
fn each_layout_with_depth_plays() {
    for (bindings, access, binding) in [
        ("group-0-resource", "read-only", 0),
        ("view-and-scene-depth", "before-pass", 1),
        ("render-material-with-scene-depth", "before-pass", 0),
        ("render-material-and-scene-depth", "read-only", 1),
    ] {
        let fixture = with_program(json!({ "bindings": bindings, "sceneDepth": access }), &depth_shader(binding));
        assert_eq!(warnings(&fixture), []);
        assert_close(fixture.light(1).at(0.0, 0.0), Vec3::X, 0.01);
    }
}

#[test]
fn a_pass_whose_depth_is_read_only_writes_none() {
    let writes_depth = |access: &str| {
        let mut material = material_with_pass("particle-billboard");
        material["passes"][0]["program"]["sceneDepth"] = access.into();
        let fixture = two_emitters(billboard(json!({ "blend": "opaque-cutout" })), material, &depth_shader(1));
        fixture.compile().effects[0].emitters[0].renderers[0].state.writes_depth
    };
    assert_eq!(["before-pass", "read-only"].map(writes_depth), [true, false]);
}

#[test]
fn a_pass_that_disagrees_with_itself_about_depth_is_warned_of() {
    for (keys, wanted) in [
        (json!({ "bindings": "view-and-scene-depth" }), "`program.sceneDepth`"),
        (json!({ "bindings": "render-material" }), "`program.bindings`"),
        (json!({ "sceneDepth": "read-only" }), "`program.bindings`"),
        (json!({ "bindings": "group-0-resource", "sceneDepth": "read-only" }), "@binding(0)"),
    ] {
        let warning = only_warning(&with_program(keys, &depth_shader(1)));
        assert!(warning.hint.contains(wanted), "{warning}");
    }
}

#[test]
fn an_unknown_word_in_a_pass_is_an_error() {
    for (keys, wanted) in
        [(json!({ "bindings": "render-materal" }), "render-material"), (json!({ "sceneDepth": true }), "read-only")]
    {
        let error = with_program(keys, &depth_shader(1)).error();
        assert!(error.code == Code::MaterialInvalid && error.to_string().contains(wanted), "{error}");
    }
}

fn with_input_comment(comment: &str, listed: Value) -> Fixture {
    let shader = billboard_shader(
        &format!("// forgeax-vfx-particle-input {comment}"),
        ", @location(10) heat: vec4f",
        "vec4(heat.xxx, 1.0)",
    );
    let material = merged(material_with_pass("particle-billboard"), json!({ "particleInputs": listed }));
    two_emitters(billboard(json!({ "blend": "alpha", "materialInputs": ["heat"] })), material, &shader)
}

#[test]
fn a_comment_declares_a_particle_input() {
    for listed in [json!([]), json!([{ "name": "heat", "type": "f32", "lane": 1 }])] {
        let fixture = with_input_comment("heat: f32 fragment lane=1", listed);
        assert_close(fixture.light(1).at(0.0, 0.0), Vec3::splat(0.25), 0.01);
    }
}

#[test]
fn a_wrong_input_comment_is_one_error_at_the_comment() {
    let clashing = json!([{ "name": "heat", "type": "f32", "lane": 0 }]);
    for (comment, listed, wanted) in [
        ("heat f32 fragment lane=1", json!([]), "no name"),
        ("heat: u32 fragment lane=1", json!([]), "neither `f32`"),
        ("heat: vec2<f32> pixel lane=1", json!([]), "`fragment`"),
        ("heat: f32 vertex lane=4", json!([]), "0 to 3"),
        ("heat: f32 vertex-fragment lane=1", clashing, "clashes"),
    ] {
        let fixture = with_input_comment(comment, listed);
        let errors = fixture.project("test.scene.json").load().compiled.unwrap_err();
        assert!(errors.len() == 1 && errors[0].message.contains(wanted), "{errors:#?}");
        assert!(quoted_line(&fixture, &errors[0]).contains(comment));
    }
}
