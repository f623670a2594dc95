//! Holds the state of one host player, and turns the host's calls into timed inputs for the runtime.

use glam::Vec3;

use super::{BodyId, EffectId, effects::ReadyEffect, world::World};
use crate::{
    effect::{
        diagnostic::Result,
        source::{Action, HostEvent, Input, Transform},
    },
    engine::gpu::Recorder,
};

/// Identifies a player within one [`Engine`](crate::Engine). Ids are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlayerId(pub(super) u64);

/// The initial settings of a player.
#[derive(Clone, Copy, Debug)]
pub struct Spawn {
    /// The player's position, rotation and scale in the world.
    pub transform: Transform,
    /// The seed of the player's random numbers. By default, each player gets a different seed.
    pub seed: Option<u32>,
    /// Whether the player despawns by itself once it has nothing more to emit and its last particle has died. Turn this
    /// off for a player that waits for signals. It is on by default.
    pub despawns_when_finished: bool,
    /// Whether the player starts at once, as it does by default. Otherwise it is made ready, but neither steps nor
    /// draws until [`Engine::restart`](crate::Engine::restart), like a ForgeaX player with `preparePipelines`.
    pub is_playing: bool,
}

impl Default for Spawn {
    fn default() -> Self {
        Self { transform: Transform::IDENTITY, seed: None, despawns_when_finished: true, is_playing: true }
    }
}

impl Spawn {
    /// Returns the default settings at `position`, with no rotation or scaling.
    pub fn at(position: Vec3) -> Self {
        Self { transform: Transform { position, ..Transform::IDENTITY }, ..Self::default() }
    }
}

/// A request from the host that is queued until the next update.
pub(super) enum Command {
    Action(Action),
    /// An event at a position in world space. The position is converted to the emitter's space after the player has
    /// moved.
    Signal(HostEvent),
}

impl Command {
    /// Checks the names and values in the command against the player's effect.
    pub fn check(&self, effect: &ReadyEffect) -> Result<()> {
        let action = match self {
            Self::Action(Action::Parameters(values)) => {
                return effect.compiled.effects[0].encode_values(values).map(drop);
            }
            Self::Action(action) => action.clone(),
            Self::Signal(event) => Action::Event(event.clone()),
        };
        effect.compiled.check_input(&Input::Player(None, action))
    }
}

/// A player that the host has spawned, whether or not it has started.
pub(super) struct HostPlayer {
    pub effect: EffectId,
    pub seed: u32,
    /// The transform that the host set last.
    pub transform: Transform,
    /// Whether the player is to jump to that transform, and not to travel there.
    pub teleports: bool,
    pub despawns_when_finished: bool,
    /// The body that the player emits from.
    pub surface: Option<BodyId>,
    pub commands: Vec<Command>,
    /// This is `None` until the player's effect is ready and a tick is due.
    pub playing: Option<Playing>,
}

/// The state of a player that has started and is in the world.
pub(super) struct Playing {
    /// The player's index in the runtime and the simulation.
    pub index: usize,
    /// The tick of the latest command. Counters that were read earlier do not reflect that command.
    last_command_tick: u32,
    /// The previous reading of the counters, if it found no live particles.
    last_empty_reading: Option<EmptyReading>,
    #[cfg(feature = "repro")]
    pub recording: Recording,
}

/// A reading of a player's counters that found no live particles.
struct EmptyReading {
    tick: u32,
    /// The total number of particles that the player had spawned by then.
    spawned: u64,
}

/// Everything that a repro needs to replay one player.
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
    /// Adds the player to the world.
    pub fn start(&mut self, world: &mut World, recorder: &mut Recorder<'_>, effect: &ReadyEffect) -> Result<()> {
        let start_tick = world.runtime.ticks_run();
        self.playing = Some(Playing {
            index: world.add_player(recorder, effect, self.seed, self.transform)?,
            last_command_tick: start_tick,
            last_empty_reading: None,
            #[cfg(feature = "repro")]
            recording: Recording { start_tick, start_transform: self.transform, actions: Vec::new() },
        });
        // Commands that were queued while the player waited take effect from its first tick.
        self.apply_commands(world);
        Ok(())
    }

    /// Removes the player from the world. Its settings are queued as commands, so that it has them again if it
    /// restarts.
    pub fn remove(&mut self, world: &mut World) {
        let Some(Playing { index, .. }) = self.playing.take() else { return };
        self.commands.splice(0..0, world.runtime.players()[index].settings().map(Command::Action));
        world.remove_player(index);
    }

    /// Moves the player towards the host's transform by one of `steps` equal parts of the remaining distance, so that a
    /// frame of several ticks leaves an even trail.
    pub fn step_towards_target(&mut self, world: &mut World, steps: u32) {
        let teleports = std::mem::take(&mut self.teleports);
        let Some(playing) = &mut self.playing else { return };
        if teleports {
            playing.apply(world, Action::Teleport);
        }
        let steps = if teleports { 1 } else { steps };
        let from = world.runtime.players()[playing.index].transform;
        let to = self.transform;
        let fraction = (steps as f32).recip();
        if from.position != to.position {
            let position = if steps == 1 { to.position } else { from.position.lerp(to.position, fraction) };
            playing.apply(world, Action::Position(position));
        }
        if from.rotation != to.rotation {
            let rotation =
                if steps == 1 { to.rotation } else { from.rotation.slerp(to.rotation, fraction).normalize() };
            playing.apply(world, Action::Rotation(rotation));
        }
        if from.scale != to.scale {
            playing
                .apply(world, Action::Scale(if steps == 1 { to.scale } else { from.scale.lerp(to.scale, fraction) }));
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

    /// Whether the player will never show a particle again. Events spawn their particles one tick later, so this takes
    /// two empty readings of the counters with no spawn between them.
    pub fn has_finished(&mut self, world: &World) -> bool {
        let Some(playing) = &mut self.playing else { return false };
        let state = &world.runtime.players()[playing.index];
        let counters = &world.simulation.counters()[playing.index];
        let counters_tick = world.simulation.counters_tick();
        let reflects_all_commands = counters_tick > playing.last_command_tick && self.commands.is_empty();
        if !(reflects_all_commands
            && state.has_no_births_after(counters_tick)
            && counters.iter().all(|counters| counters.alive == 0))
        {
            playing.last_empty_reading = None;
            return false;
        }
        let spawned = counters.iter().map(|counters| counters.spawned).sum();
        let earlier = playing.last_empty_reading.replace(EmptyReading { tick: counters_tick, spawned });
        earlier.is_some_and(|earlier| earlier.tick < counters_tick && earlier.spawned == spawned)
    }
}
