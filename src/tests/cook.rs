//! Composing, checking and reflecting WGSL, with no GPU.

use crate::effect::{cook::ValueType, diagnostic::Code};
use proptest::prelude::*;
use serde_json::json;

use super::kit::*;

fn with_head(head: &str) -> Fixture {
    Fixture::new(&module(head, "", ""), rate(1.0))
}

/// The file that an error points into, and the text that it underlines.
fn marked(fixture: &Fixture) -> (String, String) {
    let span = fixture.error().span.unwrap();
    (span.file.name.clone(), span.file.text[span.range].to_owned())
}

#[test]
fn an_error_points_into_the_authors_own_file() {
    let in_module = |text: &str| ("e.vfx.wgsl".to_owned(), text.to_owned());
    let after_imports = Fixture::new(
        &spawning("/* ü */ p.age = vfx_random_spawn(ctx, 0u) + vfx_random_spawn(ctx, 1u) * lifetme;"),
        rate(1.0),
    );
    assert_eq!(marked(&after_imports), in_module("lifetme"));
    assert_eq!(&*after_imports.error().hint, "did you mean `lifetime`?");
    assert_eq!(marked(&Fixture::new(&spawning("p.colour = vec4(1.0);"), rate(1.0))), in_module("colour"));
    assert_eq!(marked(&Fixture::new(&spawning("if a > 0.5 { p.age = 1.0;"), rate(1.0))), in_module("{"));

    let shared = "#define_import_path my::lib\n\nfn half(x: f32) -> f32 { return x / tow; }";
    let importing = Fixture::new(&module("#import my::lib::half", "p.age = half(a);", ""), rate(1.0))
        .file("lib/shared.wgsl", shared);
    assert_eq!(marked(&importing), ("lib/shared.wgsl".to_owned(), "tow".to_owned()));

    let unimported = Fixture::new(&spawning("p.position = sample_ball(vec3(a));"), rate(1.0)).error();
    assert_eq!(&*unimported.hint, "add `#import emberscope::sample::{sample_ball}` at the top");
}

#[test]
fn each_mistake_has_its_code() {
    let stage = |id: &str, more: &str| {
        format!(
            "// #vfx stage {id} entry=vfx_update domain=particle resources=particles:write iterationBudget=1 {more}\n"
        )
    };
    let cases = [
        ("@group(0) @binding(9) var<uniform> mine: f32;".to_owned(), Code::ReservedSurfaceConflict),
        ("fn forgeax_vfx_mine() {}".to_owned(), Code::ReservedSurfaceConflict),
        ("#import nowhere::f".to_owned(), Code::ShaderInvalid),
        ("#import emberscope::engine::dst_pool::dst_pool".to_owned(), Code::ShaderInvalid),
        ("#define LEVEL 3".to_owned(), Code::ShaderInvalid),
        ("#import forgeax_vfx::data::force_fields".to_owned(), Code::ShaderInvalid),
        ("#import forgeax_vfx::data::wind".to_owned(), Code::ReflectionUnknownDataInterface),
        (
            "#import forgeax_vfx::data::noise\n#import forgeax_vfx::data::noise".to_owned(),
            Code::ReflectionDuplicateDataInterface,
        ),
        ("struct VfxParameters {}".to_owned(), Code::ReflectionEmptyStruct),
        ("struct VfxParameters { on: bool }".to_owned(), Code::ReflectionUnknownType),
        ("struct VfxParameters { on: float }".to_owned(), Code::ReflectionUnknownType),
        ("struct VfxParameters { all: array<f32, 4> }".to_owned(), Code::ReflectionInvalidDimension),
        ("struct VfxParameters { a: f32, a: f32 }".to_owned(), Code::ReflectionDuplicateField),
        (
            "struct VfxParameters { a: f32 }\nstruct VfxParameters { b: f32 }".to_owned(),
            Code::ReflectionDuplicateStruct,
        ),
        (
            "struct VfxCustom { a: vec4f, b: vec4f, c: vec4f, d: vec4f, e: f32 }".to_owned(),
            Code::ReflectionCustomBudget,
        ),
        ("// forgeax-vfx-default a = 1u\nstruct VfxParameters { a: u32 }".to_owned(), Code::ReflectionInvalidDefault),
        (
            "struct VfxParameters { a: f32 }\nfn set_it() { forgeax_vfx_parameters.a = 1.0; }".to_owned(),
            Code::ShaderInvalid,
        ),
        (stage("a", ""), Code::StageEntryInvalid),
        (stage("a", "dependsOn=none").replace("vfx_update", "absent"), Code::StageEntryMissing),
        (stage("a", "dependsOn=none").replace("particles:", "texture:"), Code::StageResourceUnknown),
        (stage("a", "dependsOn=none").replace("=1", "=65"), Code::StageBudgetInvalid),
        (stage("a", "dependsOn=b"), Code::StageDependencyUnknown),
        (stage("a", "dependsOn=b") + &stage("b", "dependsOn=a"), Code::StageDependencyCycle),
        (stage("a", "dependsOn=update") + &stage("b", "dependsOn=update"), Code::StageResourceHazard),
    ];
    for (head, code) in cases {
        assert_eq!(with_head(&head).error().code, code, "{head}");
    }
    let code_of = |text: String| Fixture::new(&text, rate(1.0)).error().code;
    assert_eq!(code_of(spawning("").replace("vfx_update", "advance")), Code::HookMissing);
    assert_eq!(code_of(spawning("").replacen("ptr<function, VfxParticle>", "VfxParticle", 1)), Code::HookInvalid);
    assert_eq!(code_of(spawning("") + "struct VfxCustom { heat: f32 }"), Code::HookInvalid);
    assert_eq!(Fixture::new("", json!({ "program": { "module": "f.vfx.wgsl" } })).error().code, Code::ModuleMissing);
}

#[test]
fn any_valid_spelling_is_reflected() {
    let head = "/* @group /* nested */ @binding */ alias Way = vec3f;
#ifdef NEVER
#import nowhere::f
struct VfxParameters { other: f32 }
#endif
// forgeax-vfx-default wind = vec3<f32>(1, -2.5f, 3e2)
// forgeax-vfx-default count = -4
struct VfxParameters { count: i32, wind: Way }";
    let compiled = with_head(head).compile();
    let fields: Vec<_> = compiled.effects[0]
        .parameters
        .iter()
        .map(|field| (&*field.name, field.ty, field.offset, field.ty.decode(field.default.unwrap())))
        .collect();
    assert_eq!(
        fields,
        [("count", ValueType::I32, 0, vec![-4.0]), ("wind", ValueType::Vec3, 16, vec![1.0, -2.5, 300.0])]
    );
}

#[test]
fn an_imported_constant_with_no_type_takes_one_where_it_is_used() {
    let head = "#import own::sizes::{TWICE, WAY as UP, half}\n#import own::base\nconst COUNT = 100;
        const_assert TWICE == 7.5 && UP.y == 7.5 && base::COUNT == 3;";
    let spawn = "let whole: u32 = own::base::COUNT; var list: array<f32, base::COUNT>;
        { let TWICE = 1u; p.id = TWICE + whole; } p.age = half(base::COUNT) * TWICE;";
    let sizes = "#define_import_path own::sizes\n#import own::base::{COUNT, STEP}
        const TWICE = COUNT * STEP // of both\n * 2.0;\nconst WAY = vec3(0.0, TWICE, 0.0);
        fn half(x: f32) -> f32 { return x / COUNT; }";
    let with = |spawn: &str| {
        Fixture::new(&module(head, spawn, ""), drawn(1, billboard(json!({ "material": "m" }))))
            .file("sizes.wgsl", sizes)
            .file("base.wgsl", "#define_import_path own::base\nconst COUNT = 3;\nconst STEP: f32 = 1.25;")
            .material("m", json!({ "hook": "hook.wgsl" }))
            .file(
                "hook.wgsl",
                "#import emberscope::material::VfxFragment\n#import own::base::COUNT
                fn vfx_fragment(in: VfxFragment) -> vec4f { return in.color * COUNT; }",
            )
    };
    assert_eq!(with(spawn).compile().warnings().next(), None);
    assert_eq!(marked(&with("p.age = TWICE * lifetme;")).1, "lifetme");
    assert_eq!(&*with("p.age = STEP;").error().hint, "add `#import own::base::{STEP}` at the top");
}

#[test]
fn only_a_module_beside_the_effect_wins_over_namesakes() {
    let elsewhere = Fixture::new(&spawning(""), json!({ "program": { "module": "far.vfx.wgsl" } }))
        .file("a/far.vfx.wgsl", spawning(""));
    assert_eq!(elsewhere.compile().effects[0].emitters[0].program.span.file.name, "a/far.vfx.wgsl");
    let twice = elsewhere.file("b/far.vfx.wgsl", spawning(""));
    assert_eq!(twice.error().code, Code::ModuleAmbiguous);
    assert_eq!(
        twice.file("far.vfx.wgsl", spawning("")).compile().effects[0].emitters[0].program.span.file.name,
        "far.vfx.wgsl"
    );
}

#[test]
fn only_the_fields_that_a_program_writes_are_stored() {
    let is_stored = |head, update, field| {
        let compiled = Fixture::new(&module(head, "", update), rate(1.0)).compile();
        compiled.effects[0].emitters[0].program.layout.core(field).word_offset.is_some()
    };
    assert!(!is_stored("", "p.age += p.mesh_scale.x;", "mesh_scale"));
    assert!(is_stored("", "p.mesh_scale[ctx.tick % 3u] = 2.0;", "mesh_scale"));
    assert!(is_stored("fn grow(size: ptr<function, vec3f>) { *size *= 2.0; }", "grow(&p.mesh_scale);", "mesh_scale"));
    assert!(is_stored("", "var copy = *p; copy.mesh_scale.x = 2.0; *p = copy;", "mesh_scale"));
}

#[test]
fn text_that_would_overwhelm_a_compiler_is_refused() {
    let doubling: String = (1..40)
        .map(|index| format!("fn g{index}(x: f32) -> f32 {{ return g{0}(x) + g{0}(-x); }}\n", index - 1))
        .collect();
    let heads = [
        format!("const deep = {}1.0{};", "(".repeat(50_000), ")".repeat(50_000)),
        format!("const long = 1.0{};", " + 1.0".repeat(50_000)),
        format!("fn f(x: i32) {{ if x == 0 {{}} {} }}", "else if x == 1 {} ".repeat(20_000)),
        format!("fn g0(x: f32) -> f32 {{ return x; }}\n{doubling}"),
        "var<private> vast: array<f32, 100000000>;".to_owned(),
    ];
    for head in heads {
        assert_eq!(with_head(&head).error().code, Code::LimitExceeded, "{}", &head[..30]);
    }
    let cycle = with_head("#import one::f")
        .file("1.wgsl", "#define_import_path one\n#import two::g")
        .file("2.wgsl", "#define_import_path two\n#import one::f");
    assert!(cycle.error().message.contains("one -> two -> one"));
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn a_half_typed_module_cooks_or_is_refused_in_its_own_file(offset in any::<prop::sample::Index>(), cut in 0..400_usize, junk in "[#{}(/*<:;ü\n]{0,3}") {
        let whole = include_str!("../../presets/embers/embers-flakes.vfx.wgsl");
        let (mut text, start) = (whole.to_owned(), offset.index(whole.len()));
        text.replace_range(start..whole.len().min(start + cut * cut / 400), &junk);
        let errors = Fixture::new(&text, rate(1.0)).project("fx.vfx.json").check(false);
        prop_assert!(errors.iter().all(|error| error.to_string().contains("e.vfx.wgsl:") && !error.message.contains("naga_oil")), "{}", errors[0]);
    }
}

#[test]
fn common_slips_are_marked_where_they_are_with_their_own_repair() {
    let cases = [
        (
            "#import emberscope::sample::sample_sphere",
            "p.position = sample_sphere(a);",
            "sample_sphere(a)",
            "vec2<f32>",
        ),
        ("", "vfx_integrate(ctx, p);", "vfx_integrate(ctx, p)", "ctx: VfxUpdateContext"),
        ("", "if a > 0.5 { discard; }", "discard", "p.alive"),
        ("", "p.age = dpdx(a);", "dpdx", "textureSampleLevel"),
        ("", "p.color.rgb = vec3(a);", "p.color.rgb", "whole vector"),
        ("", "a = 1.0;", "a", "`var`"),
        ("fn f(x: f32) -> f32 { if x > 0.0 { return x; } }", "p.age = f(a);", "fn f(", "`return VALUE;`"),
        ("fn f(x: f32) -> f32 { return f(x); }", "", "f", "no recursion"),
        ("const\u{a0}SIZE = 1.0;", "", "", "no-break space"),
        ("override K: f32;", "p.age = K;", "override", "`= VALUE`"),
        ("var<workgroup> shared_sum: f32;", "", "var", "var<private>"),
    ];
    for (head, spawn, underlined, repair) in cases {
        let fixture = Fixture::new(&module(head, spawn, ""), rate(1.0));
        assert!(
            marked(&fixture).1.starts_with(underlined) && fixture.error().hint.contains(repair),
            "{}",
            fixture.error()
        );
    }
}
