//! The fixed-step loop that all players share: it applies timed inputs, ticks every player, and queues the resulting
//! plans until a frame takes them.

use std::{cmp::Reverse, sync::Arc};

use rust_decimal::Decimal;

use super::{
    arithmetic::decimal,
    attachment::Anchor,
    clock::TickRate,
    intent::TickPlan,
    model_state::ModelState,
    player::{PlayerState, TickContext},
};
use crate::{
    effect::{
        cook::CookedEffect,
        source::{Camera, Input, Player, TimedInput},
    },
    project::CompiledScene,
};

/// The limit on the ticks that can be queued for one frame.
pub const MAX_QUEUED_TICKS: usize = 8;

/// The error for a full tick queue. The clock stalls until a frame takes the queued ticks, and no tick is lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueueFull;

/// The whole CPU state of a playing scene: its clock, its camera, its models and its players.
#[derive(Clone, Debug)]
pub struct Runtime {
    compiled: Arc<CompiledScene>,
    rate: TickRate,
    /// The number of ticks that have run.
    tick: u32,
    camera: Camera,
    speed: Decimal,
    models: Vec<ModelState>,
    players: Vec<PlayerState>,
    /// The index of the first of the scene's inputs that has not been applied.
    next_input: usize,
    /// The sequence number of the next intent.
    next_sequence: u64,
    /// The plans of the ticks that no frame has taken yet, oldest first.
    pub(super) queue: Vec<TickPlan>,
}

impl Runtime {
    /// Creates the state before tick 0.
    pub fn new(compiled: &Arc<CompiledScene>, rate: TickRate) -> Self {
        let models: Vec<_> = compiled.models.iter().map(|placed| ModelState::new(placed, rate)).collect();
        let players = compiled.scene.players.iter().enumerate().map(|(index, player)| {
            let anchor = compiled.attach_point_of(index).map(|point| Anchor {
                model_index: point.model,
                model: Arc::clone(&compiled.models[point.model].model),
                node: point.node,
                state: models[point.model],
            });
            // A projectile that flies relative to a node knows no floor.
            let floor = compiled.scene.environment.floor().filter(|_| anchor.is_none());
            let mut state = PlayerState::new(player, compiled.effect_of(index), rate, floor);
            state.anchor = anchor;
            state.surface = compiled.surface_of(index);
            state.follow(&models);
            state
        });
        Self {
            compiled: Arc::clone(compiled),
            rate,
            tick: 0,
            camera: Camera::default().with_change(compiled.scene.camera),
            speed: Decimal::ONE,
            players: players.collect(),
            models,
            next_input: 0,
            next_sequence: 0,
            queue: Vec::new(),
        }
    }

    pub fn compiled_scene(&self) -> &Arc<CompiledScene> {
        &self.compiled
    }

    pub fn rate(&self) -> TickRate {
        self.rate
    }

    /// Returns the number of ticks that have run.
    pub fn ticks_run(&self) -> u32 {
        self.tick
    }

    /// Returns the camera that is used for culling, and that effects read.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    pub fn speed(&self) -> f64 {
        self.speed.as_f64()
    }

    /// Returns the state of each of [`CompiledScene::models`] over the latest tick.
    pub fn models(&self) -> &[ModelState] {
        &self.models
    }

    pub fn players(&self) -> &[PlayerState] {
        &self.players
    }

    /// Adds a player at `index`, which must be vacant or the next unused index. The player starts on the next tick.
    pub fn add_player(&mut self, index: usize, player: &Player, effect: &Arc<CookedEffect>) {
        let state = PlayerState::new(player, effect, self.rate, None);
        self.players.splice(index..self.players.len().min(index + 1), [state]);
    }

    /// Sets the index of the host's body that a player emits from.
    pub fn set_surface(&mut self, player: usize, body: Option<usize>) {
        self.players[player].surface = body;
    }

    /// Removes a player and leaves its index vacant. A vacant player has no emitters, so it neither ticks nor draws.
    pub fn remove_player(&mut self, index: usize) {
        self.players[index].emitters.clear();
        self.players[index].playing = false;
    }

    /// Returns the scene's inputs that have not been applied yet.
    pub fn future_inputs(&self) -> &[TimedInput] {
        &self.compiled.scene.inputs[self.next_input..]
    }

    /// Applies an input now, which is before any that the scene has for the next tick.
    pub fn apply(&mut self, input: &Input) {
        match input {
            Input::Camera(change) => self.camera = self.camera.with_change(*change),
            Input::Speed(speed) => self.speed = decimal(*speed),
            Input::Clip(change) => {
                if let Some(index) = self.compiled.find_model(&change.model) {
                    self.models[index].apply(change, &self.compiled.models[index], self.rate);
                    self.players.iter_mut().for_each(|player| player.follow(&self.models));
                }
            }
            Input::Player(Some(player), action) => {
                if let Some(player) = self.players.get_mut(*player) {
                    player.apply(action);
                }
            }
            Input::Player(None, action) => self.players.iter_mut().for_each(|player| player.apply(action)),
        }
    }

    /// Runs one tick and queues its plan.
    pub fn tick(&mut self) -> Result<(), QueueFull> {
        self.tick_fraction(Decimal::ONE)
    }

    /// Returns a copy that has run the next tick for only `fraction` of its length, with that tick's plan queued.
    pub fn with_partial_tick(&self, fraction: f64) -> Self {
        let mut copy = Self { queue: Vec::new(), ..self.clone() };
        copy.tick_fraction(decimal(fraction)).expect("the queue is empty");
        copy
    }

    fn tick_fraction(&mut self, fraction: Decimal) -> Result<(), QueueFull> {
        if self.queue.len() >= MAX_QUEUED_TICKS {
            return Err(QueueFull);
        }
        let compiled = Arc::clone(&self.compiled);
        while let Some(due) = compiled.scene.inputs.get(self.next_input).filter(|input| input.tick <= self.tick) {
            self.apply(&due.input);
            self.next_input += 1;
        }
        let plan = self.advance_players(1, fraction);
        self.queue.push(plan);
        Ok(())
    }

    /// Advances every model and player by `count` ticks in one step, each shortened to `fraction` of its length.
    fn advance_players(&mut self, count: u32, fraction: Decimal) -> TickPlan {
        self.models.iter_mut().for_each(|model| model.advance(count, self.speed * fraction));
        let scene = &self.compiled.scene;
        let ticks_before = f64::from(scene.world_tick) + f64::from(self.tick);
        let mut context = TickContext {
            tick: self.tick,
            count,
            rate: self.rate,
            speed: self.speed * fraction,
            world_seconds_before: ticks_before / self.rate.hz(),
            world_seconds_after: (ticks_before + f64::from(count) * fraction.as_f64()) / self.rate.hz(),
            has_zero_length_first_step: scene.zero_length_first_step,
            camera: &self.camera,
            next_sequence: self.next_sequence,
        };
        let mut intents = Vec::with_capacity(self.players.len());
        for (index, player) in self.players.iter_mut().enumerate() {
            player.follow(&self.models);
            player.tick(index, &mut context, &mut intents);
        }
        intents.sort_by_key(|intent| Reverse(intent.steps_ahead));
        self.next_sequence = context.next_sequence;
        self.tick = self.tick.saturating_add(count);
        let seconds = ((self.speed * fraction).as_f64() / self.rate.hz()) as f32;
        TickPlan { camera: self.camera, intents, models: self.models[..].into(), seconds }
    }

    /// Advances every clock by up to `max_ticks` without producing plans. Call this right after a tick. It relies on
    /// ticks without inputs being identical. It stops at least one tick before `limit`, the scene's next input and any
    /// player's start, so that each emitter's latest commit is again that of a real tick.
    pub fn fast_forward(&mut self, max_ticks: u32, limit: u32) {
        /// The limit on the ticks in one step, whose spawns must be countable in 31 bits.
        const MAX_SKIPPED_TICKS: u32 = 1024;
        let starts = self.players.iter().map(|player| player.start_tick).filter(|start| *start >= self.tick);
        let limit = starts.chain(self.future_inputs().first().map(|next| next.tick)).fold(limit, u32::min);
        let count = limit.saturating_sub(self.tick).saturating_sub(1).min(max_ticks).min(MAX_SKIPPED_TICKS);
        // A motion rig or a moving anchor makes each tick differ from the last.
        let moves = |player: &PlayerState| {
            player.motion_rig.is_some() || player.anchor.as_ref().is_some_and(Anchor::is_animated)
        };
        if count > 0 && !self.players.iter().any(moves) {
            self.advance_players(count, Decimal::ONE);
        }
    }

    /// Lists the ticks before `end` on which an emitter will fire a burst all at once, if no input intervenes.
    pub fn coming_bursts(&self, player: usize, emitter: usize, end: u32) -> impl Iterator<Item = u32> + use<> {
        let player = &self.players[player];
        let has_idle_step = self.compiled.scene.zero_length_first_step && self.tick <= player.start_tick;
        let first = self.tick.max(player.start_tick).saturating_add(has_idle_step.into());
        // While time stands still, the bursts are foreseen as at normal speed.
        let scale =
            Some(player.time_scale.saturating_mul(self.speed)).filter(|scale| !scale.is_zero()).unwrap_or(Decimal::ONE);
        let ticks = player.emitters[emitter].coming_bursts(
            &player.effect.emitters[emitter],
            self.rate,
            scale,
            end.saturating_sub(first),
        );
        ticks.into_iter().map(move |tick| first + tick)
    }

    /// Hands the queued ticks to a frame, oldest first.
    pub fn take_queued(&mut self) -> Vec<TickPlan> {
        std::mem::take(&mut self.queue)
    }
}
