//! Parses and writes scene files, which hold players, an environment, a camera and timed inputs.

use std::sync::{Arc, LazyLock};

use super::{
    builtin,
    camera::CameraChange,
    format::{
        DEFINITION_KEYWORD, Format, Key, between, boolean, choice, double_between, float, json_object, key, list,
        nullable, reference,
    },
    input::{Input, TimedInput, any_u32, playing_key, time_scale_key},
    json::{SpannedName, keywords},
    limits,
    motion::Motion,
    parameters::ParameterValues,
    random::RandomSettings,
    scene_model::{Attachment, SceneModel},
    structured_input::{StructuredInput, structured_input_key},
    tone_map::ToneMap,
    transform::Transform,
    world_bounds::WorldBounds,
    writer,
};
use crate::effect::diagnostic::{Checked, Code, SourceFile};

keywords! {
    /// The backdrop behind the effects. `None` is empty and black.
    EnvironmentKind { Studio, None }
}

keywords! {
    /// The time of day in the studio environment.
    #[derive(Default)]
    Lighting { Day, #[default] Dusk, Night }
}

json_object! {
    /// Everything in the picture that is not a particle; users know it as the stage. Its keys appear at the top level
    /// of a scene, and in a repro's view.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Environment {
        /// `none` is empty and black.
        pub kind: EnvironmentKind = key("stage", choice()).default(EnvironmentKind::Studio).always_written(),
        /// null leaves out the floor and its props.
        pub floor_height: Option<f32> = key("floorHeight", nullable(float())).default(Some(0.0)).always_written(),
        /// The time of day.
        pub lighting: Lighting = key("lighting", choice()).label("Time of day").default(Lighting::default()).always_written(),
        /// How light becomes a colour on screen. `none` clips, and is the default where every player is a pack's.
        pub tone_map: ToneMap = key("toneMap", choice()).default(ToneMap::Soft).always_written(),
        /// Each stop doubles the light, before the tone map.
        pub exposure: f32 = key("exposure", between(-Self::MAX_STOPS, Self::MAX_STOPS)).default(0.0).always_written(),
        /// The share of light that glows. 0 is off, and is the default where every player is a pack's.
        pub bloom: f32 = key("bloom", between(0.0, 1.0)).default(0.1).always_written(),
    }
}

impl Default for Environment {
    fn default() -> Self {
        static DEFAULTS: LazyLock<Environment> = LazyLock::new(|| Environment::keys().open_object().defaults("{}"));
        *DEFAULTS
    }
}

impl Environment {
    /// The largest exposure, up or down.
    pub const MAX_STOPS: f32 = 16.0;

    /// Returns this environment as ForgeaX's default camera shows it: clipped, and with no bloom.
    pub fn as_in_forgeax(self) -> Self {
        Self { tone_map: ToneMap::None, bloom: 0.0, ..self }
    }

    /// Returns the height of the floor, or `None` if no floor is shown.
    pub fn floor(&self) -> Option<f32> {
        self.floor_height.filter(|_| self.kind == EnvironmentKind::Studio)
    }
}

json_object! {
    /// The initial state of one playing instance of an effect.
    #[derive(Clone, Debug)]
    pub struct Player {
        /// A path from this file, or preset:NAME.
        pub effect: SpannedName = key("effect", reference()),
        /// By default the player's index.
        pub seed: u32 = key("seed", any_u32()).default_from(|node| node.index as u32),
        pub transform: Transform = Transform::keys(),
        pub time_scale: f64 = time_scale_key().default(1.0),
        pub playing: bool = playing_key().hidden_default(true),
        /// The tick on which it starts.
        pub start_tick: u32 = key("startTick", any_u32()).default(0),
        pub parameters: ParameterValues = ParameterValues::key().hidden_default(ParameterValues::default()),
        pub structured_input: StructuredInput = structured_input_key().hidden_default(StructuredInput::default()),
        /// With `playing` false, the player is ready to play at once, but is not drawn.
        pub prepares_pipelines: bool = key("preparePipelines", boolean()).label("Precompile").default(false),
        /// For renderers that draw the player's mesh: a glTF, GLB or OBJ file from this file, a GUID or a built-in shape.
        pub mesh: Option<SpannedName> = key("mesh", reference().annotated("examples", builtin::mesh_names().collect::<Vec<_>>())).optional(),
        /// A box in the world that decides whether the player is culled, in place of its emitters' bounds.
        pub world_bounds: Option<WorldBounds> = key("worldBounds", WorldBounds::format()).label("Culling box").optional(),
        /// Moves the player by itself, from its position.
        pub motion: Option<Motion> = key("motion", Motion::format()).optional(),
        /// Follows a bone or node of a model. The position, rotation and scale are then relative to it.
        pub attach: Option<Attachment> = key("attach", Attachment::keys().closed_object()).optional(),
        /// The id of the model that `sample_surface` emits from. By default that of `attach`, else the studio's figure.
        pub surface: Option<SpannedName> = key("surface", reference()).optional(),
    }
}

impl Player {
    /// Creates a player at the origin, with default settings.
    pub fn new(effect: SpannedName, seed: u32) -> Self {
        static DEFAULTS: LazyLock<Player> =
            LazyLock::new(|| Player::keys().open_object().defaults(r#"{"effect": "any"}"#));
        Self { effect, seed, ..DEFAULTS.clone() }
    }

    /// The format of a scene's list of players, which enforces the player limit.
    fn list() -> Format<Vec<Self>> {
        list(Self::keys().closed_object().annotated(DEFINITION_KEYWORD, "player")).with_reader(|players, node| {
            node.report(limits::PLAYERS.check(node.array_length().unwrap_or(0), &node.span))?;
            players.read(node)
        })
    }
}

json_object! {
    /// A validated `NAME.scene.json`.
    #[derive(Clone, Debug)]
    pub struct Scene {
        pub camera: CameraChange =
            key("camera", CameraChange::format()).hidden_default(CameraChange::default()).always_written(),
        pub environment: Environment = Environment::keys(),
        /// An HDR or EXR panorama, from this file, which is the sky and lights the scene.
        pub panorama: Option<SpannedName> = key("environment", reference().annotated("x-choices", "panorama")).label("Panorama").optional(),
        pub random: RandomSettings = RandomSettings::keys(RandomSettings::default()),
        /// Ticks a second.
        pub hz: Option<f64> = hz_key().optional().annotated("default", 60),
        /// Gives each new player a first tick of no length, as ForgeaX does when it draws a player before updating it.
        pub zero_length_first_step: bool = key("zeroLengthFirstStep", boolean()).label("Empty first tick").default(false),
        /// The ticks that the world has run before the scene starts. Only `ctx.world_time` shows them.
        pub world_tick: u32 = key("worldTick", any_u32()).label("Game tick").default(0),
        /// The level, props and characters that stand on the stage.
        pub models: Vec<SceneModel> = key("models", SceneModel::list()).hidden_default(Vec::new()),
        /// The effects that play.
        pub players: Vec<Player> = key("players", Player::list()).check_order(-1),
        /// What happens to them, and when.
        pub inputs: Vec<TimedInput> =
            key("inputs", TimedInput::list()).hidden_default(Vec::new()).always_written().check_order(-1),
    }
    derived(root) {
        /// Whether the file sets the tone map and the bloom, whose defaults depend on what the players play.
        pub sets_tone_map: bool = root.get("toneMap").exists(),
        pub sets_bloom: bool = root.get("bloom").exists(),
    }
}

pub(super) static FORMAT: LazyLock<Format<Scene>> = LazyLock::new(|| Scene::keys().file("sceneVersion", true));

/// The key of the tick rate, which a repro's manifest has too.
pub(super) fn hz_key() -> Key<f64> {
    key("hz", double_between(0.001, 1e5)).label("Ticks a second")
}

impl Default for Scene {
    fn default() -> Self {
        FORMAT.defaults(r#"{"sceneVersion": 1, "players": []}"#)
    }
}

impl Scene {
    /// Returns a copy of the scene with only the players at these indices. Inputs for other players are dropped, and
    /// the remaining inputs are renumbered.
    pub fn with_only_players(&self, players: &[usize]) -> Self {
        let inputs = self.inputs.iter().filter_map(|timed| match &timed.input {
            Input::Player(Some(player), action) => {
                let input = Input::Player(Some(players.iter().position(|kept| kept == player)?), action.clone());
                Some(TimedInput { input, ..timed.clone() })
            }
            _ => Some(timed.clone()),
        });
        Self {
            players: players.iter().map(|index| self.players[*index].clone()).collect(),
            inputs: inputs.collect(),
            models: self.models.clone(),
            panorama: self.panorama.clone(),
            ..*self
        }
    }

    pub fn parse(file: &Arc<SourceFile>) -> Checked<Self> {
        FORMAT.parse(file, Code::SceneInvalid)
    }

    /// Returns the text of a `.scene.json` file, which parses back to bit-identical values.
    pub fn to_text(&self) -> String {
        let mut scene = self.clone();
        // The parser rejects a camera whose position equals its target, unless the two are set separately. The target
        // is therefore written as an input on tick 0.
        if scene.camera.is_at_target() {
            let target_change = CameraChange { target: scene.camera.target.take(), ..CameraChange::default() };
            scene.inputs.insert(0, TimedInput { tick: 0, input: Input::Camera(target_change), span: None });
        }
        writer::format_line_per_item(&FORMAT.write(&scene))
    }
}
