//! A scene together with the cooked effects of its players.

use std::sync::Arc;

use crate::{
    cook::CookedEffect,
    diagnostic::{Code, Diagnostic, Outcome, did_you_mean},
    source::{Action, Input, Scene},
};

/// Everything that is needed to play, and nothing that refers to a GPU.
#[derive(Clone, Debug, Default)]
pub struct Show {
    pub title: String,
    pub scene: Scene,
    /// Each effect once, however many players it has.
    pub effects: Vec<Arc<CookedEffect>>,
    /// For each player, the index of its effect.
    pub cast: Vec<usize>,
}

impl Show {
    pub fn effect_of(&self, player: usize) -> &Arc<CookedEffect> {
        &self.effects[self.cast[player]]
    }

    /// The warnings and notes of all its effects.
    pub fn remarks(&self) -> impl Iterator<Item = &Diagnostic> {
        self.effects.iter().flat_map(|effect| &effect.remarks)
    }

    /// Checks that the parameters, channel or emitter that an input names exist. An input for
    /// all players needs each name in at least one of them.
    pub fn check(&self, input: &Input) -> Outcome<()> {
        let Input::Player(player, action) = input else { return Ok(()) };
        let effects = player.map_or(&self.effects[..], |player| std::slice::from_ref(self.effect_of(player)));
        let emitters = || effects.iter().flat_map(|effect| &effect.emitters).map(|emitter| &emitter.source);
        let known = |name: &str, names: Vec<&str>, code, what: &str| match names.contains(&name) {
            true => Ok(()),
            false => Err(Diagnostic::new(
                code,
                format!("there is no {what} `{name}`"),
                format!("the id of a declared {what}"),
                did_you_mean(name, names),
            )),
        };
        match action {
            Action::Set(patch) => patch.iter().try_for_each(|(name, numbers)| {
                let declares = |effect: &&Arc<CookedEffect>| effect.parameters.iter().any(|field| field.name == *name);
                let declaring = effects.iter().filter(declares);
                let mut checked =
                    declaring.chain(effects.first().filter(|_| !effects.iter().any(|effect| declares(&effect))));
                checked.try_for_each(|effect| effect.encode(name, numbers).map(drop))
            }),
            Action::Event(event) => {
                let channels = emitters().flat_map(|emitter| &emitter.channels).map(|channel| &*channel.id);
                known(&event.channel, channels.collect(), Code::ChannelInvalid, "channel")
            }
            Action::Mask(id, _) | Action::Culling(id, _) => {
                known(id, emitters().map(|emitter| &*emitter.id).collect(), Code::EmitterUnknown, "emitter")
            }
            _ => Ok(()),
        }
    }
}
