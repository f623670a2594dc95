//! The settings of a flipbook bake, which the project file keeps for each effect or scene.

use std::sync::LazyLock;

use glam::{UVec2, Vec3};
use serde_json::{Value, json};

use super::{
    BakeSetup,
    format::{Format, boolean, choice, double_between, integer, json_object, key, list, name, vec3, vector_schema},
    json::{Node, keywords},
};

keywords! {
    /// One kind of picture that a bake makes of an effect.
    BakeMap { Color, Normal, Motion, Emission, Depth, SixWay, Albedo }
}

keywords! {
    /// The engine whose conventions a bake follows.
    GameEngine { Unity, Unreal, Godot }
}

keywords! {
    /// How a bake sees the effect. The first two are fitted to it, and `Scene` takes the scene's camera as it is.
    BakeCamera { Orthographic, Perspective, Scene }
}

keywords! {
    /// What is drawn behind the particles.
    Backdrop { Stage, Black, Transparent }
}

keywords! {
    /// How a transparent image stores colour. Only premultiplied colours can hold additive light, which covers nothing.
    Alpha { Straight, Premultiplied }
}

json_object! {
    /// What a bake makes. A setting that is `None` is chosen to suit the effect.
    #[derive(Clone, Debug, PartialEq)]
    pub struct BakeSettings {
        /// The colour sheet, from the project file: a .png, .tga or .exr. By default it is in `exports`.
        pub file: Option<String> = key("file", name()).optional(),
        /// The maps that are written.
        pub maps: Vec<BakeMap> = key("maps", list(choice())).default(vec![BakeMap::Color]),
        /// The engine whose conventions the maps follow.
        pub engine: GameEngine = key("for", choice()).default(GameEngine::Unity),
        /// Columns and rows; 8 by 8 by default.
        pub grid: Option<UVec2> = key("grid", pair(Self::MAX_GRID_SIDE)).optional(),
        /// The pixels of one frame; 256 by 256 by default.
        pub size: Option<UVec2> = key("size", pair(Self::MAX_SHEET_SIDE)).optional(),
        /// The pixels of the whole sheet, instead of `size`.
        pub sheet: Option<UVec2> = key("sheet", pair(Self::MAX_SHEET_SIDE)).optional(),
        /// The seconds at which it starts.
        pub from: Option<f64> = key("from", double_between(0.0, 86_400.0)).optional(),
        /// Its length.
        pub seconds: Option<f64> = key("seconds", double_between(0.001, 86_400.0)).optional(),
        /// Frames a second. By default the frames fill the grid.
        pub fps: Option<f64> = key("fps", double_between(0.001, 1e4)).optional(),
        /// Fades the end into the start, so that it loops without a seam.
        pub loops: bool = key("loop", boolean()).default(false),
        /// Orthographic by default, and the scene's in front of the stage.
        pub camera: Option<BakeCamera> = key("camera", choice()).optional(),
        /// From the effect towards the camera. By default that of the scene's camera, or else the front.
        pub direction: Option<Vec3> = key("direction", vec3()).optional(),
        /// The camera moves with the effect.
        pub follows: bool = key("follow", boolean()).default(false),
        /// The clear pixels at each edge of a frame.
        pub padding: Option<u32> = key("padding", integer(0..=Self::MAX_SHEET_SIDE / 2)).optional(),
        /// The samples along each side of a pixel.
        pub supersampling: u32 = key("supersampling", integer(1..=Self::MAX_SUPERSAMPLING)).default(2),
        /// Of the colour map.
        pub alpha: Alpha = key("alpha", choice()).default(Alpha::Premultiplied),
        /// What is behind the particles in the colour map.
        pub backdrop: Backdrop = key("backdrop", choice()).default(Backdrop::Transparent),
        /// What was set in the window for the last bake, such as muted emitters.
        pub setup: BakeSetup = key("setup", BakeSetup::keys().closed_object()).hidden_default(BakeSetup::default()),
    }
}

static FORMAT: LazyLock<Format<BakeSettings>> = LazyLock::new(BakeSettings::format);

/// The format of two whole numbers from 1 to `max`.
fn pair(max: u32) -> Format<UVec2> {
    let read = move |node: &Node<'_>| {
        let sides = node.items(2..=2)?;
        Ok(UVec2::new(sides[0].integer(1..=max)?, sides[1].integer(1..=max)?))
    };
    Format::simple(vector_schema(2..=2), read, |pair| json!(pair.to_array()))
}

impl BakeSettings {
    pub const DEFAULT_GRID: UVec2 = UVec2::splat(8);
    pub const DEFAULT_FRAME_SIZE: UVec2 = UVec2::splat(256);
    pub const MAX_GRID_SIDE: u32 = 64;
    pub const MAX_SHEET_SIDE: u32 = 8192;
    pub const MAX_SUPERSAMPLING: u32 = 4;

    pub(super) fn format() -> Format<Self> {
        Self::keys().closed_object()
    }

    /// Returns the padding of a frame of this size if none is set: a pixel for each 128, and one unless it is tiny.
    pub fn usual_padding(frame_size: UVec2) -> u32 {
        (frame_size.min_element() / 128).max(1).min(frame_size.min_element() / 8)
    }

    /// Returns the camera that is set, or else the default.
    pub fn chosen_camera(&self) -> BakeCamera {
        self.camera.unwrap_or(if self.backdrop == Backdrop::Stage {
            BakeCamera::Scene
        } else {
            BakeCamera::Orthographic
        })
    }

    /// Returns the settings as the project file holds them, without those that have their defaults.
    pub fn to_json(&self) -> Value {
        FORMAT.write(self)
    }
}

impl Default for BakeSettings {
    fn default() -> Self {
        FORMAT.defaults("{}")
    }
}
