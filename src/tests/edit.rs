//! Unsaved edits: what they do to the text, to the files and to the particles.

use std::{fs, sync::Arc};

use crate::{
    edit::{Address, Change, Control, Documents, Language, Trigger, complete, json::patched, knobs},
    effect::source::RendererKind,
    project::{CompiledScene, Files, Folder, Project, export_pack, presets},
    tools::analysis::analyze,
};
use proptest::prelude::*;
use serde_json::{Value, json};
use strum::VariantArray;
use tempfile::TempDir;

use super::kit::*;

fn documents(fixture: &Fixture) -> Documents {
    Documents::new(fixture.project("").folder())
}

fn load(folder: Folder, entry: &str) -> CompiledScene {
    Project::new(folder, Some(entry.to_owned())).load().compiled.unwrap_or_else(|errors| panic!("{}", errors[0]))
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        (0..3).prop_map(Value::from),
        "[aé\"]{0,2}".prop_map(Value::from),
        Just(json!(0.5)),
        Just(Value::Null)
    ];
    leaf.prop_recursive(4, 40, 5, |inner| {
        let object =
            prop::collection::vec(("[a-d/]", inner.clone()), 0..5).prop_map(|members| members.into_iter().collect());
        prop_oneof![prop::collection::vec(inner, 0..5).prop_map(Value::from), object]
    })
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_json_patch_changes_exactly_what_differs(old in any_json(), new in any_json()) {
        for text in [old.to_string(), format!("{old:#}"), format!("{old:#}").replace("  ", "\t")] {
            prop_assert_eq!(&serde_json::from_str::<Value>(&patched(&text, "", &new).unwrap()).unwrap(), &new);
            prop_assert_eq!(patched(&text, "", &old).unwrap(), text);
        }
    }

    #[test]
    fn no_text_makes_the_editors_tools_panic(pieces in prop::collection::vec(prop::sample::select(&[
        "fn ", "vfx_update", "const ", "vec3", "mix", "gradient_four", "(", ")", "{", "}", "<", ">", ",", ";", "=", ".", "-", "1", "2.e-", "é", "p",
        ":", " ", "\n", "//", "/*", "#import ", "color", "\"", "0..1", "struct ", "return ",
    ][..]), 0..40)) {
        let text = pieces.concat();
        prop_assert!(knobs(&text).iter().all(|knob| knob.offset < text.len()));
        for language in [Language::Wgsl, Language::Json] {
            prop_assert!(language.highlights(&text).is_sorted_by(|a, b| a.range.end <= b.range.start));
        }
        for found in (0..=text.len()).filter(|offset| text.is_char_boundary(*offset)).filter_map(|offset| complete(&text, offset, &[])) {
            prop_assert!(found.accepted(&text, &found.items[0]).0.contains(&found.items[0].name));
        }
    }
}

#[test]
fn json_edits_follow_the_authors_style() {
    let text = "{\n\t\"b\" : 5e4,\n\t\"a\": [ {\"x\": 1.50}, {\"x\": 2} ],\n\t\"z\": {\n\t\t\"k\": true\n\t}\n}";
    let changed = |new: Value| patched(text, "", &new).unwrap();
    assert_eq!(
        changed(json!({ "a": [{ "x": 1.5 }], "b": 50000, "z": { "k": true } })),
        text.replace(", {\"x\": 2}", "")
    );
    let added = changed(json!({ "b": 50000, "a": [{ "x": 1.5 }, { "x": 3 }], "z": { "k": true, "n": [1, 2] } }));
    assert_eq!(added, text.replace(": 2}", ": 3}").replace("true\n", "true,\n\t\t\"n\": [1, 2]\n"));
}

#[test]
fn knobs_are_found_with_their_ranges() {
    let text = "// How hot.\nconst GLOW_TINT = vec3f(1, 0.5, 0);\nconst MAX_SPEED = -2.5; // -4..4 Units a second.\nconst TWICE = MAX_SPEED * 2.0;
        fn f() { p.color = mix(vec4(1.0, 0.0, 0.0, 1.0), vec4(0.0, 0.0, 1.0, 0.0), t); p.lifetime = mix(1.0, 2.0, vfx_random_spawn(ctx, 0u)); }";
    let found = knobs(text);
    assert_eq!(
        found.iter().map(|knob| &*knob.label).collect::<Vec<_>>(),
        ["Glow tint", "Max speed", "Color ramp", "Random lifetime"]
    );
    assert!(
        matches!(&found[0].control, Control::Color(channels) if channels.len() == 3) && found[0].help == "How hot."
    );
    assert_eq!((found[1].range, &*found[1].help), (Some([-4.0, 4.0]), "Units a second."));
}

#[test]
fn completion_offers_the_names_that_fit_the_place() {
    let offers = |update: &str| {
        let text = module("struct VfxCustom { heat: f32 }", "", update);
        let caret = text.find(update).unwrap() + update.len();
        complete(&text, caret, &[])
            .map(|found| found.items.into_iter().map(|offer| offer.name).collect::<Vec<_>>())
            .unwrap_or_default()
    };
    assert_eq!(offers("(*p).sprite_"), ["sprite_size", "sprite_rotation"]);
    assert_eq!(offers("custom."), ["heat"]);
    assert_eq!(offers("ctx.d"), ["delta"]);
    assert_eq!(offers("let x = vfx_random_u"), ["vfx_random_update"]);
    assert_eq!(offers("let x = curl"), ["curl_noise"]);
    assert!(offers("// curl").is_empty() && offers("let cur").is_empty() && offers("let x = 1.").is_empty());
}

#[test]
fn every_change_to_an_emitter_is_one_undo_step_that_cooks() {
    let folder = Project::open("preset:empty".as_ref(), None).unwrap();
    let (mut documents, effect) = (Documents::new(folder.folder()), Address::of_file("empty.vfx.json"));
    let subs = Trigger::VARIANTS.iter().map(|trigger| Change::AddSubEmitter(*trigger));
    let changes = subs.chain(RendererKind::VARIANTS.iter().map(|kind| Change::AddRenderer(*kind))).chain([
        Change::AddForceField,
        Change::AddForceField,
        Change::DuplicateEmitter,
        Change::DeleteForceField(0),
        Change::DeleteForceField(0),
        Change::NewMaterial { renderer: 0, material: json!({ "stretch": 0.1 }) },
        Change::DuplicateRenderer(0),
        Change::DeleteRenderer(1),
        Change::RenameEmitter("a \"b\"/c".into()),
        Change::AddEmitter,
        Change::DeleteEmitter,
    ]);
    let mut states = vec![documents.drafts()];
    for change in changes {
        documents.change(&effect, 0, &change).unwrap();
        assert!(load(documents.folder(), &effect.path).warnings().next().is_none(), "{change}");
        states.push(documents.drafts());
    }
    documents.change(&effect, 1, &Change::RenameEmitter("pop".into())).unwrap();
    documents.change(&effect, 2, &Change::DeleteEmitter).unwrap();
    assert_eq!(load(documents.folder(), &effect.path).effects[0].emitters[0].source.events.len(), 2);
    assert!(documents.change(&effect, 0, &Change::RenameEmitter("pop".into())).is_err());
    documents.undo();
    while let Some(state) = states.pop() {
        documents.undo();
        assert_eq!(documents.drafts(), state);
    }
}

#[test]
fn every_added_emitter_shows_particles_of_its_own() {
    let folder = Project::open("preset:empty".as_ref(), None).unwrap();
    let (mut documents, effect) = (Documents::new(folder.folder()), Address::of_file("empty.vfx.json"));
    for (emitter, change) in [
        (0, Change::DuplicateEmitter),
        (1, Change::DuplicateEmitter),
        (0, Change::AddEmitter),
        (0, Change::AddSubEmitter(Trigger::Death)),
    ] {
        documents.change(&effect, emitter, &change).unwrap();
    }
    let session = play(&CONTEXT, load(documents.folder(), &effect.path), 80);
    assert!(session.counters()[0].iter().all(|counters| counters.alive > 50));
    let report = analyze(&session.scene_snapshot(), || true).unwrap();
    assert_eq!(report.open_findings().map(|finding| finding.to_string()).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn placing_in_the_world_changes_a_copy_of_a_shared_module() {
    let program = json!({ "program": { "module": "e.vfx.wgsl" } });
    let fixture = Fixture::new(&spawning(""), burst(1))
        .emitter("other", "", merged(burst(1), program))
        .players([json!({ "position": [1, 2, 3] })]);
    let mut documents = documents(&fixture);
    documents.change(&Address::of_file("fx.vfx.json"), 1, &Change::PlaceInWorld).unwrap();
    let all = play(&CONTEXT, load(documents.folder(), "test.scene.json"), 1).particles().unwrap();
    assert_eq!([0, 1].map(|index| all[index].field("position")[0].truncate().to_array()), [[0.0; 3], [1.0, 2.0, 3.0]]);
}

#[test]
#[cfg(unix)]
fn a_save_changes_nothing_of_a_file_but_its_text() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = TempDir::new().unwrap();
    let (real, link) = (folder.path().join("real.wgsl"), folder.path().join("link.wgsl"));
    fs::write(&real, "\u{feff}one\r\ntwo\nthree\r\nfour\r\n").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.wgsl", &link).unwrap();
    let mut documents = Documents::new(&Folder::on_disk(folder.path()));
    documents.set("Type", "link.wgsl", "1\ntwo\nthree\nnew\nfour\n");
    documents.save().unwrap();
    assert_eq!(fs::read_to_string(&real).unwrap(), "\u{feff}1\r\ntwo\nthree\r\nnew\r\nfour\r\n");
    assert!(link.is_symlink() && real.metadata().unwrap().permissions().mode() & 0o777 == 0o640);

    fs::set_permissions(&real, fs::Permissions::from_mode(0o440)).unwrap();
    documents.set("Type", "link.wgsl", "mine");
    assert!(documents.save().unwrap_err().message.contains("read-only"));
    assert_eq!(Vec::from_iter(documents.edited()), ["link.wgsl"]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn a_save_never_overwrites_a_change_that_it_has_not_seen() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("a.wgsl"), "old").unwrap();
    let mut documents = Documents::new(&Folder::on_disk(folder.path()));
    documents.set("Type", "a.wgsl", "mine");
    documents.set("Type", "new.wgsl", "mine");
    ["a.wgsl", "new.wgsl"].iter().for_each(|name| fs::write(folder.path().join(name), "theirs").unwrap());
    assert!(documents.save().is_err());
    documents.resolve("a.wgsl", false);
    assert!(documents.save().is_err());
    documents.resolve("new.wgsl", true);
    documents.save().unwrap();
    assert_eq!(
        ["a.wgsl", "new.wgsl"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap()),
        ["theirs", "mine"]
    );
}

#[test]
fn a_renamed_copy_of_each_preset_cooks_beside_the_others_with_its_edits() {
    let folder = TempDir::new().unwrap();
    for (preset, _) in presets::ALL {
        let drafts = [(format!("{preset}-note.wgsl"), Arc::from(&b"// mine"[..]))].into();
        // Between them, these two have materials, hooks and a vector field, which a second copy must not take over.
        let second = ["embers", "vortex"].contains(&preset).then(|| format!("other {preset}"));
        for name in [format!("1 {preset}")].into_iter().chain(second) {
            let copy = presets::PresetCopy {
                preset: preset.to_owned(),
                name: Some(name.clone()),
                overlay: Clone::clone(&drafts),
                entry: None,
            };
            assert!(
                copy.write(folder.path()).unwrap().is_file()
                    && folder.path().join(format!("{name}-note.wgsl")).is_file()
            );
        }
    }
    let project = Project::new(Folder::on_disk(folder.path()).with_overlay(Files::new()), None);
    assert_eq!(project.check(false).iter().map(ToString::to_string).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_file_that_comes_back_as_it_was_is_no_conflict() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("a.wgsl");
    fs::write(&file, "old").unwrap();
    let mut documents = Documents::new(&Folder::on_disk(folder.path()));
    documents.set("Type", "a.wgsl", "mine");
    fs::remove_file(&file).unwrap();
    documents.refresh();
    for (stored, conflict) in [("old", None), ("another branch", Some("a.wgsl")), ("old", None)] {
        fs::write(&file, stored).unwrap();
        documents.refresh();
        assert_eq!(documents.conflict(), conflict, "{stored}");
    }
    documents.save().unwrap();
    assert_eq!(fs::read_to_string(&file).unwrap(), "mine");
}

#[test]
fn a_save_that_fails_on_one_file_changes_none() {
    let folder = TempDir::new().unwrap();
    let mut documents = Documents::new(&Folder::on_disk(folder.path()));
    documents.set("Type", "a.wgsl", "mine");
    documents.set("Type", "gone/b.wgsl", "mine");
    assert!(documents.save().unwrap_err().message.contains("b.wgsl"));
    assert_eq!((documents.edited().count(), fs::read_dir(folder.path()).unwrap().count()), (2, 0));
}

#[test]
fn no_two_new_files_differ_only_in_case() {
    let folder = Project::open("preset:empty".as_ref(), None).unwrap();
    let (mut documents, effect) = (Documents::new(folder.folder()), Address::of_file("empty.vfx.json"));
    for id in ["spark", "Spark"] {
        let added = documents.change(&effect, 0, &Change::AddEmitter).unwrap();
        documents.change(&effect, added, &Change::RenameEmitter(id.into())).unwrap();
    }
    assert_eq!(
        Vec::from_iter(documents.edited()),
        ["empty-Spark-2.vfx.wgsl", "empty-spark.vfx.wgsl", "empty.vfx.json"]
    );
}

#[test]
fn an_emitter_that_is_added_to_a_pack_is_portable() {
    let head =
        "// forgeax-vfx-default speed = 2.5\nstruct VfxParameters { speed: f32 }\nstruct VfxCustom { heat: f32 }";
    let compiled = Fixture::new(&module(head, "", ""), drawn(1, billboard(json!({})))).compile();
    let folder = TempDir::new().unwrap();
    export_pack(&compiled, &compiled.effects[0], &folder.path().join("out.pack.json"), &Default::default()).unwrap();
    let mut project = Project::new(Folder::on_disk(folder.path()), None);
    let pointer = project.load().only_effect().unwrap().pointer.clone();
    let mut documents = Documents::new(project.folder());
    documents.change(&Address { path: "out.pack.json".to_owned(), pointer }, 0, &Change::AddEmitter).unwrap();
    project.replace_folder(documents.folder());
    assert_eq!(project.check(true), []);
    assert!(play(&CONTEXT, project.load().compiled.unwrap(), 10).counters()[0][1].alive > 10);
    let stack = super::stack_kit::read(&documents.text("out-emitter.vfx.wgsl").unwrap());
    assert_eq!(stack.all_entries().filter(|entry| entry.call.is_some()).count(), 7);
}
