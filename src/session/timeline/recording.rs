//! Changes a timeline's inputs. Whatever the user does to a simulation is recorded as a timed input.

use glam::Vec3;

use super::{State, Timeline};
use crate::{
    effect::source::{Action, Input, Manifest, TimedInput},
    session::{inputs::InputLog, run::Run},
};

impl Timeline {
    pub fn inputs(&self) -> &InputLog {
        &self.log
    }

    /// Records an input at the playhead. It takes effect before the next tick.
    pub(in crate::session) fn apply(&mut self, input: Input) {
        self.apply_at(self.playhead, input);
    }

    /// Records an input at `tick`. If that is in the past, a seek brings the simulation to the playhead with it.
    pub(in crate::session) fn apply_at(&mut self, tick: u32, input: Input) {
        self.record(tick, input);
        if tick < self.playhead {
            self.request_seek(self.playhead);
        }
    }

    /// Adds an input to the log and tells the runs, but starts no seek.
    pub(super) fn record(&mut self, tick: u32, input: Input) {
        let changes_state = !matches!(input, Input::Camera(_)) || self.depends_on_camera();
        let index = self.log.record(tick, input);
        self.for_each_run(|run, log| run.inputs_added(tick, index, changes_state, log));
    }

    /// Calls `visit` for the run on show and for the pending revision's.
    fn for_each_run(&mut self, mut visit: impl FnMut(&mut Run, &InputLog)) {
        visit(&mut self.run, &self.log);
        if let State::Reloading(pending) = &mut self.state {
            visit(&mut pending.run, &self.log);
        }
    }

    /// Whether moving the camera can change a particle.
    pub fn depends_on_camera(&self) -> bool {
        let scenes = std::iter::once(&self.run).chain(self.pending_run()).map(|run| run.runtime().compiled_scene());
        let overrides_culling = |inputs: &[TimedInput]| {
            inputs.iter().any(|timed| matches!(timed.input, Input::Player(_, Action::Culling(..))))
        };
        scenes.clone().flat_map(|compiled| &compiled.effects).any(|effect| effect.depends_on_camera())
            || scenes.map(|compiled| &compiled.scene.inputs[..]).chain([self.log.entries()]).any(overrides_culling)
    }

    /// Deletes the recorded inputs that `is_chosen` picks, and seeks to the playhead without them.
    /// The camera of tick 0 is never deleted.
    pub fn delete_inputs(&mut self, is_chosen: impl Fn(&TimedInput) -> bool) {
        let is_first_camera = |timed: &TimedInput| timed.tick == 0 && matches!(timed.input, Input::Camera(_));
        if let Some(tick) = self.log.remove(|timed| is_chosen(timed) && !is_first_camera(timed)) {
            self.resimulate_from(tick);
        }
    }

    /// Seeks to the playhead again from before the inputs of `tick`, some of which may have been applied.
    pub(super) fn resimulate_from(&mut self, tick: u32) {
        self.for_each_run(|run, _| run.inputs_removed(tick));
        self.request_seek(self.playhead);
    }

    /// Gives the first player the seed `first`, and each further player the next seed.
    pub fn set_seeds(&mut self, first: u32) {
        for player in 0..self.runtime().compiled_scene().player_effects.len() {
            self.apply(Input::Player(Some(player), Action::Seed(first.wrapping_add(player as u32))));
        }
    }

    /// Raises an event at a point of the world, on each player that has the channel.
    pub fn raise(&mut self, channel: &str, point: Vec3) {
        let events = self.runtime().players().iter().enumerate().filter_map(|(index, player)| {
            Some(Input::Player(Some(index), Action::Event(player.event_at(channel, point)?)))
        });
        events.collect::<Vec<_>>().into_iter().for_each(|input| self.apply(input));
    }

    /// Teleports a player to a point of the world.
    pub fn teleport(&mut self, player: usize, point: Vec3) {
        let Some(position) = self.runtime().players().get(player).and_then(|state| state.home_at(point)) else {
            return;
        };
        for action in [Action::Position(position), Action::Teleport] {
            self.apply(Input::Player(Some(player), action));
        }
    }

    /// Takes over the inputs that a repro has recorded. No tick may have run yet.
    pub(in crate::session) fn resume(&mut self, manifest: &Manifest) {
        self.log = InputLog::new(manifest.inputs.clone());
        self.run.apply_due_inputs(&self.log);
        self.furthest = manifest.tick.max(manifest.range.as_ref().map_or(0, |range| range.end));
    }

    /// Takes the inputs of a leading timeline, and starts a seek to the leader's playhead.
    pub(in crate::session) fn follow(&mut self, log: &InputLog, playhead: u32) {
        let first_change = self.log.first_difference(log);
        let is_extended =
            first_change.is_some_and(|tick| tick >= self.playhead && log.entries().starts_with(self.log.entries()));
        let first_new = self.log.entries().len();
        self.log = log.clone();
        match first_change {
            Some(tick) if is_extended => self.for_each_run(|run, log| run.inputs_added(tick, first_new, true, log)),
            Some(tick) => self.resimulate_from(tick),
            None => {}
        }
        if self.playhead != playhead {
            self.request_seek(playhead);
        }
    }
}
