//! The queues that carry events from a parent's tick to its sub-emitter's next.
//! `shaders/engine/sim/events.wgsl` gives their layout.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec4};

use super::{
    jobs::{Source, affine_rows},
    kernels::Kernels,
    pool::{CELL, Pool},
    simulation::{Phases, Step, Table, Ticked, TickedBatch},
};
use crate::{
    cook::CookedEffect,
    diagnostic::Outcome,
    engine::gpu::{BLOCK, Dispatch, JobTable},
    runtime::Intent,
    source::{Event, Overflow},
};

const HEADER_CELLS: u64 = 2;
pub(super) const EVENT_CELLS: u64 = 3;

/// The twin of `LinkJob` in `events.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct LinkJob {
    start: u32,
    records: u32,
    lanes: u32,
    event_lane: u32,
    /// Where the index of the particles that raised it starts; 0 if none can.
    raisers: u32,
    channel: u32,
    recursion_depth: u32,
    /// The cells of the queue's header and of its first event.
    header: u32,
    events: u32,
    capacity: u32,
    keeps_newest: u32,
    resets: u32,
    /// The sub-emitter has not taken what the queue holds.
    overwrites: u32,
    host_events: u32,
    host_count: u32,
    /// The `Source` of the parent's velocity, then that of its colour.
    sources: u32,
    child_from_parent: u32,
}

/// One of an emitter's `events`.
pub(super) struct Link {
    pub parent: usize,
    /// Its index among the parent's events.
    number: usize,
    event: Event,
    capacity: u32,
    /// Its place among one player's events.
    first_event: u64,
}

/// What the CPU knows of the queues of one effect: for each player and link, at most how many
/// events wait. Planning a copy tells how large pools may grow.
#[derive(Clone)]
pub(super) struct Waiting(Vec<u32>);

impl Waiting {
    pub fn clear(&mut self) {
        self.0.fill(0);
    }

    /// Continues from the same effect's queues for fewer players.
    pub fn take_over(&mut self, smaller: &Self) {
        self.0[..smaller.0.len()].copy_from_slice(&smaller.0);
    }
}

/// The queues of all players of one effect: first every header, then every event.
pub(super) struct Queues {
    pub buffer: wgpu::Buffer,
    pub links: Vec<Link>,
    players: usize,
    events_each: u64,
    group: Option<wgpu::BindGroup>,
}

impl Queues {
    pub fn new(kernels: &Kernels, effect: &CookedEffect, players: usize) -> Outcome<(Self, Waiting)> {
        let (mut links, mut events_each) = (Vec::new(), 0);
        for (parent, emitter) in effect.emitters.iter().enumerate() {
            for (number, event) in emitter.source.events.iter().enumerate() {
                let capacity = emitter.source.channels[event.channel].capacity;
                links.push(Link { parent, number, event: event.clone(), capacity, first_event: events_each });
                events_each += u64::from(capacity);
            }
        }
        let gpu = &kernels.gpu;
        let bytes = players as u64 * (links.len() as u64 * HEADER_CELLS + events_each * EVENT_CELLS) * CELL;
        gpu.check_fits(bytes, || format!("the events of `{}`", effect.name), "lower the channels' `capacity`")?;
        let buffer = gpu.attempt(|| gpu.storage("event queues", bytes))?;
        let group = (!links.is_empty()).then(|| gpu.bind_buffers(&kernels.events().layout, &[&buffer]));
        let waiting = Waiting(vec![0; players * links.len()]);
        Ok((Self { buffer, links, players, events_each, group }, waiting))
    }

    /// Continues from the same effect's queues for fewer players.
    pub fn take_over(&self, smaller: &Self, encoder: &mut wgpu::CommandEncoder) {
        if self.links.is_empty() {
            return;
        }
        let (headers, events) =
            (smaller.header_bytes().end, smaller.players as u64 * self.events_each * EVENT_CELLS * CELL);
        encoder.copy_buffer_to_buffer(&smaller.buffer, 0, &self.buffer, 0, headers);
        encoder.copy_buffer_to_buffer(&smaller.buffer, headers, &self.buffer, self.header_bytes().end, events);
    }

    /// Empties one player's queues.
    pub fn clear_segment(&self, waiting: &mut Waiting, segment: usize, encoder: &mut wgpu::CommandEncoder) {
        let queues = self.queue(segment, 0)..self.queue(segment + 1, 0);
        if !queues.is_empty() {
            let bytes = queues.len() as u64 * HEADER_CELLS * CELL;
            encoder.clear_buffer(&self.buffer, u64::from(self.header(queues.start)) * CELL, Some(bytes));
            waiting.0[queues].fill(0);
        }
    }

    /// Whether an emitter is the sub-emitter of any event.
    pub fn feeds(&self, emitter: usize) -> bool {
        self.links.iter().any(|link| link.event.sub_emitter == emitter)
    }

    /// The number of a queue among all.
    pub fn queue(&self, segment: usize, link: usize) -> usize {
        segment * self.links.len() + link
    }

    fn header(&self, queue: usize) -> u32 {
        (queue as u64 * HEADER_CELLS) as u32
    }

    fn events(&self, segment: usize, link: usize) -> u32 {
        let before = segment as u64 * self.events_each + self.links[link].first_event;
        self.header(self.queue(self.players, 0)) + (before * EVENT_CELLS) as u32
    }

    pub fn header_bytes(&self) -> Range<u64> {
        0..u64::from(self.header(self.queue(self.players, 0))) * CELL
    }

    /// The bytes of a queue's header, and of as many events as can wait in it.
    pub fn queue_bytes(&self, waiting: &Waiting, segment: usize, link: usize) -> [Range<u64>; 2] {
        let queue = self.queue(segment, link);
        let (header, events) = (u64::from(self.header(queue)) * CELL, u64::from(self.events(segment, link)) * CELL);
        [header..header + CELL, events..events + u64::from(waiting.0[queue]) * EVENT_CELLS * CELL]
    }

    /// Empties the queues that feed an intent's emitter. Gives the cell that describes each to the
    /// tick, and at most how many children they ask for. A reset throws the events away.
    pub fn take(&self, waiting: &mut Waiting, intent: &Intent, segment: usize) -> (Vec<[u32; 4]>, u32) {
        let (mut feeds, mut children) = (Vec::new(), 0_u32);
        for (at, link) in self.links.iter().enumerate().filter(|(_, link)| link.event.sub_emitter == intent.emitter) {
            let queue = self.queue(segment, at);
            let most = std::mem::take(&mut waiting.0[queue]);
            if most > 0 && !intent.commit.reset {
                feeds.push([self.header(queue), self.events(segment, at), link.event.fan_out, 0]);
                children = children.saturating_add(most * link.event.fan_out);
            }
        }
        (feeds, children)
    }

    /// Notes what an intent's emitter may raise, given how many of its particles can.
    /// Gives each link whose queue must be written, and whether that overwrites unread events.
    pub fn fill(&self, waiting: &mut Waiting, intent: &Intent, segment: usize, raisers: u32) -> Vec<(usize, bool)> {
        let own = self.links.iter().enumerate().filter(|(_, link)| link.parent == intent.emitter);
        let written = own.filter_map(|(at, link)| {
            let host = intent.events.iter().filter(|(channel, _)| *channel == link.event.channel).count() as u32;
            let most = raisers.saturating_add(host).min(link.capacity);
            let unread = std::mem::replace(&mut waiting.0[self.queue(segment, at)], most) > 0;
            (most > 0 || unread || intent.commit.reset).then_some((at, unread && !intent.commit.reset))
        });
        written.collect()
    }

    /// Adds the steps that gather the events of a batch: the two that index
    /// the particles that raised them, if any can, and the one that copies.
    pub fn add_steps(
        &self,
        batch: TickedBatch<'_>,
        effect: &CookedEffect,
        waiting: &mut Waiting,
        table: &mut JobTable<LinkJob>,
        phases: &mut Phases,
    ) {
        let TickedBatch { kernels, pool, side, ticked } = batch;
        let can_raise = pool.lanes.channels > 0;
        let mut jobs = Vec::new();
        for ticked in ticked {
            let own = &pool.segments[ticked.segment];
            for (link, overwrites) in
                self.fill(waiting, ticked.intent, ticked.segment, own.bound * u32::from(can_raise))
            {
                let most = waiting.0[self.queue(ticked.segment, link)];
                let job = LinkJob { overwrites: overwrites.into(), ..self.job(effect, pool, ticked, link, table) };
                jobs.push((job, own.groups(), most.div_ceil(BLOCK).max(1)));
            }
        }
        let Some(group) = self.group.as_ref().filter(|_| !jobs.is_empty()) else { return };
        let [mark, rank, gather] = &kernels.events().pipelines;
        let by_slot = table.add_jobs(0, jobs.iter().map(|&(job, groups, _)| (job, groups)));
        let by_event = table.add_jobs(0, jobs.iter().map(|&(job, _, groups)| (job, groups)));
        let (by_slot, by_event) = (table.add_batch(by_slot), table.add_batch(by_event));
        let by_link = Dispatch { groups: jobs.len() as u32, ..by_slot };
        if can_raise {
            phases.mark_events.push(Step::writing(pool, side, mark, (Table::Links, by_slot), group));
            phases.rank_events.push(Step::writing(pool, side, rank, (Table::Links, by_link), group));
        }
        // This one only reads the side that holds the particles.
        phases.gather_events.push(Step::writing(pool, 1 - side, gather, (Table::Links, by_event), group));
    }

    fn job(
        &self,
        effect: &CookedEffect,
        pool: &Pool,
        &Ticked { intent, segment }: &Ticked<'_>,
        at: usize,
        table: &mut JobTable<LinkJob>,
    ) -> LinkJob {
        let (Link { number, event, capacity, .. }, parent) = (&self.links[at], pool.emitter());
        let host: Vec<Vec4> =
            intent.events.iter().filter(|(channel, _)| *channel == event.channel).map(|(_, cause)| *cause).collect();
        let [from, to] =
            [parent, &effect.emitters[event.sub_emitter]].map(|emitter| emitter.world_from_emitter(&intent.travel[1]));
        let own = &pool.segments[segment];
        LinkJob {
            start: own.start,
            records: own.records,
            lanes: pool.lanes.total,
            event_lane: pool.lanes.event,
            raisers: if pool.lanes.channels > 0 { own.raisers(*number) } else { 0 },
            channel: event.channel as u32,
            recursion_depth: event.recursion_depth,
            header: self.header(self.queue(segment, at)),
            events: self.events(segment, at),
            capacity: *capacity,
            keeps_newest: (parent.source.channels[event.channel].overflow == Overflow::DropOldest).into(),
            resets: intent.commit.reset.into(),
            overwrites: 0,
            host_events: table.add_data(&host),
            host_count: host.len() as u32,
            sources: table.add_data(&["velocity", "color"].map(|name| Source::from(parent.program.record.core(name)))),
            child_from_parent: table.add_data(&affine_rows(if from == to {
                Affine3A::IDENTITY
            } else {
                to.inverse() * from
            })),
        }
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::twin::assert_twins!(LinkJob, "engine/sim/events.wgsl", "LinkJob",
        start records lanes event_lane raisers channel recursion_depth header events capacity keeps_newest resets
        overwrites host_events host_count sources child_from_parent);
}
