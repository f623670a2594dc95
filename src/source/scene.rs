//! Scenes: players on a stage, a camera, and timed inputs.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use super::{
    camera::CameraChange,
    input::{self, Input, TimedInput},
    json::{self, ANY, Named, Node, keywords},
    limits,
    motion::Motion,
};
use crate::diagnostic::{Code, Outcome, SourceFile};

pub(super) const SCENE_KEYS: &[&str] =
    &["sceneVersion", "camera", "stage", "floorHeight", "lighting", "bloom", "random", "hz", "players", "inputs"];
pub(super) const PLAYER_KEYS: &[&str] =
    &["effect", "seed", "position", "rotation", "scale", "timeScale", "playing", "startTick", "motion"];

keywords! {
    /// What stands behind the effects. `None` is empty and black.
    #[derive(Default)]
    StageKind { #[default] Studio, None }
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

/// Everything in the picture that is not a particle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stage {
    pub kind: StageKind,
    /// `None` leaves out the floor and the props that stand on it.
    pub floor_height: Option<f32>,
    pub lighting: Lighting,
    /// The share of light that glows around its source, 0 to 1.
    pub bloom: f32,
}

impl Default for Stage {
    fn default() -> Self {
        Self { kind: StageKind::default(), floor_height: Some(0.0), lighting: Lighting::default(), bloom: 0.1 }
    }
}

impl Stage {
    /// The height of the floor, if there is one to see.
    pub fn floor(&self) -> Option<f32> {
        self.floor_height.filter(|_| self.kind == StageKind::Studio)
    }
}

/// Where a player stands: scaled, then turned, then moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub position: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Transform {
    pub const IDENTITY: Self = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    pub fn affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }
}

/// One playing instance of an effect, as it starts.
#[derive(Clone, Debug)]
pub struct Player {
    pub effect: Named,
    pub seed: u32,
    pub transform: Transform,
    pub time_scale: f64,
    pub playing: bool,
    pub start_tick: u32,
    pub motion: Option<Motion>,
}

impl Player {
    /// A player at the origin.
    pub fn new(effect: Named, seed: u32) -> Self {
        Self {
            effect,
            seed,
            transform: Transform::IDENTITY,
            time_scale: 1.0,
            playing: true,
            start_tick: 0,
            motion: None,
        }
    }

    fn read(index: usize, node: &Node<'_>) -> Outcome<Self> {
        let effect = Named::read(&node.closed(PLAYER_KEYS)?.get("effect"))?;
        Ok(Self {
            effect,
            seed: node.get("seed").optional(input::read_seed)?.unwrap_or(index as u32),
            transform: Transform {
                position: node.get("position").optional(Node::vec3)?.unwrap_or_default(),
                rotation: node.get("rotation").optional(input::read_rotation)?.unwrap_or_default(),
                scale: node.get("scale").optional(input::read_scale)?.unwrap_or(Vec3::ONE),
            },
            time_scale: node.get("timeScale").optional(input::read_multiplier)?.unwrap_or(1.0),
            playing: node.get("playing").optional(Node::boolean)?.unwrap_or(true),
            start_tick: node.get("startTick").optional(input::read_tick)?.unwrap_or(0),
            motion: node.get("motion").optional(Motion::read)?,
        })
    }
}

/// A validated `NAME.scene.json`.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// Without a position, the camera frames the particles.
    pub camera: CameraChange,
    pub stage: Stage,
    pub random: RandomStream,
    /// Ticks a second, where the command line does not say.
    pub hz: Option<f64>,
    pub players: Vec<Player>,
    /// In order of tick, then as authored.
    pub inputs: Vec<TimedInput>,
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

    pub fn parse(file: &Arc<SourceFile>) -> Outcome<Self> {
        json::read(file, Code::SceneInvalid, |root| {
            root.object()?.get("sceneVersion").number_that("1, the only version so far", |v| v == 1.0)?;
            let nodes = root.closed(SCENE_KEYS)?.get("players").items(ANY)?;
            limits::PLAYERS.check(nodes.len(), &root.get("players").place)?;
            let players = nodes.iter().enumerate().map(|(at, node)| Player::read(at, node));
            let players = players.collect::<Outcome<Vec<_>>>()?;

            let mut inputs = Vec::new();
            for node in root.get("inputs").optional(|list| list.items(ANY))?.iter().flatten() {
                input::read(node, players.len(), &mut inputs)?;
            }
            inputs.sort_by_key(|input| input.tick);
            Ok(Self {
                camera: root.get("camera").optional(CameraChange::read)?.unwrap_or_default(),
                stage: read_stage(&root)?,
                random: root.get("random").optional(Node::choice)?.unwrap_or_default(),
                hz: root.get("hz").optional(read_hz)?,
                players,
                inputs,
            })
        })
    }
}

pub(super) fn read_hz(node: &Node<'_>) -> Outcome<f64> {
    node.number_that("a number from 0.001 to 100000", |hz| (0.001..=1e5).contains(&hz))
}

pub(super) fn read_stage(root: &Node<'_>) -> Outcome<Stage> {
    let default = Stage::default();
    let floor = root.get("floorHeight");
    let floor = floor.optional(|n| (!n.is_null()).then(|| n.float()).transpose())?;
    Ok(Stage {
        kind: root.get("stage").optional(Node::choice)?.unwrap_or(default.kind),
        floor_height: floor.unwrap_or(default.floor_height),
        lighting: root.get("lighting").optional(Node::choice)?.unwrap_or(default.lighting),
        bloom: root.get("bloom").optional(|n| n.between(0.0, 1.0))?.unwrap_or(default.bloom),
    })
}
