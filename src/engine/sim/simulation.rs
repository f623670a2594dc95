//! Runs tick plans: makes room, lists the dispatches, and submits them.

use std::{collections::VecDeque, sync::Arc};

use super::{
    counters::CounterReading,
    effect_pools::EffectPools,
    events::LinkJob,
    jobs::TickJob,
    kernels::{Kernels, Programs},
    pool::{Pool, Segment},
    trails::TrailJob,
};
use crate::{
    diagnostic::{Diagnostic, Outcome},
    engine::gpu::{BLOCK, Batch, Dispatch, JobTable, Recorder},
    project::Show,
    runtime::{Counters, Intent, TickPlan},
};

/// wgpu puts a barrier before each dispatch that uses what the pass has written, but only one
/// before a new pass. From this many dispatches on, a phase is cheaper in a pass of its own.
const OWN_PASS: usize = 4;

/// The most operations in one submission. That is a fraction of a second on an integrated GPU, and
/// drivers are reset after two seconds.
pub const MAX_SUBMISSION_COST: u64 = 1 << 37;

/// The particles of every player.
pub struct Simulation {
    pub(super) kernels: Arc<Kernels>,
    pub(super) effects: Vec<EffectPools>,
    /// One for each emitter of each effect, in that order.
    pub pools: Vec<Pool>,
    /// `None` where a player has been removed.
    pub(super) players: Vec<Option<PlayerSlot>>,
    pub(super) counters: Vec<Vec<Counters>>,
    pub(super) clock: u32,
    pub(super) counted_at: u32,
    /// How often counters have been requested.
    pub(super) requests: usize,
    pub(super) readings: VecDeque<CounterReading>,
    tick_jobs: JobTable<TickJob>,
    link_jobs: JobTable<LinkJob>,
    trail_jobs: JobTable<TrailJob>,
}

/// Where a player's particles are: in one segment of each of its effect's pools.
#[derive(Clone, Copy)]
pub struct PlayerSlot {
    pub effect: usize,
    pub(super) segment: usize,
    /// How many ticks had run when it was added.
    pub(super) added_at: u32,
}

/// The particles of an effect do not fit the device. None of the ticks that were asked for has been recorded.
pub struct OutOfRoom {
    pub effect: usize,
    pub problem: Diagnostic,
}

/// The dispatches of one tick. Within a phase, they belong to different pools and do not wait for each other.
#[derive(Default)]
pub(super) struct Phases {
    tick: Vec<Step>,
    scan: Vec<Step>,
    pub mark_events: Vec<Step>,
    pub rank_events: Vec<Step>,
    pub gather_events: Vec<Step>,
    pub release_trails: Vec<Step>,
    pub append_trails: Vec<Step>,
}

impl Phases {
    fn in_order(self) -> [Vec<Step>; 7] {
        [
            self.tick,
            self.scan,
            self.mark_events,
            self.rank_events,
            self.gather_events,
            self.release_trails,
            self.append_trails,
        ]
    }
}

/// An intent, and the segment that it is for.
#[derive(Clone, Copy)]
pub(super) struct Ticked<'a> {
    pub intent: &'a Intent,
    pub segment: usize,
}

/// The segments of one pool that one dispatch has ticked, and the side that they are now on.
#[derive(Clone, Copy)]
pub(super) struct TickedBatch<'a> {
    pub kernels: &'a Kernels,
    pub pool: &'a Pool,
    pub side: usize,
    pub ticked: &'a [Ticked<'a>],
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
    /// A simulation without effects or players.
    pub fn empty(kernels: &Arc<Kernels>) -> Self {
        let (gpu, jobs) = (&kernels.gpu, &kernels.jobs);
        Self {
            kernels: Arc::clone(kernels),
            effects: Vec::new(),
            pools: Vec::new(),
            players: Vec::new(),
            counters: Vec::new(),
            clock: 0,
            counted_at: 0,
            requests: 0,
            readings: VecDeque::new(),
            tick_jobs: JobTable::new(gpu, jobs),
            link_jobs: JobTable::new(gpu, jobs),
            trail_jobs: JobTable::new(gpu, jobs),
        }
    }

    /// A simulation with exactly the room that the players of `show` need.
    pub fn new(kernels: &Arc<Kernels>, show: &Show, programs: &Programs) -> Outcome<Self> {
        let (mut simulation, mut players) = (Self::empty(kernels), vec![0; show.effects.len()]);
        for &effect in &show.cast {
            simulation.players.push(Some(PlayerSlot { effect, segment: players[effect], added_at: 0 }));
            simulation.counters.push(vec![Counters::default(); show.effects[effect].emitters.len()]);
            players[effect] += 1;
        }
        for (effect, players) in show.effects.iter().zip(players) {
            let first_pool = simulation.pools.len();
            let ticks = &programs.0[first_pool..][..effect.emitters.len()];
            let (made, pools) = EffectPools::new(kernels, effect, ticks, players, first_pool)?;
            simulation.effects.push(EffectPools { free_segments: Vec::new(), ..made });
            simulation.pools.extend(pools);
        }
        Ok(simulation)
    }

    pub fn slot(&self, player: usize) -> PlayerSlot {
        self.players[player].expect("a player that has been removed neither ticks nor draws")
    }

    /// The pool and the segment of one emitter of one player.
    pub fn seat(&self, player: usize, emitter: usize) -> (usize, usize) {
        let slot = self.slot(player);
        (self.effects[slot.effect].pools.start + emitter, slot.segment)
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

    /// Records the work of `plans`, for a host that can wait. If the pools seem not to fit the device,
    /// that may be only because their bounds are loose, so it then reads the exact counts.
    pub fn run(&mut self, recorder: &mut Recorder<'_>, plans: &[TickPlan]) -> Outcome<()> {
        if self.reserve(plans, recorder.encoder).is_err() {
            self.read_counters_now(recorder)?;
            if let [_, _, ..] = plans {
                return plans.chunks(1).try_for_each(|plan| self.run(recorder, plan));
            }
            self.reserve(plans, recorder.encoder).map_err(|error| error.problem)?;
        }
        self.record_ticks(recorder, plans)
    }

    /// Records the work of `plans`, for which [`Simulation::reserve`] has made room.
    pub fn record_ticks(&mut self, recorder: &mut Recorder<'_>, plans: &[TickPlan]) -> Outcome<()> {
        let phases = plans.iter().flat_map(|plan| self.phases(plan).in_order());
        let phases: Vec<_> = phases.filter(|phase| !phase.is_empty()).collect();
        let tables =
            [self.tick_jobs.upload(recorder), self.link_jobs.upload(recorder), self.trail_jobs.upload(recorder)];
        let mut cost = 0;
        for phases in phases.chunk_by(|_, next| next.len() < OWN_PASS) {
            let mut steps = phases.iter().flatten().peekable();
            while let Some(next) = steps.peek() {
                if cost > 0 && cost + next.cost > MAX_SUBMISSION_COST {
                    recorder.flush()?;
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
        Ok(())
    }

    /// Grows each pool to the most that `plans` could make it hold.
    pub fn reserve(&mut self, plans: &[TickPlan], encoder: &mut wgpu::CommandEncoder) -> Result<(), OutOfRoom> {
        if plans.iter().all(|plan| plan.intents.is_empty()) {
            return Ok(());
        }
        let mut segments: Vec<Vec<Segment>> = self.pools.iter().map(|pool| pool.segments.clone()).collect();
        let in_use = |pool: &Pool| (0..pool.segments.len()).map(|segment| pool.blocks_in_use(segment)).collect();
        let mut needed: Vec<Vec<u32>> = self.pools.iter().map(in_use).collect();
        let mut waiting: Vec<_> = self.effects.iter().map(|effect| effect.waiting.clone()).collect();
        for plan in plans {
            for intent in &plan.intents {
                let ((pool, at), effect) = (self.seat(intent.player, intent.emitter), self.slot(intent.player).effect);
                let (_, children) = self.effects[effect].queues.take(&mut waiting[effect], intent, at);
                let capacity = self.pools[pool].emitter().source.capacity;
                segments[pool][at].allow(intent.births.count.saturating_add(children), intent.commit.reset, capacity);
                needed[pool][at] = needed[pool][at].max(segments[pool][at].groups());
            }
            for intent in &plan.intents {
                let ((pool, at), effect) = (self.seat(intent.player, intent.emitter), self.slot(intent.player).effect);
                let raisers = segments[pool][at].bound * u32::from(self.pools[pool].lanes.channels > 0);
                self.effects[effect].queues.fill(&mut waiting[effect], intent, at, raisers);
            }
        }
        for (effect, own) in self.effects.iter().enumerate() {
            for pool in own.pools.clone() {
                let reserved = self.pools[pool].reserve(&self.kernels, &needed[pool], encoder);
                reserved.map_err(|problem| OutOfRoom { effect, problem })?;
            }
        }
        Ok(())
    }

    fn phases(&mut self, plan: &TickPlan) -> Phases {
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

        let mut phases = Phases::default();
        let camera = self.tick_jobs.add_data(&[plan.camera.clip_from_world()]);
        for (pool, side, ticked) in &batches {
            let (ticks, scan) = self.tick_steps(*pool, *side, ticked, camera);
            phases.tick.extend(ticks);
            phases.scan.push(scan);
        }
        // Every emitter has taken last tick's events before any queue is filled again.
        for (pool, side, ticked) in &batches {
            let effect = self.slot(ticked[0].intent.player).effect;
            let batch = TickedBatch { kernels: &self.kernels, pool: &self.pools[*pool], side: *side, ticked };
            let EffectPools { effect, queues, waiting, .. } = &mut self.effects[effect];
            queues.add_steps(batch, effect, waiting, &mut self.link_jobs, &mut phases);
            for trail in batch.pool.trails.iter().flatten() {
                trail.add_steps(batch, &mut self.trail_jobs, &mut phases);
            }
        }
        phases
    }

    /// The tick, in pieces that each fit a submission, and the scan that move some of a pool's segments to `side`.
    fn tick_steps(&mut self, pool: usize, side: usize, ticked: &[Ticked<'_>], camera: u32) -> (Vec<Step>, Step) {
        let effect = self.slot(ticked[0].intent.player).effect;
        let EffectPools { queues, waiting, .. } = &mut self.effects[effect];
        let (pool, table) = (&mut self.pools[pool], &mut self.tick_jobs);
        let capacity = pool.emitter().source.capacity;
        let jobs = ticked.iter().map(|&Ticked { intent, segment }| {
            let (feeds, children) = queues.take(waiting, intent, segment);
            pool.segments[segment].allow(intent.births.count.saturating_add(children), intent.commit.reset, capacity);
            pool.segments[segment].side = side;
            // How many children may come is known only from counters, which arrive when they will.
            if queues.feeds(intent.emitter) {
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
