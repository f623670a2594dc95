//! Finds the effects of a game's snapshot in a project, and plans the inputs that lead to one player's moment.

use std::{collections::HashMap, path::Path, sync::Arc};

use super::{
    Folder,
    errors::effect_unavailable,
    load_context::LoadContext,
    paths::{EFFECT, MATERIAL, PACK, SCENE, file_name, has_suffix, stem},
};
use crate::effect::{
    cook::{CookedEffect, CookedEmitter},
    diagnostic::{Diagnostic, Result, SourceFile},
    source::{Action, CullPolicy, GamePlayer, GameSnapshot, Input, TimedInput, limits},
};

/// A play cycle is reached by as many restarts, of one tick each. A later one than this is not gone to.
const MAX_PLAY_CYCLE: u64 = 10_000;

/// A snapshot of a running game, with the project's effect for each of its players.
#[derive(Debug)]
pub struct MatchedSnapshot {
    pub snapshot: Arc<GameSnapshot>,
    /// For each player, the entry that has its effect's GUID.
    pub entries: Vec<Option<String>>,
    /// The project's root, as messages name it.
    root: String,
}

/// One player of a game's snapshot, whose effect the project has.
#[derive(Clone, Debug)]
pub struct GameMoment {
    pub matched: Arc<MatchedSnapshot>,
    /// The player's index in the snapshot.
    pub index: usize,
}

/// The way from tick 0 to a game's moment.
pub struct Approach {
    /// The inputs, in order of their ticks.
    pub inputs: Vec<TimedInput>,
    /// The tick at which the moment is reached.
    pub tick: u32,
    /// Whether the effect reads its play cycle, and the game's is too late to be gone to.
    pub misses_play_cycle: bool,
}

/// Reads the text of a saved snapshot.
pub fn read_snapshot_file(path: &Path) -> Result<Arc<SourceFile>> {
    let folder = Folder::on_disk(path.parent().unwrap_or(Path::new("")));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    Ok(GameSnapshot::decode(&folder.display(&name), &folder.peek(&name, limits::TEXT_BYTES)?))
}

/// Returns the text of the file at `path` if it is a game's snapshot. Such a file may have any name but one of ours.
pub(super) fn snapshot_at(path: &Path) -> Option<Arc<SourceFile>> {
    let our_suffixes = [EFFECT, SCENE, MATERIAL, PACK, ".wgsl", ".vfxprogram", ".vfxrepro", ".ts"];
    let has_our_name = our_suffixes.iter().any(|suffix| has_suffix(&path.to_string_lossy(), suffix));
    (!has_our_name).then(|| read_snapshot_file(path).ok()).flatten().filter(|file| GameSnapshot::recognizes(file))
}

impl MatchedSnapshot {
    /// Looks for each player's effect. Fails if the project has none of them.
    pub(super) fn new(snapshot: Arc<GameSnapshot>, load: &LoadContext<'_>) -> Result<Arc<Self>> {
        // A game that embeds our engine may have taken an effect's own folder as the root.
        let files = load.folder.with_suffix(EFFECT);
        let files = files.flat_map(|path| {
            [path, file_name(path)].map(|name| (CookedEffect::guid_of_file(name).to_string(), path.to_owned()))
        });
        let mut entry_by_guid = HashMap::new();
        for (guid, entry) in load.catalog().effects().map(|(entry, asset)| (asset.guid.clone(), entry)).chain(files) {
            entry_by_guid.entry(guid).or_insert(entry);
        }
        let entries = snapshot.players.iter().map(|player| entry_by_guid.get(&player.guid).cloned()).collect();
        let root = load.folder.location().map_or("what is open".to_owned(), |root| format!("`{}`", root.display()));
        let matched = Self { snapshot, entries, root };
        match matched.entries.iter().any(Option::is_some) {
            true => Ok(Arc::new(matched)),
            false => Err(matched.unknown_effect(0)),
        }
    }

    fn unknown_effect(&self, index: usize) -> Diagnostic {
        let GamePlayer { handle, guid, guid_span, .. } = &self.snapshot.players[index];
        let message =
            format!("player {handle} of this snapshot plays the effect {guid}, which is not in {}", self.root);
        let hint = "open the game's `assets` folder first, or name it with `--root`; an effect that a build script makes cannot be opened";
        Diagnostic { expected: "the GUID of an effect in the project".into(), ..effect_unavailable(message, hint) }
            .at(guid_span)
            .with("assetGuid", &**guid)
    }

    /// Returns the name of a player's effect, if the project has that effect.
    pub fn effect_name(&self, index: usize) -> Option<String> {
        self.entries[index].as_deref().map(|entry| stem(entry).into_owned())
    }

    /// Returns the moment of the player with this index. Fails if the project lacks its effect.
    pub fn moment(self: &Arc<Self>, index: usize) -> Result<GameMoment> {
        match self.entries[index] {
            Some(_) => Ok(GameMoment { matched: Arc::clone(self), index }),
            None => Err(self.unknown_effect(index)),
        }
    }

    /// Returns the moment of the first player whose effect the project has.
    pub fn first_moment(self: &Arc<Self>) -> GameMoment {
        let index = self.entries.iter().position(Option::is_some).expect("one effect has been found");
        GameMoment { matched: Arc::clone(self), index }
    }

    /// Returns the index of the player that has `name` as its number in the game, or else as its effect's name.
    pub fn find_player(&self, name: &str) -> Result<usize> {
        let players = &self.snapshot.players;
        let by_number = players.iter().position(|player| name.parse() == Ok(player.handle));
        let by_effect = || (0..players.len()).find(|index| self.effect_name(*index).as_deref() == Some(name));
        by_number.or_else(by_effect).ok_or_else(|| self.ask_for_player(format!("this snapshot has no player `{name}`")))
    }

    /// Builds an error whose hint lists the players to choose from.
    pub(super) fn ask_for_player(&self, message: String) -> Diagnostic {
        const MAX_LISTED: usize = 12;
        let listed = self.snapshot.players.iter().enumerate().take(MAX_LISTED).map(|(index, player)| {
            format!("{} ({})", player.handle, self.effect_name(index).as_deref().unwrap_or("unknown effect"))
        });
        let more = if self.entries.len() > MAX_LISTED { ", …" } else { "" };
        let hint = format!("choose one with `--player NUMBER`: {}{more}", Vec::from_iter(listed).join(", "));
        Diagnostic { expected: "one player".into(), ..effect_unavailable(message, hint) }
    }
}

impl GameMoment {
    pub fn player(&self) -> &GamePlayer {
        &self.matched.snapshot.players[self.index]
    }

    pub(super) fn entry(&self) -> &str {
        self.matched.entries[self.index].as_deref().expect("a moment's effect has been found")
    }

    /// Plans the inputs after which each emitter of `effect` has run as many steps as it had in the game.
    ///
    /// An emitter that is behind the others has been masked or culled there. If it is still masked, it is masked here
    /// after its last step. Otherwise it starts late. The game's camera is unknown, so nothing is culled on the way.
    pub fn approach(&self, effect: &CookedEffect) -> Approach {
        let player = self.player();
        let reads_play_cycle = effect.emitters.iter().any(|emitter| emitter.program.mentions("playCycle"));
        let misses_play_cycle = reads_play_cycle && player.play_cycle > MAX_PLAY_CYCLE;
        let start = if reads_play_cycle && !misses_play_cycle { player.play_cycle as u32 } else { 0 };
        let shared = effect.emitters.iter().filter_map(|ours| Some((ours, player.emitter(&ours.source.id)?)));
        let ticks_of = |ours: &CookedEmitter, steps: u32| steps.saturating_sub(ours.source.schedule.warmup_steps());
        let end = start + shared.clone().map(|(ours, theirs)| ticks_of(ours, theirs.steps)).max().unwrap_or(0);

        let mut actions = vec![(0, Action::Seed(player.seed))];
        actions.extend((1..=start).map(|tick| (tick, Action::Restart)));
        for (ours, theirs) in shared {
            let id = &theirs.id;
            let ticks = ticks_of(ours, theirs.steps);
            if ours.source.cull_policy != CullPolicy::Continue {
                actions.push((0, Action::Culling(id.clone(), Some(CullPolicy::Continue))));
            }
            if !theirs.is_enabled {
                actions.push((start + ticks, Action::Mask(id.clone(), false)));
            } else if start + ticks < end {
                actions
                    .extend([(start, Action::Mask(id.clone(), false)), (end - ticks, Action::Mask(id.clone(), true))]);
            }
        }
        actions.sort_by_key(|(tick, _)| *tick);
        let timed = |(tick, action)| TimedInput { tick, input: Input::Player(Some(0), action), span: None };
        Approach { inputs: actions.into_iter().map(timed).collect(), tick: end, misses_play_cycle }
    }
}
