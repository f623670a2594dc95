//! Keeps recorded inputs with their players when a revision adds or removes players, which changes their indices.

use std::collections::{HashMap, VecDeque};

use super::Timeline;
use crate::{
    effect::source::{Input, TimedInput},
    project::CompiledScene,
    session::inputs::InputLog,
};

/// What a player is recognised by in another revision, since it has no name.
#[derive(Clone, PartialEq, Eq, Hash)]
struct PlayerKey {
    effect: String,
    position: Option<[u32; 3]>,
    seed: Option<u32>,
}

/// The inputs of a player that has been deleted. They come back if the player does, as with an undo.
pub(super) struct OrphanedInputs {
    player: PlayerKey,
    inputs: Vec<TimedInput>,
}

fn player_keys(compiled: &CompiledScene) -> Vec<PlayerKey> {
    let players = compiled.scene.players.iter().zip(&compiled.player_effects);
    let keys = players.map(|(player, effect)| PlayerKey {
        effect: compiled.effect_paths[*effect].clone(),
        position: Some(player.transform.position.to_array().map(f32::to_bits)),
        seed: Some(player.seed),
    });
    keys.collect()
}

/// Returns the index in `new` of each player of `old`. Players that agree in everything are paired first.
fn match_players(old: &[PlayerKey], new: &[PlayerKey]) -> Vec<Option<usize>> {
    let likenesses: [fn(PlayerKey) -> PlayerKey; 3] =
        [|key| key, |key| PlayerKey { seed: None, ..key }, |key| PlayerKey { seed: None, position: None, ..key }];
    let (mut matches, mut is_taken) = (vec![None; old.len()], vec![false; new.len()]);
    for likeness in likenesses {
        let mut free = HashMap::<_, VecDeque<_>>::new();
        for (index, key) in new.iter().enumerate().filter(|(index, _)| !is_taken[*index]) {
            free.entry(likeness(key.clone())).or_default().push_back(index);
        }
        for (found, key) in matches.iter_mut().zip(old).filter(|(found, _)| found.is_none()) {
            *found = free.get_mut(&likeness(key.clone())).and_then(VecDeque::pop_front);
            found.iter().for_each(|index| is_taken[*index] = true);
        }
    }
    matches
}

fn player_of(timed: &TimedInput) -> Option<usize> {
    if let Input::Player(player, _) = timed.input { player } else { None }
}

fn for_player(mut timed: TimedInput, index: usize) -> TimedInput {
    if let Input::Player(player, _) = &mut timed.input {
        *player = Some(index);
    }
    timed
}

impl Timeline {
    /// Changes the log, whose indices are those of the players of `old`, to those of `new`.
    pub(super) fn renumber_inputs(&mut self, old: &CompiledScene, new: &CompiledScene) {
        if old.player_effects.len() == new.player_effects.len() {
            return;
        }
        let (old, new) = (player_keys(old), player_keys(new));
        let matches = match_players(&old, &new);
        let (mut inputs, mut orphaned) = (Vec::new(), vec![Vec::new(); old.len()]);
        for timed in self.log.entries().iter().cloned() {
            match player_of(&timed).and_then(|player| Some((player, *matches.get(player)?))) {
                Some((_, Some(index))) => inputs.push(for_player(timed, index)),
                Some((player, None)) => orphaned[player].push(timed),
                None => inputs.push(timed),
            }
        }
        let mut added: Vec<_> = new.iter().map(Some).collect();
        matches.iter().flatten().for_each(|index| added[*index] = None);
        for (index, key) in added.into_iter().enumerate() {
            if let Some(found) = self.orphaned_inputs.iter().rposition(|orphans| Some(&orphans.player) == key) {
                inputs.extend(
                    self.orphaned_inputs.remove(found).inputs.into_iter().map(|timed| for_player(timed, index)),
                );
            }
        }
        let orphaned = old.into_iter().zip(orphaned).map(|(player, inputs)| OrphanedInputs { player, inputs });
        self.orphaned_inputs.extend(orphaned.filter(|orphans| !orphans.inputs.is_empty()));
        inputs.sort_by_key(|timed| timed.tick);
        let before = std::mem::replace(&mut self.log, InputLog::new(inputs));
        if let Some(tick) = before.first_difference(&self.log) {
            self.resimulate_from(tick);
        }
    }
}
