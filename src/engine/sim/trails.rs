//! The history that a trail renderer draws. `shaders/engine/sim/trails.wgsl` gives its layout.

use bytemuck::{Pod, Zeroable};

use super::{
    jobs::{Source, affine_rows},
    kernels::Kernels,
    pool::CELL,
    simulation::{Phases, Step, Table, Ticked, TickedBatch},
};
use crate::{
    cook::CookedEmitter,
    diagnostic::Outcome,
    engine::gpu::{BLOCK, JobTable},
    source::{Overflow, Semantic, Shape},
};

/// The twin of `TrailJob` in `trails.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct TrailJob {
    start: u32,
    records: u32,
    lanes: u32,
    row_word: u32,
    first_row: u32,
    rows: u32,
    points: u32,
    keeps_newest: u32,
    resets: u32,
    /// Where its ring of free rows starts, and one less than that ring's length.
    ring: u32,
    ring_mask: u32,
    /// The cells of the position's `Source`, and of the emitter's matrix.
    position: u32,
    world_from_emitter: u32,
}

pub struct Trail {
    pub history: wgpu::Buffer,
    /// The rows that each player has.
    pub rows: u32,
    /// The positions that a row holds.
    pub points: u32,
    /// The word of a record that holds its particle's row.
    pub row_word: u32,
    pub(super) free: wgpu::Buffer,
    renderer: usize,
    group: wgpu::BindGroup,
}

impl Trail {
    /// An entry for each of the emitter's renderers.
    pub(super) fn for_renderers(
        kernels: &Kernels,
        emitter: &CookedEmitter,
        players: usize,
    ) -> Outcome<Vec<Option<Self>>> {
        let gpu = &kernels.gpu;
        let mut row_words = emitter.program.record.lanes * 4..;
        let trails = emitter.source.renderers.iter().enumerate().map(|(at, renderer)| {
            let (Shape::Trail { history_length: points, .. }, true) = (&renderer.shape, renderer.enabled) else {
                return Ok(None);
            };
            let rows = renderer.drawn(emitter.source.capacity);
            let bytes = players as u64 * u64::from(rows) * u64::from(points + 1) * CELL;
            let what = || format!("the trails of `{}`", emitter.source.id);
            gpu.check_fits(bytes, what, "lower the trail's `capacity` or `historyLength`")
                .map_err(|error| error.at(&renderer.place))?;
            let history = gpu.attempt(|| gpu.storage("trail history", bytes))?;
            let free = gpu.storage("free trail rows", players as u64 * u64::from(ring_words(rows)) * 4);
            let group = gpu.bind_buffers(&kernels.trails().layout, &[&history, &free]);
            Ok(Some(Self {
                history,
                free,
                rows,
                points: *points,
                row_word: row_words.next().unwrap_or(0),
                renderer: at,
                group,
            }))
        });
        trails.collect()
    }

    /// Adds the two steps that put a batch's new positions into the history.
    pub(super) fn add_steps(&self, batch: TickedBatch<'_>, table: &mut JobTable<TrailJob>, phases: &mut Phases) {
        let TickedBatch { kernels, pool, side, ticked } = batch;
        let emitter = pool.emitter();
        let renderer = &emitter.source.renderers[self.renderer];
        let position = emitter.looks[self.renderer].attribute(Semantic::Position, renderer, &emitter.program.record);
        let position = table.add_data(&[Source::from(&position)]);
        let jobs = ticked.iter().map(|&Ticked { intent, segment }| {
            let own = &pool.segments[segment];
            let job = TrailJob {
                start: own.start,
                records: own.records,
                lanes: pool.lanes.total,
                row_word: self.row_word,
                first_row: segment as u32 * self.rows,
                rows: self.rows,
                points: self.points,
                keeps_newest: (renderer.overflow == Overflow::DropOldest).into(),
                resets: intent.commit.reset.into(),
                ring: segment as u32 * ring_words(self.rows),
                ring_mask: self.rows.next_power_of_two() - 1,
                position,
                world_from_emitter: table.add_data(&affine_rows(emitter.world_from_emitter(&intent.travel[1]))),
            };
            // A reset takes a thread for each row.
            (job, own.groups().max(job.resets * self.rows.div_ceil(BLOCK)))
        });
        let jobs: Vec<_> = jobs.collect();
        let batch = table.add_jobs(0, jobs);
        let dispatch = table.add_batch(batch);
        let step = |pipeline| Step::writing(pool, side, pipeline, (Table::Trails, dispatch), &self.group);
        let [release, append] = &kernels.trails().pipelines;
        phases.release_trails.push(step(release));
        phases.append_trails.push(step(append));
    }
}

/// The positions in one row of a player's history, oldest first. `cells` is all its rows, of `points` positions each.
pub(super) fn history_row(cells: &[[u32; 4]], points: u32, row: u32) -> Vec<[u32; 3]> {
    let Some(row) = row.checked_sub(1) else { return Vec::new() };
    let row = &cells[(row * (points + 1)) as usize..];
    let [newest, count, ..] = row[0];
    let point = |age: u32| row[1 + ((newest + points - age) % points) as usize];
    (0..count).rev().map(point).map(|[x, y, z, _]| [x, y, z]).collect()
}

/// Two counters, and a ring whose length divides 2^32 so that the counters may wrap.
fn ring_words(rows: u32) -> u32 {
    2 + rows.next_power_of_two()
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::twin::assert_twins!(TrailJob, "engine/sim/trails.wgsl", "TrailJob",
        start records lanes row_word first_row rows points keeps_newest resets ring ring_mask position
        world_from_emitter);
}
