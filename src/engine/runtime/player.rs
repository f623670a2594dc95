//! A player is one playing instance of an effect. This module applies inputs to a player and produces its intents.

use std::sync::Arc;

use glam::Vec3;
use rust_decimal::Decimal;

use super::{
    arithmetic::decimal,
    attachment::Anchor,
    clock::TickRate,
    continuity::{Continuity, Emission},
    counters::ChannelCounters,
    emitter::EmitterState,
    intent::{Commit, HookTime, Intent},
    model_state::ModelState,
    motion_rig::MotionRig,
    parameters::PlayerParameters,
    spawner::{Births, SpawnSettings, Spawner, Step},
    tick_path::TickPath,
};
use crate::effect::{
    cook::{Bits, CookedEffect, CookedEmitter},
    source::{Action, Camera, HostEvent, Player, StructuredInput, Transform, WorldBounds},
};

/// The values that all players share during one tick.
pub(super) struct TickContext<'a> {
    pub tick: u32,
    /// The number of identical ticks that are run as one step. It is more than 1 only when the intents are discarded.
    pub count: u32,
    pub rate: TickRate,
    pub speed: Decimal,
    /// The time of the clock that all players share, at the start and at the end of the tick.
    pub world_seconds_before: f64,
    pub world_seconds_after: f64,
    /// Whether the first tick of a new player has no length.
    pub has_zero_length_first_step: bool,
    pub camera: &'a Camera,
    /// The sequence number of the next intent.
    pub next_sequence: u64,
}

impl TickContext<'_> {
    /// Returns the commit of an emitter's step that follows `last`, without the counts of the player's patches.
    fn next_commit(&mut self, last: Option<Commit>, reset: bool, spawn_count: u32) -> Commit {
        let continued = last.filter(|_| !reset);
        let sequence = self.next_sequence;
        self.next_sequence += u64::from(self.count);
        Commit {
            sequence,
            tick: self.tick,
            phase_tick: continued.map_or(0, |last| last.phase_tick.wrapping_add(self.count)),
            play_cycle: last.map_or(0, |last| last.play_cycle + u32::from(reset)),
            spawn_count,
            first_particle_id: continued.map_or(0, |last| last.first_particle_id.wrapping_add(last.spawn_count)),
            reset,
            instance_generation: 0,
            instance_patch_count: 0,
        }
    }
}

/// The CPU state of one player.
#[derive(Clone, Debug)]
pub struct PlayerState {
    pub effect: Arc<CookedEffect>,
    pub emitters: Vec<EmitterState>,
    pub seed: u32,
    pub playing: bool,
    pub emitting: bool,
    /// The transform at which the player was placed, relative to its anchor if it has one.
    pub home: Transform,
    /// The player's current transform in the world. Its motion rig and its anchor take it there from `home`.
    pub transform: Transform,
    /// The bone or node that the player is attached to.
    pub anchor: Option<Anchor>,
    /// The index of the model, or of the host's body, that the player emits from.
    pub(super) surface: Option<usize>,
    pub motion_rig: Option<MotionRig>,
    /// The box that replaces the emitters' bounds for culling.
    pub world_bounds: Option<WorldBounds>,
    prepares_pipelines: bool,
    /// The length in seconds of the player's latest tick.
    pub delta: f64,
    /// The commit of the latest intent of any of the player's emitters.
    pub last_commit: Option<Commit>,
    /// The number of ticks that the emitter of `last_commit` has run since its reset, without its warm-up.
    pub ticks_in_cycle: u32,
    pub structured_input: StructuredInput,
    pub(super) parameters: PlayerParameters,
    pub(super) channels: ChannelCounters,
    pub(super) pending_events: Vec<HostEvent>,
    /// The value of `home` at the end of the previous tick.
    previous_home: Transform,
    /// Whether the player has been teleported, has restarted or has begun to emit since the previous tick. If so, the
    /// tick starts at its new position, and spawns are not spread along the way there. The flag is read in the tick, so
    /// that the order of the inputs does not matter.
    teleports: bool,
    pub(super) time_scale: Decimal,
    rate_scale: Decimal,
    pub(super) start_tick: u32,
    replay_pending: bool,
}

impl PlayerState {
    pub(super) fn new(player: &Player, effect: &Arc<CookedEffect>, rate: TickRate, floor: Option<f32>) -> Self {
        let rig = player.motion.as_ref().map(|motion| MotionRig::new(motion, floor));
        let transform = rig.as_ref().map_or(player.transform, |rig| rig.pose(player.transform));
        let mut state = Self {
            effect: Arc::clone(effect),
            emitters: effect.emitters.iter().map(|emitter| EmitterState::new(emitter, rate)).collect(),
            seed: player.seed,
            playing: player.playing,
            emitting: true,
            home: player.transform,
            transform,
            anchor: None,
            surface: None,
            motion_rig: rig,
            world_bounds: player.world_bounds,
            prepares_pipelines: player.prepares_pipelines,
            delta: 0.0,
            last_commit: None,
            ticks_in_cycle: 0,
            structured_input: Arc::clone(&player.structured_input),
            parameters: PlayerParameters::new(&player.parameters, effect),
            channels: ChannelCounters::default(),
            pending_events: Vec::new(),
            previous_home: player.transform,
            teleports: false,
            time_scale: decimal(player.time_scale),
            rate_scale: Decimal::ONE,
            start_tick: player.start_tick,
            replay_pending: false,
        };
        state.pack_parameters();
        state
    }

    /// Estimates the tick on which the player last started. Ticks in which it was frozen or culled make the estimate
    /// later than the truth.
    pub fn cycle_start(&self) -> u32 {
        self.last_commit.map_or(0, |last| last.tick.saturating_sub(self.ticks_in_cycle.saturating_sub(1)))
    }

    /// Whether the player only keeps its pipelines ready, and so is not drawn.
    pub fn is_only_prepared(&self) -> bool {
        self.prepares_pipelines && !self.playing
    }

    pub fn rate_scale(&self) -> f64 {
        self.rate_scale.as_f64()
    }

    /// Returns the value of the effect's parameter with this index, including pending patches.
    pub fn parameter(&self, index: usize) -> Bits {
        let default = self.effect.parameters[index].default;
        self.parameters.get(index).or(default).unwrap_or_default()
    }

    /// Returns the action that gives another player this player's parameter values.
    pub fn patches(&self) -> Action {
        let fields = self.effect.parameters.iter().enumerate();
        let changed = fields
            .filter_map(|(index, field)| Some((field.name.clone(), field.ty.decode(self.parameters.get(index)?))));
        Action::Set(changed.collect())
    }

    /// Returns the actions that give a new player of the same effect this player's parameters, structured input, time
    /// scale, world bounds and state of play.
    pub fn settings(&self) -> impl Iterator<Item = Action> + use<> {
        let patches = Some(self.patches()).filter(|patches| *patches != Action::Set(Vec::new()));
        let rows =
            (!self.structured_input.is_empty()).then(|| Action::StructuredInput(Arc::clone(&self.structured_input)));
        let speed = (self.time_scale != Decimal::ONE).then(|| Action::TimeScale(self.time_scale.as_f64()));
        let bounds = self.world_bounds.map(|bounds| Action::WorldBounds(Some(bounds)));
        let stopped = (!self.playing).then_some(Action::Playing(false));
        [patches, rows, speed, bounds, stopped, (!self.emitting).then_some(Action::Emitting(false))]
            .into_iter()
            .flatten()
    }

    /// Returns whether every emitter's schedule had spawned its last particle by the time that `ticks` ticks had run.
    pub fn has_no_births_after(&self, ticks: u32) -> bool {
        let is_finished = |state: &EmitterState| {
            (state.has_finished_spawning() || !self.emitting) && state.last_birth_tick.is_none_or(|tick| tick < ticks)
        };
        self.emitters.iter().all(is_finished)
    }

    /// Applies an action. Names that the effect does not have are ignored, because an input may be older than a reload.
    pub(super) fn apply(&mut self, action: &Action) {
        match action {
            Action::Position(position) => self.set_home(Transform { position: *position, ..self.home }),
            Action::Rotation(rotation) => self.set_home(Transform { rotation: *rotation, ..self.home }),
            Action::Scale(scale) => self.set_home(Transform { scale: *scale, ..self.home }),
            Action::Teleport => self.teleports = true,
            Action::Seed(seed) => {
                if std::mem::replace(&mut self.seed, *seed) != *seed {
                    self.restart();
                }
            }
            Action::TimeScale(scale) => self.time_scale = decimal(*scale),
            Action::Playing(playing) => {
                if !std::mem::replace(&mut self.playing, *playing) && *playing {
                    self.restart();
                }
            }
            Action::Emitting(emitting) => {
                self.teleports |= *emitting && !self.emitting;
                self.emitting = *emitting;
            }
            Action::RateScale(scale) => self.rate_scale = decimal(*scale),
            Action::WorldBounds(bounds) => self.world_bounds = *bounds,
            Action::Restart => self.restart(),
            Action::Replay => {
                self.restart();
                self.replay_pending = true;
                self.pending_events.clear();
                self.parameters.clear_patches();
                self.pack_parameters();
            }
            Action::Set(patch) => self.parameters.patch(patch, &self.effect),
            Action::Parameters(values) => self.parameters.assign(values, &self.effect),
            Action::StructuredInput(rows) => self.structured_input = Arc::clone(rows),
            Action::Event(event) => {
                let mut channels = self.effect.emitters.iter().flat_map(|emitter| &emitter.source.channels);
                self.pending_events.extend(channels.any(|channel| channel.id == event.channel).then(|| event.clone()));
            }
            Action::Mask(id, enabled) => self.emitter_mut(id).for_each(|emitter| emitter.enabled = *enabled),
            Action::Culling(id, policy) => self.emitter_mut(id).for_each(|emitter| emitter.policy_override = *policy),
        }
    }

    fn emitter_mut(&mut self, id: &str) -> impl Iterator<Item = &mut EmitterState> {
        self.effect.emitter_index(id).map(|index| &mut self.emitters[index]).into_iter()
    }

    fn restart(&mut self) {
        self.emitters.iter_mut().for_each(|emitter| emitter.reset_pending = true);
        self.teleports = true;
        if let Some(rig) = &mut self.motion_rig {
            rig.rewind();
            self.set_home(self.home);
        }
    }

    fn set_home(&mut self, home: Transform) {
        self.home = home;
        let relative = self.motion_rig.as_ref().map_or(home, |rig| rig.pose(home));
        self.transform = self.anchor.as_ref().map_or(relative, |anchor| anchor.at_end(relative));
    }

    /// Moves an attached player to where the scene's models have its node.
    pub(super) fn follow(&mut self, models: &[ModelState]) {
        if let Some(anchor) = &mut self.anchor {
            anchor.state = models[anchor.model_index];
            self.set_home(self.home);
        }
    }

    /// Builds the event for an impact at a world-space point. Returns `None` if the effect has no such channel, or if
    /// the point has no finite position in the emitter's space.
    pub fn event_at(&self, channel: &str, point: Vec3) -> Option<HostEvent> {
        let declares = |emitter: &&CookedEmitter| emitter.source.channels.iter().any(|declared| declared.id == channel);
        let matrix = self.effect.emitters.iter().find(declares)?.world_from_emitter(&self.transform);
        let position = matrix.inverse().transform_point3(point);
        position.is_finite().then(|| HostEvent { channel: channel.to_owned(), position, strength: 1.0 })
    }

    /// Returns the position that puts the player's home at a point of the world, if its anchor allows one.
    pub fn home_at(&self, point: Vec3) -> Option<Vec3> {
        let position = self.anchor.as_ref().map_or(point, |anchor| anchor.matrix().inverse().transform_point3(point));
        position.is_finite().then_some(position)
    }

    /// Advances the motion rig by one tick. Returns whether the player may emit, which a projectile that has landed may
    /// not.
    fn advance_motion(&mut self, seconds: f64) -> bool {
        let Some(rig) = &mut self.motion_rig else { return true };
        let is_moving = !rig.has_landed(self.home);
        let impact_channel = rig.advance(self.home, seconds);
        self.set_home(self.home);
        self.pending_events.extend(impact_channel.and_then(|channel| self.event_at(&channel, self.transform.position)));
        is_moving
    }

    /// Rebuilds each emitter's parameter values from the changed ones, with the emitter's defaults for the rest.
    fn pack_parameters(&mut self) {
        let changed = self.parameters.by_name(&self.effect);
        for (state, emitter) in self.emitters.iter_mut().zip(&self.effect.emitters) {
            let fields = emitter.program.parameters.iter();
            state.parameters =
                fields.map(|field| changed.get(&*field.name).copied().or(field.default).unwrap_or_default()).collect();
        }
    }

    /// Appends the intents of one tick. `player` is this player's index.
    pub(super) fn tick(&mut self, player: usize, context: &mut TickContext<'_>, intents: &mut Vec<Intent>) {
        let runs = context.tick >= self.start_tick && (std::mem::take(&mut self.replay_pending) || self.playing);
        let scale = self.time_scale.saturating_mul(context.speed);
        let tick_seconds = scale.as_f64() / context.rate.hz();
        let is_idle_step = context.has_zero_length_first_step && context.tick == self.start_tick;
        let (scale, delta) = if is_idle_step { (Decimal::ZERO, 0.0) } else { (scale, tick_seconds) };
        if runs && self.motion_rig.as_ref().is_some_and(|rig| rig.has_rested(self.home)) {
            self.restart();
        }
        let emits = runs && self.advance_motion(delta) && self.emitting;
        let previous_home = std::mem::replace(&mut self.previous_home, self.home);
        let has_late_start = self.start_tick > 0 && context.tick == self.start_tick;
        let teleports = std::mem::take(&mut self.teleports) || has_late_start;
        if !runs {
            return;
        }
        let patches = std::mem::take(&mut self.parameters.pending_patches);
        if patches > 0 {
            self.parameters.generation += 1;
            self.pack_parameters();
        }
        let tick_scale = scale.as_f64() as f32;
        let rate_scale = self.rate_scale();
        let events = std::mem::take(&mut self.pending_events);
        self.channels.count(&events, &self.effect);

        for (index, (state, emitter)) in self.emitters.iter_mut().zip(&self.effect.emitters).enumerate() {
            let may_tick =
                state.may_tick(emitter, || emitter.is_in_view(&self.transform, self.world_bounds, context.camera));
            // While time is frozen, a reset, a patch or an event still reaches the particles through a tick of zero
            // length.
            let has_changes = state.reset_pending || patches > 0 || !events.is_empty();
            if !may_tick || scale.is_zero() && !has_changes {
                continue;
            }
            let reset = std::mem::take(&mut state.reset_pending);
            if reset && state.last_commit.is_some() {
                state.spawner = Spawner::new(&emitter.source, context.rate);
                state.continuity = Continuity::default();
            }
            // Culling can restart a single emitter, which then teleports just as a restarted player does.
            let from = if teleports || reset && state.last_commit.is_some() { self.home } else { previous_home };
            let births_per_unit = emitter.births_per_unit() * rate_scale;
            let is_curved = self.motion_rig.is_some() || self.anchor.as_ref().is_some_and(Anchor::is_animated);
            let path = (is_curved && (emitter.reads_player_pose() || births_per_unit > 0.0)).then(|| {
                Arc::new(TickPath { anchor: self.anchor.clone(), rig: self.motion_rig.clone(), from, to: self.home })
            });
            let from = self.motion_rig.as_ref().map_or(from, |rig| rig.pose_in_tick(from, 0.0));
            let from = self.anchor.as_ref().map_or(from, |anchor| anchor.carrier()(from, 0.0));
            let schedule = &emitter.source.schedule;
            let settings = SpawnSettings { seed: self.seed, rate_scale: self.rate_scale };
            let channel =
                |event: &HostEvent| emitter.source.channels.iter().position(|channel| channel.id == event.channel);
            let warmup_steps = if reset { schedule.warmup_steps() } else { 0 };
            for steps_ahead in (0..=warmup_steps).rev() {
                let is_warmup = steps_ahead > 0;
                let step = match is_warmup {
                    true => Step::Warmup(warmup_steps - steps_ahead),
                    false => Step::Ticks { scale, count: context.count },
                };
                let poses = [from, if is_warmup { from } else { self.transform }];
                let curved_path = path.clone().filter(|_| !is_warmup);
                let jumped_from = state.continuity.follow(poses[0], poses[1]);
                let mut births = state.spawner.advance(schedule, step, settings);
                if !emits {
                    births = Births::default();
                } else if births_per_unit > 0.0 {
                    let way = TickPath::or_straight(curved_path.as_deref(), &poses);
                    births = births.merged_with(state.continuity.travel(&way, births_per_unit));
                }
                let emission = Emission {
                    has_jumped: jumped_from.is_some(),
                    has_births: births.count > 0,
                    is_on: emits,
                    is_flowing: emitter.has_rate() && !self.rate_scale.is_zero() || state.spawner.is_spreading(),
                };
                let ribbon_piece = state.continuity.advance_ribbon(emitter, emission);
                state.last_birth_tick = if births.count > 0 { Some(context.tick) } else { state.last_birth_tick };
                let commit = Commit {
                    instance_generation: self.parameters.generation,
                    instance_patch_count: patches,
                    ..context.next_commit(state.last_commit, reset && steps_ahead == warmup_steps, births.count)
                };
                state.last_commit = Some(commit);
                // A warm-up happens before the tick, so the player and the world's clock stand still, and no event
                // arrives.
                let events = events.iter().filter(|_| !is_warmup);
                intents.push(Intent {
                    player,
                    emitter: index,
                    commit,
                    steps_ahead,
                    time: HookTime {
                        cycle: state.spawner.elapsed_seconds(),
                        world: if is_warmup { context.world_seconds_before } else { context.world_seconds_after },
                    },
                    births,
                    id_step: 1,
                    script: None,
                    delta: if is_warmup { schedule.warmup_seconds / f64::from(warmup_steps) } else { delta } as f32,
                    seed: self.seed,
                    parameters: Arc::clone(&state.parameters),
                    structured_input: Arc::clone(&self.structured_input),
                    poses,
                    curved_path,
                    jumped_from: jumped_from.map(Box::new),
                    // ForgeaX records one point in every tick, however long that is.
                    trail_ticks: if is_warmup || emitter.source.is_from_pack { 1.0 } else { tick_scale },
                    ribbon_piece,
                    surface: self.surface,
                    events: events
                        .filter_map(|event| Some((channel(event)?, event.position.extend(event.strength))))
                        .collect(),
                });
            }
            self.last_commit = state.last_commit;
            self.ticks_in_cycle = state
                .last_commit
                .map_or(0, |last| last.phase_tick.wrapping_sub(schedule.warmup_steps()).wrapping_add(1));
            self.delta = tick_seconds;
        }
    }
}
