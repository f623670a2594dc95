//! Defines [`Engine`], through which a host loads effects, advances time and draws frames.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use glam::Mat4;
use serde_json::Value;

use super::{
    EffectId, EffectSource, EffectStatus, Pending, PlayerId,
    bodies::HostBodies,
    effects::EffectState,
    gpu_events::GpuEventInbox,
    loader::{Delivery, Loader, Request},
    players::HostPlayer,
    world::World,
};
use crate::{
    effect::{
        diagnostic::{Code, Diagnostic, Result},
        source::Input,
    },
    engine::{
        Error,
        draw::{Frame, FrameDesc, GpuRendererCache, ParticleRenderer, Population, TargetFormats, View},
        gpu::{Gpu, Recorder, SubmitAndWait},
        runtime::{Counters, FrameClock, MAX_QUEUED_TICKS, TickRate, player_snapshot},
        sim::{GpuEvent, Kernels, ParticleReadback, PoolAllocationError, state_hash},
    },
};

/// The settings that stay fixed for the lifetime of an [`Engine`].
#[derive(Clone)]
pub struct Settings {
    /// The formats of the host's render targets.
    pub formats: TargetFormats,
    /// The number of simulation ticks per second, which is 60 by default.
    pub tick_rate: f64,
    /// The folder under which effects on disk look for shared modules and materials. By default, each effect's own.
    pub root: Option<PathBuf>,
    /// A callback that lets the engine submit its work and wait for the GPU. The default is `None`, which suits a game.
    pub submit_and_wait: Option<SubmitAndWait>,
}

impl Settings {
    /// Returns the default settings for render targets of these formats.
    pub fn new(formats: TargetFormats) -> Self {
        Self { formats, tick_rate: TickRate::default().hz(), root: None, submit_and_wait: None }
    }
}

/// Plays effects inside a host's renderer. `docs/embedding.md` walks through it.
///
/// The engine records into the host's encoder. It never submits, waits for the GPU or takes over the device's
/// callbacks. Every encoder that it has recorded into must be submitted, in order. Calls that name a player which no
/// longer exists do nothing.
pub struct Engine {
    pub(super) gpu: Gpu,
    formats: TargetFormats,
    kernels: Arc<Kernels>,
    loader: Loader,
    renderer: ParticleRenderer,
    pub(super) world: World,
    clock: FrameClock,
    /// The state of each effect, indexed by its [`EffectId`].
    pub(super) effects: Vec<EffectState>,
    /// All players, in the order in which they were spawned.
    pub(super) players: BTreeMap<PlayerId, HostPlayer>,
    pub(super) players_spawned: u64,
    pub(super) bodies: HostBodies,
    problems: Vec<Error>,
    gpu_events: GpuEventInbox,
    #[cfg(feature = "repro")]
    pub(super) cameras: super::camera_log::CameraLog,
}

/// Builds the error for an invalid argument from the host.
pub(super) fn invalid_argument(message: &str, expected: &str) -> Diagnostic {
    Diagnostic::new(Code::HostInvalid, message, expected, "check the values that the game passes in")
}

impl Engine {
    /// Creates an engine on the host's device, without building any pipeline. The engine works within wgpu's default
    /// limits and needs no optional features.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, settings: Settings) -> Result<Self, Error> {
        let Settings { formats, tick_rate, root, submit_and_wait } = settings;
        formats.check()?;
        let rate = TickRate::new(tick_rate)
            .ok_or_else(|| invalid_argument("the tick rate is out of range", "0.001 to 100000"))?;
        let gpu = Gpu::new(device, queue, submit_and_wait);
        let kernels = Arc::new(Kernels::new(&gpu));
        let renderer_cache = Arc::new(GpuRendererCache::new(&gpu, formats));
        Ok(Self {
            formats,
            renderer: ParticleRenderer::new(&gpu, &renderer_cache),
            world: World::new(&kernels, rate),
            loader: Loader::start(Arc::clone(&kernels), renderer_cache, root),
            kernels,
            clock: FrameClock::new(rate),
            effects: Vec::new(),
            players: BTreeMap::new(),
            players_spawned: 0,
            bodies: HostBodies::new(&gpu),
            problems: Vec::new(),
            gpu_events: GpuEventInbox::default(),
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
        self.request_load(source.into(), None)
    }

    /// Like [`Engine::load`], for an effect whose renderers draw their player's mesh. All players of the returned effect
    /// have `mesh`, which is the path of a glTF, GLB or OBJ file from the effect's file, a GUID or a built-in shape.
    pub fn load_with_mesh(&mut self, source: impl Into<EffectSource>, mesh: &str) -> EffectId {
        self.request_load(source.into(), Some(mesh.to_owned()))
    }

    fn request_load(&mut self, source: EffectSource, player_mesh: Option<String>) -> EffectId {
        self.loader.send(Request::Load { effect: self.effects.len(), source, player_mesh });
        self.effects.push(EffectState::Loading);
        EffectId(self.effects.len() - 1)
    }

    /// Returns an effect's loading state as of the last update.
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

    /// Takes the problems that arose in the background since the last call: errors and warnings in files, and players
    /// that did not fit on the device.
    pub fn take_problems(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.problems)
    }

    /// Takes the records that hooks have sent through `gpu_events`, which arrive an update or two after their tick. They
    /// are ordered by tick, player, emitter and birth, and include those of players that have since despawned.
    pub fn take_gpu_events(&mut self) -> Vec<(PlayerId, GpuEvent)> {
        self.gpu_events.take()
    }

    /// Advances time by `seconds`, and records the ticks that fall due. One call runs at most 8 ticks; beyond that,
    /// time slows down and no tick is skipped. `view` is the camera that culling and effects see.
    pub fn update(&mut self, recorder: &mut Recorder<'_>, seconds: f64, view: &View) -> Result<(), Error> {
        view.check(self.formats.depth_convention)?;
        if !(0.0..f64::INFINITY).contains(&seconds) {
            return Err(invalid_argument("the frame's time is negative or not finite", "0 or more seconds").into());
        }
        self.take_deliveries();
        self.world.simulation.collect_counters()?;
        self.gpu_events.collect()?;
        self.despawn_finished();
        let camera = view.upright_camera(self.formats.depth_convention);
        self.world.runtime.apply(&Input::Camera(camera.into()));

        let ticks = self.clock.advance(seconds).min(MAX_QUEUED_TICKS as u32);
        if ticks > 0 {
            self.start_waiting_players(recorder);
            self.advance_bodies();
        }
        #[cfg(feature = "repro")]
        self.record_camera(camera);
        // Without a tick, players still move, so that they are drawn where the game has them.
        for steps_left in (1..=ticks.max(1)).rev() {
            for player in self.players.values_mut() {
                player.step_towards_target(&mut self.world, steps_left);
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

    /// Installs the effects that the loader thread has finished, and collects its problems.
    fn take_deliveries(&mut self) {
        while let Ok(delivery) = self.loader.deliveries.try_recv() {
            match delivery {
                Delivery::Effect(effect_index, _) if matches!(self.effects[effect_index], EffectState::Unloaded) => {}
                Delivery::Effect(effect_index, prepared) => {
                    match prepared.and_then(|prepared| self.world.add_effect(prepared).map_err(|problem| vec![problem]))
                    {
                        Ok(ready) => {
                            self.problems.extend(ready.compiled.warnings().cloned().map(Error::from));
                            self.set_effect_state(EffectId(effect_index), EffectState::Ready(ready));
                        }
                        Err(problems) => self.refuse_revision(EffectId(effect_index), problems.into()),
                    }
                }
                #[cfg(feature = "hot-reload")]
                Delivery::WatchFailed(problem) => self.problems.push(problem.into()),
            }
        }
    }

    /// Reports a load that failed. An effect that is already ready keeps its last good revision.
    fn refuse_revision(&mut self, effect: EffectId, error: Error) {
        self.problems.push(error.clone());
        if self.effects[effect.0].ready().is_none() {
            self.effects[effect.0] = EffectState::Failed(error);
        }
    }

    /// Replaces an effect's state. Its players are removed from the world with the old revision, and wait for the next
    /// tick to start again.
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

    /// Starts the players whose effects are ready. A player that cannot start is reported and dropped.
    fn start_waiting_players(&mut self, recorder: &mut Recorder<'_>) {
        self.players.retain(|_, player| {
            let Some(effect) = self.effects[player.effect.0].ready().filter(|_| player.playing.is_none()) else {
                return true;
            };
            let unknown_names = player.commands.iter().filter_map(|command| command.check(effect).err());
            self.problems.extend(unknown_names.map(Error::from));
            player
                .start(&mut self.world, recorder, effect)
                .map_err(|problem| self.problems.push(problem.into()))
                .is_ok()
        });
    }

    /// Hands the bodies to the simulation for the coming ticks.
    fn advance_bodies(&mut self) {
        let bodies = self.bodies.advance(&mut self.problems);
        self.world.simulation.set_bodies(bodies);
        for player in self.players.values() {
            if let Some((playing, body)) = player.playing.as_ref().zip(player.surface) {
                self.world.runtime.set_surface(playing.index, self.bodies.index_of(body));
            }
        }
    }

    /// Records the GPU work of the ticks that the runtime has queued.
    fn record_ticks(&mut self, recorder: &mut Recorder<'_>) -> Result<()> {
        let mut plans = self.world.runtime.take_queued();
        while let Err(PoolAllocationError { effect, diagnostic: problem }) =
            self.world.simulation.reserve(&plans, recorder.encoder)
        {
            // Despawn the players of the effect that ran out of memory, so that all others can play on.
            self.problems.push(problem.into());
            for plan in &mut plans {
                plan.intents.retain(|intent| self.world.simulation.player_slot(intent.player).effect != effect);
            }
            let plays_effect =
                |player: &HostPlayer| self.effects[player.effect.0].ready().is_some_and(|ready| ready.index == effect);
            self.players
                .extract_if(.., |_, player| plays_effect(player))
                .for_each(|(_, mut player)| player.remove(&mut self.world));
        }
        let simulation = &mut self.world.simulation;
        simulation.record_ticks(recorder, &plans)?;
        simulation.set_ticks_run(self.world.runtime.ticks_run());
        simulation.request_counters(recorder);
        let players = self.players.iter().filter_map(|(id, player)| Some((player.playing.as_ref()?.index, *id)));
        self.gpu_events.request(simulation, recorder, players, self.world.runtime.ticks_run() - plans.len() as u32);
        Ok(())
    }

    /// Begins a frame of the particles as the last update left them, and records the passes that select and sort them.
    /// This may be called for several views, one after the other.
    pub fn begin_frame<'a>(&'a mut self, recorder: &mut Recorder<'_>, desc: FrameDesc<'a>) -> Result<Frame<'a>, Error> {
        let World { runtime, simulation, renderers, .. } = &mut self.world;
        let population = Population {
            runtime,
            simulation,
            is_renderer_visible: &|_, _, _| true,
            render_camera: Some(desc.view.upright_camera(self.formats.depth_convention)),
        };
        Ok(self.renderer.begin(recorder, population, renderers, desc)?)
    }

    /// Returns the `Depth32Float` texture that effects read as `scene_depth`, and the matrix with which the host must
    /// draw its scene into that texture before an update with the same view. The texture uses reversed depth, and
    /// starts empty.
    pub fn scene_depth(&self, view: &View) -> (&wgpu::TextureView, Mat4) {
        (self.kernels.scene_depth(), view.upright_camera(self.formats.depth_convention).clip_from_world())
    }

    /// Returns the number of ticks that have run.
    pub fn tick(&self) -> u32 {
        self.world.runtime.ticks_run()
    }

    /// Returns the counters of each of a player's emitters, which are a frame or two old. The slice is empty until the
    /// player has started.
    pub fn counters(&self, player: PlayerId) -> &[Counters] {
        let playing = self.players.get(&player).and_then(|player| player.playing.as_ref());
        playing.map_or(&[], |playing| &self.world.simulation.counters()[playing.index])
    }

    /// Returns ForgeaX's `inspectPlayers` tree, as `emberscope inspect` prints it, for each player that has started.
    pub fn inspect_players(&self) -> Value {
        let (runtime, counters) = (&self.world.runtime, self.world.simulation.counters());
        self.playing_indices().map(|index| player_snapshot(runtime, index, &counters[index], false)).collect()
    }

    /// Starts to compute the hash of all live particles. It equals the hash that `emberscope inspect` prints for a
    /// scene with the same players.
    pub fn state_hash(&self, recorder: &mut Recorder<'_>) -> Pending<String> {
        let readback = self.start_reading_particles(recorder);
        Pending::spawn("hashing the particles", move || Ok(state_hash(&readback.take()?)))
    }

    /// Returns the world index of each player that has started, oldest first.
    pub(super) fn playing_indices(&self) -> impl Iterator<Item = usize> {
        self.players.values().filter_map(|player| Some(player.playing.as_ref()?.index))
    }

    /// Starts a readback of all live particles, with the players numbered as a scene would number them.
    pub(super) fn start_reading_particles(&self, recorder: &mut Recorder<'_>) -> ParticleReadback {
        let simulation = &self.world.simulation;
        let emitters = self
            .playing_indices()
            .flat_map(|index| (0..simulation.counters()[index].len()).map(move |emitter| (index, emitter)));
        simulation.start_reading_particles(recorder, emitters).renumbered()
    }
}
