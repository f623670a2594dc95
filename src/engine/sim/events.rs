//! The GPU event queues, which carry the events that a parent emitter raises in one tick to its sub-emitter, which
//! spawns from them in the next. `shaders/engine/sim/events.wgsl` describes their layout.
//!
//! A *link* is one entry of an emitter's `events`: it connects a channel of the parent to a sub-emitter. Each player
//! has one queue for each link.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec4};

use super::{
    kernels::Kernels,
    layout::{CELL_BYTES, EventFeed, FieldAccessor, affine_rows},
    pool::Pool,
    steps::{JobKind, Phases, SegmentIntent, TickBatch},
};
use crate::{
    effect::{
        cook::CookedEffect,
        diagnostic::Result,
        source::{Event, Overflow},
    },
    engine::{
        gpu::{BLOCK_SIZE, Dispatch, JobTable},
        runtime::Intent,
    },
};

const HEADER_CELLS: u64 = 2;
pub(super) const EVENT_CELLS: u64 = 3;

/// The inputs of the event kernels for one link of one player. The layout matches `LinkJob` in `events.wgsl`. Offsets
/// are counted in cells.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct LinkJob {
    index_offset: u32,
    records_offset: u32,
    lane_count: u32,
    event_lane: u32,
    /// The offset of the index of the particles that raised the event, or 0 if no particle can raise it.
    event_index_offset: u32,
    channel: u32,
    recursion_depth: u32,
    /// The offsets of the queue's header and of its first event.
    header: u32,
    events: u32,
    capacity: u32,
    keeps_newest: u32,
    resets: u32,
    /// Is 1 if the sub-emitter has not consumed the queue's current events, which then count as dropped.
    overwrites: u32,
    /// The offset in the job data, and the number, of the events that the host has sent.
    host_events: u32,
    host_count: u32,
    /// The offset of the `FieldAccessor` for the parent's velocity, which is followed by the one for its colour.
    accessors: u32,
    /// The offset of the matrix from the parent's simulation space to the sub-emitter's.
    child_from_parent: u32,
}

/// One entry of an emitter's `events`.
pub(super) struct Link {
    pub parent: usize,
    /// The index of the entry in the parent's `events`.
    event_index: usize,
    event: Event,
    capacity: u32,
    /// The offset, in events, of this link's queue within one player's event storage.
    first_event: u64,
}

/// For each queue of one effect, an upper bound on the events that wait in it. This is kept apart from [`EventQueues`]
/// so that a dry run on a copy can tell how large the pools may grow.
#[derive(Clone)]
pub(super) struct QueueBounds(Vec<u32>);

impl QueueBounds {
    pub fn clear(&mut self) {
        self.0.fill(0);
    }

    /// Takes over the bounds of the same effect's queues for fewer players.
    pub fn migrate_from(&mut self, smaller: &Self) {
        self.0[..smaller.0.len()].copy_from_slice(&smaller.0);
    }
}

/// A queue that must be written after a tick.
pub(super) struct QueueWrite {
    link_index: usize,
    /// Whether the write replaces events that the sub-emitter has not consumed.
    overwrites: bool,
}

/// The location of one queue's contents in the buffer.
pub(super) struct QueueBytes {
    pub header: Range<u64>,
    pub events: Range<u64>,
}

/// A job, with the workgroups that cover the parent's slots and those that cover the queue's events.
struct SizedJob {
    job: LinkJob,
    slot_groups: u32,
    event_groups: u32,
}

/// The event queues of all players of one effect. The buffer holds all the headers first, and then all the events.
pub(super) struct EventQueues {
    pub buffer: wgpu::Buffer,
    pub links: Vec<Link>,
    players: usize,
    events_per_player: u64,
    group: Option<wgpu::BindGroup>,
}

impl EventQueues {
    pub fn new(kernels: &Kernels, effect: &CookedEffect, players: usize) -> Result<(Self, QueueBounds)> {
        let (mut links, mut events_per_player) = (Vec::new(), 0);
        for (parent, emitter) in effect.emitters.iter().enumerate() {
            for (event_index, event) in emitter.source.events.iter().enumerate() {
                let capacity = emitter.source.channels[event.channel].capacity;
                links.push(Link {
                    parent,
                    event_index,
                    event: event.clone(),
                    capacity,
                    first_event: events_per_player,
                });
                events_per_player += u64::from(capacity);
            }
        }
        let gpu = &kernels.gpu;
        let bytes = players as u64 * (links.len() as u64 * HEADER_CELLS + events_per_player * EVENT_CELLS) * CELL_BYTES;
        gpu.check_fits(bytes, || format!("the events of `{}`", effect.name), "lower the channels' `capacity`")?;
        let buffer = gpu.catch_errors(|| gpu.storage_buffer("event queues", bytes))?;
        let group = (!links.is_empty()).then(|| gpu.bind_buffers(&kernels.events().layout, &[&buffer]));
        let queue_bounds = QueueBounds(vec![0; players * links.len()]);
        Ok((Self { buffer, links, players, events_per_player, group }, queue_bounds))
    }

    /// Takes over the contents of the same effect's queues for fewer players.
    pub fn migrate_from(&self, smaller: &Self, encoder: &mut wgpu::CommandEncoder) {
        if self.links.is_empty() {
            return;
        }
        let headers = smaller.header_bytes().end;
        let events = smaller.players as u64 * self.events_per_player * EVENT_CELLS * CELL_BYTES;
        encoder.copy_buffer_to_buffer(&smaller.buffer, 0, &self.buffer, 0, headers);
        encoder.copy_buffer_to_buffer(&smaller.buffer, headers, &self.buffer, self.header_bytes().end, events);
    }

    /// Empties one player's queues.
    pub fn clear_segment(&self, queue_bounds: &mut QueueBounds, segment: usize, encoder: &mut wgpu::CommandEncoder) {
        let queues = self.queue_index(segment, 0)..self.queue_index(segment + 1, 0);
        if !queues.is_empty() {
            let bytes = queues.len() as u64 * HEADER_CELLS * CELL_BYTES;
            encoder.clear_buffer(&self.buffer, u64::from(self.header_offset(queues.start)) * CELL_BYTES, Some(bytes));
            queue_bounds.0[queues].fill(0);
        }
    }

    /// Returns whether `emitter` is the sub-emitter of any link.
    pub fn has_sub_emitter(&self, emitter: usize) -> bool {
        self.links.iter().any(|link| link.event.sub_emitter == emitter)
    }

    /// Returns the index of one player's queue for one link, among all the effect's queues.
    pub fn queue_index(&self, segment: usize, link: usize) -> usize {
        segment * self.links.len() + link
    }

    /// Returns the offset, in cells, of a queue's header.
    fn header_offset(&self, queue: usize) -> u32 {
        (queue as u64 * HEADER_CELLS) as u32
    }

    /// Returns the offset, in cells, of a queue's first event.
    fn events_offset(&self, segment: usize, link: usize) -> u32 {
        let before = segment as u64 * self.events_per_player + self.links[link].first_event;
        self.header_offset(self.queue_index(self.players, 0)) + (before * EVENT_CELLS) as u32
    }

    /// Returns the byte range that holds the headers of all queues.
    pub fn header_bytes(&self) -> Range<u64> {
        0..u64::from(self.header_offset(self.queue_index(self.players, 0))) * CELL_BYTES
    }

    /// Returns the byte ranges of the first cell of a queue's header, and of as many events as may be waiting in it.
    pub fn queue_bytes(&self, queue_bounds: &QueueBounds, segment: usize, link: usize) -> QueueBytes {
        let queue = self.queue_index(segment, link);
        let (header, events) = (
            u64::from(self.header_offset(queue)) * CELL_BYTES,
            u64::from(self.events_offset(segment, link)) * CELL_BYTES,
        );
        QueueBytes {
            header: header..header + CELL_BYTES,
            events: events..events + u64::from(queue_bounds.0[queue]) * EVENT_CELLS * CELL_BYTES,
        }
    }

    /// Marks the queues that feed an intent's emitter as consumed. Returns their descriptions for the tick kernel, and
    /// an upper bound on the children that they spawn. A reset discards the events.
    pub fn take(&self, queue_bounds: &mut QueueBounds, intent: &Intent, segment: usize) -> (Vec<EventFeed>, u32) {
        let (mut feeds, mut max_children) = (Vec::new(), 0_u32);
        for (link_index, link) in
            self.links.iter().enumerate().filter(|(_, link)| link.event.sub_emitter == intent.emitter)
        {
            let queue = self.queue_index(segment, link_index);
            let max_events = std::mem::take(&mut queue_bounds.0[queue]);
            if max_events > 0 && !intent.commit.reset {
                feeds.push(EventFeed {
                    header_offset: self.header_offset(queue),
                    events_offset: self.events_offset(segment, link_index),
                    fan_out: link.event.fan_out,
                    padding: 0,
                });
                max_children = max_children.saturating_add(max_events * link.event.fan_out);
            }
        }
        (feeds, max_children)
    }

    /// Updates the bounds of the queues that an intent's emitter fills, given that at most `max_raising` of its
    /// particles raise events. Returns the queues that must be written.
    pub fn fill(
        &self,
        queue_bounds: &mut QueueBounds,
        intent: &Intent,
        segment: usize,
        max_raising: u32,
    ) -> Vec<QueueWrite> {
        let outgoing = self.links.iter().enumerate().filter(|(_, link)| link.parent == intent.emitter);
        let written = outgoing.filter_map(|(link_index, link)| {
            let host = intent.events.iter().filter(|(channel, _)| *channel == link.event.channel).count() as u32;
            let max_events = max_raising.saturating_add(host).min(link.capacity);
            let unread = std::mem::replace(&mut queue_bounds.0[self.queue_index(segment, link_index)], max_events) > 0;
            (max_events > 0 || unread || intent.commit.reset)
                .then_some(QueueWrite { link_index, overwrites: unread && !intent.commit.reset })
        });
        written.collect()
    }

    /// Adds the dispatches that collect the events of a batch. If particles can raise events, two dispatches build the
    /// index of those that did. The last one copies the events into the queues.
    pub fn add_steps(
        &self,
        batch: TickBatch<'_>,
        effect: &CookedEffect,
        queue_bounds: &mut QueueBounds,
        table: &mut JobTable<LinkJob>,
        phases: &mut Phases,
    ) {
        let TickBatch { kernels, pool, intents, .. } = batch;
        let can_raise = pool.lanes.channels > 0;
        let mut jobs = Vec::new();
        for target in intents {
            let segment = &pool.segments[target.segment];
            let max_raising = segment.alive_bound * u32::from(can_raise);
            for QueueWrite { link_index, overwrites } in
                self.fill(queue_bounds, target.intent, target.segment, max_raising)
            {
                let max_events = queue_bounds.0[self.queue_index(target.segment, link_index)];
                jobs.push(SizedJob {
                    job: LinkJob { overwrites: overwrites.into(), ..self.job(effect, pool, target, link_index, table) },
                    slot_groups: segment.workgroup_count(),
                    event_groups: max_events.div_ceil(BLOCK_SIZE).max(1),
                });
            }
        }
        let Some(group) = self.group.as_ref().filter(|_| !jobs.is_empty()) else { return };
        let pipelines = kernels.events();
        let by_slot = table.add_jobs(0, jobs.iter().map(|sized| (sized.job, sized.slot_groups)));
        let by_event = table.add_jobs(0, jobs.iter().map(|sized| (sized.job, sized.event_groups)));
        let by_slot = table.add_batch(by_slot);
        let by_event = table.add_batch(by_event);
        let by_link = Dispatch { workgroups: jobs.len() as u32, ..by_slot };
        if can_raise {
            phases.mark_events.push(batch.writing_step(&pipelines.mark, JobKind::Link, by_slot, group));
            phases.rank_events.push(batch.writing_step(&pipelines.rank, JobKind::Link, by_link, group));
        }
        phases.gather_events.push(batch.reading_step(&pipelines.gather, JobKind::Link, by_event, group));
    }

    /// Builds the job for one link of one player, and adds its variable-length inputs to `table`.
    fn job(
        &self,
        effect: &CookedEffect,
        pool: &Pool,
        &SegmentIntent { intent, segment, .. }: &SegmentIntent<'_>,
        link_index: usize,
        table: &mut JobTable<LinkJob>,
    ) -> LinkJob {
        let Link { event_index, event, capacity, .. } = &self.links[link_index];
        let parent = pool.emitter();
        let host: Vec<Vec4> =
            intent.events.iter().filter(|(channel, _)| *channel == event.channel).map(|(_, cause)| *cause).collect();
        let [world_from_parent, world_from_child] =
            [parent, &effect.emitters[event.sub_emitter]].map(|emitter| emitter.world_from_emitter(&intent.poses[1]));
        let parent_segment = &pool.segments[segment];
        LinkJob {
            index_offset: parent_segment.index_offset,
            records_offset: parent_segment.records_offset,
            lane_count: pool.lanes.total,
            event_lane: pool.lanes.event,
            event_index_offset: if pool.lanes.channels > 0 {
                parent_segment.event_index_offset(*event_index)
            } else {
                0
            },
            channel: event.channel as u32,
            recursion_depth: event.recursion_depth,
            header: self.header_offset(self.queue_index(segment, link_index)),
            events: self.events_offset(segment, link_index),
            capacity: *capacity,
            keeps_newest: (parent.source.channels[event.channel].overflow == Overflow::DropOldest).into(),
            resets: intent.commit.reset.into(),
            overwrites: 0,
            host_events: table.add_data(&host),
            host_count: host.len() as u32,
            accessors: table
                .add_data(&["velocity", "color"].map(|name| FieldAccessor::from(parent.program.layout.core(name)))),
            child_from_parent: table.add_data(&affine_rows(if world_from_parent == world_from_child {
                Affine3A::IDENTITY
            } else {
                world_from_child.inverse() * world_from_parent
            })),
        }
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(LinkJob, "engine/sim/events.wgsl", "LinkJob",
        index_offset records_offset lane_count event_lane event_index_offset channel recursion_depth header events capacity keeps_newest resets
        overwrites host_events host_count accessors child_from_parent);
}
