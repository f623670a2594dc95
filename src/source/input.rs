//! Timed inputs: the only way in which anything changes a running simulation.

use glam::{Quat, Vec3};

use super::{
    camera::CameraChange,
    effect::CullPolicy,
    json::{Named, Node},
};
use crate::diagnostic::{Code, Outcome, Place};

pub(super) const INPUT_KEYS: &[&str] = &[
    "tick",
    "player",
    "camera",
    "speed",
    "position",
    "rotation",
    "scale",
    "seed",
    "timeScale",
    "playing",
    "emitting",
    "rateScale",
    "restart",
    "replay",
    "set",
    "event",
    "mask",
    "culling",
];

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

/// An impact that the host puts on a channel.
#[derive(Clone, Debug, PartialEq)]
pub struct HostEvent {
    pub channel: String,
    /// In the space of the emitter that declares the channel.
    pub position: Vec3,
    pub strength: f32,
}

pub(super) fn read_tick(node: &Node<'_>) -> Outcome<u32> {
    node.integer(0..=u32::MAX)
}

pub(super) fn read_seed(node: &Node<'_>) -> Outcome<u32> {
    node.integer(0..=u32::MAX)
}

/// A time scale, rate scale or speed.
pub(super) fn read_multiplier(node: &Node<'_>) -> Outcome<f64> {
    let node = node.coded(Code::PlayerInvalid);
    node.number_that("a number from 0 to 1000000", |n| (0.0..=1e6).contains(&n))
}

pub(super) fn read_rotation(node: &Node<'_>) -> Outcome<Quat> {
    // One that is of unit length already keeps its bits, so that a saved scene plays exactly as it was recorded.
    let written = node.vec4()?;
    let unit = if (written.length() - 1.0).abs() < 1e-6 { Some(written) } else { written.try_normalize() };
    unit.map(Quat::from_vec4).ok_or_else(|| node.unexpected("a quaternion [x, y, z, w] that is not zero"))
}

/// One number for all axes, or three.
pub(super) fn read_scale(node: &Node<'_>) -> Outcome<Vec3> {
    let scale = node.float().map(Vec3::splat).or_else(|_| node.vec3());
    scale.map_err(|_| node.unexpected("a number, or an array of 3 numbers"))
}

/// Appends what one entry of a scene's `inputs` asks for, in the order of [`INPUT_KEYS`].
pub(super) fn read(node: &Node<'_>, players: usize, inputs: &mut Vec<TimedInput>) -> Outcome<()> {
    let tick = read_tick(&node.closed(INPUT_KEYS)?.get("tick"))?;
    let player = node.get("player").optional(|player| {
        let expected = format!("the index of one of the scene's {players} players, from 0");
        let exists = |n: f64| n.fract() == 0.0 && (0.0..players as f64).contains(&n);
        Ok(player.number_that(&expected, exists)? as usize)
    })?;
    for key in &INPUT_KEYS[2..] {
        let value = node.get(key);
        if !value.exists() {
            continue;
        }
        let found = match *key {
            "camera" => vec![Input::Camera(CameraChange::read(&value)?)],
            "speed" => vec![Input::Speed(read_multiplier(&value)?)],
            _ => read_actions(key, &value)?.into_iter().map(|action| Input::Player(player, action)).collect(),
        };
        let place = Some(&value.place);
        inputs.extend(found.into_iter().map(|input| TimedInput { tick, input, place: place.cloned() }));
    }
    Ok(())
}

fn read_actions(key: &str, value: &Node<'_>) -> Outcome<Vec<Action>> {
    Ok(match key {
        "position" => vec![Action::Position(value.vec3()?)],
        "rotation" => vec![Action::Rotation(read_rotation(value)?)],
        "scale" => vec![Action::Scale(read_scale(value)?)],
        "seed" => vec![Action::Seed(read_seed(value)?)],
        "timeScale" => vec![Action::TimeScale(read_multiplier(value)?)],
        "playing" => vec![Action::Playing(value.boolean()?)],
        "emitting" => vec![Action::Emitting(value.boolean()?)],
        "rateScale" => vec![Action::RateScale(read_multiplier(value)?)],
        "restart" => value.boolean()?.then_some(Action::Restart).into_iter().collect(),
        "replay" => value.boolean()?.then_some(Action::Replay).into_iter().collect(),
        "set" => vec![Action::Set(each_member(value, |name, value| Ok((name, read_numbers(value)?)))?)],
        "event" => vec![Action::Event(read_event(&value.coded(Code::ChannelInvalid))?)],
        "mask" => each_member(value, |id, enabled| Ok(Action::Mask(id, enabled.boolean()?)))?,
        "culling" => each_member(value, |id, policy| {
            Ok(Action::Culling(id, (!policy.is_null()).then(|| policy.choice()).transpose()?))
        })?,
        _ => unreachable!("`{key}` is listed in INPUT_KEYS but is no action"),
    })
}

fn each_member<T>(node: &Node<'_>, read: impl Fn(String, &Node<'_>) -> Outcome<T>) -> Outcome<Vec<T>> {
    node.members()?.iter().map(|(name, value)| read((*name).to_owned(), value)).collect()
}

fn read_numbers(node: &Node<'_>) -> Outcome<Vec<f64>> {
    let node = node.coded(Code::ValueTypeMismatch);
    let items = node.items(1..=4).unwrap_or_else(|_| vec![node]);
    items.iter().map(|item| item.number_that("a number, or an array of up to 4", |_| true)).collect()
}

fn read_event(node: &Node<'_>) -> Outcome<HostEvent> {
    node.closed(&["channel", "position", "strength"])?;
    Ok(HostEvent {
        channel: Named::read(&node.get("channel"))?.name,
        position: node.get("position").optional(Node::vec3)?.unwrap_or_default(),
        strength: node.get("strength").optional(Node::float)?.unwrap_or(1.0),
    })
}
