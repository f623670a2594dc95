//! Sets what a game's snapshot says of a player beside what our runtime says, and marks where the two differ.

use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    effect::source::GamePlayer,
    engine::runtime::{Counters, Runtime},
    project::{CompiledScene, GameMoment},
    session::{inputs_to_moment, runtime_at_moment},
};

/// The keys of an emitter that follow from its files, each with its label.
const AUTHORED_KEYS: [(&str, &str); 8] = [
    ("module", "module"),
    ("capacity", "capacity"),
    ("schedule", "schedule"),
    ("bounds", "bounds"),
    ("simulationWhenCulled", "when culled"),
    ("renderers", "renderers"),
    ("stages", "stages"),
    ("dataInterfaces", "data interfaces"),
];
/// The keys of an emitter that depend on the moment, each with its label.
const CLOCK_KEYS: [(&str, &str); 4] = [
    ("sessionEnabled", "runs"),
    ("phaseTick", "latest step"),
    ("spawnCount", "spawned in it"),
    ("firstParticleId", "spawned before it"),
];

/// One value as the game has it and as we have it. `null` stands for a value that one side lacks.
#[derive(Debug, Serialize)]
pub struct ComparedValue {
    pub name: String,
    pub game: Value,
    pub ours: Value,
    pub differs: bool,
}

#[derive(Debug, Serialize)]
pub struct ComparedEmitter {
    pub id: String,
    pub values: Vec<ComparedValue>,
}

/// A game's player beside ours.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GameComparison {
    /// The number by which the game knows the player.
    pub player: u64,
    /// The path of the effect below the project's root.
    pub effect: String,
    /// Our tick that is the game's moment.
    pub tick: u32,
    /// The values of the player as a whole.
    pub values: Vec<ComparedValue>,
    /// The emitters that both sides have.
    pub emitters: Vec<ComparedEmitter>,
    /// What may make the particles differ although no value does, and what the game has reported.
    pub notes: Vec<String>,
}

/// Whether a value is what leaving its key out means.
fn is_absent(value: &Value) -> bool {
    value.is_null() || value.as_f64() == Some(0.0) || value.as_array().is_some_and(Vec::is_empty)
}

/// Compares two values, and allows for a side that holds numbers in single precision or spells out its defaults.
fn is_same(game: &Value, ours: &Value) -> bool {
    match (game, ours) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64().map(|a| a as f32) == b.as_f64().map(|b| b as f32)
        }
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.keys().chain(b.keys()).all(|key| is_same_member(&game[key], &ours[key]))
        }
        _ => game == ours,
    }
}

fn is_same_member(game: &Value, ours: &Value) -> bool {
    is_absent(game) && is_absent(ours) || is_same(game, ours)
}

impl ComparedValue {
    fn new(name: &str, game: Value, ours: Value) -> Self {
        Self { name: name.to_owned(), differs: !is_same(&game, &ours), game, ours }
    }

    /// Writes the game's value and ours without the punctuation of JSON.
    pub fn texts(&self) -> [String; 2] {
        [&self.game, &self.ours].map(plain_text)
    }
}

fn plain_text(value: &Value) -> String {
    match value {
        Value::Null => "none".to_owned(),
        Value::Bool(is_on) => if *is_on { "yes" } else { "no" }.to_owned(),
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => (number.as_f64().unwrap_or_default() as f32).to_string(),
        Value::Number(number) => number.to_string(),
        Value::Array(items) if items.is_empty() => "none".to_owned(),
        Value::Array(items) => {
            Vec::from_iter(items.iter().map(plain_text)).join(if items[0].is_object() { "; " } else { ", " })
        }
        Value::Object(members) => {
            Vec::from_iter(members.iter().map(|(key, member)| format!("{key} {}", plain_text(member)))).join(", ")
        }
    }
}

/// Compares one key of an emitter. An object gives a row for each of its members.
fn compare_key(key: &str, label: &str, game: &Value, ours: &Value) -> Vec<ComparedValue> {
    let kinds = |renderers: &Value| {
        let kind = |renderer: &Value| {
            format!("{}{}", plain_text(&renderer["kind"]), if renderer["enabled"] == false { " (off)" } else { "" })
        };
        renderers.as_array().into_iter().flatten().map(kind).collect()
    };
    match (game.get(key), &ours[key]) {
        (None, _) => Vec::new(),
        (Some(game), ours) if key == "renderers" => vec![ComparedValue::new(label, kinds(game), kinds(ours))],
        (Some(game @ Value::Object(game_members)), ours @ Value::Object(our_members)) => {
            let names = our_members.keys().chain(game_members.keys().filter(|name| !our_members.contains_key(*name)));
            let row = |name: &String| ComparedValue {
                differs: !is_same_member(&game[name], &ours[name]),
                ..ComparedValue::new(&format!("{label} {name}"), game[name].clone(), ours[name].clone())
            };
            names.map(row).collect()
        }
        (Some(game), ours) if game == &json!([]) && ours == game => Vec::new(),
        (Some(game), ours) => vec![ComparedValue::new(label, game.clone(), ours.clone())],
    }
}

fn notes(game: &GamePlayer, misses_play_cycle: bool) -> Vec<String> {
    let is_positive = |count: &Value| count.as_u64().is_some_and(|count| count > 0);
    let is_culled = |emitter: &Value| emitter["cameraVisible"] == false;
    let culled =
        Vec::from_iter(game.emitters.iter().filter(|emitter| is_culled(&emitter.json)).map(|emitter| &*emitter.id));
    let unseen =
        format!("The game's camera does not see {}, which the game therefore does not draw.", culled.join(", "));
    let notes = [
        (game.json["playing"] == false, "The player is stopped in the game."),
        (game.hz().is_none(), "The player's latest step had no length, so its tick rate is unknown."),
        (
            is_positive(&game.json["values"]["generation"]),
            "The game has set parameters, which a snapshot does not hold.",
        ),
        (is_positive(&game.json["channels"]["produced"]), "The game has sent events, which a snapshot does not hold."),
        (misses_play_cycle, "The effect reads its play cycle, and the game's is too late to go to."),
        (!culled.is_empty(), &unseen),
    ];
    let reported = game.json["diagnostics"].as_array().into_iter().flatten();
    let reported = reported
        .map(|problem| format!("The game reports {}: {}", plain_text(&problem["code"]), plain_text(&problem["hint"])));
    notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.to_owned()).chain(reported).collect()
}

impl GameComparison {
    /// Compares the game's player with the first player of `runtime`. What depends on the moment is compared only if
    /// the runtime stands at that moment's tick.
    pub fn new(moment: &GameMoment, runtime: &Runtime) -> Self {
        let (game, player) = (moment.player(), &runtime.players()[0]);
        let approach = moment.approach(&player.effect);
        let clock_keys = if runtime.ticks_run() == approach.tick { &CLOCK_KEYS[..] } else { &[] };
        let mut ours = runtime.snapshot(0, &vec![Counters::default(); player.emitters.len()], &[]);
        let emitters = player.effect.emitters.iter().enumerate().filter_map(|(index, emitter)| {
            let theirs = game.emitter(&emitter.source.id)?;
            let ours = &mut ours["emitters"][index];
            // The way to the moment overrides the policy, and it is the authored one that should agree.
            ours["simulationWhenCulled"] = emitter.source.cull_policy.to_string().into();
            let keys = AUTHORED_KEYS.iter().chain(clock_keys);
            let values = keys.flat_map(|(key, label)| compare_key(key, label, &theirs.json, ours)).collect();
            Some(ComparedEmitter { id: theirs.id.clone(), values })
        });
        let game_ids = game.emitters.iter().map(|emitter| &*emitter.id).collect();
        let our_ids = player.effect.emitters.iter().map(|emitter| &*emitter.source.id).collect();
        let mut values = vec![ComparedValue::new("seed", game.seed.into(), player.seed.into())];
        values.extend(game.hz().map(|hz| ComparedValue::new("ticks a second", hz.into(), runtime.rate().hz().into())));
        values.push(ComparedValue::new("emitters", game_ids, our_ids));
        Self {
            player: game.handle,
            effect: runtime.compiled_scene().entry.clone(),
            tick: approach.tick,
            values,
            emitters: emitters.collect(),
            notes: notes(game, approach.misses_play_cycle),
        }
    }

    /// Runs the schedules of a scene that was opened at `moment` up to that moment, and compares. This needs no GPU.
    pub fn at_moment(moment: &GameMoment, compiled: &CompiledScene) -> Self {
        Self::new(moment, &runtime_at_moment(compiled, moment, inputs_to_moment(compiled, moment)))
    }

    pub fn difference_count(&self) -> usize {
        let values = self.values.iter().chain(self.emitters.iter().flat_map(|emitter| &emitter.values));
        values.filter(|value| value.differs).count()
    }
}
