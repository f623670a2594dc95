//! Probe runs, which simulate an effect off screen for framing and for the Lab. A probe run is never
//! culled or masked, and spawns as few particles as will do.

use std::sync::Arc;

use super::{
    context::GpuContext,
    inputs::InputLog,
    run::{Run, SimContext},
};
use crate::{
    effect::{
        cook::{CookedEffect, CookedEmitter},
        diagnostic::Result,
        source::{Action, CullPolicy, Emitter, Input, TimedInput},
    },
    engine::{
        runtime::{Counters, Intent, Runtime, TickPlan, TickRate},
        sim::Particles,
    },
    project::CompiledScene,
};

/// A copy of what a timeline plays, from which any thread can start probe runs.
#[derive(Clone)]
pub struct SceneSnapshot {
    context: GpuContext,
    pub runtime: Runtime,
}

/// An off-screen simulation with its own inputs.
pub struct ProbeRun {
    context: GpuContext,
    log: InputLog,
    run: Run,
}

impl SceneSnapshot {
    pub(super) fn new(context: &GpuContext, runtime: &Runtime) -> Self {
        Self { context: context.clone(), runtime: runtime.clone() }
    }

    /// A snapshot of another revision of the same scene, with the camera, the parameters and the seeds that have been set
    /// in this one.
    pub fn with_revision(&self, compiled: CompiledScene) -> Self {
        let mut runtime = Runtime::new(&Arc::new(compiled), self.runtime.rate());
        runtime.apply(&Input::Camera((*self.runtime.camera()).into()));
        let authored = &self.runtime.compiled_scene().scene.players;
        for (index, (player, authored)) in self.runtime.players().iter().zip(authored).enumerate() {
            let seed = (player.seed != authored.seed).then_some(Action::Seed(player.seed));
            let rows = Action::StructuredInput(Arc::clone(&player.structured_input));
            for action in seed.into_iter().chain([player.patches(), rows]) {
                runtime.apply(&Input::Player(Some(index), action));
            }
        }
        Self { context: self.context.clone(), runtime }
    }

    /// A scene of some players of one effect, with their present seeds. Its emitters have no
    /// renderers, and `edit` may change each.
    pub fn scene_of_players(&self, players: &[usize], edit: impl Fn(usize, &mut Emitter)) -> CompiledScene {
        let (scene, effect) = (&self.runtime.compiled_scene().scene, &self.runtime.players()[players[0]].effect);
        let emitters = effect.emitters.iter().enumerate().map(|(index, emitter)| {
            let mut source = Emitter { renderers: Vec::new(), ..emitter.source.clone() };
            edit(index, &mut source);
            CookedEmitter {
                source,
                program: Arc::clone(&emitter.program),
                renderers: Vec::new(),
                grids: emitter.grids.clone(),
            }
        });
        let effect = CookedEffect {
            name: effect.name.clone(),
            guid: effect.guid,
            pointer: effect.pointer.clone(),
            fingerprint: effect.fingerprint.clone(),
            emitters: emitters.collect(),
            parameters: effect.parameters.clone(),
            warnings: Vec::new(),
        };
        let mut scene = scene.with_only_players(players);
        scene
            .players
            .iter_mut()
            .zip(players)
            .for_each(|(player, index)| player.seed = self.runtime.players()[*index].seed);
        CompiledScene {
            scene,
            effects: vec![Arc::new(effect)],
            player_effects: vec![0; players.len()],
            models: self.runtime.compiled_scene().models.clone(),
            ..CompiledScene::default()
        }
    }

    /// A probe run of a scene from [`SceneSnapshot::part`], with the present camera and the parameters and
    /// structured input of `players`.
    pub fn probe_run(&self, compiled: CompiledScene, players: &[usize]) -> Result<ProbeRun> {
        let patches = players
            .iter()
            .enumerate()
            .map(|(index, player)| Input::Player(Some(index), self.runtime.players()[*player].patches()));
        let rows = players.iter().enumerate().map(|(index, player)| {
            Input::Player(
                Some(index),
                Action::StructuredInput(Arc::clone(&self.runtime.players()[*player].structured_input)),
            )
        });
        let inputs = patches.chain(rows).chain([Input::Camera((*self.runtime.camera()).into())]);
        ProbeRun::new(&self.context, compiled, self.runtime.rate(), inputs)
    }
}

impl ProbeRun {
    /// `inputs` are applied before the first tick.
    pub(super) fn new(
        context: &GpuContext,
        mut compiled: CompiledScene,
        rate: TickRate,
        inputs: impl Iterator<Item = Input>,
    ) -> Result<Self> {
        compiled
            .scene
            .inputs
            .retain(|timed| !matches!(timed.input, Input::Player(_, Action::Culling(..) | Action::Mask(..))));
        let culled = compiled.emitters().filter(|emitter| emitter.source.cull_policy != CullPolicy::Continue);
        let unculled = culled
            .map(|emitter| Input::Player(None, Action::Culling(emitter.source.id.clone(), Some(CullPolicy::Continue))));
        let log =
            InputLog::new(inputs.chain(unculled).map(|input| TimedInput { tick: 0, input, span: None }).collect());
        let mut run = Run::new(context, context.prepare(compiled)?, rate, 0)?;
        // A probe changes the plans that it runs, so its past cannot be simulated again from the inputs.
        run.stop_leaping();
        Ok(Self { run, context: context.clone(), log })
    }

    /// The first step of at least `min_step` that shares no factor with 2, 3 or 5, and so does not
    /// fall in with patterns such as `id % 2`.
    pub fn fair_step(min_step: f64) -> u32 {
        (min_step.ceil().clamp(1.0, 1e9) as u32..)
            .find(|step| [2, 3, 5].iter().all(|prime| step % prime != 0))
            .unwrap_or(1)
    }

    pub fn runtime(&self) -> &Runtime {
        self.run.runtime()
    }

    pub fn counters(&self) -> &[Vec<Counters>] {
        self.run.counters()
    }

    /// The plans of the following ticks, without running them.
    pub fn plans(&self) -> impl Iterator<Item = TickPlan> + use<> {
        let (mut cursor, log) = (self.run.cursor().clone(), self.log.clone());
        std::iter::repeat_with(move || cursor.tick(&log))
    }

    /// Simulates `plans` in place of those that its schedule would make.
    pub fn run(&mut self, plans: &[TickPlan]) -> Result<()> {
        let sim_context = SimContext { shared: &self.context, log: &self.log, timer: None, is_interactive: false };
        plans.chunks(64).try_for_each(|plans| self.run.simulate(plans, sim_context))
    }

    /// Plays on, and spawns only the ids that are multiples of `step`. Particles do not interact,
    /// so those are a fair sample. An emitter whose step is `None` stands still.
    pub fn play_to(&mut self, tick: u32, step: impl Fn(&Intent) -> Option<u32>) -> Result<()> {
        let sim_context = SimContext { shared: &self.context, log: &self.log, timer: None, is_interactive: false };
        let thin = |intent: &mut Intent| {
            let Some(step) = step(intent) else { return false };
            let (step, first) = (u64::from(step), u64::from(intent.commit.first_particle_id));
            let [start, steady, end] =
                [0, intent.births.from_rate, intent.births.count].map(|more| (first + u64::from(more)).div_ceil(step));
            (intent.commit.first_particle_id, intent.id_step) = ((start * step) as u32, step as u32);
            (intent.births.from_rate, intent.births.count) = ((steady - start) as u32, (end - start) as u32);
            intent.births.subtick_step *= step as f32;
            true
        };
        while self.run.runtime().ticks_run() < tick {
            self.run.advance(tick, sim_context, |plan| plan.intents.retain_mut(thin))?;
        }
        Ok(())
    }

    /// Waits for the particles of each player's emitter that `wanted` picks.
    pub fn particles(&mut self, wanted: impl Fn(usize, usize) -> bool) -> Result<Vec<Particles>> {
        self.run.read_particles(wanted)
    }
}
