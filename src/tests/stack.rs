//! The behaviour stack: what it reads in a module, and what its edits write.

use std::sync::Arc;

use serde_json::json;

use super::{kit::*, stack_kit::*};
use crate::{
    edit::{
        Address, Change, ChildLink, Documents, NewParameter, StackChange, Trigger,
        stack::{Catalog, CurveKey, Driver, HookKind, Stack, StackEdit, Value, shared_modules},
    },
    effect::{cook::CookedEffect, diagnostic::SourceFile},
    project::{Project, presets},
};

const EFFECT: &str = "fx.vfx.json";

const TEAM_MODULE: &str = "#define_import_path team::blocks
#import forgeax_vfx::prelude::{VfxParticle, VfxUpdateContext}

/// Lifts particles, and
/// turns them.
/// @block \"Updraft\" in Weather
/// @input speed \"Lift\" 0..10 m/s = 2.0; How fast they rise.
fn updraft(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, speed: f32, layers: u32) {
    (*p).position.y += speed * ctx.delta;
}
";

fn template() -> String {
    presets::empty_emitter().1
}

fn documents(fixture: &Fixture) -> Documents {
    Documents::new(fixture.project(EFFECT).folder())
}

fn cooked(documents: &Documents) -> Arc<CookedEffect> {
    let compiled = Project::new(documents.folder(), Some(EFFECT.to_owned())).load().compiled;
    Arc::clone(&compiled.unwrap_or_else(|errors| panic!("{}", errors[0])).effects[0])
}

/// Applies a change to the first emitter.
fn change(documents: &mut Documents, change: Change) {
    documents.change(&Address::of_file(EFFECT), 0, &change).unwrap();
}

fn change_update(documents: &mut Documents, edit: impl FnOnce(&Catalog) -> StackEdit) {
    let catalog = Arc::new(Catalog::with(&shared_modules(&documents.folder())));
    change(documents, Change::EditStack(StackChange { hook: HookKind::Update, edit: edit(&catalog), catalog }));
}

fn adding(function: &str) -> impl FnOnce(&Catalog) -> StackEdit {
    move |catalog| StackEdit::Add { block: Arc::clone(catalog.named(function).unwrap()), channel: 0 }
}

#[test]
fn every_definition_in_the_library_is_sound() {
    assert_eq!(Catalog::library().faults, [""; 0]);
    let page = include_str!("../../docs/blocks.md");
    for block in &Catalog::library().blocks {
        assert!(!block.help.is_empty() && page.contains(&block.label), "`{}` is not explained", block.function);
    }
}

#[test]
fn added_blocks_read_as_if_typed_with_care() {
    let text =
        with_blocks(BARE, &["vfx_integrate", "size_over_life", "gravity", "set_lifetime", "spawn_in_box", "drag"]);
    let expected = "#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{drag, gravity}
#import emberscope::blocks::look::{size_over_life}
#import emberscope::blocks::shapes::{spawn_in_box}
#import emberscope::blocks::start::{set_lifetime}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve3, key}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_box(ctx, p, 10u, vec3(1.0, 1.0, 1.0));
    set_lifetime(ctx, p, random_range(ctx, 0u, 0.8, 1.2));
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    gravity(ctx, p, 9.8);
    drag(ctx, p, 1.5);
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, 0.1, curve3(life_fraction(p), key(0.0, 0.5), key(0.2, 1.0), key(1.0, 0.2)));
}
";
    assert_eq!(text, expected);
}

#[test]
fn removing_a_new_block_restores_the_module() {
    for block in Catalog::library().blocks.iter().filter(|block| block.needs.is_none()) {
        let added = with_blocks(BARE, &[&block.function]);
        assert_eq!(edit_block(&added, &block.function, |entry| StackEdit::Remove { entry }), BARE);
    }
}

#[test]
fn a_block_that_is_switched_off_is_a_comment_until_it_is_switched_on() {
    let switch = |text: &str, is_on| edit_block(text, "color_over_life", |entry| StackEdit::Switch { entry, is_on });
    let off = switch(&template(), false);
    assert!(off.contains("    // color_over_life(ctx, p, gradient3(\n    //     life_fraction(p),\n"), "{off}");
    assert_eq!(switch(&off, true), template());
}

#[test]
fn a_duplicate_draws_randoms_of_its_own() {
    let text = edit_block(&template(), "launch_in_cone", |entry| StackEdit::Duplicate { entry });
    assert!(text.contains("launch_in_cone(ctx, p, 40u, vec3(0.0, 1.0, 0.0), 20.0, random_range(ctx, 50u, 1.0, 2.5));"));
}

#[test]
fn a_name_that_the_author_has_taken_is_written_in_full() {
    let text = with_blocks(&module("fn drag() {}", "", "let key = 1.0;"), &["drag", "size_over_life"]);
    assert!(text.contains("emberscope::blocks::forces::drag(ctx") && text.contains("emberscope::keys::key(0.0"));
    Fixture::new(&text, rate(1.0)).compile();
}

#[test]
fn a_variable_cannot_be_taken_from_the_code_that_uses_it() {
    let stack = read(&module("", "", "let lift = 1.0;\n    p.velocity.y = lift;"));
    for edit in [StackEdit::Remove { entry: 0 }, StackEdit::Move { entry: 0, before: 2 }] {
        assert!(stack.edited(HookKind::Update, &edit).unwrap_err().message.contains("`lift`"));
    }
}

#[test]
fn a_block_that_a_later_one_overwrites_is_pointed_out() {
    let stack = read(&with_blocks(&template(), &["set_size", "fade"]));
    let overwriter = |function| {
        let (hook, entry) = locate(&stack, function);
        stack.overwritten_by(hook, entry).map(|block| &*block.function)
    };
    assert_eq!(["set_size", "color_over_life"].map(overwriter), [Some("size_over_life"), None]);
}

#[test]
fn a_shared_module_adds_a_block() {
    let mut documents = documents(&Fixture::new(&template(), burst(1)).file("team/blocks.wgsl", TEAM_MODULE));
    change_update(&mut documents, |catalog| {
        let block = catalog.named("updraft").unwrap();
        let input = block.input(2).unwrap();
        assert_eq!(
            [&block.label, &block.group, &block.help],
            ["Updraft", "Weather", "Lifts particles, and turns them."]
        );
        assert_eq!([&input.label, &input.unit, &input.help], ["Lift", "m/s", "How fast they rise."]);
        assert_eq!(input.range, Some([0.0, 10.0]));
        adding("updraft")(catalog)
    });
    let text = &cooked(&documents).emitters[0].program.span.file.text.clone();
    assert!(
        text.contains("#import team::blocks::{updraft}\n") && text.contains("updraft(ctx, p, 2.0, 0u);\n    vfx_int")
    );
}

#[test]
fn a_block_is_refused_where_broken_code_would_swallow_the_one_it_needs() {
    let stack = read(&module("", "", "let open = (1.0;"));
    let refusal = stack.edited(HookKind::Update, &adding("kill_on_hit")(Catalog::library())).unwrap_err();
    assert!(refusal.message.contains("would break"), "{refusal}");
}

#[test]
fn a_faulty_definition_is_named_with_its_line() {
    for (old, new, words) in
        [("0..10", "10..0", "no range"), ("speed \"", "sped \"", "`sped`"), ("= 2.0", "= TWO", "default")]
    {
        let catalog = Catalog::with([&SourceFile::new("team.wgsl", &TEAM_MODULE.replace(old, new))]);
        assert!(
            catalog.faults[0].starts_with("team.wgsl, line 8") && catalog.faults[0].contains(words),
            "{:?}",
            catalog.faults
        );
        assert_eq!(catalog.named("updraft"), None);
    }
}

#[test]
fn a_drag_of_any_number_of_a_long_curve_needs_no_new_shader() {
    let curve = |height: f64| {
        let keys =
            (0..32).map(|index| CurveKey::smooth(f64::from(index) / 32.0, height * f64::from(index % 3), height));
        Value::Curve { vector: Vec::new(), driver: Driver::Life, keys: keys.collect() }
    };
    let text = with_input(&template(), "size_over_life", "scale", curve(0.0));
    let mut documents = documents(&Fixture::new(&text, burst(1)));
    let before = cooked(&documents);
    let stack = read(&text);
    let (hook, entry) = locate(&stack, "size_over_life");
    let argument = &stack.entries(hook)[entry].call.as_ref().unwrap().arguments[3];
    documents.set_literals("e.vfx.wgsl", &argument.literal_edits(&curve(-1.5)).unwrap());
    let [before, after] = [before, cooked(&documents)].map(|effect| Arc::clone(&effect.emitters[0].program));
    assert_eq!(before.shader.fingerprint, after.shader.fingerprint);
    assert_ne!(before.numbers, after.numbers);
}

#[test]
fn an_input_becomes_a_parameter_with_its_value() {
    let hand_written = template().replace("// Runs once", "struct VfxParameters { heat: f32 }\n\n// Runs once");
    for (text, taken_names) in [(template(), vec![]), (hand_written, vec!["heat".to_owned()])] {
        let mut documents = documents(&Fixture::new(&text, burst(1)));
        let (catalog, is_hand_written) = (Arc::new(Catalog::library().clone()), !taken_names.is_empty());
        let new = NewParameter { catalog, hook: HookKind::Spawn, entry: 1, position: 3, taken_names, is_hand_written };
        change(&mut documents, Change::AddParameter(new));
        let effect = cooked(&documents);
        let added = effect.parameters.last().unwrap();
        assert_eq!(
            (&*added.name, added.ty.decode(added.default.unwrap())),
            ("velocity_direction", vec![0.0, 1.0, 0.0])
        );
    }
}

#[test]
fn an_event_has_as_many_children_as_were_asked_for() {
    let mut documents = documents(&Fixture::new(&template(), burst(1)));
    change(&mut documents, Change::AddSubEmitter(Trigger::Death));
    let parent = Address::of_file(EFFECT).below("emitters/0");
    for (count, entries) in [(1000, 63), (17, 2), (100, 7)] {
        documents.modify("", &parent, |parent| ChildLink::all_of(parent)[0].set_count(parent, count)).unwrap();
        assert_eq!(cooked(&documents).emitters[0].source.events.len(), entries);
    }
    let compiled = Project::new(documents.folder(), Some("test.scene.json".to_owned())).load().compiled.unwrap();
    assert_eq!(play(&CONTEXT, compiled, 80).counters()[0][1].spawned, 100);
}

#[test]
fn an_event_on_a_hit_comes_with_a_collision_in_one_step() {
    let mut documents = documents(&Fixture::new(&template(), burst(1)));
    change_update(&mut documents, adding("event_on_hit"));
    let effect = cooked(&documents);
    assert!(effect.emitters[0].raises_events() && effect.is_sub_emitter(1));
    assert!(effect.emitters[0].program.span.file.text.contains("vfx_integrate(ctx, p);\n    bounce_on_floor("));
    documents.undo();
    assert_eq!(documents.edited().count(), 0);
}

#[test]
fn billboards_take_their_frame_from_a_block_while_there_is_one() {
    let mut documents = documents(&Fixture::new(&template(), burst(1)));
    change_update(&mut documents, adding("frame_over_life"));
    let mapping = Address::of_file(EFFECT).below("emitters/0/renderers/0/attributes/subImage/name");
    assert_eq!(documents.value(&mapping), Some(json!("sub_image")));
    change_update(&mut documents, |_| StackEdit::Remove { entry: 4 });
    assert_eq!(documents.edited().count(), 0);
}

#[test]
fn every_preset_is_made_of_blocks() {
    for (name, _) in presets::ALL {
        let project = Project::open(format!("preset:{name}").as_ref(), None).unwrap();
        let (folder, mut blocks, mut code) = (project.folder(), 0, 0);
        let catalog = Catalog::with(&shared_modules(folder));
        assert_eq!(catalog.faults, [""; 0]);
        for path in folder.with_suffix(".vfx.wgsl") {
            let stack = Stack::read(&folder.text(path).unwrap().text, &catalog).unwrap();
            assert_eq!(stack.catalog.faults, [""; 0]);
            stack.all_entries().for_each(|entry| *if entry.call.is_some() { &mut blocks } else { &mut code } += 1);
        }
        assert!(blocks > 4 * code, "`{name}` has {blocks} blocks and {code} other statements");
    }
}
