//! Probe runs, which simulate an effect off screen for framing and for the Lab. A probe run is never
//! culled or masked, and spawns as few particles as will do.

use std::sync::Arc;

use super::{
    context::Engine,
    inputs::InputLog,
    run::{Run, SimContext},
};
use crate::{
    cook::{CookedEffect, CookedEmitter},
    diagnostic::Outcome,
    project::Show,
    runtime::{Counters, Intent, Runtime, TickPlan, TickRate},
    sim::Particles,
    source::{Action, CullPolicy, Emitter, Input, TimedInput},
};

/// A copy of what a timeline plays, from which any thread can start probe runs.
#[derive(Clone)]
pub struct Specimen {
    context: Engine,
    pub runtime: Runtime,
}

/// An off-screen simulation with its own inputs.
pub struct Trial {
    context: Engine,
    log: InputLog,
    run: Run,
}

impl Specimen {
    pub(super) fn new(context: &Engine, runtime: &Runtime) -> Self {
        Self { context: context.clone(), runtime: runtime.clone() }
    }

    /// A scene of some players of one effect, with their present seeds. Its emitters have no
    /// renderers, and `edit` may change each.
    pub fn part(&self, players: &[usize], edit: impl Fn(usize, &mut Emitter)) -> Show {
        let (scene, effect) = (&self.runtime.show().scene, &self.runtime.players()[players[0]].effect);
        let emitters = effect.emitters.iter().enumerate().map(|(index, emitter)| {
            let mut source = Emitter { renderers: Vec::new(), ..emitter.source.clone() };
            edit(index, &mut source);
            CookedEmitter {
                source,
                program: Arc::clone(&emitter.program),
                looks: Vec::new(),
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
            remarks: Vec::new(),
        };
        let mut scene = scene.among(players);
        scene
            .players
            .iter_mut()
            .zip(players)
            .for_each(|(player, index)| player.seed = self.runtime.players()[*index].seed);
        Show { scene, effects: vec![Arc::new(effect)], cast: vec![0; players.len()], ..Show::default() }
    }

    /// A probe run of a scene from [`Specimen::part`], with the present camera and the parameters of `players`.
    pub fn trial(&self, compiled: Show, players: &[usize]) -> Outcome<Trial> {
        let patches = players
            .iter()
            .enumerate()
            .map(|(index, player)| Input::Player(Some(index), self.runtime.players()[*player].patches()));
        let inputs = patches.chain([Input::Camera((*self.runtime.camera()).into())]);
        Trial::new(&self.context, compiled, self.runtime.rate(), inputs)
    }
}

impl Trial {
    /// `inputs` are applied before the first tick.
    pub(super) fn new(
        context: &Engine,
        mut compiled: Show,
        rate: TickRate,
        inputs: impl Iterator<Item = Input>,
    ) -> Outcome<Self> {
        compiled
            .scene
            .inputs
            .retain(|timed| !matches!(timed.input, Input::Player(_, Action::Culling(..) | Action::Mask(..))));
        let culled = compiled.emitters().filter(|emitter| emitter.source.when_culled != CullPolicy::Continue);
        let unculled = culled
            .map(|emitter| Input::Player(None, Action::Culling(emitter.source.id.clone(), Some(CullPolicy::Continue))));
        let log =
            InputLog::new(inputs.chain(unculled).map(|input| TimedInput { tick: 0, input, place: None }).collect());
        Ok(Self { run: Run::new(context, context.prepare(compiled)?, rate, 0)?, context: context.clone(), log })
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
    pub fn run(&mut self, plans: &[TickPlan]) -> Outcome<()> {
        let sim_context = SimContext { shared: &self.context, log: &self.log, timer: None, is_interactive: false };
        plans.chunks(64).try_for_each(|plans| self.run.simulate(plans, sim_context))
    }

    /// Plays on, and spawns only the ids that are multiples of `step`. Particles do not interact,
    /// so those are a fair sample. An emitter whose step is `None` stands still.
    pub fn play_to(&mut self, tick: u32, step: impl Fn(&Intent) -> Option<u32>) -> Outcome<()> {
        let sim_context = SimContext { shared: &self.context, log: &self.log, timer: None, is_interactive: false };
        let thin = |intent: &mut Intent| {
            let Some(step) = step(intent) else { return false };
            let (step, first) = (u64::from(step), u64::from(intent.commit.first_particle_id));
            let [start, steady, end] =
                [0, intent.births.steady, intent.births.count].map(|more| (first + u64::from(more)).div_ceil(step));
            (intent.commit.first_particle_id, intent.id_step) = ((start * step) as u32, step as u32);
            (intent.births.steady, intent.births.count) = ((steady - start) as u32, (end - start) as u32);
            intent.births.moment_step *= step as f32;
            true
        };
        while self.run.runtime().ticks_run() < tick {
            self.run.advance(tick, sim_context, |plan| plan.intents.retain_mut(thin))?;
        }
        Ok(())
    }

    /// Waits for the particles of each player's emitter that `wanted` picks.
    pub fn particles(&mut self, wanted: impl Fn(usize, usize) -> bool) -> Outcome<Vec<Particles>> {
        self.run.read_particles(wanted)
    }
}
