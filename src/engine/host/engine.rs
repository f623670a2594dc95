//! The engine's front: loading, players, the clock and frames.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use glam::{Mat4, Vec3};
use serde_json::Value;

use super::{
    EffectId, EffectSource, EffectStatus, Pending, PlayerId, Spawn,
    effects::EffectState,
    loader::{Delivery, Loader, Request},
    players::{Command, HostPlayer},
    world::World,
};
use crate::{
    diagnostic::{Code, Diagnostic, Outcome},
    engine::{
        Error,
        draw::{Frame, FrameDesc, PaintersCache, ParticleRenderer, Population, TargetFormats, View},
        gpu::{Gpu, Recorder, SubmitAndWait},
    },
    runtime::{Counters, FrameClock, MAX_QUEUED_TICKS, TickRate, player_snapshot},
    sim::{Kernels, OutOfRoom, ParticleReading, state_hash},
    source::{Action, HostEvent, Input, Transform},
};

/// What is fixed for an [`Engine`]'s life.
#[derive(Clone)]
pub struct Settings {
    /// What the host's targets are like.
    pub formats: TargetFormats,
    /// Ticks a second; 60 by default.
    pub tick_rate: f64,
    /// The folder under which effects on disk look for shared modules and materials. By default, each effect's own.
    pub root: Option<PathBuf>,
    /// `None` by default, as a game wants it.
    pub submit_and_wait: Option<SubmitAndWait>,
}

impl Settings {
    /// The defaults, for these targets.
    pub fn new(formats: TargetFormats) -> Self {
        Self { formats, tick_rate: TickRate::default().hz(), root: None, submit_and_wait: None }
    }
}

/// Plays effects inside a host's renderer. `docs/embedding.md` walks through it.
///
/// It records into the host's encoder and never submits, waits for the GPU or takes the device's callbacks.
/// Every encoder that it has recorded into must be submitted, in order. Calls that name a player which
/// has gone do nothing.
pub struct Engine {
    pub(super) gpu: Gpu,
    formats: TargetFormats,
    kernels: Arc<Kernels>,
    loader: Loader,
    renderer: ParticleRenderer,
    pub(super) world: World,
    clock: FrameClock,
    /// By the number in an [`EffectId`].
    pub(super) effects: Vec<EffectState>,
    /// In the order in which they were spawned.
    pub(super) players: BTreeMap<PlayerId, HostPlayer>,
    players_spawned: u64,
    problems: Vec<Error>,
    #[cfg(feature = "repro")]
    pub(super) cameras: super::capture::CameraLog,
}

fn invalid(message: &str, expected: &str) -> Diagnostic {
    Diagnostic::new(Code::HostInvalid, message, expected, "check the values that the game passes in")
}

/// The transform with a rotation of unit length, as a scene would store it.
fn checked(transform: Transform) -> Outcome<Transform> {
    let transform = Transform { rotation: transform.rotation.normalize(), ..transform };
    let is_finite = transform.position.is_finite() && transform.rotation.is_finite() && transform.scale.is_finite();
    is_finite
        .then_some(transform)
        .ok_or_else(|| invalid("a player's transform is not finite", "finite numbers and a rotation"))
}

impl Engine {
    /// It builds no pipeline, and works within wgpu's default limits and without optional features.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, settings: Settings) -> Result<Self, Error> {
        let Settings { formats, tick_rate, root, submit_and_wait } = settings;
        formats.check()?;
        let rate =
            TickRate::new(tick_rate).ok_or_else(|| invalid("the tick rate is out of range", "0.001 to 100000"))?;
        let gpu = Gpu::new(device, queue, submit_and_wait);
        let (kernels, painters) = (Arc::new(Kernels::new(&gpu)), Arc::new(PaintersCache::new(&gpu, formats)));
        Ok(Self {
            formats,
            renderer: ParticleRenderer::new(&gpu, &painters),
            world: World::new(&kernels, rate),
            loader: Loader::start(Arc::clone(&kernels), painters, root),
            kernels,
            clock: FrameClock::new(rate),
            effects: Vec::new(),
            players: BTreeMap::new(),
            players_spawned: 0,
            problems: Vec::new(),
            #[cfg(feature = "repro")]
            cameras: Default::default(),
            gpu,
        })
    }

    /// Wraps the host's encoder for the calls that record work.
    pub fn recorder<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> Recorder<'a> {
        Recorder::new(&self.gpu, encoder)
    }

    /// Starts to cook an effect and to build its pipelines on other threads, and returns at once.
    pub fn load(&mut self, source: impl Into<EffectSource>) -> EffectId {
        self.loader.send(Request::Load(self.effects.len(), source.into()));
        self.effects.push(EffectState::Loading);
        EffectId(self.effects.len() - 1)
    }

    /// How an effect stands, as of the last update.
    pub fn status(&self, effect: EffectId) -> EffectStatus {
        self.effects[effect.0].status()
    }

    /// Despawns an effect's players, and frees its memory.
    pub fn unload(&mut self, effect: EffectId) {
        self.loader.send(Request::Unload(effect.0));
        self.set_effect_state(effect, EffectState::Unloaded);
        self.players.retain(|_, player| player.effect != effect);
    }

    /// Watches the files of all effects, loaded now or later. A save replaces the effect, and its
    /// players start again where they are, with their parameters.
    #[cfg(feature = "hot-reload")]
    pub fn enable_hot_reload(&mut self) {
        self.loader.send(Request::Watch);
    }

    /// What has gone wrong away from any call since this was last asked: errors and warnings in files,
    /// and players that did not fit the device.
    pub fn take_problems(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.problems)
    }

    /// Adds a player. Its first tick is the first after its effect is ready.
    pub fn spawn(&mut self, effect: EffectId, spawn: Spawn) -> Result<PlayerId, Error> {
        match &self.effects[effect.0] {
            EffectState::Failed(error) => return Err(error.clone()),
            EffectState::Unloaded => return Err(invalid("this effect has been unloaded", "a loaded effect").into()),
            EffectState::Loading | EffectState::Ready(_) => {}
        }
        let player = HostPlayer {
            effect,
            seed: spawn.seed.unwrap_or(self.players_spawned as u32),
            transform: checked(spawn.transform)?,
            despawns_when_finished: spawn.despawns_when_finished,
            commands: Vec::new(),
            playing: None,
        };
        let id = PlayerId(self.players_spawned);
        self.players_spawned += 1;
        self.players.insert(id, player);
        Ok(id)
    }

    /// Moves a player. It travels there during the next update, and emits along the way.
    pub fn set_transform(&mut self, player: PlayerId, transform: Transform) -> Result<(), Error> {
        let transform = checked(transform)?;
        self.players.get_mut(&player).into_iter().for_each(|player| player.transform = transform);
        Ok(())
    }

    /// Gives a field of the effect's `VfxParameters` a value for one player.
    pub fn set_parameter(&mut self, player: PlayerId, name: &str, value: &[f64]) -> Result<(), Error> {
        self.command(player, Command::Action(Action::Set(vec![(name.to_owned(), value.to_vec())])))
    }

    /// Raises an event on one of the effect's channels, at a point of the world.
    pub fn signal(&mut self, player: PlayerId, channel: &str, position: Vec3, strength: f32) -> Result<(), Error> {
        if !position.extend(strength).is_finite() {
            return Err(invalid("a signal is not finite", "finite numbers").into());
        }
        self.command(player, Command::Signal(HostEvent { channel: channel.to_owned(), position, strength }))
    }

    /// Makes a player's time run this many times as fast. At 0 it stands still.
    pub fn set_time_scale(&mut self, player: PlayerId, scale: f64) -> Result<(), Error> {
        if !(0.0..=1e6).contains(&scale) {
            return Err(invalid("a time scale is out of range", "0 to 1000000").into());
        }
        self.command(player, Command::Action(Action::TimeScale(scale)))
    }

    /// Ends a player's emission, and lets its particles live out their lives.
    pub fn stop(&mut self, player: PlayerId) {
        self.commands_of(player).into_iter().for_each(|queue| queue.push(Command::Action(Action::Emitting(false))));
    }

    /// Clears a player's particles, and plays it from its start at the place where it has last been put.
    pub fn restart(&mut self, player: PlayerId) {
        let actions = [Action::Emitting(true), Action::Restart].map(Command::Action);
        if let Some(queue) = self.commands_of(player) {
            queue.extend(actions);
        }
    }

    /// Removes a player and its particles at once.
    pub fn despawn(&mut self, player: PlayerId) {
        self.players.remove(&player).into_iter().for_each(|mut player| player.remove(&mut self.world));
    }

    /// Every player that has neither been despawned nor finished, the oldest first.
    pub fn players(&self) -> impl Iterator<Item = PlayerId> {
        self.players.keys().copied()
    }

    fn commands_of(&mut self, player: PlayerId) -> Option<&mut Vec<Command>> {
        self.players.get_mut(&player).map(|player| &mut player.commands)
    }

    /// A name that the effect lacks is an error here if it is ready, and otherwise a problem when it becomes so.
    fn command(&mut self, player: PlayerId, command: Command) -> Result<(), Error> {
        let Some(player) = self.players.get_mut(&player) else { return Ok(()) };
        self.effects[player.effect.0].ready().map_or(Ok(()), |effect| effect.show.check(&command.names()))?;
        player.commands.push(command);
        Ok(())
    }

    /// Records the ticks that fall due in `seconds`. Past 8 in one call, time runs slow and no tick is skipped.
    /// `view` is the camera that culling and effects see.
    pub fn update(&mut self, recorder: &mut Recorder<'_>, seconds: f64, view: &View) -> Result<(), Error> {
        view.check(self.formats.depth_convention)?;
        if !(0.0..f64::INFINITY).contains(&seconds) {
            return Err(invalid("the frame's time is negative or not finite", "0 or more seconds").into());
        }
        self.take_deliveries();
        self.world.simulation.collect_counters()?;
        self.despawn_finished();
        let camera = view.upright_camera();
        self.world.runtime.apply(&Input::Camera(camera.into()));

        let ticks = self.clock.advance(seconds).min(MAX_QUEUED_TICKS as u32);
        if ticks > 0 {
            self.start_waiting_players(recorder);
        }
        #[cfg(feature = "repro")]
        self.record_camera(camera);
        // Without a tick, players still move, so that they are drawn where the game has them.
        for steps_left in (1..=ticks.max(1)).rev() {
            for player in self.players.values_mut() {
                player.travel(&mut self.world, steps_left);
                if steps_left == 1 {
                    player.apply_commands(&mut self.world);
                }
            }
            if ticks > 0 {
                self.world.runtime.tick().expect("the queue is emptied in every update");
            }
        }
        if ticks > 0 {
            self.record_ticks(recorder)?;
        }
        Ok(())
    }

    fn take_deliveries(&mut self) {
        while let Ok(delivery) = self.loader.deliveries.try_recv() {
            match delivery {
                Delivery::Effect(number, _) if matches!(self.effects[number], EffectState::Unloaded) => {}
                Delivery::Effect(number, prepared) => {
                    match prepared.and_then(|prepared| self.world.add_effect(prepared).map_err(|problem| vec![problem]))
                    {
                        Ok(ready) => {
                            self.problems.extend(ready.show.remarks().cloned().map(Error::from));
                            self.set_effect_state(EffectId(number), EffectState::Ready(ready));
                        }
                        Err(problems) => self.refuse_revision(EffectId(number), problems.into()),
                    }
                }
                #[cfg(feature = "hot-reload")]
                Delivery::WatchFailed(problem) => self.problems.push(problem.into()),
            }
        }
    }

    fn refuse_revision(&mut self, effect: EffectId, error: Error) {
        self.problems.push(error.clone());
        if self.effects[effect.0].ready().is_none() {
            self.effects[effect.0] = EffectState::Failed(error);
        }
    }

    /// The effect's players leave the world with its old revision, and wait for the next tick.
    fn set_effect_state(&mut self, effect: EffectId, state: EffectState) {
        let players = self.players.values_mut().filter(|player| player.effect == effect);
        players.for_each(|player| player.remove(&mut self.world));
        if let EffectState::Ready(old) = std::mem::replace(&mut self.effects[effect.0], state) {
            self.world.remove_effect(&old);
        }
    }

    fn despawn_finished(&mut self) {
        self.players.retain(|_, player| {
            let is_finished = player.despawns_when_finished && player.has_finished(&self.world);
            if is_finished {
                player.remove(&mut self.world);
            }
            !is_finished
        });
    }

    fn start_waiting_players(&mut self, recorder: &mut Recorder<'_>) {
        self.players.retain(|_, player| {
            let Some(effect) = self.effects[player.effect.0].ready().filter(|_| player.playing.is_none()) else {
                return true;
            };
            let unknown = player.commands.iter().filter_map(|command| effect.show.check(&command.names()).err());
            self.problems.extend(unknown.map(Error::from));
            player
                .start(&mut self.world, recorder, effect)
                .map_err(|problem| self.problems.push(problem.into()))
                .is_ok()
        });
    }

    fn record_ticks(&mut self, recorder: &mut Recorder<'_>) -> Outcome<()> {
        let mut plans = self.world.runtime.take_queued();
        while let Err(OutOfRoom { effect, problem }) = self.world.simulation.reserve(&plans, recorder.encoder) {
            // That effect's players go, so that all others can play on.
            self.problems.push(problem.into());
            for plan in &mut plans {
                plan.intents.retain(|intent| self.world.simulation.slot(intent.player).effect != effect);
            }
            let is_it =
                |player: &HostPlayer| self.effects[player.effect.0].ready().is_some_and(|ready| ready.index == effect);
            self.players
                .extract_if(.., |_, player| is_it(player))
                .for_each(|(_, mut player)| player.remove(&mut self.world));
        }
        let simulation = &mut self.world.simulation;
        simulation.record_ticks(recorder, &plans)?;
        simulation.set_clock(self.world.runtime.ticks_run());
        simulation.request_counters(recorder);
        Ok(())
    }

    /// Plans a picture of the particles as the last update has left them, and records the passes that choose
    /// and sort them. It may be called for several views, one after the other.
    pub fn begin_frame<'a>(&'a mut self, recorder: &mut Recorder<'_>, desc: FrameDesc<'a>) -> Result<Frame<'a>, Error> {
        let World { runtime, simulation, painters, .. } = &mut self.world;
        let population =
            Population { runtime, simulation, shows: &|_, _, _| true, wider_view: Some(desc.view.upright_camera()) };
        Ok(self.renderer.begin(recorder, population, painters, desc)?)
    }

    /// The `Depth32Float` texture that effects read as `scene_depth`, and the matrix to draw the host's scene
    /// into it with, before an update with the same view. Its depth is reversed, and it starts empty.
    pub fn scene_depth(&self, view: &View) -> (&wgpu::TextureView, Mat4) {
        (self.kernels.scene_depth(), view.upright_camera().clip_from_world())
    }

    /// How many ticks have run.
    pub fn tick(&self) -> u32 {
        self.world.runtime.ticks_run()
    }

    /// The counters of each of a player's emitters, a frame or two old. It has none until it has started.
    pub fn counters(&self, player: PlayerId) -> &[Counters] {
        let playing = self.players.get(&player).and_then(|player| player.playing.as_ref());
        playing.map_or(&[], |playing| &self.world.simulation.counters()[playing.index])
    }

    /// ForgeaX's `inspectPlayers` tree, as `emberscope inspect` prints it, for each player that has started.
    pub fn inspect_players(&self) -> Value {
        let (runtime, counters) = (&self.world.runtime, self.world.simulation.counters());
        self.playing_indices().map(|index| player_snapshot(runtime, index, &counters[index], false)).collect()
    }

    /// The hash of every live particle, as `emberscope inspect` gives it for a scene with the same players.
    pub fn state_hash(&self, recorder: &mut Recorder<'_>) -> Pending<String> {
        let reading = self.start_reading_particles(recorder);
        Pending::spawn("hashing the particles", move || Ok(state_hash(&reading.take()?)))
    }

    /// The world's index of each player that has started, the oldest first.
    pub(super) fn playing_indices(&self) -> impl Iterator<Item = usize> {
        self.players.values().filter_map(|player| Some(player.playing.as_ref()?.index))
    }

    /// The particles come numbered as a scene would number their players.
    pub(super) fn start_reading_particles(&self, recorder: &mut Recorder<'_>) -> ParticleReading {
        let simulation = &self.world.simulation;
        let emitters = self
            .playing_indices()
            .flat_map(|index| (0..simulation.counters()[index].len()).map(move |emitter| (index, emitter)));
        simulation.start_reading_particles(recorder, emitters).renumbered()
    }
}
