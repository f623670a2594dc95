//! Timed inputs: the only way in which anything changes a running simulation.

use std::sync::LazyLock;

use glam::{Quat, Vec3};
use serde_json::{Map, Value, json};

use super::{
    camera::CameraChange,
    effect::CullPolicy,
    format::{
        DEFINITION, Declaration, Format, Key, Keys, boolean, choice, double_between, float, integer, json_object, key,
        list, map, name, nullable, vec3, vector_schema,
    },
    json::Node,
    limits,
    writer::numbers,
};
use crate::diagnostic::{Code, Place};

/// An input and the tick before which it applies.
#[derive(Clone, Debug, PartialEq)]
pub struct TimedInput {
    pub tick: u32,
    pub input: Input,
    /// Where a scene file wrote it.
    pub place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Camera(CameraChange),
    /// Multiplies every player's time scale.
    Speed(f64),
    /// Acts on the player with this index, or on all.
    Player(Option<usize>, Action),
}

/// Something done to a player. Emitters are named by id, so that inputs outlive a reload.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// The player travels there during the tick.
    Position(Vec3),
    Rotation(Quat),
    Scale(Vec3),
    /// A different seed restarts the player.
    Seed(u32),
    TimeScale(f64),
    /// Stopping keeps the last state drawn; playing again restarts.
    Playing(bool),
    /// False lets the live particles finish.
    Emitting(bool),
    RateScale(f64),
    Restart,
    /// Restarts with default parameters, and runs one tick even when stopped.
    Replay,
    /// Patches parameters, by name.
    Set(Vec<(String, Vec<f64>)>),
    Event(HostEvent),
    /// Sets an emitter's session mask.
    Mask(String, bool),
    /// Overrides an emitter's culling policy, or returns to the authored one.
    Culling(String, Option<CullPolicy>),
}

json_object! {
    /// An impact that the host puts on a channel.
    #[derive(Clone, Debug, PartialEq)]
    pub struct HostEvent {
        /// A channel's id.
        pub channel: String = key("channel", name()),
        /// In the space of the channel's emitter.
        pub position: Vec3 = key("position", vec3()).unstated_default(Vec3::ZERO).always_written(),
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

/// An input whose tick and player are given by its [`Entry`].
struct Change {
    input: Input,
    place: Option<Place>,
}

/// Declares the key of an [`Action`] that holds the key's value.
macro_rules! action {
    ($variant:ident, $key:expr) => {
        actions(
            $key,
            |value| vec![Action::$variant(value)],
            |action| if let Action::$variant(value) = action { Some(Clone::clone(value)) } else { None },
        )
    };
}

/// The keys that change something. Those of one entry apply in this order.
static CHANGES: LazyLock<Vec<Keys<Vec<Change>>>> = LazyLock::new(|| {
    vec![
        change(
            key("camera", CameraChange::format()),
            |camera| vec![Input::Camera(camera)],
            |input| if let Input::Camera(camera) = input { Some(*camera) } else { None },
        ),
        change(
            key("speed", multiplier()).help("Multiplies every player's time scale."),
            |speed| vec![Input::Speed(speed)],
            |input| if let Input::Speed(speed) = input { Some(*speed) } else { None },
        ),
        action!(Position, position_key()),
        action!(Rotation, rotation_key()),
        action!(Scale, scale_key()),
        action!(Seed, key("seed", any_u32()).help("A different seed restarts.")),
        action!(TimeScale, time_scale_key().annotated("examples", [1])),
        action!(Playing, playing_key()),
        action!(Emitting, key("emitting", boolean()).help("False lets the live particles finish.")),
        action!(RateScale, key("rateScale", multiplier()).help("Multiplies every emitter's rate.")),
        actions(
            key("restart", boolean()).help("Starts again."),
            |is_asked| is_asked.then_some(Action::Restart).into_iter().collect(),
            |action| (*action == Action::Restart).then_some(true),
        ),
        actions(
            key("replay", boolean()).help("Starts again with default parameters."),
            |is_asked| is_asked.then_some(Action::Replay).into_iter().collect(),
            |action| (*action == Action::Replay).then_some(true),
        ),
        action!(Set, key("set", map(parameter_value())).help("Values for VfxParameters, by name.")),
        action!(Event, key("event", HostEvent::keys().closed().coded(Code::ChannelInvalid))),
        actions(
            key("mask", map(boolean())).help("Emitter id to whether it runs."),
            |masks| masks.into_iter().map(|(id, runs)| Action::Mask(id, runs)).collect(),
            |action| if let Action::Mask(id, runs) = action { Some(vec![(id.clone(), *runs)]) } else { None },
        ),
        actions(
            key("culling", map(nullable(choice()))).help("Emitter id to a policy; null is the authored one."),
            |policies| policies.into_iter().map(|(id, policy)| Action::Culling(id, policy)).collect(),
            |action| if let Action::Culling(id, policy) = action { Some(vec![(id.clone(), *policy)]) } else { None },
        ),
    ]
});

/// An optional key whose value stands for some inputs. `from_input` gives `None` for an input of another key.
fn change<T: Clone + Send + Sync + 'static>(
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
            Some(inputs.into_iter().map(|input| Change { input, place: Some(entry.get(name).place) }).collect())
        },
        move |changes: &Vec<Change>, entry| {
            changes.iter().for_each(|change| writer.write(&from_input(&change.input), entry))
        },
    )
}

/// Like [`change`], for what is done to a player.
fn actions<T: Clone + Send + Sync + 'static>(
    key: Key<T>,
    to_actions: fn(T) -> Vec<Action>,
    from_action: fn(&Action) -> Option<T>,
) -> Keys<Vec<Change>> {
    change(
        key,
        move |value| to_actions(value).into_iter().map(|action| Input::Player(None, action)).collect(),
        move |input| if let Input::Player(_, action) = input { from_action(action) } else { None },
    )
}

fn all_changes() -> Keys<Vec<Change>> {
    Keys::new(
        CHANGES.iter().flat_map(|keys| keys.properties.clone()).collect(),
        |entry| Some(entry.read_each(&*CHANGES, |keys| keys.read(entry))?.into_iter().flatten().collect()),
        |changes, entry| CHANGES.iter().for_each(|keys| keys.write(changes, entry)),
    )
}

impl Input {
    /// The key and the value with which a scene says this.
    pub fn entry(&self) -> (&'static str, Value) {
        let changes = vec![Change { input: self.clone(), place: None }];
        let written = CHANGES.iter().find_map(|keys| {
            let mut entry = Map::new();
            keys.write(&changes, &mut entry);
            Some((keys.properties[0].name, entry.into_values().next()?))
        });
        written.expect("every input has a key")
    }
}

impl TimedInput {
    /// A list of entries, held in order of tick and then as authored.
    pub(super) fn list() -> Format<Vec<Self>> {
        list(Entry::keys().closed().annotated(DEFINITION, "input")).convert(
            |entries| {
                let mut inputs: Vec<_> = entries.into_iter().flat_map(Entry::into_inputs).collect();
                inputs.sort_by_key(|input| input.tick);
                inputs
            },
            |inputs| inputs.iter().map(Entry::of).collect(),
        )
    }
}

impl Entry {
    fn of(timed: &TimedInput) -> Self {
        let player = if let Input::Player(player, _) = timed.input { player } else { None };
        Self { tick: timed.tick, player, changes: vec![Change { input: timed.input.clone(), place: None }] }
    }

    fn into_inputs(self) -> impl Iterator<Item = TimedInput> {
        self.changes.into_iter().map(move |Change { mut input, place }| {
            if let Input::Player(player, _) = &mut input {
                *player = self.player;
            }
            TimedInput { tick: self.tick, input, place }
        })
    }
}

// A player starts with these five keys, and an input changes them.

pub(super) fn position_key() -> Key<Vec3> {
    key("position", vec3()).unit("world units")
}

pub(super) fn rotation_key() -> Key<Quat> {
    let read = |node: &Node<'_>| {
        // One that is of unit length already keeps its bits, so that a saved scene plays exactly as it was recorded.
        let written = node.vec4()?;
        let unit = if (written.length() - 1.0).abs() < 1e-6 { Some(written) } else { written.try_normalize() };
        unit.map(Quat::from_vec4).ok_or_else(|| node.unexpected("a quaternion [x, y, z, w] that is not zero"))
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

/// A tick or a seed.
pub(super) fn any_u32() -> Format<u32> {
    integer(0..=u32::MAX)
}

/// A time scale, rate scale or speed.
fn multiplier() -> Format<f64> {
    double_between(0.0, 1e6).coded(Code::PlayerInvalid)
}

/// In a file with no list of players to count, such as a repro's manifest, any index within the limit will do.
fn player_index() -> Format<usize> {
    let read = |node: &Node<'_>| {
        let players = node.root().get("players").array_length().unwrap_or(limits::PLAYERS.most);
        let expected = format!("the index of one of the scene's {players} players, from 0");
        let exists = |index: f64| index.fract() == 0.0 && (0.0..players as f64).contains(&index);
        Ok(node.number_that(&expected, exists)? as usize)
    };
    Format::simple(json!({ "type": "integer", "minimum": 0 }), read, |index| json!(index))
}

fn parameter_value() -> Format<Vec<f64>> {
    let read = |node: &Node<'_>| {
        let items = node.items(1..=4).unwrap_or_else(|_| vec![node.clone()]);
        items.iter().map(|item| item.number_that("a number, or an array of up to 4", |_| true)).collect()
    };
    Format::simple(json!({ "type": ["number", "array"] }), read, |numbers| json!(numbers))
        .coded(Code::ValueTypeMismatch)
}
