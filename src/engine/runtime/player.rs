//! One playing instance of an effect: what its inputs do, and the intents of its ticks.

use std::{collections::BTreeMap, sync::Arc};

use glam::Vec3;
use rust_decimal::Decimal;

use super::{
    emitter::EmitterState,
    intent::{Commit, Intent},
    mover::Mover,
    schedule::{Births, Spawner, TickRate, decimal},
    snapshot::ChannelCounters,
};
use crate::{
    cook::{Bits, CookedEffect, CookedEmitter},
    source::{Action, Camera, HostEvent, Player, Transform},
};

/// What all players share in one tick.
pub(super) struct Moment<'a> {
    pub tick: u32,
    /// How many alike ticks are run as one; more than 1 only where their intents are thrown away.
    pub count: u32,
    pub rate: TickRate,
    pub speed: Decimal,
    pub camera: &'a Camera,
    /// The number of the next intent.
    pub sequence: u64,
}

#[derive(Clone, Debug)]
pub struct PlayerState {
    pub effect: Arc<CookedEffect>,
    pub emitters: Vec<EmitterState>,
    pub seed: u32,
    pub playing: bool,
    pub emitting: bool,
    /// Where it has been placed, and where it is; those differ only while a motion rig carries it.
    pub home: Transform,
    pub transform: Transform,
    pub mover: Option<Mover>,
    /// The seconds of its latest tick.
    pub delta: f64,
    /// Its newest intent.
    pub last: Option<Commit>,
    pub(super) generation: u32,
    pub(super) channels: ChannelCounters,
    pub(super) pending_patches: u32,
    pub(super) pending_events: Vec<HostEvent>,
    /// Patched values, by the index of the effect's parameter.
    patched: BTreeMap<usize, Bits>,
    /// Where the last tick left it.
    settled: Transform,
    /// It has restarted or begun to emit since the last tick, so a new place is where it starts and not
    /// somewhere to travel to. This is read in the tick, so the order of the inputs does not matter.
    starts_afresh: bool,
    time_scale: Decimal,
    rate_scale: Decimal,
    pub(super) start_tick: u32,
    replay_pending: bool,
}

impl PlayerState {
    pub(super) fn new(player: &Player, effect: &Arc<CookedEffect>, rate: TickRate, floor: Option<f32>) -> Self {
        let mover = player.motion.as_ref().map(|motion| Mover::new(motion, floor));
        let transform = mover.as_ref().map_or(player.transform, |mover| mover.pose(player.transform));
        let mut state = Self {
            effect: Arc::clone(effect),
            emitters: effect.emitters.iter().map(|emitter| EmitterState::new(emitter, rate)).collect(),
            seed: player.seed,
            playing: player.playing,
            emitting: true,
            home: player.transform,
            transform,
            mover,
            delta: 0.0,
            last: None,
            generation: 0,
            channels: ChannelCounters::default(),
            pending_patches: 0,
            pending_events: Vec::new(),
            patched: BTreeMap::new(),
            settled: transform,
            starts_afresh: false,
            time_scale: decimal(player.time_scale),
            rate_scale: Decimal::ONE,
            start_tick: player.start_tick,
            replay_pending: false,
        };
        state.pack_parameters();
        state
    }

    /// About the tick on which it last started. Ticks in which it was frozen or culled make it later.
    pub fn cycle_start(&self) -> u32 {
        self.last.map_or(0, |last| last.tick.saturating_sub(last.phase_tick))
    }

    pub fn rate_scale(&self) -> f64 {
        self.rate_scale.as_f64()
    }

    /// The value of the effect's parameter with this index, pending patches included.
    pub fn parameter(&self, index: usize) -> Bits {
        let default = self.effect.parameters[index].default;
        self.patched.get(&index).copied().or(default).unwrap_or_default()
    }

    /// The action that gives another player this one's parameters.
    pub fn patches(&self) -> Action {
        let fields = self.patched.iter().map(|(at, bits)| (&self.effect.parameters[*at], bits));
        Action::Set(fields.map(|(field, bits)| (field.name.clone(), field.ty.decode(*bits))).collect())
    }

    /// The actions that give a new player of the same effect this one's parameters, speed and emission.
    pub fn settings(&self) -> impl Iterator<Item = Action> + use<> {
        let patches = (!self.patched.is_empty()).then(|| self.patches());
        let speed = (self.time_scale != Decimal::ONE).then(|| Action::TimeScale(self.time_scale.as_f64()));
        [patches, speed, (!self.emitting).then_some(Action::Emitting(false))].into_iter().flatten()
    }

    /// Whether its schedules had spawned their last particle by the time that `ticks` ticks had run.
    pub fn has_no_births_after(&self, ticks: u32) -> bool {
        let is_over = |state: &EmitterState| {
            (state.is_spent() || !self.emitting) && state.last_birth_tick.is_none_or(|tick| tick < ticks)
        };
        self.emitters.iter().all(is_over)
    }

    /// Names that the effect does not have are passed over: an input may be older than a reload.
    pub(super) fn apply(&mut self, action: &Action) {
        match action {
            Action::Position(position) => self.place(Transform { position: *position, ..self.home }),
            Action::Rotation(rotation) => self.place(Transform { rotation: *rotation, ..self.home }),
            Action::Scale(scale) => self.place(Transform { scale: *scale, ..self.home }),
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
                self.starts_afresh |= *emitting && !self.emitting;
                self.emitting = *emitting;
            }
            Action::RateScale(scale) => self.rate_scale = decimal(*scale),
            Action::Restart => self.restart(),
            Action::Replay => {
                self.restart();
                self.replay_pending = true;
                self.pending_patches = 0;
                self.pending_events.clear();
                self.patched.clear();
                self.pack_parameters();
            }
            Action::Set(patch) => {
                let values: Vec<_> =
                    patch.iter().filter_map(|(name, numbers)| self.effect.encode(name, numbers).ok()).collect();
                self.pending_patches += u32::from(!values.is_empty());
                self.patched.extend(values);
            }
            Action::Event(event) => {
                let mut channels = self.effect.emitters.iter().flat_map(|emitter| &emitter.source.channels);
                self.pending_events.extend(channels.any(|channel| channel.id == event.channel).then(|| event.clone()));
            }
            Action::Mask(id, enabled) => self.emitter_mut(id).for_each(|emitter| emitter.enabled = *enabled),
            Action::Culling(id, policy) => self.emitter_mut(id).for_each(|emitter| emitter.policy_override = *policy),
        }
    }

    fn emitter_mut(&mut self, id: &str) -> impl Iterator<Item = &mut EmitterState> {
        self.effect.emitter_index(id).map(|at| &mut self.emitters[at]).into_iter()
    }

    fn restart(&mut self) {
        self.emitters.iter_mut().for_each(|emitter| emitter.reset_pending = true);
        self.starts_afresh = true;
        if let Some(mover) = &mut self.mover {
            mover.rewind();
            self.place(self.home);
        }
    }

    fn place(&mut self, home: Transform) {
        (self.home, self.transform) = (home, self.mover.as_ref().map_or(home, |mover| mover.pose(home)));
    }

    /// The event that an impact at a point of the world is on a channel, if the effect has that channel.
    pub fn event_at(&self, channel: &str, point: Vec3) -> Option<HostEvent> {
        let declares = |emitter: &&CookedEmitter| emitter.source.channels.iter().any(|own| own.id == channel);
        let matrix = self.effect.emitters.iter().find(declares)?.world_from_emitter(&self.transform);
        let position = matrix.inverse().transform_point3(point);
        position.is_finite().then(|| HostEvent { channel: channel.to_owned(), position, strength: 1.0 })
    }

    /// Lets its motion rig carry it for a tick. Says whether it may emit, which a projectile that lies still may not.
    fn travel(&mut self, seconds: f64) -> bool {
        let Some(mover) = &mut self.mover else { return true };
        let (is_moving, hit) = (!mover.has_landed(self.home), mover.advance(self.home, seconds));
        self.place(self.home);
        self.pending_events.extend(hit.and_then(|channel| self.event_at(&channel, self.transform.position)));
        is_moving
    }

    /// Gives each emitter the patched values, and its own defaults for the rest.
    fn pack_parameters(&mut self) {
        let patched: BTreeMap<_, _> =
            self.patched.iter().map(|(at, bits)| (&self.effect.parameters[*at].name, *bits)).collect();
        for (state, emitter) in self.emitters.iter_mut().zip(&self.effect.emitters) {
            let fields = emitter.program.parameters.iter();
            state.parameters =
                fields.map(|field| patched.get(&field.name).copied().or(field.default).unwrap_or_default()).collect();
        }
    }

    /// Appends the intents of one tick. `player` is this player's index.
    pub(super) fn tick(&mut self, player: usize, moment: &mut Moment<'_>, intents: &mut Vec<Intent>) {
        let runs = moment.tick >= self.start_tick && (std::mem::take(&mut self.replay_pending) || self.playing);
        let step = self.time_scale.saturating_mul(moment.speed);
        let delta = step.as_f64() / moment.rate.hz();
        if runs && self.mover.as_ref().is_some_and(|mover| mover.has_rested(self.home)) {
            self.restart();
        }
        // Where the inputs have put it, before its motion rig carries it on.
        let placed = self.transform;
        let emits = runs && self.travel(delta) && self.emitting;
        let settled = std::mem::replace(&mut self.settled, self.transform);
        let has_late_start = self.start_tick > 0 && moment.tick == self.start_tick;
        let starts_afresh = std::mem::take(&mut self.starts_afresh) || has_late_start;
        if !runs {
            return;
        }
        let patches = std::mem::take(&mut self.pending_patches);
        if patches > 0 {
            self.generation += 1;
            self.pack_parameters();
        }
        let events = std::mem::take(&mut self.pending_events);
        self.channels.count(&events, &self.effect);

        for (index, (state, emitter)) in self.emitters.iter_mut().zip(&self.effect.emitters).enumerate() {
            let may_tick = state.may_tick(emitter, &self.transform, moment.camera);
            // Frozen time still runs one tick of no length for whatever must reach the particles.
            let has_news = state.reset_pending || patches > 0 || !events.is_empty();
            if !may_tick || step.is_zero() && !has_news {
                continue;
            }
            let reset = std::mem::take(&mut state.reset_pending);
            if reset && state.last.is_some() {
                state.spawner = Spawner::new(&emitter.source.schedule, moment.rate);
            }
            // Culling can restart one emitter by itself.
            let from = if starts_afresh || reset && state.last.is_some() { placed } else { settled };
            let births = state.spawner.advance(step.saturating_mul(moment.count.into()), self.rate_scale);
            let births = if emits { births } else { Births::default() };
            state.last_birth_tick = if births.count > 0 { Some(moment.tick) } else { state.last_birth_tick };
            let continued = state.last.filter(|_| !reset);
            let commit = Commit {
                sequence: moment.sequence,
                tick: moment.tick,
                phase_tick: continued.map_or(0, |last| last.phase_tick.wrapping_add(moment.count)),
                play_cycle: state.last.map_or(0, |last| last.play_cycle + u32::from(reset)),
                spawn_count: births.count,
                first_particle_id: continued.map_or(0, |last| last.first_particle_id.wrapping_add(last.spawn_count)),
                reset,
                instance_generation: self.generation,
                instance_patch_count: patches,
            };
            moment.sequence += u64::from(moment.count);
            (state.last, self.last, self.delta) = (Some(commit), Some(commit), delta);
            let channel =
                |event: &HostEvent| emitter.source.channels.iter().position(|channel| channel.id == event.channel);
            intents.push(Intent {
                player,
                emitter: index,
                commit,
                births,
                id_step: 1,
                script: None,
                delta: delta as f32,
                seed: self.seed,
                parameters: Arc::clone(&state.parameters),
                travel: [from, self.transform],
                events: events
                    .iter()
                    .filter_map(|event| Some((channel(event)?, event.position.extend(event.strength))))
                    .collect(),
            });
        }
    }
}
