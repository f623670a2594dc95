//! Scenes: players on a stage, a camera, and timed inputs.

use std::sync::{Arc, LazyLock};

use glam::{Affine3A, Quat, Vec3};

use super::{
    camera::CameraChange,
    format::{
        DEFINITION, Format, Key, between, choice, double_between, float, json_object, key, list, nullable, reference,
    },
    input::{Input, TimedInput, any_u32, playing_key, position_key, rotation_key, scale_key, time_scale_key},
    json::{Named, keywords},
    limits,
    motion::Motion,
    writer,
};
use crate::diagnostic::{Checked, Code, SourceFile};

keywords! {
    /// What stands behind the effects. `None` is empty and black.
    StageKind { Studio, None }
}

keywords! {
    /// The time of day on the studio stage.
    #[derive(Default)]
    Lighting { Day, #[default] Dusk, Night }
}

keywords! {
    /// Whose numbers `vfx_random_words` gives.
    #[derive(Default)]
    RandomStream { #[default] Emberscope, Forgeax }
}

json_object! {
    /// Everything in the picture that is not a particle. Its keys stand in a scene, and in a repro's view.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Stage {
        /// `none` is empty and black.
        pub kind: StageKind = key("stage", choice()).default(StageKind::Studio).always_written(),
        /// null leaves out the floor and its props.
        pub floor_height: Option<f32> = key("floorHeight", nullable(float())).default(Some(0.0)).always_written(),
        /// The time of day.
        pub lighting: Lighting = key("lighting", choice()).default(Lighting::default()).always_written(),
        /// The share of light that glows; 0 is off.
        pub bloom: f32 = key("bloom", between(0.0, 1.0)).default(0.1).always_written(),
    }
}

impl Default for Stage {
    fn default() -> Self {
        static DEFAULTS: LazyLock<Stage> = LazyLock::new(|| Stage::keys().open().defaults("{}"));
        *DEFAULTS
    }
}

impl Stage {
    /// The height of the floor, if there is one to see.
    pub fn floor(&self) -> Option<f32> {
        self.floor_height.filter(|_| self.kind == StageKind::Studio)
    }
}

json_object! {
    /// Where a player stands: scaled, then turned, then moved.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Transform {
        /// Where it stands, in metres.
        pub position: Vec3 = position_key().unstated_default(Self::IDENTITY.position),
        /// How it is turned, as a unit quaternion.
        pub rotation: Quat = rotation_key().unstated_default(Self::IDENTITY.rotation),
        /// Its size along each of its own axes.
        pub scale: Vec3 = scale_key().unstated_default(Self::IDENTITY.scale),
    }
}

impl Transform {
    /// At the origin, unturned and unscaled.
    pub const IDENTITY: Self = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// The same as a matrix.
    pub fn affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }
}

json_object! {
    /// One playing instance of an effect, as it starts.
    #[derive(Clone, Debug)]
    pub struct Player {
        /// A path from this file, or preset:NAME.
        pub effect: Named = key("effect", reference()),
        /// By default the player's index.
        pub seed: u32 = key("seed", any_u32()).default_from(|node| node.index as u32),
        pub transform: Transform = Transform::keys(),
        pub time_scale: f64 = time_scale_key().default(1.0),
        pub playing: bool = playing_key().unstated_default(true),
        /// The tick on which it starts.
        pub start_tick: u32 = key("startTick", any_u32()).default(0),
        /// Moves the player by itself, from its position.
        pub motion: Option<Motion> = key("motion", Motion::format()).optional(),
    }
}

impl Player {
    /// A player at the origin.
    pub fn new(effect: Named, seed: u32) -> Self {
        static DEFAULTS: LazyLock<Player> = LazyLock::new(|| Player::keys().open().defaults(r#"{"effect": "any"}"#));
        Self { effect, seed, ..DEFAULTS.clone() }
    }

    fn list() -> Format<Vec<Self>> {
        list(Self::keys().closed().annotated(DEFINITION, "player")).reading(|players, node| {
            node.report(limits::PLAYERS.check(node.array_length().unwrap_or(0), &node.place))?;
            players.read(node)
        })
    }
}

json_object! {
    /// A validated `NAME.scene.json`.
    #[derive(Clone, Debug)]
    pub struct Scene {
        pub camera: CameraChange =
            key("camera", CameraChange::format()).unstated_default(CameraChange::default()).always_written(),
        pub stage: Stage = Stage::keys(),
        /// Whose random numbers the effects get. With `forgeax`, a seed looks the same in that engine.
        pub random: RandomStream = random_key(),
        /// Ticks a second.
        pub hz: Option<f64> = hz_key().optional().annotated("default", 60),
        /// The effects that play.
        pub players: Vec<Player> = key("players", Player::list()).check_order(-1),
        /// What happens to them, and when.
        pub inputs: Vec<TimedInput> =
            key("inputs", TimedInput::list()).unstated_default(Vec::new()).always_written().check_order(-1),
    }
}

pub(super) static FORMAT: LazyLock<Format<Scene>> = LazyLock::new(|| Scene::keys().file("sceneVersion", true));

// A repro's manifest has these two keys as well.

pub(super) fn random_key() -> Key<RandomStream> {
    key("random", choice()).default(RandomStream::default())
}

pub(super) fn hz_key() -> Key<f64> {
    key("hz", double_between(0.001, 1e5))
}

impl Default for Scene {
    fn default() -> Self {
        FORMAT.defaults(r#"{"sceneVersion": 1, "players": []}"#)
    }
}

impl Scene {
    /// The same with only these players, and only the inputs that reach them.
    pub fn among(&self, players: &[usize]) -> Self {
        let inputs = self.inputs.iter().filter_map(|timed| match &timed.input {
            Input::Player(Some(player), action) => {
                let input = Input::Player(Some(players.iter().position(|own| own == player)?), action.clone());
                Some(TimedInput { input, ..timed.clone() })
            }
            _ => Some(timed.clone()),
        });
        Self {
            players: players.iter().map(|at| self.players[*at].clone()).collect(),
            inputs: inputs.collect(),
            ..*self
        }
    }

    pub fn parse(file: &Arc<SourceFile>) -> Checked<Self> {
        FORMAT.parse(file, Code::SceneInvalid)
    }

    /// The text of a `.scene.json`, which reads back to the same bits.
    pub fn to_text(&self) -> String {
        let mut scene = self.clone();
        // A camera that stands on its target is read only if the two are set apart, so the target becomes an input.
        if scene.camera.stands_on_target() {
            let aim = CameraChange { target: scene.camera.target.take(), ..CameraChange::default() };
            scene.inputs.insert(0, TimedInput { tick: 0, input: Input::Camera(aim), place: None });
        }
        writer::line_per_item(&FORMAT.write(&scene))
    }
}
