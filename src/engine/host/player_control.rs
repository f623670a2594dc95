//! The methods of [`Engine`] with which a host spawns, moves, sets, stops and despawns players.

use glam::Vec3;

use super::{
    EffectId, Engine, PlayerId, Spawn,
    effects::EffectState,
    engine::invalid_argument,
    players::{Command, HostPlayer},
};
use crate::{
    effect::{
        diagnostic::Result,
        source::{Action, HostEvent, ParameterValues, Row, Transform, WorldBounds, limits},
    },
    engine::Error,
};

/// Normalises the rotation, as a scene file would, and fails if the transform is not finite.
fn validated_transform(transform: Transform) -> Result<Transform> {
    let transform = Transform { rotation: transform.rotation.normalize(), ..transform };
    let is_finite = transform.position.is_finite() && transform.rotation.is_finite() && transform.scale.is_finite();
    is_finite
        .then_some(transform)
        .ok_or_else(|| invalid_argument("a player's transform is not finite", "finite numbers and a rotation"))
}

impl Engine {
    /// Adds a player. Its first tick is the first after its effect is ready.
    pub fn spawn(&mut self, effect: EffectId, spawn: Spawn) -> Result<PlayerId, Error> {
        match &self.effects[effect.0] {
            EffectState::Failed(error) => return Err(error.clone()),
            EffectState::Unloaded => {
                return Err(invalid_argument("this effect has been unloaded", "a loaded effect").into());
            }
            EffectState::Loading | EffectState::Ready(_) => {}
        }
        let player = HostPlayer {
            effect,
            seed: spawn.seed.unwrap_or(self.players_spawned as u32),
            transform: validated_transform(spawn.transform)?,
            teleports: false,
            despawns_when_finished: spawn.despawns_when_finished,
            commands: Vec::from_iter((!spawn.is_playing).then_some(Command::Action(Action::Playing(false)))),
            surface: None,
            playing: None,
        };
        let id = PlayerId(self.players_spawned);
        self.players_spawned += 1;
        self.players.insert(id, player);
        Ok(id)
    }

    /// Moves a player. It travels there during the next update, and emits along the way.
    pub fn set_transform(&mut self, player: PlayerId, transform: Transform) -> Result<(), Error> {
        let transform = validated_transform(transform)?;
        self.players.get_mut(&player).into_iter().for_each(|player| player.transform = transform);
        Ok(())
    }

    /// Moves a player at once. It leaves no particles on the way, and its trails and ribbons begin anew where it arrives.
    pub fn teleport(&mut self, player: PlayerId, transform: Transform) -> Result<(), Error> {
        self.set_transform(player, transform)?;
        self.players.get_mut(&player).into_iter().for_each(|player| player.teleports = true);
        Ok(())
    }

    /// Sets a field of the effect's `VfxParameters` for one player.
    pub fn set_parameter(&mut self, player: PlayerId, name: &str, value: &[f64]) -> Result<(), Error> {
        self.queue_command(player, Command::Action(Action::Set(vec![(name.to_owned(), value.to_vec())])))
    }

    /// Replaces all of a player's parameters with those in `json`, which is the text of an object from names to values,
    /// as ForgeaX's player holds it. Those that it leaves out return to their defaults.
    pub fn set_parameters(&mut self, player: PlayerId, json: &str) -> Result<(), Error> {
        let values = ParameterValues { text: json.to_owned(), span: None };
        self.queue_command(player, Command::Action(Action::Parameters(values)))
    }

    /// Sets the rows that a player's hooks read as `structured_input`. There may be up to 4,096.
    pub fn set_structured_input(&mut self, player: PlayerId, rows: &[[u32; 4]]) -> Result<(), Error> {
        if rows.len() > limits::STRUCTURED_ROWS.max {
            return Err(invalid_argument("the structured input is too long", "at most 4096 rows").into());
        }
        let rows = rows.iter().copied().map(Row::from).collect();
        self.queue_command(player, Command::Action(Action::StructuredInput(rows)))
    }

    /// Raises an event on one of the effect's channels, at a position in world space.
    pub fn signal(&mut self, player: PlayerId, channel: &str, position: Vec3, strength: f32) -> Result<(), Error> {
        if !position.extend(strength).is_finite() {
            return Err(invalid_argument("a signal is not finite", "finite numbers").into());
        }
        self.queue_command(player, Command::Signal(HostEvent { channel: channel.to_owned(), position, strength }))
    }

    /// Makes a player's time run this many times as fast. At 0 it stands still.
    pub fn set_time_scale(&mut self, player: PlayerId, scale: f64) -> Result<(), Error> {
        if !(0.0..=1e6).contains(&scale) {
            return Err(invalid_argument("a time scale is out of range", "0 to 1000000").into());
        }
        self.queue_command(player, Command::Action(Action::TimeScale(scale)))
    }

    /// Gives a player a box in world space that decides whether it is culled, in place of its emitters' bounds. `None`
    /// takes the box away.
    pub fn set_world_bounds(&mut self, player: PlayerId, bounds: Option<WorldBounds>) -> Result<(), Error> {
        if bounds.is_some_and(|bounds| !bounds.is_valid()) {
            return Err(invalid_argument(
                "a player's world bounds are no box",
                "finite corners, with `min` at most `max`",
            )
            .into());
        }
        self.queue_command(player, Command::Action(Action::WorldBounds(bounds)))
    }

    /// Ends a player's emission, and lets its particles live out their lives.
    pub fn stop(&mut self, player: PlayerId) {
        self.command_queue(player).into_iter().for_each(|queue| queue.push(Command::Action(Action::Emitting(false))));
    }

    /// Clears a player's particles, and plays it from the start at its latest transform.
    pub fn restart(&mut self, player: PlayerId) {
        let actions = [Action::Playing(true), Action::Emitting(true), Action::Restart].map(Command::Action);
        if let Some(queue) = self.command_queue(player) {
            queue.extend(actions);
        }
    }

    /// Removes a player and its particles at once.
    pub fn despawn(&mut self, player: PlayerId) {
        self.players.remove(&player).into_iter().for_each(|mut player| player.remove(&mut self.world));
    }

    /// Returns every player that has neither been despawned nor finished, oldest first.
    pub fn players(&self) -> impl Iterator<Item = PlayerId> {
        self.players.keys().copied()
    }

    fn command_queue(&mut self, player: PlayerId) -> Option<&mut Vec<Command>> {
        self.players.get_mut(&player).map(|player| &mut player.commands)
    }

    /// Queues a command for a player. A name that the effect lacks is an error here if the effect is ready, and
    /// otherwise is reported as a problem when the player starts.
    fn queue_command(&mut self, player: PlayerId, command: Command) -> Result<(), Error> {
        let Some(player) = self.players.get_mut(&player) else { return Ok(()) };
        self.effects[player.effect.0].ready().map_or(Ok(()), |effect| command.check(effect))?;
        player.commands.push(command);
        Ok(())
    }
}
