//! Writes scenes and inputs as the JSON that their parsers read back to the same bits.

use glam::Vec3;
use serde_json::{Map, Value, json};

use super::{Action, CameraChange, Input, Player, RandomStream, Scene, Stage, TimedInput, Transform};

/// The shortest decimal that reads back as `value`.
pub fn number(value: f32) -> Value {
    value.to_string().parse().unwrap_or_default()
}

fn numbers<const N: usize>(values: impl Into<[f32; N]>) -> Value {
    values.into().map(number).into_iter().collect()
}

fn object<const N: usize>(members: [(&str, Option<Value>); N]) -> Value {
    Value::Object(members.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect::<Map<_, _>>())
}

impl CameraChange {
    /// What the parser would refuse is written as the nearest that it takes. A camera that stands on its
    /// target looks along -Z, so its target moves that way.
    pub fn to_json(self) -> Value {
        let ahead = |point: Vec3| point - Vec3::Z * (point.z.abs() * 1e-3).max(1.0);
        let target = self.target.map(|target| if self.position == Some(target) { ahead(target) } else { target });
        object([
            ("position", self.position.map(numbers)),
            ("target", target.map(numbers)),
            ("fovDegrees", self.fov_degrees.map(|degrees| number(degrees.clamp(0.125, 179.0)))),
            ("aspect", self.aspect.map(|aspect| number(aspect.clamp(0.0001, 10_000.0)))),
        ])
    }
}

impl Input {
    /// The key and the value with which a scene says this.
    pub fn entry(&self) -> (&'static str, Value) {
        let action = match self {
            Self::Camera(change) => return ("camera", change.to_json()),
            Self::Speed(speed) => return ("speed", json!(speed)),
            Self::Player(_, action) => action,
        };
        match action {
            Action::Position(position) => ("position", numbers(*position)),
            Action::Rotation(rotation) => ("rotation", numbers(*rotation)),
            Action::Scale(scale) => ("scale", numbers(*scale)),
            Action::Seed(seed) => ("seed", json!(seed)),
            Action::TimeScale(scale) => ("timeScale", json!(scale)),
            Action::Playing(playing) => ("playing", json!(playing)),
            Action::Emitting(emitting) => ("emitting", json!(emitting)),
            Action::RateScale(scale) => ("rateScale", json!(scale)),
            Action::Restart => ("restart", json!(true)),
            Action::Replay => ("replay", json!(true)),
            Action::Set(patch) => ("set", patch.iter().map(|(name, values)| (name.clone(), json!(values))).collect()),
            Action::Event(event) => (
                "event",
                json!({ "channel": event.channel, "position": numbers(event.position), "strength": number(event.strength) }),
            ),
            Action::Mask(id, enabled) => ("mask", json!({ id: enabled })),
            Action::Culling(id, policy) => ("culling", json!({ id: policy.map(|policy| policy.to_string()) })),
        }
    }
}

impl TimedInput {
    pub fn to_json(&self) -> Value {
        let (key, value) = self.input.entry();
        let player = if let Input::Player(player, _) = self.input { player } else { None };
        object([("tick", Some(json!(self.tick))), ("player", player.map(Value::from)), (key, Some(value))])
    }
}

impl Stage {
    /// Its keys, as they stand in a scene.
    pub fn to_json(self) -> Value {
        json!({
            "stage": self.kind.to_string(),
            "floorHeight": self.floor_height.map(number),
            "lighting": self.lighting.to_string(),
            "bloom": number(self.bloom),
        })
    }
}

impl Player {
    fn to_json(&self) -> Value {
        let (own, plain) = (self.transform, Transform::IDENTITY);
        object([
            ("effect", Some(json!(self.effect.name))),
            ("seed", Some(json!(self.seed))),
            ("position", (own.position != plain.position).then(|| numbers(own.position))),
            ("rotation", (own.rotation != plain.rotation).then(|| numbers(own.rotation))),
            ("scale", (own.scale != plain.scale).then(|| numbers(own.scale))),
            ("timeScale", (self.time_scale != 1.0).then(|| json!(self.time_scale))),
            ("playing", (!self.playing).then_some(json!(false))),
            ("startTick", (self.start_tick > 0).then(|| json!(self.start_tick))),
            ("motion", self.motion.as_ref().map(|motion| motion.authored.clone())),
        ])
    }
}

impl Scene {
    /// The text of a `.scene.json`, with a line for each player and each input.
    pub fn to_text(&self) -> String {
        let lines = |items: Vec<Value>| items.iter().map(|item| format!("\n    {item}")).collect::<Vec<_>>().join(",");
        let mut stage = self.stage.to_json();
        if self.random != RandomStream::default() {
            stage["random"] = self.random.to_string().into();
        }
        if let Some(hz) = self.hz {
            stage["hz"] = hz.into();
        }
        // A camera that stands on its target is read only if the two are set apart, so the target becomes an input.
        let mut camera = self.camera;
        let target = camera.target.take_if(|target| self.camera.position == Some(*target));
        let aim = target.map(|target| json!({ "tick": 0, "camera": { "target": numbers(target) } }));
        let stage: String =
            stage.as_object().into_iter().flatten().map(|(key, value)| format!("  \"{key}\": {value},\n")).collect();
        format!(
            "{{\n  \"sceneVersion\": 1,\n  \"camera\": {},\n{stage}  \"players\": [{}\n  ],\n  \"inputs\": [{}\n  ]\n}}\n",
            camera.to_json(),
            lines(self.players.iter().map(Player::to_json).collect()),
            lines(aim.into_iter().chain(self.inputs.iter().map(TimedInput::to_json)).collect()),
        )
    }
}
