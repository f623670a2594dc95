//! Valid WGSL that is easy to refuse or to ignore plays, and so does the pack that is exported from it.

use glam::Vec4Swizzles;
use serde_json::json;

use super::kit::*;
use crate::project::{CompiledScene, Project, export_pack};

/// The fixture's scene with the pack that is exported from its effect, and with the effect itself.
#[track_caller]
pub fn packed_and_loose(fixture: &Fixture) -> [CompiledScene; 2] {
    let (folder, compiled) = (tempfile::tempdir().unwrap(), fixture.compile());
    let path = folder.path().join("out.pack.json");
    export_pack(&compiled, &compiled.effects[0], &path, &Default::default())
        .unwrap_or_else(|errors| panic!("{}", errors[0]));
    let pack = Project::open(&path, None).unwrap();
    pack.check(true).iter().for_each(|found| assert!(!found.is_error(), "{found}"));
    [CompiledScene { effects: pack.load().compiled.unwrap().effects, ..compiled.clone() }, compiled]
}

/// Checks the position of the first particle after one tick, in the effect and in its exported pack.
#[track_caller]
fn assert_plays(fixture: &Fixture, position: [f32; 3]) {
    for compiled in packed_and_loose(fixture) {
        assert_close(play(&CONTEXT, compiled, 1).particles().unwrap()[0].field("position")[0].xyz(), position, 1e-5);
    }
}

fn with_shared(code: &str, shared: &str) -> Fixture {
    Fixture::new(code, burst(1)).file("shared.wgsl", format!("#define_import_path own::shared_code\n{shared}"))
}

#[test]
fn a_pointer_to_a_field_or_an_element_is_written_through() {
    let shared = "fn double(value: ptr<function, f32>) { *value *= 2.0; }
        struct Pair { parts: array<f32, 2> }
        fn double_last(pair: ptr<function, Pair>) { double(&(*pair).parts[1]); }";
    let head = "#import own::shared_code::{double, double_last, Pair}
        // #vfx stage lift entry=lift domain=particle resources=particles:read-write dependsOn=update iterationBudget=2
        struct VfxCustom { heat: f32 }
        var<private> table: array<Pair, 3>;
        fn bump(value: ptr<private, f32>) -> f32 { *value += 1.0; return *value; }
        fn raise(point: ptr<function, vec3f>) { point.z += 1.0; }
        fn swap(a: ptr<function, f32>, b: ptr<function, f32>) { let old = *a; *a = *b; *b = old; }
        fn lift(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) { raise(&(*p).position); }";
    let spawn = "var pairs = array(Pair(array(1.0, 2.0)), Pair(array(3.0, 4.0)));
        for (var i = 0u; i < 2u; i++) { double_last(&pairs[i]); }
        let first = &pairs[p.id].parts[0];
        double(first);
        custom.heat = 100.0;
        swap(&custom.heat, &pairs[1].parts[0]);
        var axes = mat2x3f();
        raise(&axes[p.id + 1u]);
        p.position.x = *first + pairs[0].parts[1] + pairs[1].parts[0] + pairs[1].parts[1] + custom.heat;
        p.position.y = bump(&table[p.id + 2u].parts[1]) + bump(&table[2].parts[1]) + axes[1].z;";
    assert_plays(&with_shared(&module(head, spawn, ""), shared), [117.0, 4.0, 2.0]);
}

#[test]
fn a_fragment_hook_can_use_the_same_wgsl_as_a_module() {
    let hook = "#import emberscope::material::VfxFragment
        diagnostic(off, derivative_uniformity);
        override GREEN = 0.5;
        fn tint(color: ptr<function, vec4f>) { *color = vec4(0.0, GREEN, 0.0, 1.0); }
        fn vfx_fragment(in: VfxFragment) -> vec4f { var own = in; tint(&own.color); return own.color; }";
    let fixture =
        Fixture::new(&spawning("p.sprite_size = vec2(1.0);"), drawn(1, billboard(json!({ "material": "m" }))))
            .material("m", json!({ "hook": "m.wgsl" }))
            .file("m.wgsl", hook);
    assert_close(fixture.light(1).at(0.0, 0.0), [0.0, 0.5, 0.0], 0.01);
}

#[test]
fn annotations_count_in_comments_of_every_spelling() {
    let head = "struct VfxParameters {
            a: f32, // forgeax-vfx-default a = 1
            /// forgeax-vfx-default b = 2 // in metres
            b: f32, /* forgeax-vfx-default c=4 */ c: f32,
            d: f32, e: vec2f, off: f32,
        }
        /**
         * forgeax-vfx-default   d\t=\t8;
         */
        const ONE = 1.0; //!forgeax-vfx-default e = vec2 < f32 > ( 16 , - 32 )
        // // forgeax-vfx-default off = 99
        /// #vfx stage up entry=up domain=particle resources=particles:read-write dependsOn=update iterationBudget=2
        fn up(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) { p.position.z += ONE; }
        /* # vfx  stage more entry = more domain=particle resources = particles: write, scratch:read dependsOn=up iterationBudget=1 */
        fn more(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) { p.position.z *= 3.0; }";
    let spawn = "let set_to = forgeax_vfx_parameters;
        p.position = vec3(set_to.a + set_to.b + set_to.c + set_to.d + set_to.off, set_to.e.x + set_to.e.y, 0.0);";
    let fixture = Fixture::new(&module(head, spawn, ""), burst(1));
    assert_plays(&fixture, [15.0, -16.0, 6.0]);
    let unread = fixture.project("fx.vfx.json").check(true);
    assert_eq!(unread.iter().filter(|found| found.message.contains("line of its own")).count(), 7);
}

#[test]
fn the_module_with_the_hooks_can_give_defaults_to_a_struct_that_it_imports() {
    let shared = "struct VfxParameters { a: f32, b: f32 }\n// forgeax-vfx-default a = 1\n// forgeax-vfx-default b = 2";
    let head = "#import own::shared_code::VfxParameters\n// forgeax-vfx-default b = 5";
    let code = module(head, "p.position = vec3(forgeax_vfx_parameters.a, forgeax_vfx_parameters.b, 0.0);", "");
    assert_plays(&with_shared(&code, shared), [1.0, 5.0, 0.0]);
}

#[test]
fn a_field_or_a_local_may_be_named_like_an_import() {
    let shared = "#import emberscope::curve::{remap}
        #import emberscope::noise
        const gain = 2.0;
        struct Look { remap: f32, gain: f32, uv0: f32, pad_: f32, length: f32 }
        fn look(noise: f32) -> Look { return Look(remap(noise, 0.0, 2.0), gain, 3.0, 4.0, 5.0); }";
    let head = "#import emberscope::forces::{rotate}\n#import emberscope::{noise, sample as f}
        #import own::shared_code::{look, gain}\n#import emberscope::forces::rotate
        struct VfxCustom { rotate: f32, noise: f32, gain: f32 }
        // forgeax-vfx-default look = 7
        struct VfxParameters { look: f32 }
        const noise = 1.0f;";
    let spawn = "custom. rotate = noise + noise::value_noise(vec3(0.0)) * 0.0;
        for (var gain = 0.0; gain < 2.5; gain += 1.0) { custom.gain = gain; }
        let look = look(1.0);
        { let rotate = rotate(vec4(0.0, 0.0, 0.0, 1.0), f::sample_box(vec3(1.0))); custom.noise = rotate.x; }
        p.position.x = custom.rotate + custom.noise + custom.gain + gain;
        p.position.y = look.remap + look.gain + look.uv0 + look.pad_ + look.length;
        p.position.z = forgeax_vfx_parameters.look;";
    assert_plays(&with_shared(&module(head, spawn, ""), shared), [6.0, 14.5, 7.0]);
}

#[test]
fn a_shared_module_can_declare_any_name() {
    let shared = "struct Maß { größe: f32, a__b: f32 }
        fn zähle() -> Maß { var made = Maß(); for (var i = 0; i < 3; i++) { made.größe += 1.0; } return made; }
        fn _hidden() -> f32 { return 2.0; }";
    let head = "#import own::shared_code::{zähle, _hidden}\n#import emberscope::curve::hue_color
        fn saturate(x: f32) -> f32 { return x + 1.0; }";
    let spawn = "p.position = vec3(zähle().größe + zähle().a__b, _hidden(), saturate(hue_color(0.0).r));";
    assert_plays(&with_shared(&module(head, spawn, ""), shared), [3.0, 2.0, 2.0]);
    let endless = with_shared(&module("#import own::shared_code::zähle", "zähle();", ""), "fn zähle() { loop {} }");
    assert!(endless.counters(2).loop_mark.is_some());
}

#[test]
fn a_shared_modules_aliases_can_be_imported() {
    let shared = "#import forgeax_vfx::prelude::VfxParticle
        const COUNT = 2;
        alias Real = f32;
        alias Point = vec3<
            Real, // Three of them.
        >;
        alias Points = array<Point, COUNT>;
        alias Particle = ptr<function, VfxParticle>;
        const UP = Point(0.0, 1.0, 0.0);
        fn put(p: Particle, points: Points) { p.position = points[0] + points[1]; }";
    let head = "#import own::shared_code::{Point, Points as Both, put, UP}\nstruct VfxCustom { way: Point }";
    let spawn = "let first: Point= Point(1.0, 2.0, own::shared_code::Real(3)); put(p, Both(first, UP));";
    assert_plays(&with_shared(&module(head, spawn, ""), shared), [1.0, 3.0, 3.0]);
    let endless = with_shared(&module("#import own::shared_code::A", "var x: A;", ""), "alias A = B;\nalias B = A;");
    assert!(endless.error().message.contains("made of itself"));
}

#[test]
fn wgsl_that_forgeax_lacks_survives_an_export() {
    let shared = "requires pointer_composite_access;
        @id(0) override scale: f32 = 2.0;
        override twice = scale * 2.0;
        const_assert 1 < 2;
        @must_use @diagnostic(off, derivative_uniformity) fn scaled(x: f32) -> f32 { return x * scale; }";
    let head = "#import own::shared_code::{scaled, twice}
        /* After the imports. */ diagnostic(warning,
            derivative_uniformity); requires unrestricted_pointer_parameters, packed_4x8_integer_dot_product;
        struct VfxParameters { unused: f32 }
        @id(0) override lift = 3;";
    let spawn = "let half: vec2<f16> = vec2h(0.5h); p.position = vec3(scaled(f32(half.x)), twice, f32(lift));";
    assert_plays(&with_shared(&format!("enable f16;\n{}", module(head, spawn, "")), shared), [1.0, 4.0, 3.0]);
}

#[test]
fn an_unknown_extension_is_marked() {
    let unknown = Fixture::new(&format!("enable f61;\n{}", spawning("")), burst(1)).error();
    assert_eq!(unknown.span.unwrap().text(), "f61");
}
