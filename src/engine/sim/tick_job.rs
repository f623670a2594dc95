//! Packs an intent into a `TickJob`, the GPU struct from which the tick and scan kernels read their inputs.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;

use super::{
    bodies::BodyInputs,
    layout::{EventFeed, FieldAccessor},
    pool::Pool,
};
use crate::{
    effect::source::{Space, Transform},
    engine::{
        gpu::JobTable,
        runtime::{ForceFrame, HookTime, Intent, ScriptedBirth},
    },
};

/// The inputs of one tick of one emitter of one player. The layout matches `TickJob` in `job.wgsl`. Offsets into a pool
/// or into the job data are counted in 16-byte cells.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct TickJob {
    /// The index of the player's segment in the pool.
    segment: u32,
    /// The offsets in the pool of the segment's index of live particles, and of its particle records.
    index_offset: u32,
    records_offset: u32,
    lane_count: u32,
    capacity: u32,
    resets: u32,
    is_local: u32,
    /// The fields from here to `subtick_step` are copied from `runtime::Births`.
    spawn_count: u32,
    rate_spawn_count: u32,
    first_subtick: f32,
    subtick_step: f32,
    first_id: u32,
    id_step: u32,
    delta: f32,
    phase_tick: u32,
    seed: u32,
    play_cycle: u32,
    /// The offset of the parameter values in the job data, one cell for each.
    parameters: u32,
    /// The offset of the player's position, rotation and scale at evenly spaced moments from the start of the tick to
    /// its end. It is 0 if the emitter does not read them.
    poses: u32,
    /// The offset of the camera's view-projection matrix.
    camera: u32,
    /// The offsets of the scene's colliders and of the player's surface, if the program reads them.
    colliders: u32,
    surface: u32,
    /// The offset of the `EventFeed`s, one for each event queue that this emitter spawns children from.
    feeds: u32,
    feed_count: u32,
    /// The offset of the `runtime::ForceFrame`, if the program uses the library's forces.
    force_frame: u32,
    /// The particles' ribbon lane, or 0 if they have none, and the piece of ribbon that the newborn belong to.
    ribbon_lane: u32,
    ribbon_piece: u32,
    /// The offset of the `FieldAccessor` of a ribbon's position, which is followed by a cell with the factor for its
    /// lengths. It is 0 unless a ribbon's texture tiles by length.
    ribbon_measure: u32,
    /// The lanes from this one up to `event_lane` belong to ribbons and trails, and are carried from tick to tick.
    strip_lane: u32,
    /// If `channels` is not 0, this lane holds the mask of raised events and the particle's generation. It is followed
    /// by one lane for each channel, which holds the event's position and strength.
    event_lane: u32,
    channels: u32,
    /// The length of a test loop. It is always 2, but the shader compiler must not know that; see `check_loops` in
    /// `tick.wgsl`.
    probe_iterations: u32,
    /// The tick number on the clock that all players share.
    global_tick: u32,
    /// The offset of the births of a `runtime::SpawnScript`, or 0 if there is none.
    script: u32,
    only_spawns: u32,
    /// The offset of the two cells of the tick's `HookTime`, which are followed by those of each scripted birth. It is 0
    /// if the program does not read the time.
    times: u32,
    /// The index and the number of the jobs of a leap's later ticks. They have no workgroups of their own.
    later_jobs: u32,
    later_job_count: u32,
    /// The sum of `spawn_count` over this job and its later jobs.
    total_spawn_count: u32,
    /// Is 1 if the job has a single workgroup, and no scan kernel runs after it.
    pub finishes_itself: u32,
}

/// The offsets in the job data of what all jobs of one step share.
pub(super) struct StepInputs {
    /// The camera's matrix.
    pub camera: u32,
    pub bodies: BodyInputs,
}

impl TickJob {
    /// Builds the job and adds its variable-length inputs to `table`.
    pub fn new(
        intent: &Intent,
        pool: &Pool,
        segment: usize,
        shared: &StepInputs,
        feeds: &[EventFeed],
        table: &mut JobTable<Self>,
    ) -> Self {
        let emitter = pool.emitter();
        Self {
            segment: segment as u32,
            index_offset: pool.segments[segment].index_offset,
            records_offset: pool.segments[segment].records_offset,
            lane_count: pool.lanes.total,
            capacity: emitter.source.capacity,
            resets: intent.commit.reset.into(),
            is_local: (emitter.source.space == Space::Local).into(),
            spawn_count: intent.births.count,
            rate_spawn_count: intent.births.from_rate,
            first_subtick: intent.births.first_subtick,
            subtick_step: intent.births.subtick_step,
            first_id: intent.commit.first_particle_id,
            id_step: intent.id_step,
            delta: intent.delta,
            phase_tick: intent.commit.phase_tick,
            seed: intent.seed,
            play_cycle: intent.commit.play_cycle,
            parameters: table.add_data(&intent.parameters),
            poses: if emitter.reads_player_pose() { table.add_data(&pose_cells(&intent.path())) } else { 0 },
            camera: shared.camera,
            colliders: shared.bodies.colliders.unwrap_or(0),
            surface: shared.bodies.surfaces.get(&intent.surface).copied().unwrap_or(0),
            feeds: table.add_data(feeds),
            feed_count: feeds.len() as u32,
            force_frame: if emitter.program.uses_forces {
                table.add_data(&force_cells(emitter.force_frame(&intent.poses[1])))
            } else {
                0
            },
            ribbon_lane: emitter.ribbon_lane().unwrap_or(0),
            ribbon_piece: intent.ribbon_piece,
            ribbon_measure: emitter.measured_ribbon_position().map_or(0, |position| {
                let is_local = emitter.source.space == Space::Local;
                let factor = if is_local { 1.0 } else { emitter.size_scale(&intent.poses[1]).recip() };
                let offset = table.add_data(&[FieldAccessor::from(&position)]);
                table.add_data(&[Vec4::splat(factor)]);
                offset
            }),
            strip_lane: pool.lanes.strip,
            event_lane: pool.lanes.event,
            channels: pool.lanes.channels,
            probe_iterations: 2,
            global_tick: intent.commit.tick,
            script: intent
                .script
                .as_ref()
                .map_or(0, |script| table.add_data(&Vec::from_iter(script.births.iter().map(birth_cell)))),
            only_spawns: intent.script.as_ref().is_some_and(|script| script.only_spawns).into(),
            times: if emitter.program.reads_time {
                let scripted = intent.script.iter().flat_map(|script| &script.births).map(|birth| birth.time);
                table.add_data(&Vec::from_iter(std::iter::once(intent.time).chain(scripted).map(time_cells)))
            } else {
                0
            },
            later_jobs: 0,
            later_job_count: 0,
            total_spawn_count: intent.births.count,
            finishes_itself: 0,
        }
    }

    /// Makes this job the first of a leap that goes on with `jobs`, and adds those to `table`.
    pub fn add_later_jobs(&mut self, jobs: Vec<Self>, table: &mut JobTable<Self>) {
        self.later_job_count = jobs.len() as u32;
        self.total_spawn_count += jobs.iter().map(|job| job.spawn_count).sum::<u32>();
        self.later_jobs = table.add_jobs(0, jobs.into_iter().map(|job| (job, 0))).first_job;
    }
}

/// Packs the cycle's time and the world's into a cell each: the seconds, their whole part and their fraction.
fn time_cells(time: HookTime) -> [[u32; 4]; 2] {
    [time.cycle, time.world]
        .map(|seconds| [(seconds as f32).to_bits(), seconds as u64 as u32, (seconds.fract() as f32).to_bits(), 0])
}

/// Packs the scale of the forces, and then the columns of their matrix.
fn force_cells(ForceFrame { force_scale, emitter_from_acceleration: matrix }: ForceFrame) -> [Vec4; 4] {
    [force_scale, matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|vector| vector.extend(0.0))
}

/// Packs a scripted birth as the tick kernel reads it.
fn birth_cell(birth: &ScriptedBirth) -> [u32; 4] {
    [birth.id, birth.tick, birth.seed, birth.moment.to_bits()]
}

/// Packs the player's transforms over a tick, as `player_pose` in `job.wgsl` reads them.
fn pose_cells(poses: &[Transform]) -> Vec<[Vec4; 3]> {
    let pieces = (poses.len() - 1) as f32;
    let cells = poses.iter().map(|pose| [pose.position.extend(pieces), pose.rotation.into(), pose.scale.extend(0.0)]);
    let mut cells: Vec<_> = cells.collect();
    // A quaternion and its negative are the same rotation. Choose the signs that interpolate along the shorter arc.
    for later in (1..cells.len()).rev() {
        if cells[later - 1][1].dot(cells[later][1]) < 0.0 {
            cells[later - 1][1] *= -1.0;
        }
    }
    cells
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(TickJob, "engine/sim/job.wgsl", "TickJob",
        segment index_offset records_offset lane_count capacity resets is_local spawn_count rate_spawn_count first_subtick subtick_step
        first_id id_step delta phase_tick seed play_cycle parameters poses camera colliders surface feeds feed_count
        force_frame ribbon_lane ribbon_piece ribbon_measure strip_lane
        event_lane channels probe_iterations global_tick script only_spawns times
        later_jobs later_job_count total_spawn_count finishes_itself);
}
