//! Draws particles as dots or arrows, for the debug views that show their values.

use bytemuck::{Pod, Zeroable};
use wgpu::{BindGroup, BindGroupLayout, BufferUsages, RenderPipeline};

use super::{
    Coloring, Population,
    layouts::Layouts,
    pipeline::Raster,
    work::{WorkMeter, work_limit},
};
use crate::{
    diagnostic::Outcome,
    engine::gpu::{Gpu, PassTargets, Recorder, Slot},
    sim::{Source, affine_rows},
};

/// More arrows than this, over all emitters, would only hide each other.
const MOST_ARROWS: u64 = 1500;
/// An arrow shows where its particle will be after this many seconds.
const ARROW_SECONDS: f32 = 0.1;

/// The work of one mark, in the units of [`super::work`].
const MARK_COST: f64 = 128.0;

/// The twin of `MarkJob` in `marks.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct MarkJob {
    world_from_emitter: [[f32; 4]; 3],
    position: Source,
    velocity: Source,
    id: Source,
    /// The field that gives the colour, the values at the ends of the ramp, and which component; 4 is its length.
    value: Source,
    range: [f32; 2],
    component: u32,
    /// 0 for dots.
    seconds: f32,
    start: u32,
    records: u32,
    lanes: u32,
    /// Only ids that are multiples of this get a mark.
    step: u32,
}

pub struct Marks {
    storage: BindGroupLayout,
    pipeline: RenderPipeline,
}

impl Marks {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let storage = gpu.layout("marks", &[Slot::Read]);
        let raster = Raster {
            shader: &gpu.engine_shader("engine/draw/marks.wgsl", &[]),
            layout: &gpu.pipeline_layout(&[&storage, &storage, &storage, &layouts.frame.bare]),
            vertex: "place_mark",
            fragment: Some("paint_mark"),
            reads_mesh: false,
            primitive: Default::default(),
            targets: &[layouts.formats.color],
            formats: layouts.formats,
            blend: None,
        };
        Self { pipeline: raster.build(gpu), storage }
    }

    /// An emitter that lacks the field is left out.
    pub fn draw(
        &self,
        recorder: &mut Recorder<'_>,
        target: PassTargets<'_>,
        view: &BindGroup,
        population: &Population<'_>,
        coloring: &Coloring,
        as_arrows: bool,
    ) -> Outcome<()> {
        let (gpu, simulation, players) = (recorder.gpu.clone(), population.simulation, population.runtime.players());
        let seats = players
            .iter()
            .enumerate()
            .flat_map(|(at, player)| (0..player.emitters.len()).map(move |emitter| (at, emitter)));
        let shown = seats
            .filter(|&(player, emitter)| population.draws(player, emitter) && (population.shows)(player, emitter, 0));
        let alive: u64 = simulation.counters().iter().flatten().map(|counters| u64::from(counters.peak_alive)).sum();
        let drawn = shown.filter_map(|(player, emitter)| {
            let (pool, at) = simulation.seat(player, emitter);
            let (pool, record) = (&simulation.pools[pool], &simulation.pools[pool].emitter().program.record);
            let segment = Some(&pool.segments[at]).filter(|segment| segment.bound > 0)?;
            let job = MarkJob {
                world_from_emitter: affine_rows(pool.emitter().world_from_emitter(&players[player].transform)),
                position: record.core("position").into(),
                velocity: record.core("velocity").into(),
                id: record.core("id").into(),
                value: coloring.column(record)?.into(),
                range: coloring.range,
                component: coloring.component.unwrap_or(4) as u32,
                seconds: if as_arrows { ARROW_SECONDS } else { 0.0 },
                start: segment.start,
                records: segment.records,
                lanes: pool.lanes.total,
                step: if as_arrows { (alive / MOST_ARROWS).next_power_of_two() as u32 | 1 } else { 1 },
            };
            Some((job, (&pool.sides[segment.side], segment.bound)))
        });
        let (jobs, pools): (Vec<_>, Vec<_>) = drawn.unzip();
        let jobs = (!jobs.is_empty())
            .then(|| gpu.bind_buffers(&self.storage, &[&gpu.filled("mark jobs", &jobs, BufferUsages::STORAGE)]));
        let most = (work_limit() / MARK_COST) as u32;
        let calls = pools.into_iter().zip(0..).flat_map(|((pool, bound), job)| {
            (0..bound).step_by(most as usize).map(move |first| MarkCall {
                pool,
                job,
                marks: first..bound.min(first + most),
            })
        });
        let cost = |call: &MarkCall<'_>| call.marks.len() as f64 * MARK_COST;
        WorkMeter::default().record(recorder, &Vec::from_iter(calls), cost, |recorder, piece| {
            recorder.render("particles", piece.targets(target), |pass| {
                let Some(jobs) = &jobs else { return };
                pass.set_pipeline(&self.pipeline);
                [(0, jobs), (2, jobs), (3, view)]
                    .into_iter()
                    .for_each(|(at, group)| pass.set_bind_group(at, group, &[]));
                for MarkCall { pool, job, marks } in piece.steps {
                    pass.set_bind_group(1, &gpu.bind_buffers(&self.storage, &[pool]), &[]);
                    pass.draw(marks.start * 9..marks.end * 9, *job..job + 1);
                }
            });
        })
    }
}

/// One draw call: some of the marks of one job.
struct MarkCall<'a> {
    pool: &'a wgpu::Buffer,
    job: u32,
    marks: std::ops::Range<u32>,
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::twin::assert_twins!(MarkJob, "engine/draw/marks.wgsl", "MarkJob",
        world_from_emitter position velocity id value range component seconds start records lanes step);
}
