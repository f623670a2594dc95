//! The one clock: applies timed inputs, ticks every player, and queues the plans for a frame.

use std::sync::Arc;

use rust_decimal::Decimal;

use super::{
    intent::TickPlan,
    player::{Moment, PlayerState},
    schedule::{TickRate, decimal},
};
use crate::{
    cook::CookedEffect,
    project::Show,
    source::{Camera, Input, Player, TimedInput},
};

/// The ticks that may wait for one frame.
pub const MAX_QUEUED_TICKS: usize = 8;

/// The clock has stalled until a frame takes the queued ticks. No tick has been lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueueFull;

/// All that the CPU knows of a simulation.
#[derive(Clone, Debug)]
pub struct Runtime {
    show: Arc<Show>,
    rate: TickRate,
    /// How many ticks have run.
    tick: u32,
    camera: Camera,
    speed: Decimal,
    players: Vec<PlayerState>,
    /// The first of the scene's inputs that has not been applied.
    next_input: usize,
    sequence: u64,
    pub(super) queue: Vec<TickPlan>,
}

impl Runtime {
    /// The state before tick 0.
    pub fn new(show: &Arc<Show>, rate: TickRate) -> Self {
        let players = show.scene.players.iter().enumerate();
        Self {
            show: Arc::clone(show),
            rate,
            tick: 0,
            camera: Camera::default().changed(show.scene.camera),
            speed: Decimal::ONE,
            players: players
                .map(|(at, player)| PlayerState::new(player, show.effect_of(at), rate, show.scene.stage.floor()))
                .collect(),
            next_input: 0,
            sequence: 0,
            queue: Vec::new(),
        }
    }

    pub fn show(&self) -> &Arc<Show> {
        &self.show
    }

    pub fn rate(&self) -> TickRate {
        self.rate
    }

    /// How many ticks have run.
    pub fn ticks_run(&self) -> u32 {
        self.tick
    }

    /// The camera that culling and effects see.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    pub fn speed(&self) -> f64 {
        self.speed.as_f64()
    }

    pub fn players(&self) -> &[PlayerState] {
        &self.players
    }

    /// Puts a new player at an index that is vacant or the next free one. Its first tick is the next.
    pub fn add_player(&mut self, index: usize, player: &Player, effect: &Arc<CookedEffect>) {
        let state = PlayerState::new(player, effect, self.rate, None);
        self.players.splice(index..self.players.len().min(index + 1), [state]);
    }

    /// Leaves a player's index vacant: it then has no emitters, so nothing of it ticks or draws.
    pub fn remove_player(&mut self, index: usize) {
        self.players[index].emitters.clear();
        self.players[index].playing = false;
    }

    /// The scene's inputs that are still to come.
    pub fn future_inputs(&self) -> &[TimedInput] {
        &self.show.scene.inputs[self.next_input..]
    }

    /// Applies an input, before the scene's own for the next tick.
    pub fn apply(&mut self, input: &Input) {
        match input {
            Input::Camera(change) => self.camera = self.camera.changed(*change),
            Input::Speed(speed) => self.speed = decimal(*speed),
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
        self.tick_partly(Decimal::ONE)
    }

    /// A copy that has run the next tick as if it were only `share` of its length, and has its plan queued.
    pub fn partial(&self, share: f64) -> Self {
        let mut copy = Self { queue: Vec::new(), ..self.clone() };
        copy.tick_partly(decimal(share)).expect("the queue is empty");
        copy
    }

    fn tick_partly(&mut self, share: Decimal) -> Result<(), QueueFull> {
        if self.queue.len() >= MAX_QUEUED_TICKS {
            return Err(QueueFull);
        }
        let show = Arc::clone(&self.show);
        while let Some(due) = show.scene.inputs.get(self.next_input).filter(|input| input.tick <= self.tick) {
            self.apply(&due.input);
            self.next_input += 1;
        }
        let plan = self.run(1, share);
        self.queue.push(plan);
        Ok(())
    }

    fn run(&mut self, count: u32, share: Decimal) -> TickPlan {
        let mut moment = Moment {
            tick: self.tick,
            count,
            rate: self.rate,
            speed: self.speed * share,
            camera: &self.camera,
            sequence: self.sequence,
        };
        let mut intents = Vec::with_capacity(self.players.len());
        for (index, player) in self.players.iter_mut().enumerate() {
            player.tick(index, &mut moment, &mut intents);
        }
        self.sequence = moment.sequence;
        self.tick = self.tick.saturating_add(count);
        TickPlan { camera: self.camera, intents }
    }

    /// Right after a tick, moves every clock on by up to `most` more, and makes no plans for them.
    /// Without inputs, those ticks are all alike. It leaves at least one tick before `limit`, the
    /// scene's next input and any player's start, so that every last commit is a real one.
    pub fn leap(&mut self, most: u32, limit: u32) {
        /// The spawns of one leap are counted in 31 bits.
        const LONGEST: u32 = 1024;
        let starts = self.players.iter().map(|player| player.start_tick).filter(|start| *start >= self.tick);
        let limit = starts.chain(self.future_inputs().first().map(|next| next.tick)).fold(limit, u32::min);
        let count = limit.saturating_sub(self.tick).saturating_sub(1).min(most).min(LONGEST);
        // A motion rig makes each tick differ from the last.
        if count > 0 && self.players.iter().all(|player| player.mover.is_none()) {
            self.run(count, Decimal::ONE);
        }
    }

    /// Hands the queued ticks to a frame, oldest first.
    pub fn take_queued(&mut self) -> Vec<TickPlan> {
        std::mem::take(&mut self.queue)
    }
}
