//! Timed inputs, which are the only way to change a running simulation, and their JSON form in scenes and repros.

use std::sync::LazyLock;

use glam::{Quat, Vec3};
use serde_json::{Map, Value, json};

use super::{
    camera::CameraChange,
    effect::CullPolicy,
    format::{
        DEFINITION_KEYWORD, Declaration, Format, Key, Keys, Property, boolean, choice, double_between, float, integer,
        json_object, key, list, map, name, nullable, vec3, vector_schema,
    },
    json::Node,
    limits,
    parameters::ParameterValues,
    scene_model::ClipChange,
    structured_input::{StructuredInput, structured_input_key},
    world_bounds::WorldBounds,
    writer::numbers,
};
use crate::effect::diagnostic::{Code, Span};

/// An input, with the tick just before which it is applied.
#[derive(Clone, Debug, PartialEq)]
pub struct TimedInput {
    pub tick: u32,
    pub input: Input,
    /// The span of the input in a scene file, if it came from one.
    pub span: Option<Span>,
}

/// A change to the camera, to the playback speed, to a model or to players.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Camera(CameraChange),
    /// Multiplies every player's time scale, and the pace of every model's clip.
    Speed(f64),
    Clip(ClipChange),
    /// Applies an action to the player with this index, or to all players if there is no index.
    Player(Option<usize>, Action),
}

/// A change to one player. Emitters are identified by id rather than index, so that inputs stay valid after a reload.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Moves the player to this position over the course of the tick.
    Position(Vec3),
    Rotation(Quat),
    Scale(Vec3),
    /// Makes the player start the next tick where it has been moved to, so that it leaves nothing on the way there.
    Teleport,
    /// Sets the random seed. A different seed restarts the player.
    Seed(u32),
    TimeScale(f64),
    /// Starts or stops the player. A stopped player is still drawn in its last state, and restarts when it plays
    /// again.
    Playing(bool),
    /// Turns spawning on or off. While it is off, the live particles finish their lives.
    Emitting(bool),
    RateScale(f64),
    Restart,
    /// Restarts the player without its patches, and runs one tick even if the player is stopped.
    Replay,
    /// Sets some of the effect's parameters, by name.
    Set(Vec<(String, Vec<f64>)>),
    /// Replaces the values of all parameters. Those that are left out return to their defaults.
    Parameters(ParameterValues),
    StructuredInput(StructuredInput),
    Event(HostEvent),
    /// Sets the session mask of the emitter with this id, which says whether the emitter runs.
    Mask(String, bool),
    /// Overrides the culling policy of the emitter with this id. `None` restores the authored policy.
    Culling(String, Option<CullPolicy>),
    /// Sets the box that replaces the emitters' bounds for culling. `None` takes it away.
    WorldBounds(Option<WorldBounds>),
}

json_object! {
    /// An impact that the host puts on a channel.
    #[derive(Clone, Debug, PartialEq)]
    pub struct HostEvent {
        /// A channel's id.
        pub channel: String = key("channel", name()),
        /// In the space of the channel's emitter.
        pub position: Vec3 = key("position", vec3()).hidden_default(Vec3::ZERO).always_written(),
        /// Passed to the children.
        pub strength: f32 = key("strength", float()).default(1.0).always_written(),
    }
}

json_object! {
    /// One item of a scene's `inputs`, which may ask for several changes.
    struct Entry {
        /// It applies just before this tick.
        tick: u32 = key("tick", any_u32()),
        /// The player's index; all players by default.
        player: Option<usize> = key("player", player_index()).optional(),
        changes: Vec<Change> = all_changes(),
    }
}

/// One input of an [`Entry`]. The entry supplies the tick and the player.
struct Change {
    input: Input,
    span: Option<Span>,
}

/// Declares the key for an [`Action`] variant whose only field is the key's value.
macro_rules! action {
    ($variant:ident, $key:expr) => {
        action_key(
            $key,
            |value| vec![Action::$variant(value)],
            |action| if let Action::$variant(value) = action { Some(Clone::clone(value)) } else { None },
        )
    };
}

/// The keys of an entry that produce inputs. The inputs of one entry are applied in this order.
static CHANGE_KEYS: LazyLock<Vec<Keys<Vec<Change>>>> = LazyLock::new(|| {
    vec![
        input_key(
            key("camera", CameraChange::format()),
            |camera| vec![Input::Camera(camera)],
            |input| if let Input::Camera(camera) = input { Some(*camera) } else { None },
        ),
        input_key(
            key("speed", multiplier()).help("Multiplies every player's time scale."),
            |speed| vec![Input::Speed(speed)],
            |input| if let Input::Speed(speed) = input { Some(*speed) } else { None },
        ),
        clip_change_keys(),
        action!(Position, position_key()),
        action!(Rotation, rotation_key()),
        action!(Scale, scale_key()),
        flag_key(
            key("teleport", boolean()).help("The player jumps to its new place, and leaves nothing on the way."),
            Action::Teleport,
        ),
        action!(Seed, key("seed", any_u32()).help("A different seed restarts.")),
        action!(TimeScale, time_scale_key().annotated("examples", [1])),
        action!(Playing, playing_key()),
        action!(Emitting, key("emitting", boolean()).help("False lets the live particles finish.")),
        action!(RateScale, key("rateScale", multiplier()).help("Multiplies every emitter's rate.")),
        flag_key(key("restart", boolean()).help("Starts again."), Action::Restart),
        flag_key(key("replay", boolean()).help("Starts again with default parameters."), Action::Replay),
        action!(Parameters, ParameterValues::key()),
        action!(StructuredInput, structured_input_key()),
        action!(
            WorldBounds,
            key("worldBounds", WorldBounds::or_false()).help("The box that culls the player; false takes it away.")
        ),
        action!(Set, key("set", map(parameter_value())).help("Values for VfxParameters, by name.")),
        action!(Event, key("event", HostEvent::keys().closed_object().with_code(Code::ChannelInvalid))),
        action_key(
            key("mask", map(boolean())).help("Emitter id to whether it runs."),
            |masks| masks.into_iter().map(|(id, runs)| Action::Mask(id, runs)).collect(),
            |action| if let Action::Mask(id, runs) = action { Some(vec![(id.clone(), *runs)]) } else { None },
        ),
        action_key(
            key("culling", map(nullable(choice()))).help("Emitter id to a policy; null is the authored one."),
            |policies| policies.into_iter().map(|(id, policy)| Action::Culling(id, policy)).collect(),
            |action| if let Action::Culling(id, policy) = action { Some(vec![(id.clone(), *policy)]) } else { None },
        ),
    ]
});

/// Declares an optional key whose value converts to and from inputs. `from_input` returns `None` for an input that
/// belongs to another key.
fn input_key<T: Clone + Send + Sync + 'static>(
    key: Key<T>,
    to_inputs: impl Fn(T) -> Vec<Input> + Send + Sync + 'static,
    from_input: impl Fn(&Input) -> Option<T> + Send + Sync + 'static,
) -> Keys<Vec<Change>> {
    let name = key.name;
    let reader = key.optional().into_keys("");
    let writer = reader.clone();
    Keys::new(
        reader.properties.clone(),
        move |entry| {
            let inputs = reader.read(entry)?.map(&to_inputs).unwrap_or_default();
            Some(inputs.into_iter().map(|input| Change { input, span: Some(entry.get(name).span) }).collect())
        },
        move |changes: &Vec<Change>, entry| {
            changes.iter().for_each(|change| writer.write(&from_input(&change.input), entry))
        },
    )
}

/// Like [`input_key`], for a key whose value converts to and from player actions.
fn action_key<T: Clone + Send + Sync + 'static>(
    key: Key<T>,
    to_actions: fn(T) -> Vec<Action>,
    from_action: fn(&Action) -> Option<T>,
) -> Keys<Vec<Change>> {
    input_key(
        key,
        move |value| to_actions(value).into_iter().map(|action| Input::Player(None, action)).collect(),
        move |input| if let Input::Player(_, action) = input { from_action(action) } else { None },
    )
}

/// Declares a key that asks for an action without a value by being `true`.
fn flag_key(key: Key<bool>, action: Action) -> Keys<Vec<Change>> {
    let requested = action.clone();
    input_key(
        key,
        move |is_requested| Vec::from_iter(is_requested.then(|| Input::Player(None, requested.clone()))),
        move |input| matches!(input, Input::Player(_, applied) if *applied == action).then_some(true),
    )
}

/// Declares the keys of a [`ClipChange`], which an entry has either all together or not at all. Such an entry holds
/// nothing else, because its `position` or `speed` would seem to be the model's.
fn clip_change_keys() -> Keys<Vec<Change>> {
    let (reader, writer) = (ClipChange::keys(), ClipChange::keys());
    let names = reader.names();
    Keys::new(
        reader.properties.iter().cloned().map(Property::optional).collect(),
        move |entry| {
            if !names.iter().any(|name| entry.get(name).exists()) {
                return Some(Vec::new());
            }
            let change = reader.read(entry.closed_object(&[&["tick"], &names[..]].concat())?)?;
            Some(vec![Change { input: Input::Clip(change), span: Some(entry.span.clone()) }])
        },
        move |changes: &Vec<Change>, entry| {
            for change in changes {
                if let Input::Clip(change) = &change.input {
                    writer.write(change, entry);
                }
            }
        },
    )
}

/// Combines all of [`CHANGE_KEYS`] into one group of keys.
fn all_changes() -> Keys<Vec<Change>> {
    Keys::new(
        CHANGE_KEYS.iter().flat_map(|keys| keys.properties.clone()).collect(),
        |entry| Some(entry.read_each(&*CHANGE_KEYS, |keys| keys.read(entry))?.into_iter().flatten().collect()),
        |changes, entry| CHANGE_KEYS.iter().for_each(|keys| keys.write(changes, entry)),
    )
}

impl Input {
    /// Returns the JSON key and value that represent this input in a scene file.
    pub fn to_json_member(&self) -> (&'static str, Value) {
        let changes = vec![Change { input: self.clone(), span: None }];
        let written = CHANGE_KEYS.iter().find_map(|keys| {
            let mut entry = Map::new();
            keys.write(&changes, &mut entry);
            Some((keys.properties[0].name, entry.into_values().next()?))
        });
        written.expect("every input has a key")
    }
}

impl TimedInput {
    /// The format of a list of entries. The inputs are sorted by tick, and those of one tick keep their authored
    /// order.
    pub(super) fn list() -> Format<Vec<Self>> {
        list(Entry::keys().closed_object().annotated(DEFINITION_KEYWORD, "input")).convert(
            |entries| {
                let mut inputs: Vec<_> = entries.into_iter().flat_map(Entry::into_inputs).collect();
                inputs.sort_by_key(|input| input.tick);
                inputs
            },
            |inputs| inputs.iter().map(Entry::from_input).collect(),
        )
    }
}

impl Entry {
    fn from_input(timed: &TimedInput) -> Self {
        let player = if let Input::Player(player, _) = timed.input { player } else { None };
        Self { tick: timed.tick, player, changes: vec![Change { input: timed.input.clone(), span: None }] }
    }

    fn into_inputs(self) -> impl Iterator<Item = TimedInput> {
        self.changes.into_iter().map(move |Change { mut input, span }| {
            if let Input::Player(player, _) = &mut input {
                *player = self.player;
            }
            TimedInput { tick: self.tick, input, span }
        })
    }
}

// The next five keys appear both in a player, for its initial state, and in an input, to change that state.

pub(super) fn position_key() -> Key<Vec3> {
    key("position", vec3()).unit("world units")
}

pub(super) fn rotation_key() -> Key<Quat> {
    let read = |node: &Node<'_>| {
        // A quaternion that already has unit length keeps its exact bits, so that a saved scene plays exactly as it
        // was recorded.
        let authored = node.vec4()?;
        let normalized = if (authored.length() - 1.0).abs() < 1e-6 { Some(authored) } else { authored.try_normalize() };
        normalized.map(Quat::from_vec4).ok_or_else(|| node.unexpected("a quaternion [x, y, z, w] that is not zero"))
    };
    let format = Format::simple(vector_schema(4..=4), read, |rotation| numbers(*rotation));
    key("rotation", format.example([0, 0, 0, 1])).help("A quaternion: x, y, z, w.")
}

pub(super) fn scale_key() -> Key<Vec3> {
    let read = |node: &Node<'_>| {
        let scale = node.float().map(Vec3::splat).or_else(|_| node.vec3());
        scale.map_err(|_| node.unexpected("a number, or an array of 3 numbers"))
    };
    let schema = json!({ "oneOf": [float().schema, vec3().annotated("description", "For each axis.").schema] });
    let format = Format::simple(schema, read, |scale| numbers(*scale));
    key("scale", format.example(1)).help("One number, or one for each axis.")
}

pub(super) fn time_scale_key() -> Key<f64> {
    key("timeScale", multiplier()).help("Stretches each tick; 0 freezes.")
}

pub(super) fn playing_key() -> Key<bool> {
    key("playing", boolean().example(true)).help("False stops; true after false restarts.")
}

/// The format of a tick or a seed.
pub(super) fn any_u32() -> Format<u32> {
    integer(0..=u32::MAX)
}

/// The format of a time scale, rate scale or speed.
fn multiplier() -> Format<f64> {
    double_between(0.0, 1e6).with_code(Code::PlayerInvalid)
}

/// The format of an index into the scene's players. In a file without a list of players, such as a repro's manifest,
/// any index within the player limit is accepted.
fn player_index() -> Format<usize> {
    let read = |node: &Node<'_>| {
        let player_count = node.root().get("players").array_length().unwrap_or(limits::PLAYERS.max);
        let expected = format!("the index of one of the scene's {player_count} players, from 0");
        let exists = |index: f64| index.fract() == 0.0 && (0.0..player_count as f64).contains(&index);
        Ok(node.number_where(&expected, exists)? as usize)
    };
    Format::simple(json!({ "type": "integer", "minimum": 0 }), read, |index| json!(index))
}

/// The format of a parameter's value, which is a number or an array of up to four numbers.
pub(super) fn parameter_value() -> Format<Vec<f64>> {
    let read = |node: &Node<'_>| {
        let items = node.items(1..=4).unwrap_or_else(|_| vec![node.clone()]);
        items.iter().map(|item| item.number_where("a number, or an array of up to 4", |_| true)).collect()
    };
    Format::simple(json!({ "type": ["number", "array"] }), read, |numbers| json!(numbers))
        .with_code(Code::ValueTypeMismatch)
}
