//! One player of a host: what has been asked of it, and how that becomes the runtime's timed inputs.

use glam::Vec3;

use super::{EffectId, effects::ReadyEffect, world::World};
use crate::{
    diagnostic::Outcome,
    engine::gpu::Recorder,
    source::{Action, HostEvent, Input, Transform},
};

/// Names a player of one [`Engine`](crate::Engine). No later player gets the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlayerId(pub(super) u64);

/// How a player starts.
#[derive(Clone, Copy, Debug)]
pub struct Spawn {
    /// Where it stands.
    pub transform: Transform,
    /// Decides its randoms. By default, each player gets a seed of its own.
    pub seed: Option<u32>,
    /// It goes by itself once it has nothing more to emit and its last particle has died.
    /// Turn this off for a player that waits for signals. It is on by default.
    pub despawns_when_finished: bool,
}

impl Default for Spawn {
    fn default() -> Self {
        Self { transform: Transform::IDENTITY, seed: None, despawns_when_finished: true }
    }
}

impl Spawn {
    /// An upright player of the effect's own size.
    pub fn at(position: Vec3) -> Self {
        Self { transform: Transform { position, ..Transform::IDENTITY }, ..Self::default() }
    }
}

/// Something that the host has asked for since the last update.
pub(super) enum Command {
    Action(Action),
    /// An event at a point of the world. It is put into the emitter's space once the player has moved.
    Signal(HostEvent),
}

impl Command {
    /// The input whose names must exist in the effect.
    pub fn names(&self) -> Input {
        Input::Player(
            None,
            match self {
                Self::Action(action) => action.clone(),
                Self::Signal(event) => Action::Event(event.clone()),
            },
        )
    }
}

pub(super) struct HostPlayer {
    pub effect: EffectId,
    pub seed: u32,
    /// Where the host has last put it.
    pub transform: Transform,
    pub despawns_when_finished: bool,
    pub commands: Vec<Command>,
    /// `None` until its effect is ready and a tick is due.
    pub playing: Option<Playing>,
}

/// A player that is in the world.
pub(super) struct Playing {
    /// Its index in the runtime and the simulation.
    pub index: usize,
    /// Counters from before this tick do not show all that it has been told.
    last_command_tick: u32,
    /// A reading of the counters that found it empty: its tick, and how many particles had been spawned.
    found_empty: Option<(u32, u64)>,
    #[cfg(feature = "repro")]
    pub recording: Recording,
}

/// All that is needed to play one player again.
#[cfg(feature = "repro")]
pub(super) struct Recording {
    pub start_tick: u32,
    pub start_transform: Transform,
    /// Each action, with the number of ticks that had run.
    pub actions: Vec<(u32, Action)>,
}

impl Playing {
    fn apply(&mut self, world: &mut World, action: Action) {
        #[cfg(feature = "repro")]
        self.recording.actions.push((world.runtime.ticks_run(), action.clone()));
        world.runtime.apply(&Input::Player(Some(self.index), action));
    }
}

impl HostPlayer {
    pub fn start(&mut self, world: &mut World, recorder: &mut Recorder<'_>, effect: &ReadyEffect) -> Outcome<()> {
        let start_tick = world.runtime.ticks_run();
        self.playing = Some(Playing {
            index: world.add_player(recorder, effect, self.seed, self.transform)?,
            last_command_tick: start_tick,
            found_empty: None,
            #[cfg(feature = "repro")]
            recording: Recording { start_tick, start_transform: self.transform, actions: Vec::new() },
        });
        // What it was told while it waited holds from its first tick.
        self.apply_commands(world);
        Ok(())
    }

    /// Takes it out of the world. If it starts again, it has the settings that it had.
    pub fn remove(&mut self, world: &mut World) {
        let Some(Playing { index, .. }) = self.playing.take() else { return };
        self.commands.splice(0..0, world.runtime.players()[index].settings().map(Command::Action));
        world.remove_player(index);
    }

    /// Moves it one of `steps` equal parts of what is left of its way, so that a frame of several ticks leaves an even trail.
    pub fn travel(&mut self, world: &mut World, steps: u32) {
        let Some(playing) = &mut self.playing else { return };
        let (from, to, share) =
            (world.runtime.players()[playing.index].transform, self.transform, (steps as f32).recip());
        if from.position != to.position {
            let position = if steps == 1 { to.position } else { from.position.lerp(to.position, share) };
            playing.apply(world, Action::Position(position));
        }
        if from.rotation != to.rotation {
            let rotation = if steps == 1 { to.rotation } else { from.rotation.slerp(to.rotation, share).normalize() };
            playing.apply(world, Action::Rotation(rotation));
        }
        if from.scale != to.scale {
            playing.apply(world, Action::Scale(if steps == 1 { to.scale } else { from.scale.lerp(to.scale, share) }));
        }
    }

    pub fn apply_commands(&mut self, world: &mut World) {
        let Some(playing) = &mut self.playing else { return };
        for command in self.commands.drain(..) {
            playing.last_command_tick = world.runtime.ticks_run();
            let action = match command {
                Command::Action(action) => Some(action),
                Command::Signal(HostEvent { channel, position, strength }) => {
                    let event = world.runtime.players()[playing.index].event_at(&channel, position);
                    event.map(|event| Action::Event(HostEvent { strength, ..event }))
                }
            };
            action.into_iter().for_each(|action| playing.apply(world, action));
        }
    }

    /// Whether it will never show a particle again. Events bear their children a tick later, so that
    /// takes two readings of the counters, with no birth between them.
    pub fn has_finished(&mut self, world: &World) -> bool {
        let Some(playing) = &mut self.playing else { return false };
        let (state, counters) = (&world.runtime.players()[playing.index], &world.simulation.counters()[playing.index]);
        let counted_at = world.simulation.counted_at();
        let is_told = counted_at > playing.last_command_tick && self.commands.is_empty();
        if !(is_told && state.has_no_births_after(counted_at) && counters.iter().all(|counters| counters.alive == 0)) {
            playing.found_empty = None;
            return false;
        }
        let spawned = counters.iter().map(|counters| counters.spawned).sum();
        let earlier = playing.found_empty.replace((counted_at, spawned));
        earlier.is_some_and(|(tick, then)| tick < counted_at && then == spawned)
    }
}
