//! Runs tick plans: makes room, lists the dispatches, and submits them.

use std::{collections::VecDeque, sync::Arc};

use super::{
    counters::Reading,
    events::{LinkJob, Queues, Waiting},
    jobs::TickJob,
    kernels::{Kernels, Programs},
    pool::{Pool, Segment},
    trails::TrailJob,
};
use crate::{
    diagnostic::Outcome,
    gpu::{BLOCK, Batch, Dispatch, Gpu, JobTable, Recorder, Timer},
    project::Show,
    runtime::{Counters, Intent, TickPlan},
};

/// wgpu puts a barrier before each dispatch that uses what the pass has written, but only one
/// before a new pass. From this many dispatches on, a phase is cheaper in a pass of its own.
const OWN_PASS: usize = 4;

/// The most operations in one submission. That is a fraction of a second on an integrated GPU, and
/// drivers are reset after two seconds.
pub const MAX_SUBMISSION_COST: u64 = 1 << 37;

/// The particles of every player of a show.
pub struct Simulation {
    pub(super) kernels: Arc<Kernels>,
    pub(super) show: Arc<Show>,
    /// One for each emitter of each effect, in that order.
    pub pools: Vec<Pool>,
    /// For each effect.
    pub(super) queues: Vec<Queues>,
    pub(super) waiting: Vec<Waiting>,
    /// For each player, its effect's first pool and its own segment in each of those.
    seats: Vec<(usize, usize)>,
    pub(super) counters: Vec<Vec<Counters>>,
    pub(super) clock: u32,
    pub(super) counted_at: u32,
    pub(super) polls: usize,
    pub(super) readings: VecDeque<Reading>,
    tables: (JobTable<TickJob>, JobTable<LinkJob>, JobTable<TrailJob>),
}

/// An intent, and the segment that it is for.
#[derive(Clone, Copy)]
pub(super) struct Ticked<'a> {
    pub intent: &'a Intent,
    pub segment: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Table {
    Ticks,
    Links,
    Trails,
}

/// One dispatch.
pub(super) struct Step {
    pipeline: wgpu::ComputePipeline,
    table: Table,
    dispatch: Dispatch,
    /// Those after the table's.
    groups: [Option<wgpu::BindGroup>; 3],
    /// The operations of the author's code in it. The engine's own kernels count as nothing beside those.
    cost: u64,
}

impl Step {
    /// A step that can write `side` of a pool and read the other. `own` is its last bind group.
    pub fn writing(
        pool: &Pool,
        side: usize,
        pipeline: &wgpu::ComputePipeline,
        (table, dispatch): (Table, Dispatch),
        own: &wgpu::BindGroup,
    ) -> Self {
        let groups = [&pool.reading[1 - side], &pool.writing[side], own].map(|group| Some(group.clone()));
        Self { pipeline: pipeline.clone(), table, dispatch, groups, cost: 0 }
    }
}

impl Simulation {
    pub fn new(kernels: &Arc<Kernels>, show: &Arc<Show>, programs: &Programs) -> Outcome<Self> {
        let mut players = vec![0; show.effects.len()];
        let mut segments = Vec::new();
        for &effect in &show.cast {
            segments.push((effect, players[effect]));
            players[effect] += 1;
        }
        let (mut pools, mut first_pools, mut queues, mut waiting) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (effect, &players) in show.effects.iter().zip(&players) {
            let (own, empty) = Queues::new(kernels, effect, players)?;
            first_pools.push(pools.len());
            for emitter in 0..effect.emitters.len() {
                pools.push(Pool::new(kernels, (effect, emitter), &programs.0[pools.len()], players, &own.buffer)?);
            }
            queues.push(own);
            waiting.push(empty);
        }
        let (gpu, jobs) = (&kernels.gpu, &kernels.jobs);
        Ok(Self {
            kernels: Arc::clone(kernels),
            show: Arc::clone(show),
            pools,
            queues,
            waiting,
            seats: segments.into_iter().map(|(effect, segment)| (first_pools[effect], segment)).collect(),
            counters: show
                .cast
                .iter()
                .map(|&effect| vec![Counters::default(); show.effects[effect].emitters.len()])
                .collect(),
            clock: 0,
            counted_at: 0,
            polls: 0,
            readings: VecDeque::new(),
            tables: (JobTable::new(gpu, jobs), JobTable::new(gpu, jobs), JobTable::new(gpu, jobs)),
        })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.kernels.gpu
    }

    /// The pool and the segment of one emitter of one player.
    pub fn seat(&self, player: usize, emitter: usize) -> (usize, usize) {
        let (first_pool, segment) = self.seats[player];
        (first_pool + emitter, segment)
    }

    /// At most how many slots the next tick handles.
    #[cfg(test)]
    pub fn slots_bound(&self) -> u64 {
        self.pools.iter().flat_map(|pool| &pool.segments).map(|segment| u64::from(segment.bound)).sum()
    }

    /// About the most operations that a tick takes for the particles that are alive now.
    pub fn population_cost(&self) -> u64 {
        let slots = |pool: &Pool| pool.segments.iter().map(|segment| u64::from(segment.bound)).sum::<u64>();
        self.pools.iter().map(|pool| slots(pool) * pool.particle_cost()).sum()
    }

    /// What the births of `plan` add to the cost of that tick, and of each one after it.
    pub fn births_cost(&self, plan: &TickPlan) -> u64 {
        let each = plan.intents.iter().map(|intent| {
            let pool = &self.pools[self.seat(intent.player, intent.emitter).0];
            u64::from(intent.births.count.min(pool.emitter().source.capacity)) * pool.particle_cost()
        });
        each.sum()
    }

    /// Submits the work of `plans`, and does not wait for it.
    pub fn run(&mut self, plans: &[TickPlan], timer: Option<&Timer>) -> Outcome<()> {
        if plans.iter().all(|plan| plan.intents.is_empty()) {
            return Ok(());
        }
        let kernels = Arc::clone(&self.kernels);
        let mut recorder = Recorder::new(&kernels.gpu, timer);
        if self.reserve(plans, &mut recorder.encoder).is_err() {
            // The bounds may only be loose. Exact counts and one tick at a time make them tight.
            recorder.submit();
            self.read_counters()?;
            if let [_, _, ..] = plans {
                return plans.chunks(1).try_for_each(|plan| self.run(plan, timer));
            }
            recorder = Recorder::new(&kernels.gpu, timer);
            if let Err(error) = self.reserve(plans, &mut recorder.encoder) {
                // Other pools may have moved.
                recorder.submit();
                return Err(error);
            }
        }
        let phases: Vec<_> =
            plans.iter().flat_map(|plan| self.phases(plan)).filter(|phase| !phase.is_empty()).collect();
        let gpu = &kernels.gpu;
        let tables = [self.tables.0.upload(gpu), self.tables.1.upload(gpu), self.tables.2.upload(gpu)];
        let mut cost = 0;
        for phases in phases.chunk_by(|_, next| next.len() < OWN_PASS) {
            let mut steps = phases.iter().flatten().peekable();
            while let Some(next) = steps.peek() {
                if cost > 0 && cost + next.cost > MAX_SUBMISSION_COST {
                    std::mem::replace(&mut recorder, Recorder::new(gpu, timer)).submit();
                    cost = 0;
                }
                recorder.compute("simulate", |pass| {
                    while let Some(step) = steps.next_if(|step| cost == 0 || cost + step.cost <= MAX_SUBMISSION_COST) {
                        cost += step.cost;
                        pass.set_pipeline(&step.pipeline);
                        for (at, group) in (1..).zip(&step.groups).filter(|(_, group)| group.is_some()) {
                            pass.set_bind_group(at, group.as_ref(), &[]);
                        }
                        step.dispatch.run(pass, &tables[step.table as usize]);
                    }
                });
            }
        }
        recorder.submit();
        gpu.check()
    }

    /// Grows each pool to the most that `plans` could make it hold.
    fn reserve(&mut self, plans: &[TickPlan], encoder: &mut wgpu::CommandEncoder) -> Outcome<()> {
        let mut segments: Vec<Vec<Segment>> = self.pools.iter().map(|pool| pool.segments.clone()).collect();
        let in_use = |pool: &Pool| (0..pool.segments.len()).map(|segment| pool.blocks_in_use(segment)).collect();
        let mut needed: Vec<Vec<u32>> = self.pools.iter().map(in_use).collect();
        let mut waiting = self.waiting.clone();
        for plan in plans {
            for intent in &plan.intents {
                let ((pool, at), effect) = (self.seat(intent.player, intent.emitter), self.show.cast[intent.player]);
                let (_, children) = self.queues[effect].take(&mut waiting[effect], intent, at);
                let capacity = self.pools[pool].emitter().source.capacity;
                segments[pool][at].allow(intent.births.count.saturating_add(children), intent.commit.reset, capacity);
                needed[pool][at] = needed[pool][at].max(segments[pool][at].groups());
            }
            for intent in &plan.intents {
                let ((pool, at), effect) = (self.seat(intent.player, intent.emitter), self.show.cast[intent.player]);
                let raisers = segments[pool][at].bound * u32::from(self.pools[pool].lanes.channels > 0);
                self.queues[effect].fill(&mut waiting[effect], intent, at, raisers);
            }
        }
        self.pools.iter_mut().zip(&needed).try_for_each(|(pool, needed)| pool.reserve(&self.kernels, needed, encoder))
    }

    /// The steps of one tick, in phases whose steps belong to different pools where they can.
    fn phases(&mut self, plan: &TickPlan) -> [Vec<Step>; 7] {
        let key = |intent: &Intent| {
            let (pool, segment) = self.seat(intent.player, intent.emitter);
            (pool, 1 - self.pools[pool].segments[segment].side, segment)
        };
        let mut order: Vec<_> = plan.intents.iter().map(|intent| (key(intent), intent)).collect();
        order.sort_by_key(|(key, _)| *key);
        let batches = order.chunk_by(|(a, _), (b, _)| (a.0, a.1) == (b.0, b.1)).map(|batch| {
            let ticked: Vec<_> = batch.iter().map(|&((_, _, segment), intent)| Ticked { intent, segment }).collect();
            (batch[0].0.0, batch[0].0.1, ticked)
        });
        let batches: Vec<_> = batches.collect();

        let mut phases: [Vec<Step>; 7] = Default::default();
        let camera = self.tables.0.add_data(&[plan.camera.clip_from_world()]);
        for (pool, side, ticked) in &batches {
            let (ticks, scan) = self.tick_steps(*pool, *side, ticked, camera);
            phases[0].extend(ticks);
            phases[1].push(scan);
        }
        // Every emitter has taken last tick's events before any queue is filled again.
        for (pool, side, ticked) in &batches {
            let (pool, effect) = (&self.pools[*pool], self.show.cast[ticked[0].intent.player]);
            let tools = (&*self.kernels, &*self.show.effects[effect]);
            let events = self.queues[effect].steps(
                tools,
                (pool, *side),
                ticked,
                (&mut self.waiting[effect], &mut self.tables.1),
            );
            phases[2..5].iter_mut().zip(events).for_each(|(phase, step)| phase.extend(step));
            for trail in pool.trails.iter().flatten() {
                let steps = trail.steps(&self.kernels, pool, *side, ticked, &mut self.tables.2);
                phases[5..].iter_mut().zip(steps).for_each(|(phase, step)| phase.push(step));
            }
        }
        phases
    }

    /// The tick, in pieces that each fit a submission, and the scan that move some of a pool's segments to `side`.
    fn tick_steps(&mut self, pool: usize, side: usize, ticked: &[Ticked<'_>], camera: u32) -> (Vec<Step>, Step) {
        let (pool, table) = (&mut self.pools[pool], &mut self.tables.0);
        let capacity = pool.emitter().source.capacity;
        let jobs = ticked.iter().map(|&Ticked { intent, segment }| {
            let effect = self.show.cast[intent.player];
            let (feeds, children) = self.queues[effect].take(&mut self.waiting[effect], intent, segment);
            pool.segments[segment].allow(intent.births.count.saturating_add(children), intent.commit.reset, capacity);
            pool.segments[segment].side = side;
            // How many children may come is known only from counters, which arrive when they will.
            if self.queues[effect].feeds(intent.emitter) {
                pool.segments[segment].most = capacity;
            }
            (TickJob::new(intent, pool, segment, camera, &feeds, table), pool.segments[segment].groups())
        });
        let jobs: Vec<_> = jobs.collect();
        let batch = table.add_jobs(0, jobs);
        let group_cost = pool.particle_cost() * u64::from(BLOCK);
        let piece_groups = (MAX_SUBMISSION_COST / group_cost).clamp(1, u32::MAX.into()) as u32;
        let pieces = (0..batch.end_group).step_by(piece_groups as usize).map(|first_group| {
            let end_group = first_group.saturating_add(piece_groups).min(batch.end_group);
            let dispatch = table.add_batch(Batch { first_group, end_group, ..batch });
            let step = Step::writing(pool, side, &pool.kernel.pipeline, (Table::Ticks, dispatch), &pool.declared);
            Step { cost: group_cost * u64::from(dispatch.groups), ..step }
        });
        let pieces: Vec<_> = pieces.collect();
        let by_job = Dispatch { groups: ticked.len() as u32, ..pieces[0].dispatch };
        let scan = Step {
            pipeline: self.kernels.scan().clone(),
            table: Table::Ticks,
            dispatch: by_job,
            groups: [None, Some(pool.writing[side].clone()), None],
            cost: 0,
        };
        (pieces, scan)
    }
}
