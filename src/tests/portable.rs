//! The way back to ForgeaX: `check --portable`, and export as a pack.

use std::{fs, path::Path};

use crate::{
    effect::diagnostic::Diagnostic,
    project::{CompiledScene, Project, export_pack, presets},
};
use serde_json::json;

use super::kit::*;

const GUID: &str = "01a11250-0021-7000-8000-00000000000f";

fn unportable(fixture: &Fixture) -> Vec<(bool, String)> {
    let found = fixture
        .project("fx.vfx.json")
        .check(true)
        .into_iter()
        .filter(|found| found.code.to_string() == "vfx-not-portable");
    found.map(|found| (found.is_error(), found.message.into())).collect()
}

fn exported(compiled: &CompiledScene, folder: &Path) -> (Vec<Diagnostic>, Project) {
    let path = folder.join("out.pack.json");
    let losses = export_pack(compiled, &compiled.effects[0], &path, &Default::default())
        .unwrap_or_else(|errors| panic!("{}", errors[0]));
    (losses, Project::open(&path, None).unwrap())
}

#[test]
fn a_block_needs_only_what_it_calls_itself_and_not_what_its_neighbours_do() {
    let head = "#import emberscope::blocks::shapes::{offset_position, spawn_on_surface}
        #import emberscope::blocks::collisions::{bounce_on_floor, bounce_on_scene}";
    let needs = |spawn: &str, update: &str| {
        let fixture = Fixture::new(&module(head, spawn, update), burst(1));
        let compiled = fixture.compile();
        let program = &compiled.effects[0].emitters[0].program;
        let is_refused = |name| unportable(&fixture).iter().any(|(_, message)| message.contains(name));
        let needs = [program.samples_surface, program.collides_with_scene];
        assert_eq!(["`sample_surface`", "`collide_scene`"].map(is_refused), needs);
        needs
    };
    assert_eq!(needs("offset_position(ctx, p, vec3(1.0));", "bounce_on_floor(ctx, p, 0.0, 0.5, 0.1);"), [false, false]);
    assert_eq!(needs("spawn_on_surface(ctx, p, 0u, 0.0, 1.0);", "bounce_on_scene(ctx, p, 0.5, 0.1);"), [true, true]);
}

#[test]
fn a_difference_from_forgeax_is_as_severe_as_its_effect() {
    let with = |more| drawn(1, billboard(merged(json!({ "material": GUID }), more)));
    let (plain, code) = (with(json!({})), |head: &str| module(head, "", ""));
    assert_eq!(unportable(&Fixture::new(&code(""), plain.clone())), []);
    let stage =
        "// #vfx stage slow_down entry=slow domain=particle resources=particles:read dependsOn=none iterationBudget=1
        fn slow(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {}";
    let shared = Fixture::new(&code("#import own::things::{one}"), plain.clone())
        .file("things.wgsl", "#define_import_path own::things\nfn one() {}");
    let cases = [
        (Fixture::new(&code("#import emberscope::sample::{sample_disc}"), plain.clone()), true, "`emberscope::sample`"),
        (shared, true, "`own::things`"),
        (Fixture::new(&code("struct VfxCustom { way: vec3f, }"), plain.clone()), true, "`vec3f`"),
        (Fixture::new(&code("struct VfxCustom { heat: f32 }"), plain.clone()), true, "no comma"),
        (Fixture::new(&code(stage), plain.clone()), true, "`slow_down`"),
        (Fixture::new(&code(""), burst(1)), true, "`builtin:flat`"),
        (
            Fixture::new(&code(""), plain.clone()).emitter(
                "f",
                &code("struct VfxCustom { heat: f32, }"),
                plain.clone(),
            ),
            true,
            "the same",
        ),
        (Fixture::new(&code(""), plain.clone()).file("old/e.vfx.wgsl", ""), true, "cannot tell"),
        (Fixture::new(&spawning("p.age = p.material_random;"), plain.clone()), false, "`material_random`"),
        (Fixture::new(&code(""), with(json!({ "softParticle": { "fadeDistance": 1 } }))), false, "raw depth"),
    ];
    for (fixture, is_error, words) in cases {
        let found = unportable(&fixture);
        assert!(
            matches!(&found[..], [(found_error, message)] if *found_error == is_error && message.contains(words)),
            "{words}: {found:?}"
        );
    }
}

#[test]
fn a_pack_moves_the_same_particles_with_nothing_of_ours_in_it() {
    let head =
        "#import emberscope::sample::{sample_sphere as ball}\n#import emberscope::noise\n#import own::things::{lift}
        // forgeax-vfx-default speed = 2.5\nstruct VfxParameters { speed: f32 }\nstruct VfxCustom { heat: f32 }\nconst GAIN = 3.0;";
    let first = module(
        head,
        "p.velocity = ball(vec2(a, b)) * forgeax_vfx_parameters.speed + noise::curl_noise(vec3(c)) * GAIN + lift();",
        "",
    );
    let second = module(
        "#import forgeax_vfx::data::camera\nstruct VfxCustom { way: vec3f }",
        "let camera = emberscope::sample::sample_disc(vec2(a, b)); *custom = VfxCustom(camera);",
        "p.velocity = custom.way;",
    );
    let things =
        "#define_import_path own::things\nconst GAIN: f32 = 0.5;\nfn lift() -> vec3f { return vec3(0.0, GAIN, 0.0); }";
    let mesh = json!({ "kind": "mesh", "material": "red", "mesh": "one.obj", "lighting": "unlit" });
    let fixture = Fixture::new(&first, drawn(20, json!({ "kind": "billboard", "blend": "additive" })))
        .emitter("f", &second, drawn(3, mesh))
        .file("things.wgsl", things)
        .file("one.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        .material("red", json!({ "tint": [0.5, 0.1, 0] }))
        .scene(json!({ "random": "forgeax" }));
    let (folder, compiled) = (tempfile::tempdir().unwrap(), fixture.compile());
    let (losses, project) = exported(&compiled, folder.path());
    assert_eq!((losses, project.check(true)), (Vec::new(), Vec::new()));
    let mut sessions =
        [CompiledScene { effects: project.load().compiled.unwrap().effects, ..compiled.clone() }, compiled]
            .map(|compiled| play(&CONTEXT, compiled, 20));
    let [packed, loose] = sessions.each_mut().map(|session| {
        session.particles().unwrap().iter().map(|particles| particles.field("position")).collect::<Vec<_>>()
    });
    assert_eq!(packed, loose);
    let [packed, loose] = sessions.each_mut().map(|session| Light::of(session, SIZE).sum());
    assert_close(packed, loose, loose.x * 0.002);
}

#[test]
fn every_presets_export_names_what_stays_behind() {
    for (name, _) in presets::ALL {
        let (folder, project) =
            (tempfile::tempdir().unwrap(), Project::open(format!("preset:{name}").as_ref(), None).unwrap());
        let compiled = project.load().compiled.unwrap();
        let (losses, written) = exported(&compiled, folder.path());
        written.check(true).iter().for_each(|found| assert!(!found.is_error(), "{name}: {found}"));
        let names = |words: &str| losses.iter().any(|loss| loss.message.contains(words));
        assert_eq!(names("emit_event"), compiled.emitters().any(|emitter| emitter.raises_events()), "{name}");
        assert_eq!(names("vector field"), name == "vortex", "{name}");
    }
}

#[test]
fn an_export_replaces_only_an_earlier_one() {
    let (folder, compiled) = (tempfile::tempdir().unwrap(), Fixture::new(&spawning(""), burst(1)).compile());
    exported(&compiled, folder.path());
    exported(&compiled, folder.path());
    for name in ["out.pack.json", "out.e.vfx.wgsl"] {
        let (path, before) = (folder.path().join(name), fs::read(folder.path().join(name)).unwrap());
        fs::write(&path, "mine").unwrap();
        assert!(
            export_pack(&compiled, &compiled.effects[0], &folder.path().join("out.pack.json"), &Default::default())
                .is_err()
        );
        assert_eq!(fs::read_to_string(&path).unwrap(), "mine");
        fs::write(&path, before).unwrap();
    }
}
