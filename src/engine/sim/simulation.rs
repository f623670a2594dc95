//! Executes tick plans on the GPU: grows the pools, builds the compute dispatches, and records them.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
};

use super::{
    bodies::{Bodies, BodyTicker, StepTime},
    counters::CounterReadback,
    effect_pools::{EffectPools, PlayerSlot},
    events::LinkJob,
    kernels::{Kernels, TickKernels},
    leaps::{Leap, Stepping},
    pool::{Pool, Segment},
    program_groups::InputKey,
    steps::{JobKind, Phases, SegmentIntent, Step, TickBatch},
    tick_job::{StepInputs, TickJob},
    trail_job::TrailJob,
};
use crate::{
    effect::{
        diagnostic::{Diagnostic, Result},
        source::Camera,
    },
    engine::{
        gpu::{BLOCK_SIZE, Batch, Dispatch, JobTable, Recorder},
        runtime::{Counters, Intent, TickPlan},
    },
    project::CompiledScene,
};

/// wgpu puts a barrier before each dispatch that uses what its pass has written, but only one barrier before a new
/// pass. A phase with at least this many dispatches is therefore cheaper in a compute pass of its own.
const MIN_DISPATCHES_FOR_SEPARATE_PASS: usize = 4;

/// After this many passes of one recording, all phases share a pass. wgpu takes two of Metal's command buffers for each
/// pass, and gives up the device when 4,096 of them wait to be submitted. A long warm-up could have that many.
const MAX_SEPARATE_PASSES: usize = 1024;

/// The limit on the estimated shader operations in one queue submission. This many take a fraction of a second on an
/// integrated GPU, and the system resets a driver that is busy for two seconds.
pub const MAX_SUBMISSION_COST: u64 = 1 << 37;

/// The job tables are uploaded once they hold this many intents. The warm-ups of a crowd put many times as many into one
/// tick, which would not fit in one buffer.
const MAX_INTENTS_PER_UPLOAD: usize = 65_536;

/// The GPU state of the particles of every player.
pub struct Simulation {
    pub(super) kernels: Arc<Kernels>,
    pub(super) effects: Vec<EffectPools>,
    /// A pool for each emitter, ordered by effect and then by emitter.
    pub pools: Vec<Pool>,
    /// The location of each player's particles, or `None` where a player has been removed.
    pub(super) players: Vec<Option<PlayerSlot>>,
    /// The newest counters that have arrived, by player and then by emitter.
    pub(super) counters: Vec<Vec<Counters>>,
    /// The number of ticks that have run.
    pub(super) ticks_run: u32,
    /// The number of ticks that had run when `counters` were copied.
    pub(super) counters_tick: u32,
    /// The number of times that counters have been requested.
    pub(super) counter_requests: usize,
    /// The counter readbacks in flight, oldest first.
    pub(super) counter_readbacks: VecDeque<CounterReadback>,
    /// How the ticks that are recorded next may run.
    pub stepping: Stepping,
    /// The first tick of the earliest leap that the newest counters show as failed.
    pub(super) failed_leap: Option<u32>,
    pub(super) bodies: BodyTicker,
    tick_jobs: JobTable<TickJob>,
    link_jobs: JobTable<LinkJob>,
    trail_jobs: JobTable<TrailJob>,
}

/// The error for an effect whose particles do not fit in the device's buffers. None of the requested ticks has been
/// recorded.
pub struct PoolAllocationError {
    pub effect: usize,
    pub diagnostic: Diagnostic,
}

/// The intents of one tick that write the same buffer of the same pool, and read the same structured input and bodies.
struct IntentGroup<'a> {
    effect: usize,
    pool_index: usize,
    buffer_index: usize,
    input: InputKey,
    intents: Vec<SegmentIntent<'a>>,
}

/// Consecutive steps whose jobs are uploaded together. Each list has one entry for each step.
#[derive(Default)]
struct PendingSteps<'a> {
    intents: Vec<&'a [Intent]>,
    inputs: Vec<StepInputs>,
    /// The dispatches that sum the areas of surfaces before the step.
    area_sums: Vec<Vec<Step>>,
}

impl Simulation {
    /// Creates a simulation without effects or players.
    pub fn empty(kernels: &Arc<Kernels>) -> Self {
        let (gpu, jobs) = (&kernels.gpu, &kernels.job_layout);
        Self {
            kernels: Arc::clone(kernels),
            effects: Vec::new(),
            pools: Vec::new(),
            players: Vec::new(),
            counters: Vec::new(),
            ticks_run: 0,
            counters_tick: 0,
            counter_requests: 0,
            counter_readbacks: VecDeque::new(),
            stepping: Stepping::TickByTick,
            failed_leap: None,
            bodies: BodyTicker::default(),
            tick_jobs: JobTable::new(gpu, jobs),
            link_jobs: JobTable::new(gpu, jobs),
            trail_jobs: JobTable::new(gpu, jobs),
        }
    }

    /// Creates a simulation with exactly one segment for each player of `scene`.
    pub fn new(kernels: &Arc<Kernels>, scene: &CompiledScene, programs: &TickKernels) -> Result<Self> {
        let mut simulation = Self::empty(kernels);
        let mut player_counts = vec![0; scene.effects.len()];
        for &effect in &scene.player_effects {
            simulation.players.push(Some(PlayerSlot { effect, segment: player_counts[effect], added_at_tick: 0 }));
            simulation.counters.push(vec![Counters::default(); scene.effects[effect].emitters.len()]);
            player_counts[effect] += 1;
        }
        for (effect, players) in scene.effects.iter().zip(player_counts) {
            let first_pool = simulation.pools.len();
            let tick_kernels = &programs.0[first_pool..][..effect.emitters.len()];
            let (effect_pools, pools) = EffectPools::new(kernels, effect, tick_kernels, players, first_pool)?;
            simulation.effects.push(EffectPools { free_segments: Vec::new(), ..effect_pools });
            simulation.pools.extend(pools);
        }
        Ok(simulation)
    }

    /// Sets what the particles collide with and are emitted from.
    pub fn set_bodies(&mut self, bodies: Bodies) {
        self.bodies.set_bodies(bodies);
    }

    /// Returns the location of a player's particles. The player must not have been removed.
    pub fn player_slot(&self, player: usize) -> PlayerSlot {
        self.players[player].expect("a player that has been removed neither ticks nor draws")
    }

    /// Returns the index of the pool and the index of the segment that hold one emitter of one player.
    pub fn locate(&self, player: usize, emitter: usize) -> (usize, usize) {
        let slot = self.player_slot(player);
        (self.effects[slot.effect].pools.start + emitter, slot.segment)
    }

    /// Returns an upper bound on the slots that the next tick processes.
    #[cfg(test)]
    pub fn max_slots_in_use(&self) -> u64 {
        self.pools.iter().flat_map(|pool| &pool.segments).map(|segment| u64::from(segment.alive_bound)).sum()
    }

    /// Estimates an upper bound on the operations that a tick takes for the particles that are alive now.
    pub fn population_cost(&self) -> u64 {
        let slots = |pool: &Pool| pool.segments.iter().map(|segment| u64::from(segment.alive_bound)).sum::<u64>();
        self.pools.iter().map(|pool| slots(pool) * pool.particle_cost()).sum()
    }

    /// Estimates the operations that the particles spawned by `plan` add to that tick, and to each tick after it.
    pub fn spawn_cost(&self, plan: &TickPlan) -> u64 {
        let costs = plan.intents.iter().map(|intent| {
            let pool = &self.pools[self.locate(intent.player, intent.emitter).0];
            u64::from(intent.births.count.min(pool.emitter().source.capacity)) * pool.particle_cost()
        });
        costs.sum()
    }

    /// Grows the pools and records the dispatches of `plans`. If the pools seem not to fit the device, the cause may
    /// only be that their bounds are loose, so this reads the exact counts and tries again. That blocks on the GPU, so
    /// this is only for a host that can wait.
    pub fn run(&mut self, recorder: &mut Recorder<'_>, plans: &[TickPlan]) -> Result<()> {
        if self.reserve(plans, recorder.encoder).is_err() {
            self.read_counters_now(recorder)?;
            let steps = plans.iter().flat_map(|plan| plan.steps().map(|intents| plan.with_intents(intents.to_vec())));
            if let steps @ [_, _, ..] = &steps.collect::<Vec<_>>()[..] {
                return steps.chunks(1).try_for_each(|step| self.run(recorder, step));
            }
            self.reserve(plans, recorder.encoder).map_err(|error| error.diagnostic)?;
        }
        self.record_ticks(recorder, plans)
    }

    /// Records the dispatches of `plans`, for which [`Simulation::reserve`] must have grown the pools.
    pub fn record_ticks(&mut self, recorder: &mut Recorder<'_>, plans: &[TickPlan]) -> Result<()> {
        let mut pending = PendingSteps::default();
        let mut intent_count = 0;
        for (tick, plan) in plans.iter().enumerate() {
            for step in plan.steps() {
                if intent_count >= MAX_INTENTS_PER_UPLOAD {
                    self.record_steps(recorder, std::mem::take(&mut pending))?;
                    recorder.flush()?;
                    intent_count = 0;
                }
                intent_count += step.len();
                let is_warmup = step[0].steps_ahead > 0;
                let time =
                    StepTime { models: &plan.models, seconds: plan.seconds, tick, tick_count: plans.len(), is_warmup };
                self.add_step(step, &plan.camera, time, &mut pending);
            }
        }
        self.record_steps(recorder, pending)
    }

    /// Adds what all jobs of one step share to the job data.
    fn add_step<'a>(
        &mut self,
        intents: &'a [Intent],
        camera: &Camera,
        time: StepTime<'_>,
        pending: &mut PendingSteps<'a>,
    ) {
        let programs = intents.iter().map(|intent| {
            let slot = self.players[intent.player].expect("a player that has been removed does not tick");
            (intent, &*self.effects[slot.effect].effect.emitters[intent.emitter].program)
        });
        let mut area_sums = Vec::new();
        let bodies = self.bodies.add_step(&self.kernels, programs, time, &mut self.tick_jobs, &mut area_sums);
        pending.inputs.push(StepInputs { camera: self.tick_jobs.add_data(&[camera.clip_from_world()]), bodies });
        pending.intents.push(intents);
        pending.area_sums.push(area_sums);
    }

    /// Uploads the jobs of consecutive steps, and records their dispatches.
    fn record_steps(&mut self, recorder: &mut Recorder<'_>, pending: PendingSteps<'_>) -> Result<()> {
        let PendingSteps { intents, inputs, area_sums } = pending;
        let leaps = self.plan_leaps(&intents);
        let phases = leaps.iter().zip(area_sums).enumerate().flat_map(|(step, (leaps, sum_areas))| {
            Phases { sum_areas, ..self.build_phases(leaps, step, &inputs) }.into_ordered()
        });
        let phases: Vec<_> = phases.filter(|phase| !phase.is_empty()).collect();
        self.pools.iter_mut().for_each(|pool| pool.program_groups.free_unused());
        self.bodies.forget_offsets();
        let tick_jobs = self.tick_jobs.upload(recorder);
        let link_jobs = self.link_jobs.upload(recorder);
        let trail_jobs = self.trail_jobs.upload(recorder);
        let mut cost = 0;
        let mut spare_passes = recorder.pass_count..MAX_SEPARATE_PASSES;
        let mut starts_pass =
            |phase: &[_]| phase.len() >= MIN_DISPATCHES_FOR_SEPARATE_PASS && spare_passes.next().is_some();
        for phases in phases.chunk_by(|_, next| !starts_pass(next)) {
            let mut steps = phases.iter().flatten().peekable();
            while let Some(next) = steps.peek() {
                if cost > 0 && cost + next.cost > MAX_SUBMISSION_COST {
                    recorder.flush()?;
                    cost = 0;
                }
                recorder.compute("simulate", |pass| {
                    while let Some(step) = steps.next_if(|step| cost == 0 || cost + step.cost <= MAX_SUBMISSION_COST) {
                        cost += step.cost;
                        let jobs = match step.job_kind {
                            JobKind::Tick => &tick_jobs,
                            JobKind::Link => &link_jobs,
                            JobKind::Trail => &trail_jobs,
                        };
                        step.bind(pass);
                        step.dispatch.run(pass, jobs);
                    }
                });
            }
        }
        Ok(())
    }

    /// Grows each pool to hold the most particles that `plans` could leave in it. The bounds are found by a dry run on
    /// copies of the segments and the queue bounds.
    pub fn reserve(
        &mut self,
        plans: &[TickPlan],
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), PoolAllocationError> {
        if plans.iter().all(|plan| plan.intents.is_empty()) {
            return Ok(());
        }
        let mut segments: Vec<Vec<Segment>> = self.pools.iter().map(|pool| pool.segments.clone()).collect();
        let in_use = |pool: &Pool| (0..pool.segments.len()).map(|segment| pool.blocks_in_use(segment)).collect();
        let mut needed: Vec<Vec<u32>> = self.pools.iter().map(in_use).collect();
        let mut queue_bounds: Vec<_> = self.effects.iter().map(|effect| effect.queue_bounds.clone()).collect();
        for intents in plans.iter().flat_map(TickPlan::steps) {
            for intent in intents {
                let (pool, segment) = self.locate(intent.player, intent.emitter);
                let effect = self.player_slot(intent.player).effect;
                let (_, max_children) = self.effects[effect].queues.take(&mut queue_bounds[effect], intent, segment);
                let capacity = self.pools[pool].emitter().source.capacity;
                segments[pool][segment].add_spawns(
                    intent.births.count.saturating_add(max_children),
                    intent.commit.reset,
                    capacity,
                );
                needed[pool][segment] = needed[pool][segment].max(segments[pool][segment].workgroup_count());
            }
            for intent in intents {
                let (pool, segment) = self.locate(intent.player, intent.emitter);
                let effect = self.player_slot(intent.player).effect;
                let max_raising = segments[pool][segment].alive_bound * u32::from(self.pools[pool].lanes.channels > 0);
                self.effects[effect].queues.fill(&mut queue_bounds[effect], intent, segment, max_raising);
            }
        }
        for (effect, effect_pools) in self.effects.iter().enumerate() {
            for pool in effect_pools.pools.clone() {
                let reserved = self.pools[pool].reserve(&self.kernels, &needed[pool], encoder);
                reserved.map_err(|problem| PoolAllocationError { effect, diagnostic: problem })?;
            }
        }
        Ok(())
    }

    /// Builds the dispatches of one step. Intents that write the same buffer of the same pool share their dispatches.
    /// `inputs` has an entry for each step.
    fn build_phases(&mut self, leaps: &[Leap<'_>], step: usize, inputs: &[StepInputs]) -> Phases {
        #[expect(clippy::mutable_key_type, reason = "texture views are ordered by their identity, which never changes")]
        let mut by_target: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for Leap { first: intent, later_ticks } in leaps {
            let (pool_index, segment) = self.locate(intent.player, intent.emitter);
            let buffer_index = 1 - self.pools[pool_index].segments[segment].buffer_index;
            let pool = &self.pools[pool_index];
            let input =
                pool.program_groups.key(intent, self.bodies.textures(&self.kernels, &pool.emitter().program, intent));
            by_target.entry((pool_index, buffer_index, input)).or_default().push(SegmentIntent {
                intent,
                segment,
                later_ticks,
            });
        }
        let groups = by_target.into_iter().map(|((pool_index, buffer_index, input), mut intents)| {
            intents.sort_by_key(|intent| intent.segment);
            IntentGroup {
                effect: self.player_slot(intents[0].intent.player).effect,
                pool_index,
                buffer_index,
                input,
                intents,
            }
        });
        let groups: Vec<_> = groups.collect();

        let mut phases = Phases::default();
        for group in &groups {
            self.add_tick_steps(group, step, inputs, &mut phases);
        }
        // Every emitter must consume the previous tick's events before any queue is filled again, so this is a second
        // loop.
        for group in &groups {
            let batch = TickBatch {
                kernels: &self.kernels,
                pool: &self.pools[group.pool_index],
                buffer_index: group.buffer_index,
                intents: &group.intents,
            };
            let EffectPools { effect, queues, queue_bounds, .. } = &mut self.effects[group.effect];
            queues.add_steps(batch, effect, queue_bounds, &mut self.link_jobs, &mut phases);
            for trail in batch.pool.trails.iter().flatten() {
                trail.add_steps(batch, &mut self.trail_jobs, &mut phases);
            }
        }
        phases
    }

    /// Adds the tick and scan dispatches of one batch, which move its segments to the pool's other buffer. The tick is
    /// split into pieces that each fit in one submission.
    fn add_tick_steps(&mut self, group: &IntentGroup<'_>, step: usize, inputs: &[StepInputs], phases: &mut Phases) {
        let IntentGroup { effect, pool_index, buffer_index, ref input, ref intents } = *group;
        let EffectPools { queues, queue_bounds, .. } = &mut self.effects[effect];
        let pool = &mut self.pools[pool_index];
        let table = &mut self.tick_jobs;
        let capacity = pool.emitter().source.capacity;
        let jobs = intents.iter().map(|&SegmentIntent { intent, segment, later_ticks }| {
            let (feeds, max_children) = queues.take(queue_bounds, intent, segment);
            pool.segments[segment].add_spawns(
                intent.births.count.saturating_add(max_children),
                intent.commit.reset,
                capacity,
            );
            for later in later_ticks {
                pool.segments[segment].add_spawns(later.intent.births.count, false, capacity);
            }
            pool.segments[segment].buffer_index = buffer_index;
            // The bound on the children depends on counters, whose timing varies. Only the capacity is a deterministic
            // bound.
            if queues.has_sub_emitter(intent.emitter) {
                pool.segments[segment].deterministic_bound = capacity;
            }
            let mut job = TickJob::new(intent, pool, segment, &inputs[step], &feeds, table);
            let later_jobs = later_ticks
                .iter()
                .map(|later| TickJob::new(later.intent, pool, segment, &inputs[later.step], &[], table));
            job.add_later_jobs(later_jobs.collect(), table);
            (job, pool.segments[segment].workgroup_count())
        });
        let mut jobs: Vec<_> = jobs.collect();
        let needs_scan =
            !pool.kernel.features.finishes_small_pools || jobs.iter().any(|(_, workgroups)| *workgroups > 1);
        jobs.iter_mut().for_each(|(job, _)| job.finishes_itself = (!needs_scan).into());
        let program_group = pool.program_groups.group_for(&self.kernels, intents[0].intent, input);
        let all_jobs = table.add_jobs(0, jobs);
        let batch = TickBatch { kernels: &self.kernels, pool, buffer_index, intents };
        let most_ticks = intents.iter().map(|intent| 1 + intent.later_ticks.len() as u64).max().unwrap_or(1);
        let group_cost = pool.particle_cost() * u64::from(BLOCK_SIZE) * most_ticks;
        let piece_groups = (MAX_SUBMISSION_COST / group_cost).clamp(1, u32::MAX.into()) as u32;
        let pieces = (0..all_jobs.end_group).step_by(piece_groups as usize).map(|first_group| {
            let end_group = first_group.saturating_add(piece_groups).min(all_jobs.end_group);
            let dispatch = table.add_batch(Batch { first_group, end_group, ..all_jobs });
            let step = batch.writing_step(&pool.kernel.pipeline, JobKind::Tick, dispatch, &program_group);
            Step { cost: group_cost * u64::from(dispatch.workgroups), ..step }
        });
        let pieces: Vec<_> = pieces.collect();
        let one_group_per_job = Dispatch { workgroups: intents.len() as u32, ..pieces[0].dispatch };
        phases.tick.extend(pieces);
        phases.scan.extend(needs_scan.then(|| batch.finishing_step(self.kernels.scan(), one_group_per_job)));
        if pool.emitter().measured_ribbon_position().is_some() {
            phases.measure_ribbons.push(batch.finishing_step(self.kernels.ribbon_lengths(), one_group_per_job));
        }
        phases
            .collect_gpu_events
            .extend(pool.gpu_events.iter().map(|logs| logs.collect_step(batch, one_group_per_job)));
    }
}
