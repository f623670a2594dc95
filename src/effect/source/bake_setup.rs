//! What was set in the window when a flipbook was baked. It is kept with the bake's settings, because the next bake
//! would otherwise show something else.

use super::{
    Lighting, ToneMap,
    format::{between, choice, json_object, key, list, map, name},
    input::{any_u32, parameter_value},
    scene::Environment,
};

json_object! {
    /// The choices that take the place of those in the effect's or the scene's files.
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct BakeSetup {
        /// The time of day.
        pub lighting: Option<Lighting> = key("lighting", choice()).optional(),
        /// How light becomes a colour.
        pub tone_map: Option<ToneMap> = key("toneMap", choice()).optional(),
        /// The brightness in stops.
        pub exposure: Option<f32> = key("exposure", between(-Environment::MAX_STOPS, Environment::MAX_STOPS)).optional(),
        /// The choices for each player, in the scene's order.
        pub players: Vec<PlayerSetup> = key("players", list(PlayerSetup::keys().closed_object())).hidden_default(Vec::new()),
    }
}

json_object! {
    /// The choices for one player. Emitters and parameters that its effect no longer has are ignored.
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct PlayerSetup {
        /// The random seed.
        pub seed: Option<u32> = key("seed", any_u32()).optional(),
        /// Values for parameters, by name.
        pub parameters: Vec<(String, Vec<f64>)> = key("set", map(parameter_value())).hidden_default(Vec::new()),
        /// The emitters that are muted.
        pub muted: Vec<String> = key("mute", list(name())).hidden_default(Vec::new()),
        /// The emitters that are isolated.
        pub isolated: Vec<String> = key("isolate", list(name())).hidden_default(Vec::new()),
        /// For each emitter, the indices of its renderers that are hidden.
        pub hidden: Vec<(String, Vec<u32>)> = key("hide", map(list(any_u32()))).hidden_default(Vec::new()),
    }
}
