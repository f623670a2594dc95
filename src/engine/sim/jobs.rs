//! Turns an intent into the numbers that the kernels read.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec4};

use super::pool::{Pool, Segment};
use crate::{
    cook::{Column, Interface, ValueType},
    engine::gpu::JobTable,
    runtime::Intent,
    source::{Space, Transform},
};

/// The twin of `TickJob` in `job.wgsl`. Places in a pool or in the job data count 16-byte cells.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct TickJob {
    /// Which of the pool's players it is.
    segment: u32,
    /// Where its index of the living starts, and where its records do.
    start: u32,
    records: u32,
    lanes: u32,
    capacity: u32,
    resets: u32,
    is_local: u32,
    /// These five are those of `runtime::Births`.
    spawn_count: u32,
    steady_count: u32,
    first_moment: f32,
    moment_step: f32,
    first_id: u32,
    id_step: u32,
    delta: f32,
    phase_tick: u32,
    seed: u32,
    play_cycle: u32,
    /// A cell for each parameter.
    parameters: u32,
    /// The player's position, rotation and scale when the tick starts, and again when it ends.
    travel: u32,
    /// The camera's matrix.
    camera: u32,
    /// A cell for each queue that children are spawned from.
    feeds: u32,
    feed_count: u32,
    /// The lanes from this one to `event_lane` hold trail rows.
    trail_lane: u32,
    /// If there are `channels`, this lane holds what was raised, and one for each channel follows.
    event_lane: u32,
    channels: u32,
    /// Always 2, which the compiler must not know; see `check_loops`.
    probe_turns: u32,
    /// The tick of the one clock.
    clock: u32,
    /// The first cell of a `runtime::Script`, or 0.
    script: u32,
    only_spawns: u32,
}

impl TickJob {
    /// `camera` is the cell of the tick's camera matrix.
    pub fn new(
        intent: &Intent,
        pool: &Pool,
        segment: usize,
        camera: u32,
        feeds: &[[u32; 4]],
        table: &mut JobTable<Self>,
    ) -> Self {
        let emitter = pool.emitter();
        let needs_pose = emitter.program.imports("emberscope::player")
            || emitter.program.uses(Interface::SceneDepth)
            || !emitter.source.force_fields.is_empty();
        let Segment { start, records, .. } = pool.segments[segment];
        Self {
            segment: segment as u32,
            start,
            records,
            lanes: pool.lanes.total,
            capacity: emitter.source.capacity,
            resets: intent.commit.reset.into(),
            is_local: (emitter.source.space == Space::Local).into(),
            spawn_count: intent.births.count,
            steady_count: intent.births.steady,
            first_moment: intent.births.first_moment,
            moment_step: intent.births.moment_step,
            first_id: intent.commit.first_particle_id,
            id_step: intent.id_step,
            delta: intent.delta,
            phase_tick: intent.commit.phase_tick,
            seed: intent.seed,
            play_cycle: intent.commit.play_cycle,
            parameters: table.add_data(&intent.parameters),
            travel: if needs_pose { table.add_data(&travel_cells(intent.travel)) } else { 0 },
            camera,
            feeds: table.add_data(feeds),
            feed_count: feeds.len() as u32,
            trail_lane: pool.lanes.trail,
            event_lane: pool.lanes.event,
            channels: pool.lanes.channels,
            probe_turns: 2,
            clock: intent.commit.tick,
            script: intent.script.as_ref().map_or(0, |script| table.add_data(&script.births)),
            only_spawns: intent.script.as_ref().is_some_and(|script| script.only_spawns).into(),
        }
    }
}

fn travel_cells([mut start, end]: [Transform; 2]) -> [[Vec4; 3]; 2] {
    // A quaternion and its negative are the same rotation; blend the pair that takes the short way.
    if start.rotation.dot(end.rotation) < 0.0 {
        start.rotation = -start.rotation;
    }
    [start, end].map(|pose| [pose.position.extend(0.0), pose.rotation.into(), pose.scale.extend(0.0)])
}

/// The three rows of an affine matrix.
pub fn affine_rows(matrix: Affine3A) -> [[f32; 4]; 3] {
    [0, 1, 2].map(|row| Mat4::from(matrix).row(row).to_array())
}

/// The twin of `Source` in `record.wgsl`: where a kernel finds one field.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Source {
    lane: u32,
    component: u32,
    scalar: u32,
    width: u32,
    initial: [f32; 4],
}

impl From<&Column> for Source {
    fn from(column: &Column) -> Self {
        Self {
            lane: column.word.map_or(u32::MAX, |word| word as u32 / 4),
            component: column.word.unwrap_or(0) as u32 % 4,
            scalar: match column.ty {
                ValueType::I32 => 1,
                ValueType::U32 => 2,
                _ => 0,
            },
            width: column.ty.width() as u32,
            initial: column.initial.map(|word| column.ty.number(word) as f32),
        }
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::twin::assert_twins!(TickJob, "engine/sim/job.wgsl", "TickJob",
        segment start records lanes capacity resets is_local spawn_count steady_count first_moment moment_step
        first_id id_step delta phase_tick seed play_cycle parameters travel camera feeds feed_count trail_lane
        event_lane channels probe_turns clock script only_spawns);
    crate::engine::gpu::twin::assert_twins!(Source, "engine/sim/record.wgsl", "Source",
        lane component scalar width initial);
}
