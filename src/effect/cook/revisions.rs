//! Finds out which revision of ForgeaX an effect needs. Every revision has `schemaVersion` 3, so only the content tells.

use std::collections::HashSet;

use super::{CookedEffect, CookedEmitter, DataInterface, Program, contexts, library::PRELUDE, parameter_table};
use crate::effect::{
    diagnostic::{Code, Diagnostic, Span},
    source::{Action, Input, Pass, Player, Scene},
};

/// The functions that the late revision has added to the prelude.
const LATE_FUNCTIONS: [&str; 3] = ["vfx_forever", "vfx_loop_phase", "vfx_loop_angle"];

/// A revision of ForgeaX after Program v3. Each has all that the earlier ones have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Revision {
    Mid,
    Late,
}

impl Revision {
    /// The name of the format that this revision cooks to, by which a game's version can be told.
    fn cooked_format(self) -> &'static str {
        match self {
            Self::Mid => "forgeax-vfx-program-4",
            Self::Late => "forgeax-vfx-program-5",
        }
    }
}

/// Something in an effect that Program v3 does not have.
pub struct Addition {
    pub revision: Revision,
    /// The addition's name in a message.
    pub name: String,
    pub span: Span,
}

impl Addition {
    fn new(revision: Revision, name: impl Into<String>, span: &Span) -> Self {
        Self { revision, name: name.into(), span: span.clone() }
    }
}

impl DataInterface {
    /// Returns the revision that added the interface to Program v3. Such an interface is imported without a list of items.
    pub(super) fn added_in(self) -> Option<Revision> {
        match self {
            Self::Camera | Self::SceneDepth | Self::Noise | Self::ForceFields => None,
            Self::SceneSdf => Some(Revision::Mid),
            _ => Some(Revision::Late),
        }
    }
}

/// Lists the additions that a module uses.
fn in_program(program: &Program) -> Vec<Addition> {
    let graph = &program.graph;
    let late = |name: &str, span: &Span| Addition::new(Revision::Late, name, span);
    let mut additions = Vec::from_iter(graph.parameter_table.first().map(|first| late("`parameters`", &first.span)));
    for unit in graph.authored() {
        for import in &unit.imports {
            let function = import.path.strip_prefix(PRELUDE).map(|item| item.trim_start_matches(':'));
            let function = function.filter(|name| LATE_FUNCTIONS.contains(name));
            additions.extend(function.map(|name| late(&format!("`{name}`"), &import.span)));
            additions.extend(DataInterface::of_import(import).and_then(|interface| {
                Some(Addition::new(interface.added_in()?, format!("`{interface}`"), &import.span))
            }));
        }
        let tokens = unit.tokens();
        let read = tokens
            .code
            .windows(2)
            .find(|pair| program.reads_time && pair[0].text == "." && contexts::TIME_MEMBERS.contains(&pair[1].text));
        let constructed = contexts::constructors(graph, unit, &tokens).into_iter().find(|call| !call.lacks_time);
        let time = read.map(|pair| pair[1].range()).or(constructed.map(|call| call.name));
        additions.extend(time.map(|range| late("the time in a hook's context", &unit.file.span(range))));
    }
    if parameter_table::calls_accessor(&graph.root) {
        additions.push(late("`vfx_parameters()`", &program.span));
    }
    additions
}

/// Lists the additions in an emitter's JSON and its materials.
fn in_emitter(CookedEmitter { source, renderers, .. }: &CookedEmitter) -> Vec<Addition> {
    // A revision refuses a key that it does not know even if the key has its default value.
    let schedule = &source.authored["schedule"];
    let bursts = schedule["bursts"].as_array().into_iter().flatten();
    let objects = std::iter::once(schedule).chain(bursts);
    let keys = ["warmupSeconds", "randomness", "spreadSeconds"].into_iter();
    let keys = keys.filter(|key| objects.clone().any(|object| object.get(key).is_some()));
    let mut additions: Vec<_> =
        keys.map(|key| Addition::new(Revision::Late, format!("`{key}`"), &source.schedule.span)).collect();
    if source.renderers.is_empty() {
        additions.push(Addition::new(Revision::Mid, "an emitter without renderers", &source.module.span));
    }
    for (renderer, cooked) in source.renderers.iter().zip(renderers) {
        let mid = |name: &str| Addition::new(Revision::Mid, name, &renderer.span);
        additions.extend(renderer.draws_player_mesh().then(|| mid("the player's own mesh")));
        let pass = cooked.shader.as_ref().and_then(|custom| custom.material.custom_pass(renderer.kind()));
        additions.extend(pass.is_some_and(Pass::declares_bindings).then(|| mid("a pass's `bindings` or `sceneDepth`")));
        additions.extend(cooked.has_input_comments.then(|| mid("a particle input that a comment declares")));
    }
    additions
}

/// Lists each addition that `effect` uses, once.
pub(super) fn additions(effect: &CookedEffect) -> Vec<Addition> {
    let all =
        effect.emitters.iter().flat_map(|emitter| in_program(&emitter.program).into_iter().chain(in_emitter(emitter)));
    let mut names = HashSet::new();
    all.filter(|addition| names.insert(addition.name.clone())).collect()
}

/// Returns the note that says which revision a game needs in order to set up its players as `scene` does.
pub fn revision_for_players(scene: &Scene, title: &str) -> Option<Diagnostic> {
    let first_with = |revision, name: &str, has: fn(&Player) -> bool| {
        scene.players.iter().find(|player| has(player)).map(|player| Addition::new(revision, name, &player.effect.span))
    };
    let values = "a player's `parameters`";
    let mut changes =
        scene.inputs.iter().filter(|timed| matches!(timed.input, Input::Player(_, Action::Parameters(_))));
    let change = changes.find_map(|timed| Some(Addition::new(Revision::Late, values, timed.span.as_ref()?)));
    let additions = [
        first_with(Revision::Late, values, |player| !player.parameters.text.is_empty()).or(change),
        first_with(Revision::Late, "a player's world bounds", |player| player.world_bounds.is_some()),
        first_with(Revision::Late, "`preparePipelines`", |player| player.prepares_pipelines),
        first_with(Revision::Mid, "the zero-length first step", |_| true).filter(|_| scene.zero_length_first_step),
    ];
    needed_revision(title, &Vec::from_iter(additions.into_iter().flatten()))
}

/// Returns the note that says which revision is needed for `additions`, and why. With none, any revision will do.
pub(super) fn needed_revision(subject: &str, additions: &[Addition]) -> Option<Diagnostic> {
    let Addition { revision, span, .. } =
        additions.iter().min_by_key(|addition| std::cmp::Reverse(addition.revision))?;
    let reasons = additions.iter().map(|addition| match addition.revision == *revision {
        true => addition.name.clone(),
        false => format!("{} ({})", addition.name, addition.revision),
    });
    let reasons: Vec<_> = reasons.collect();
    let format = revision.cooked_format();
    let message = format!("`{subject}` needs ForgeaX's {revision} revision, for {}", reasons.join(", "));
    let hint = format!("check that the game's engine cooks to `{format}` or a later format");
    let note = Diagnostic::new(Code::RevisionNeeded, message, "Program v3, which every revision plays", hint);
    Some(
        note.note()
            .at(span)
            .with("revision", revision.to_string())
            .with("cookedFormat", format)
            .with("additions", reasons),
    )
}
