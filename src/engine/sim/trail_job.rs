//! Builds the dispatches that append each tick's particle positions to a trail's history.

use bytemuck::{Pod, Zeroable};

use super::{
    layout::{FieldAccessor, affine_rows},
    steps::{JobKind, Phases, SegmentIntent, TickBatch},
    trails::{Trail, ring_words},
};
use crate::{
    effect::source::{Overflow, Semantic, Space},
    engine::gpu::{BLOCK_SIZE, JobTable},
};

/// A longer step is recorded as one of this length, in which single precision can still place every point.
const MAX_STEP_TICKS: f32 = 1024.0;

/// The inputs of the trail kernels for one trail renderer of one player. The layout matches `TrailJob` in
/// `trails.wgsl`. Offsets into a pool or into the job data are counted in cells.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct TrailJob {
    index_offset: u32,
    records_offset: u32,
    lane_count: u32,
    row_word: u32,
    first_row: u32,
    rows: u32,
    points: u32,
    /// Is 1 if the newest particles get the rows when there are too few, and 0 if the oldest do.
    keeps_newest: u32,
    resets: u32,
    /// The offset, in words, of the player's ring buffer of free rows, and the ring's length minus one.
    ring: u32,
    ring_mask: u32,
    /// The offsets in the job data of the position's `FieldAccessor`, and of the emitter's matrix.
    position: u32,
    world_from_emitter: u32,
    /// The length of the step, in ticks at normal speed.
    ticks: f32,
    /// The factor from a distance in the world to one in units that scale with the player.
    distance_scale: f32,
    /// The offset of the matrix by which a teleport has moved the player, or 0 if there was none.
    jump: u32,
    is_local: u32,
}

impl Trail {
    /// Adds the two dispatches that update the history after a batch has ticked. The first frees the rows of particles
    /// that are no longer drawn, and the second appends the new positions.
    pub(super) fn add_steps(&self, batch: TickBatch<'_>, table: &mut JobTable<TrailJob>, phases: &mut Phases) {
        let TickBatch { kernels, pool, intents, .. } = batch;
        let emitter = pool.emitter();
        let renderer = &emitter.source.renderers[self.renderer];
        let position =
            emitter.renderers[self.renderer].attribute(Semantic::Position, renderer, &emitter.program.layout);
        let position = table.add_data(&[FieldAccessor::from(&position)]);
        let jobs = intents.iter().map(|&SegmentIntent { intent, segment: segment_index, .. }| {
            let segment = &pool.segments[segment_index];
            let job =
                TrailJob {
                    index_offset: segment.index_offset,
                    records_offset: segment.records_offset,
                    lane_count: pool.lanes.total,
                    row_word: self.row_word,
                    first_row: segment_index as u32 * self.rows,
                    rows: self.rows,
                    points: self.points,
                    keeps_newest: (renderer.overflow == Overflow::DropOldest).into(),
                    resets: intent.commit.reset.into(),
                    ring: segment_index as u32 * ring_words(self.rows),
                    ring_mask: self.rows.next_power_of_two() - 1,
                    position,
                    world_from_emitter: table.add_data(&affine_rows(emitter.world_from_emitter(&intent.poses[1]))),
                    ticks: intent.trail_ticks.min(MAX_STEP_TICKS),
                    distance_scale: emitter.size_scale(&intent.poses[1]).recip(),
                    jump: intent.jumped_from.as_ref().filter(|_| emitter.follows_player()).map_or(0, |from| {
                        table.add_data(&affine_rows(intent.poses[0].affine() * from.affine().inverse()))
                    }),
                    is_local: (emitter.source.space == Space::Local).into(),
                };
            // A reset needs one thread for each row.
            (job, segment.workgroup_count().max(job.resets * self.rows.div_ceil(BLOCK_SIZE)))
        });
        let jobs: Vec<_> = jobs.collect();
        let jobs = table.add_jobs(0, jobs);
        let dispatch = table.add_batch(jobs);
        let step = |pipeline| batch.writing_step(pipeline, JobKind::Trail, dispatch, &self.group);
        phases.release_trails.push(step(&kernels.trails().release));
        phases.append_trails.push(step(&kernels.trails().append));
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(TrailJob, "engine/sim/trails.wgsl", "TrailJob",
        index_offset records_offset lane_count row_word first_row rows points keeps_newest resets ring ring_mask position
        world_from_emitter ticks distance_scale jump is_local);
}
