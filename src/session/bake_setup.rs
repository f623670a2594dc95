//! Reads the choices that a bake depends on from a session's state, and gives them to another session.

use std::collections::BTreeMap;

use super::{EmitterKey, InputLog, Session, StageChoice, Visibility, fork::present_settings};
use crate::{
    effect::source::{Action, BakeSetup, Input, PlayerSetup},
    engine::runtime::Runtime,
};

impl BakeSetup {
    /// Returns what the user has set over the files. `log` holds the inputs that the user has made.
    pub fn of(runtime: &Runtime, log: &InputLog, visibility: &Visibility, stage: StageChoice) -> Self {
        let mut players = vec![PlayerSetup::default(); runtime.players().len()];
        for (index, action) in present_settings(runtime, log) {
            match action {
                Action::Seed(seed) => players[index].seed = Some(seed),
                Action::Set(values) => players[index].parameters = values,
                _ => {}
            }
        }
        for (index, player) in players.iter_mut().enumerate() {
            let effect = &runtime.players()[index].effect;
            let id_of =
                |(owner, id): &EmitterKey| (*owner == index && effect.emitter_index(id).is_some()).then(|| id.clone());
            player.muted = visibility.muted.iter().filter_map(id_of).collect();
            player.isolated = visibility.isolated.iter().filter_map(id_of).collect();
            let mut hidden = BTreeMap::<_, Vec<_>>::new();
            for (id, renderer) in visibility.hidden.iter().filter_map(|(key, renderer)| Some((id_of(key)?, *renderer)))
            {
                hidden.entry(id).or_default().push(renderer as u32);
            }
            player.hidden = hidden.into_iter().collect();
        }
        while players.pop_if(|player| *player == PlayerSetup::default()).is_some() {}
        Self { lighting: stage.lighting, tone_map: stage.tone_map, exposure: stage.exposure, players }
    }
}

impl Session {
    /// Adds the choices of `setup` to those that the session has.
    pub fn apply_setup(&mut self, setup: &BakeSetup) {
        let mut visibility = self.visibility();
        for (index, player) in setup.players.iter().enumerate().take(self.runtime().players().len()) {
            let values = (!player.parameters.is_empty()).then(|| Action::Set(player.parameters.clone()));
            for action in player.seed.map(Action::Seed).into_iter().chain(values) {
                self.apply(Input::Player(Some(index), action));
            }
            let key = |id: &String| (index, id.clone());
            visibility.muted.extend(player.muted.iter().map(key));
            visibility.isolated.extend(player.isolated.iter().map(key));
            for (id, renderers) in &player.hidden {
                visibility.hidden.extend(renderers.iter().map(|renderer| (key(id), *renderer as usize)));
            }
        }
        self.set_visibility(visibility);
        let stage = self.view().stage_choice();
        self.view_mut().choose_stage(StageChoice {
            lighting: setup.lighting.or(stage.lighting),
            tone_map: setup.tone_map.or(stage.tone_map),
            exposure: setup.exposure.or(stage.exposure),
            ..stage
        });
    }
}
