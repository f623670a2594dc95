//! Applies random edits of the behaviour stack to the presets' modules and to hand-written ones.

use std::sync::{Arc, LazyLock};

use proptest::{prelude::*, sample::Index};
use serde_json::json;
use strum::VariantArray;

use super::kit::*;
use crate::{
    edit::{
        Address, Change, Documents, StackChange,
        stack::{
            Catalog, ColorKey, CurveKey, Driver, Entry, HookKind, Input, MAX_KEYS, Stack, StackEdit, Tangent, Value,
            ValueKind, shared_modules,
        },
    },
    effect::cook::Tokens,
    project::{Project, presets},
};

const EFFECT: &str = "fx.vfx.json";
const MODULE: &str = "e.vfx.wgsl";

/// Modules in styles that no preset has.
const HAND_WRITTEN: [&str; 3] = [
    // Each hook is on one line, and the parameters have other names.
    "#import forgeax_vfx::prelude::{VfxParticle,VfxSpawnContext,VfxUpdateContext,vfx_integrate}
#import emberscope::blocks::forces::drag
fn vfx_spawn(c: VfxSpawnContext, q: ptr<function, VfxParticle>) {}
fn vfx_update(c: VfxUpdateContext, q: ptr<function, VfxParticle>) { let k = 2.0; drag(c, q, k); vfx_integrate(c, q); }",
    // The author has taken names of the library, and imports in every way.
    "#import forgeax_vfx::prelude::{
    VfxParticle, VfxSpawnContext,
    VfxUpdateContext, vfx_integrate as advance,
}
#import emberscope::{sample, blocks::start::{set_size}}
#import emberscope::blocks::forces::{gravity as fall}
const SIZE = 0.25; // 0..1 Größe
const wind = vec3f(1, 0, 0);
struct VfxCustom { heat: f32 }
fn key(x: f32) -> f32 { return x; }
fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, own: ptr<function, VfxCustom>) {
\tlet random_range = sample::random_range(ctx, 9u, 1.0, 2.0);
\t// As large as a fist.
\tset_size(ctx, p, SIZE); // é
\t// emberscope::blocks::start::set_lifetime(ctx, p, random_range);

\town.heat = random_range;
}
fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, own: ptr<function, VfxCustom>) {
\tfall(
\t\tctx, p, /* down */
\t\t9.8,
\t);
\tvar fade = key(own.heat);
\tp.velocity += wind * ctx.delta * fade;
\tadvance(ctx, p);
\treturn;
}
",
    // The hooks have nested code, directives, and comments that mean something.
    "#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{drag, wind}
struct VfxParameters { air: vec3<f32> }
fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
  /* An old try:
  // set_size(ctx, p, 0.5);
  */
  for (var i = 0; i < 2; i++) { p.position.x += 1.0; }
  // spawn_in_sphere(ctx, p, 3u, 0.5, 1.0);
}
fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
  // forgeax-vfx-default air = vec3<f32>(1, 0, 0)
  wind(ctx, p, forgeax_vfx_parameters.air, 2.0);
#ifdef SLOW
  drag(ctx, p, 3.0);
#else
  drag(ctx, p, 1.0);
#endif
  if p.age > 1.0 {
    drag(ctx, p, 2.0);
  } else { p.color.a = 0.5; }
  vfx_integrate(ctx, p); p.sprite_size = vec2(0.1);
}
",
];

/// One effect for each emitter of the presets, with only that emitter and nothing to draw.
static PRESET_EMITTERS: LazyLock<Vec<Fixture>> = LazyLock::new(|| {
    let each = presets::ALL.iter().flat_map(|(name, _)| {
        let project = Project::open(format!("preset:{name}").as_ref(), None).unwrap();
        let folder = project.folder();
        let text = |path: &str| folder.text(path).unwrap().text.clone();
        let effect: serde_json::Value = serde_json::from_str(&text(&format!("{name}.vfx.json"))).unwrap();
        let emitters = effect["emitters"].as_array().unwrap().iter().map(|emitter| {
            let mut fields = json!({ "renderers": [] });
            if let Some(force_fields) = emitter.get("forceFields") {
                fields["forceFields"] = force_fields.clone();
            }
            let fixture = Fixture::new(&text(emitter["program"]["module"].as_str().unwrap()), fields);
            let fixture = effect.get("parameters").into_iter().cloned().fold(fixture, Fixture::parameters);
            let others = folder.with_suffix(".wgsl").filter(|path| !path.ends_with(".vfx.wgsl"));
            others
                .chain(folder.with_suffix(".vf"))
                .fold(fixture, |fixture, path| fixture.file(path, folder.bytes(path).unwrap()))
        });
        emitters.collect::<Vec<_>>()
    });
    each.collect()
});

/// The random choices from which one edit is made.
#[derive(Clone, Debug)]
struct Choices {
    hook: HookKind,
    verb: u8,
    entry: Index,
    other: Index,
    kind: ValueKind,
    driver: Index,
    key_count: usize,
}

fn any_choices() -> impl Strategy<Value = Choices> {
    let [hook, verb] = [0..2_usize, 0..9];
    (hook, verb, any::<[Index; 3]>(), prop::sample::select(ValueKind::VARIANTS), 2..=MAX_KEYS).prop_map(
        |(hook, verb, [entry, other, driver], kind, key_count)| Choices {
            hook: HookKind::VARIANTS[hook],
            verb: verb as u8,
            entry,
            other,
            kind,
            driver,
            key_count,
        },
    )
}

impl Choices {
    fn value(&self, input: &Input, current: &Value) -> Value {
        let times = (0..self.key_count).map(|index| index as f64 / 32.0);
        let driver = self.driver.get(&Driver::choices(self.hook)).clone();
        let tangents =
            [Tangent::Linear, Tangent::Smooth { slope: -2.0 }, Tangent::Broken { slope_in: 0.0, slope_out: 1.0 }];
        match current.converted(self.kind, input, self.hook) {
            Value::Curve { vector, .. } => {
                let keys = times.zip(tangents.into_iter().cycle());
                Value::Curve {
                    vector,
                    driver,
                    keys: keys.map(|(time, tangent)| CurveKey { time, value: time, tangent }).collect(),
                }
            }
            Value::Gradient { .. } => {
                Value::Gradient { driver, keys: times.map(|time| ColorKey { time, color: [time; 4] }).collect() }
            }
            other => other,
        }
    }

    /// Returns an edit that the panel could ask for, with the index of the entry that it is about.
    fn edit(&self, stack: &Stack) -> Option<(StackEdit, Option<usize>)> {
        let (entries, block) = (stack.entries(self.hook), Arc::clone(*self.other.get(&stack.offers(self.hook))));
        if self.verb < 2 || entries.is_empty() {
            return Some((StackEdit::Add { block, channel: 0 }, None));
        }
        let entry = self.entry.index(entries.len());
        let call = entries[entry].call.as_ref();
        let enabled_call = call.filter(|_| entries[entry].is_enabled());
        let edit = match self.verb {
            2 => StackEdit::Move { entry, before: self.other.index(entries.len() + 1) },
            3 => call.map(|_| StackEdit::Switch { entry, is_on: !entries[entry].is_enabled() })?,
            4 => entries[entry].can_be_duplicated().then_some(StackEdit::Duplicate { entry })?,
            5 => StackEdit::Remove { entry },
            6 => enabled_call.map(|_| StackEdit::Replace { entry, block })?,
            _ => {
                let call = enabled_call.filter(|call| !call.arguments.is_empty())?;
                let position = call.arguments.len() - 1 - self.other.index(call.arguments.len().min(2));
                let value = self.value(call.block.input(position)?, &call.arguments[position].value);
                StackEdit::SetInput { entry, position, value }
            }
        };
        Some((edit, Some(entry)))
    }
}

/// Returns the text before a hook's body without its imports, and the text after the body.
fn around_hook(text: &str, hook: HookKind) -> [String; 2] {
    let tokens = Tokens::of(text);
    let body = tokens.body(tokens.declaration("fn", hook.function()).unwrap());
    let head = text[..tokens.code[body.start - 1].offset].lines();
    let is_import = |line: &&str| line.starts_with("#import") || line.starts_with("    Vfx");
    [
        head.filter(|line| !is_import(line)).collect::<Vec<_>>().join("\n"),
        text[tokens.code[body.end].offset..].to_owned(),
    ]
}

/// Checks that an edit has changed nothing but imports and the entry that it is about.
fn check_untouched(before: &Stack, after: &Stack, hook: HookKind, edit: &StackEdit, entry: Option<usize>) {
    assert_eq!(around_hook(before.text(), hook), around_hook(after.text(), hook));
    let statements = |stack: &Stack| {
        let source = |entry: &Entry| stack.text()[entry.statement.clone()].to_owned();
        stack.entries(hook).iter().map(source).collect::<Vec<_>>()
    };
    let (mut old, mut new) = (statements(before), statements(after));
    match *edit {
        StackEdit::Add { .. } | StackEdit::Duplicate { .. } => {
            let mut rest = new.iter();
            assert!(new.len() > old.len() && old.iter().all(|statement| rest.any(|other| other == statement)));
            return;
        }
        StackEdit::Move { entry, before } => {
            let moved = old.remove(entry);
            old.insert(before - usize::from(before > entry), moved);
        }
        StackEdit::Remove { entry } => _ = old.remove(entry),
        _ => [&mut old, &mut new].into_iter().for_each(|statements| statements[entry.unwrap()].clear()),
    }
    assert_eq!(old, new);
    // The bytes above the entry's upper neighbour and below its lower one are the same, with their spaces and comments.
    if let Some(entry) = entry.filter(|_| !matches!(edit, StackEdit::Move { .. })) {
        let (text, entries) = (before.text(), before.entries(hook));
        let start = text.find(hook.function()).unwrap();
        let above = entry
            .checked_sub(1)
            .map_or("", |above| &text[start.min(entries[above].statement.end)..entries[above].statement.end]);
        let below = entries.get(entry + 1).map_or("", |below| &text[below.statement.start..]);
        assert!(after.text().contains(above) && after.text().ends_with(below));
    }
}

fn check_edits(fixture: &Fixture, choices: &[Choices]) {
    let mut documents = Documents::new(fixture.project(EFFECT).folder());
    let catalog = Arc::new(Catalog::with(&shared_modules(&documents.folder())));
    let read = |documents: &mut Documents| Stack::read(&documents.text(MODULE).unwrap(), &catalog).unwrap();
    let mut states = Vec::new();
    for choices in choices {
        let (before, drafts, hook) = (read(&mut documents), documents.drafts(), choices.hook);
        let Some((edit, entry)) = choices.edit(&before) else { continue };
        let change = Change::EditStack(StackChange { catalog: Arc::clone(&catalog), hook, edit: edit.clone() });
        if let Err(refusal) = documents.change(&Address::of_file(EFFECT), 0, &change) {
            // Only an edit that would part a variable from the code that uses it is refused.
            assert!(refusal.hint.contains("variable"), "{edit:?}: {refusal}");
            assert_eq!(documents.drafts(), drafts);
            continue;
        }
        let after = read(&mut documents);
        check_untouched(&before, &after, hook, &edit, entry);
        if let StackEdit::SetInput { entry, position, value } = &edit {
            let written = &after.entries(hook)[*entry].call.as_ref().unwrap().arguments[*position].value;
            assert!(written.clone().without_key().has_shape_of(value), "{written:?}");
        }
        let problems = Project::new(documents.folder(), Some(EFFECT.to_owned())).load().compiled.err();
        assert!(problems.is_none(), "{}\n{}", problems.unwrap()[0], after.text());
        states.extend((documents.drafts() != drafts).then_some(drafts));
    }
    while let Some(state) = states.pop() {
        documents.undo();
        assert_eq!(documents.drafts(), state);
    }
    assert!(!documents.can_undo());
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn random_edits_of_a_preset_are_sound(emitter: Index, choices in prop::collection::vec(any_choices(), 6)) {
        check_edits(emitter.get(&PRESET_EMITTERS), &choices);
    }

    #[test]
    fn random_edits_of_a_hand_written_module_are_sound(module: Index, choices in prop::collection::vec(any_choices(), 8)) {
        check_edits(&Fixture::new(HAND_WRITTEN[module.index(HAND_WRITTEN.len())], json!({ "renderers": [] })), &choices);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_broken_module_makes_the_stack_panic(module: Index, cut: [Index; 2], choices in any_choices()) {
        let text = *module.get(&HAND_WRITTEN);
        let start = text.floor_char_boundary(cut[0].index(text.len()));
        let end = text.floor_char_boundary(start + cut[1].index(40));
        let Some(stack) = Stack::read(&[&text[..start], &text[end..]].concat(), Catalog::library()) else { return Ok(()) };
        let edited = choices.edit(&stack).and_then(|(edit, _)| stack.edited(choices.hook, &edit).ok());
        prop_assert!(edited.is_none_or(|text| text.contains("vfx_update")));
    }
}
