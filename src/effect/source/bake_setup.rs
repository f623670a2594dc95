//! What was set in the window when a flipbook was baked. It is kept with the bake's settings, because the next bake
//! would otherwise show something else.

use super::{
    Action, Input, Lighting, ToneMap,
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
    /// The choices for one player.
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

impl PlayerSetup {
    /// Follows the renaming of an emitter, or without a new id its deletion.
    pub fn rename_emitter(&mut self, old: &str, new: Option<&str>) {
        let follow = |id: &mut String| {
            let is_renamed = id == old;
            new.filter(|_| is_renamed).into_iter().for_each(|new| new.clone_into(id));
            !is_renamed || new.is_some()
        };
        self.muted.retain_mut(follow);
        self.isolated.retain_mut(follow);
        self.hidden.retain_mut(|(id, _)| follow(id));
    }

    /// Returns inputs for the player at `index` that name every parameter and emitter which these choices name.
    pub fn naming_inputs(&self, index: usize) -> impl Iterator<Item = Input> {
        let emitters = self.muted.iter().chain(&self.isolated).chain(self.hidden.iter().map(|(id, _)| id));
        let masks = emitters.map(|id| Action::Mask(id.clone(), false));
        masks.chain([Action::Set(self.parameters.clone())]).map(move |action| Input::Player(Some(index), action))
    }
}
