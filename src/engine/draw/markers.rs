//! Draws the debug markers, which show each particle as a dot or a velocity arrow that is coloured by one of its
//! fields.

use bytemuck::{Pod, Zeroable};
use wgpu::{BindGroup, BindGroupLayout, BufferUsages, RenderPipeline};

use super::{
    desc::{Coloring, Population},
    layouts::Layouts,
    pipeline::RenderPipelineDesc,
    work::{WorkMeter, work_limit},
};
use crate::{
    effect::diagnostic::Result,
    engine::{
        gpu::{BindingKind, Gpu, PassTargets, Recorder},
        sim::{FieldAccessor, affine_rows},
    },
};

/// Arrows are thinned out to about this many over all emitters, because more would only hide each other.
const MAX_ARROWS: u64 = 1500;
/// An arrow shows where its particle will be after this many seconds.
const ARROW_SECONDS: f32 = 0.1;

/// The cost of one marker, in the units of [`super::work`].
const MARKER_COST: f64 = 128.0;

/// The markers of one emitter of one player. The WGSL side is `MarkerJob` in `markers.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct MarkerJob {
    world_from_emitter: [[f32; 4]; 3],
    position: FieldAccessor,
    velocity: FieldAccessor,
    id: FieldAccessor,
    /// The field that gives the colour.
    value: FieldAccessor,
    /// The values at the two ends of the colour ramp.
    range: [f32; 2],
    /// The component of `value` to show. 4 stands for the length of the whole vector.
    component: u32,
    /// The length of an arrow in seconds of motion, or 0 for dots.
    arrow_seconds: f32,
    index_offset: u32,
    records_offset: u32,
    lanes: u32,
    /// Only particles whose id is a multiple of this number get a marker.
    id_stride: u32,
}

/// The pipeline that draws markers.
pub struct MarkerRenderer {
    storage_layout: BindGroupLayout,
    pipeline: RenderPipeline,
}

impl MarkerRenderer {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let storage_layout = gpu.bind_group_layout("marks", &[BindingKind::ReadOnlyStorage]);
        let desc = RenderPipelineDesc {
            shader: &gpu.engine_shader("engine/draw/markers.wgsl", &[]),
            layout: &gpu.pipeline_layout(&[
                &storage_layout,
                &storage_layout,
                &storage_layout,
                &layouts.frame.view_only,
            ]),
            vertex: "marker_vertex",
            fragment: Some("marker_fragment"),
            reads_mesh: false,
            primitive: Default::default(),
            targets: &[layouts.formats.color],
            formats: layouts.formats,
            blend: None,
        };
        Self { pipeline: desc.build(gpu), storage_layout }
    }

    /// Draws the markers of every visible emitter. An emitter that lacks the coloured field is left out.
    pub fn draw(
        &self,
        recorder: &mut Recorder<'_>,
        target: PassTargets<'_>,
        view: &BindGroup,
        population: &Population<'_>,
        coloring: &Coloring,
        as_arrows: bool,
    ) -> Result<()> {
        let gpu = recorder.gpu.clone();
        let simulation = population.simulation;
        let players = population.runtime.players();
        let emitters = players
            .iter()
            .enumerate()
            .flat_map(|(index, player)| (0..player.emitters.len()).map(move |emitter| (index, emitter)));
        let visible = emitters.filter(|&(player, emitter)| {
            population.is_emitter_drawn(player, emitter) && (population.is_renderer_visible)(player, emitter, 0)
        });
        let alive: u64 = simulation.counters().iter().flatten().map(|counters| u64::from(counters.peak_alive)).sum();
        let max_per_call = (work_limit() / MARKER_COST) as u32;
        let mut jobs = Vec::new();
        let mut calls = Vec::new();
        for (player, emitter) in visible {
            let (pool_index, segment_index) = simulation.locate(player, emitter);
            let pool = &simulation.pools[pool_index];
            let segment = &pool.segments[segment_index];
            let layout = &pool.emitter().program.layout;
            let Some(column) = coloring.column(layout).filter(|_| segment.alive_bound > 0) else { continue };
            let job = MarkerJob {
                world_from_emitter: affine_rows(pool.emitter().world_from_emitter(&players[player].transform)),
                position: layout.core("position").into(),
                velocity: layout.core("velocity").into(),
                id: layout.core("id").into(),
                value: column.into(),
                range: coloring.range,
                component: coloring.component.unwrap_or(4) as u32,
                arrow_seconds: if as_arrows { ARROW_SECONDS } else { 0.0 },
                index_offset: segment.index_offset,
                records_offset: segment.records_offset,
                lanes: pool.lanes.total,
                id_stride: if as_arrows { (alive / MAX_ARROWS).next_power_of_two() as u32 | 1 } else { 1 },
            };
            calls.extend((0..segment.alive_bound).step_by(max_per_call as usize).map(|first| MarkerDraw {
                pool: &pool.buffers[segment.buffer_index],
                job: jobs.len() as u32,
                markers: first..segment.alive_bound.min(first + max_per_call),
            }));
            jobs.push(job);
        }
        let jobs = (!jobs.is_empty()).then(|| {
            gpu.bind_buffers(&self.storage_layout, &[&gpu.buffer_with_data("mark jobs", &jobs, BufferUsages::STORAGE)])
        });
        let cost = |call: &MarkerDraw<'_>| call.markers.len() as f64 * MARKER_COST;
        WorkMeter::default().record(recorder, &calls, cost, |recorder, chunk| {
            recorder.render("particles", chunk.targets(target), |pass| {
                let Some(jobs) = &jobs else { return };
                pass.set_pipeline(&self.pipeline);
                pass.set_bind_group(0, jobs, &[]);
                // The shader does not use group 2, but the layout needs something bound there.
                pass.set_bind_group(2, jobs, &[]);
                pass.set_bind_group(3, view, &[]);
                for MarkerDraw { pool, job, markers } in chunk.steps {
                    pass.set_bind_group(1, &gpu.bind_buffers(&self.storage_layout, &[pool]), &[]);
                    pass.draw(markers.start * 9..markers.end * 9, *job..job + 1);
                }
            });
        })
    }
}

/// One draw call, which draws a range of one job's markers.
struct MarkerDraw<'a> {
    pool: &'a wgpu::Buffer,
    job: u32,
    markers: std::ops::Range<u32>,
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(MarkerJob, "engine/draw/markers.wgsl", "MarkerJob",
        world_from_emitter position velocity id value range component arrow_seconds
        index_offset records_offset lanes id_stride);
}
