//! Runs an effect apart from what plays, for framing and for the Lab: never culled or masked, and
//! with as few of its particles as will do.

use std::sync::Arc;

use super::{
    Session,
    engine::Engine,
    inputs::InputLog,
    run::{Run, Tools},
};
use crate::{
    cook::{CookedEffect, CookedEmitter},
    diagnostic::Outcome,
    project::Show,
    runtime::{Counters, Intent, Runtime, TickPlan, TickRate},
    sim::Particles,
    source::{Action, CullPolicy, Emitter, Input, TimedInput},
};

/// All that trials need of a session, for any thread.
#[derive(Clone)]
pub struct Specimen {
    engine: Engine,
    pub runtime: Runtime,
}

pub struct Trial {
    engine: Engine,
    log: InputLog,
    run: Run,
}

impl Session {
    pub fn specimen(&self) -> Specimen {
        Specimen { engine: self.engine.clone(), runtime: self.runtime().clone() }
    }
}

impl Specimen {
    /// A show of some players of one effect, with their present seeds. Its emitters have no
    /// renderers, and `edit` may change each.
    pub fn part(&self, players: &[usize], edit: impl Fn(usize, &mut Emitter)) -> Show {
        let (scene, effect) = (&self.runtime.show().scene, &self.runtime.players()[players[0]].effect);
        let emitters = effect.emitters.iter().enumerate().map(|(at, own)| {
            let mut source = Emitter { renderers: Vec::new(), ..own.source.clone() };
            edit(at, &mut source);
            CookedEmitter { source, program: Arc::clone(&own.program), looks: Vec::new(), grids: own.grids.clone() }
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
        scene.players.iter_mut().zip(players).for_each(|(player, at)| player.seed = self.runtime.players()[*at].seed);
        Show { scene, effects: vec![Arc::new(effect)], cast: vec![0; players.len()], ..Show::default() }
    }

    /// A trial of a [`Specimen::part`], with the present camera and the parameters of `players`.
    pub fn trial(&self, show: Show, players: &[usize]) -> Outcome<Trial> {
        let patches =
            players.iter().enumerate().map(|(at, own)| Input::Player(Some(at), self.runtime.players()[*own].patches()));
        let inputs = patches.chain([Input::Camera((*self.runtime.camera()).into())]);
        Trial::new(&self.engine, show, self.runtime.rate(), inputs)
    }
}

impl Trial {
    /// `inputs` come before its first tick.
    pub(super) fn new(
        engine: &Engine,
        mut show: Show,
        rate: TickRate,
        inputs: impl Iterator<Item = Input>,
    ) -> Outcome<Self> {
        show.scene
            .inputs
            .retain(|timed| !matches!(timed.input, Input::Player(_, Action::Culling(..) | Action::Mask(..))));
        let culled = show.emitters().filter(|own| own.source.when_culled != CullPolicy::Continue);
        let unculled =
            culled.map(|own| Input::Player(None, Action::Culling(own.source.id.clone(), Some(CullPolicy::Continue))));
        let log =
            InputLog::new(inputs.chain(unculled).map(|input| TimedInput { tick: 0, input, place: None }).collect());
        Ok(Self { run: Run::new(engine, engine.prepare(show)?, rate, 0)?, engine: engine.clone(), log })
    }

    /// The first step of at least `least` that shares no factor with 2, 3 or 5, and so does not
    /// fall in with patterns such as `id % 2`.
    pub fn fair_step(least: f64) -> u32 {
        (least.ceil().clamp(1.0, 1e9) as u32..)
            .find(|step| [2, 3, 5].iter().all(|prime| step % prime != 0))
            .unwrap_or(1)
    }

    pub fn runtime(&self) -> &Runtime {
        self.run.runtime()
    }

    pub fn counters(&self) -> &[Vec<Counters>] {
        self.run.simulation.counters()
    }

    /// The plans of its coming ticks, without running them.
    pub fn plans(&self) -> impl Iterator<Item = TickPlan> + use<> {
        let (mut cursor, log) = (self.run.cursor.clone(), self.log.clone());
        std::iter::repeat_with(move || cursor.tick(&log))
    }

    /// Runs plans in place of its own.
    pub fn run(&mut self, plans: &[TickPlan]) -> Outcome<()> {
        let tools = Tools { engine: &self.engine, log: &self.log, timer: None, is_interactive: false };
        plans.chunks(64).try_for_each(|plans| self.run.simulate(plans, tools))
    }

    /// Plays on, and spawns only the ids that are multiples of `step`. Particles do not interact,
    /// so those are a fair sample. An emitter for which it is `None` stands still.
    pub fn play_to(&mut self, tick: u32, step: impl Fn(&Intent) -> Option<u32>) -> Outcome<()> {
        let tools = Tools { engine: &self.engine, log: &self.log, timer: None, is_interactive: false };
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
            self.run.advance(tick, tools, |plan| plan.intents.retain_mut(thin))?;
        }
        Ok(())
    }

    /// Waits for the particles of each player's emitter that `wanted` picks.
    pub fn particles(&mut self, wanted: impl Fn(usize, usize) -> bool) -> Outcome<Vec<Particles>> {
        self.run.read_particles(wanted)
    }
}
