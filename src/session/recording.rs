//! What the user does to a session: each act becomes a timed input, which can be deleted or saved.

use glam::Vec3;

use super::{InputLog, Session, Visibility, picture::Viewing, run::Run};
use crate::{
    diagnostic::Outcome,
    source::{Action, Input, Manifest, Scene, TimedInput},
};

impl Session {
    pub fn inputs(&self) -> &InputLog {
        &self.log
    }

    /// Records an input at the playhead. It takes effect before the next tick.
    pub fn apply(&mut self, input: Input) {
        self.apply_at(self.playhead, input);
    }

    fn apply_at(&mut self, tick: u32, input: Input) {
        self.record(tick, input);
        if tick < self.playhead {
            self.aim(self.playhead);
        }
    }

    fn record(&mut self, tick: u32, input: Input) {
        let changes_state = !matches!(input, Input::Camera(_)) || self.depends_on_camera();
        let first = self.log.record(tick, input);
        self.inputs_changed(tick, first, changes_state);
    }

    /// Records inputs at ticks before the playhead, and heads for the playhead again with them.
    pub(super) fn record_in_past(&mut self, inputs: Vec<(u32, Input)>) {
        for (tick, input) in inputs {
            self.record(tick, input);
        }
        self.aim(self.playhead);
    }

    fn inputs_changed(&mut self, tick: u32, first: usize, changes_state: bool) {
        for run in std::iter::once(&mut self.run).chain(&mut self.coming) {
            run.invalidate(tick, first, changes_state);
            run.cursor.feed(&self.log);
        }
    }

    /// Whether moving the camera can change a particle.
    pub fn depends_on_camera(&self) -> bool {
        let shows = std::iter::once(&self.run).chain(&self.coming).map(|run| run.runtime().show());
        let overrides = |inputs: &[TimedInput]| {
            inputs.iter().any(|timed| matches!(timed.input, Input::Player(_, Action::Culling(..))))
        };
        shows.clone().flat_map(|show| &show.effects).any(|effect| effect.depends_on_camera())
            || shows.map(|show| &show.scene.inputs[..]).chain([self.log.entries()]).any(overrides)
    }

    /// Deletes the recorded inputs that `chosen` picks, and heads for the playhead without them.
    /// The camera with which it all began stays.
    pub fn delete_inputs(&mut self, chosen: impl Fn(&TimedInput) -> bool) {
        let removed =
            self.log.remove(|timed| chosen(timed) && !(timed.tick == 0 && matches!(timed.input, Input::Camera(_))));
        if let Some(tick) = removed {
            self.redo_from(tick);
        }
    }

    /// Heads for the playhead again from before the inputs of `tick`, some of which may have been applied.
    fn redo_from(&mut self, tick: u32) {
        std::iter::once(&mut self.run).chain(&mut self.coming).for_each(|run| run.undo_from(tick));
        self.aim(self.playhead);
    }

    /// Gives the players `first` and the seeds that follow it.
    pub fn set_seeds(&mut self, first: u32) {
        for player in 0..self.show().cast.len() {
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

    /// What is muted at the playhead, and what is isolated and hidden.
    pub fn visibility(&self) -> Visibility {
        self.viewing.visibility.as_of(self.runtime())
    }

    /// Masks change at the playhead or, inside a loop, at its start, so that they hold all the way round.
    pub fn set_visibility(&mut self, mut visibility: Visibility) {
        visibility.prune(self.runtime());
        let tick = self.loop_start().unwrap_or(self.playhead).min(self.playhead);
        visibility.mask_inputs(self.runtime()).into_iter().for_each(|input| self.apply_at(tick, input));
        self.viewing.visibility = visibility;
    }

    /// The scene that plays as this session has, with the stage as it is drawn. Its players' effects
    /// are named by their paths below the project's root.
    pub fn recorded_scene(&self) -> Scene {
        self.show().recorded(self.log.entries(), self.stage())
    }

    /// Takes over what a repro has recorded.
    pub(super) fn resume(&mut self, manifest: &Manifest) {
        self.log = InputLog::new(manifest.inputs.clone());
        self.run.cursor.feed(&self.log);
        self.viewing = Viewing::of(&manifest.view);
        self.loop_range = manifest.range.clone().filter(|range| !range.is_empty());
        self.furthest = manifest.tick.max(manifest.range.as_ref().map_or(0, |range| range.end));
    }

    /// Another session of the revision that is shown now, with the same inputs, before its first tick.
    pub fn twin(&self) -> Outcome<Self> {
        let run =
            || Run::new(&self.engine, self.run.prepared(), self.runtime().rate(), self.run.checkpoints.budget / 2);
        let mut twin =
            Self { log: self.log.clone(), is_interactive: self.is_interactive, ..Self::around(&self.engine, run()?) };
        twin.run.cursor.feed(&twin.log);
        Ok(twin)
    }

    /// A twin that is looked at as this one is, and keeps no checkpoints.
    pub fn double(&self) -> Outcome<Self> {
        let mut double = Self { viewing: self.viewing.clone(), is_interactive: false, ..self.twin()? };
        double.set_checkpoint_budget(0);
        Ok(double)
    }

    /// A double that has the present camera, seeds, parameters and masks from its first tick, and no other input.
    pub fn afresh(&self) -> Outcome<Self> {
        let mut fresh = Self { log: InputLog::default(), ..self.double()? };
        fresh.redo_from(0);
        fresh.apply(Input::Camera(self.camera().into()));
        // What a scene's script sets is left to the script.
        let is_recorded = |wanted: fn(&Action) -> bool| {
            self.log.entries().iter().any(|timed| matches!(&timed.input, Input::Player(_, action) if wanted(action)))
        };
        let recorded =
            [is_recorded(|own| matches!(own, Action::Seed(_))), is_recorded(|own| matches!(own, Action::Set(_)))];
        for (at, player) in self.runtime().players().iter().enumerate() {
            let actions = [Action::Seed(player.seed), player.patches()].into_iter().zip(recorded);
            actions.filter(|(_, is_set)| *is_set).for_each(|(action, _)| fresh.apply(Input::Player(Some(at), action)));
        }
        fresh.set_visibility(self.visibility());
        Ok(fresh)
    }

    /// Takes the inputs and the view of `leader`, and heads for its playhead.
    pub fn follow(&mut self, leader: &Self) {
        self.viewing = leader.viewing.clone();
        let changed = self.log.differs_from(&leader.log);
        let only_added =
            changed.is_some_and(|tick| tick >= self.playhead && leader.log.entries().starts_with(self.log.entries()));
        let first = self.log.entries().len();
        self.log = leader.log.clone();
        match changed {
            Some(tick) if only_added => self.inputs_changed(tick, first, true),
            Some(tick) => self.redo_from(tick),
            None => {}
        }
        if self.playhead != leader.playhead {
            self.aim(leader.playhead);
        }
    }
}
