//! Lets many small emitters that look alike be drawn as one.
//!
//! Dispatches that write one buffer run one after the other, so a hundred small pools would leave
//! the GPU idle. Their particles are copied into one buffer, which then counts as a side of a pool.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use wgpu::{BindGroup, BindGroupLayout, BufferUsages, ComputePipeline};

use super::{
    painter::Painters,
    plan::{Brush, Item},
    shared::SharedPipelines,
};
use crate::{
    cook::engine_shader_with,
    engine::gpu::{BLOCK, Dispatch, Gpu, Growing, JobTable, Recorder, Slot},
    sim::Simulation,
};

/// The buffer from which some particles are drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    /// One of the two buffers of their pool.
    Pool(usize),
    Gathered,
}
/// The storage buffers of the job table and the target, and the most sources beside them.
const OTHER_BUFFERS: usize = 3;
const MOST_SOURCES: usize = 25;
/// The cells that one workgroup copies.
const GROUP_CELLS: u32 = 4 * BLOCK;
/// Gathering pays from this many pools on, for those of at most this many particles.
const FEWEST_POOLS: usize = 8;
const MOST_PARTICLES: u32 = 16_384;
const MOST_CELLS: u64 = (120 << 20) / 16;

/// A job of `gather.wgsl`. Places count cells.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Stretch {
    source: u32,
    start: u32,
    cells: u32,
    to: u32,
}

/// A region of one of a pool's buffers, and where it goes in the gathered buffer.
pub struct PoolCopy {
    source: wgpu::Buffer,
    region: Stretch,
}

/// Points items at the gathered buffer, and gives what must be copied there from which side of which pool.
/// Nothing that it decides depends on when counters arrive.
pub fn merge(items: &mut [Item], painters: &Painters, simulation: &Simulation) -> Vec<PoolCopy> {
    let mut kinds = HashMap::new();
    let mut alike: Vec<Vec<usize>> = Vec::new();
    for (at, item) in items
        .iter()
        .enumerate()
        .filter(|(_, item)| simulation.pools.len() >= FEWEST_POOLS && item.most <= MOST_PARTICLES)
    {
        let Some(likeness) = painters.get(item.brush.pool, item.brush.renderer).likeness() else { continue };
        let kind = *kinds.entry(likeness).or_insert(alike.len());
        alike.resize(alike.len().max(kind + 1), Vec::new());
        alike[kind].push(at);
    }
    let (mut copies, mut end, mut most) = (Vec::new(), 0, 0);
    for members in alike {
        let mut pools: Vec<_> = members.iter().map(|&at| items[at].brush.pool).collect();
        pools.sort_unstable();
        pools.dedup();
        // The players of one pool share their dispatches already.
        if pools.len() < FEWEST_POOLS.max(members.len() / 4) {
            continue;
        }
        let brush = Brush { side: Side::Gathered, ..items[members[0]].brush };
        for at in members {
            let item = &mut items[at];
            let pool = &simulation.pools[item.brush.pool];
            let (index, records) = (item.job.records - item.job.start, |blocks| blocks * BLOCK * pool.lanes.total);
            let (cells, blocks) = (index + records(item.groups), item.most.div_ceil(BLOCK));
            most += u64::from(records(blocks)) + pool.index_count() * crate::sim::index_cells(2 * blocks);
            if most > MOST_CELLS {
                return copies;
            }
            let Side::Pool(side) = item.brush.side else { unreachable!("an item is gathered once") };
            let region = Stretch { source: 0, start: item.job.start, cells, to: end };
            copies.push(PoolCopy { source: pool.sides[side].clone(), region });
            (item.brush, item.job.start, item.job.records) = (brush, end, end + index);
            end += cells;
        }
    }
    copies
}

pub struct Gatherer {
    pub gathered: Growing,
    table: JobTable<Stretch>,
    /// The groups of this frame and the one before, since pools swap their sides.
    groups: [Vec<(Vec<wgpu::Buffer>, BindGroup)>; 2],
    steps: Option<(BindGroup, Vec<(BindGroup, Dispatch)>)>,
}

fn declarations(sources: usize) -> String {
    let each = |line: fn(usize) -> String| (0..sources).map(line).collect::<String>();
    let bindings =
        each(|at| format!("@group(1) @binding({}) var<storage, read> pool_{at}: array<vec4<u32>>;\n", at + 1));
    let cases = each(|at| format!("case {at}u: {{ return pool_{at}[at]; }}\n"));
    format!(
        "{bindings}fn cell(source: u32, at: u32) -> vec4<u32> {{ switch source {{ {cases} default: {{ return vec4(0u); }} }} }}"
    )
}

pub struct GatherKernel {
    /// How many pools one dispatch can read.
    sources: usize,
    layout: BindGroupLayout,
    pipeline: ComputePipeline,
}

impl GatherKernel {
    pub fn new(gpu: &Gpu, jobs: &BindGroupLayout) -> Self {
        let sources =
            (gpu.device.limits().max_storage_buffers_per_shader_stage as usize - OTHER_BUFFERS).min(MOST_SOURCES);
        let layout = gpu.layout("gathering", &[vec![Slot::Write], vec![Slot::Read; sources]].concat());
        let shader = gpu.shader("gather", engine_shader_with("engine/draw/gather.wgsl", &declarations(sources), &[]));
        Self { pipeline: gpu.kernel(&shader, "gather", &[jobs, &layout]), sources, layout }
    }
}

impl Gatherer {
    pub fn new(gpu: &Gpu, jobs: &BindGroupLayout) -> Self {
        Self {
            gathered: Growing::new(gpu, "gathered pools", BufferUsages::STORAGE),
            table: JobTable::new(gpu, jobs),
            groups: Default::default(),
            steps: None,
        }
    }

    pub fn prepare(&mut self, recorder: &mut Recorder<'_>, shared: &SharedPipelines, copies: &[PoolCopy]) {
        let Some(PoolCopy { region: last, .. }) = copies.last() else {
            // The bind groups would keep pools alive that may be gone by now.
            (self.groups, self.steps) = Default::default();
            return;
        };
        let (gpu, kernel) = (&recorder.gpu, shared.gather());
        self.gathered.reserve(gpu, u64::from(last.to + last.cells) * 16);
        self.groups.swap(0, 1);
        let older = std::mem::take(&mut self.groups[0]);
        let steps = copies.chunks(kernel.sources).enumerate().map(|(step, chunk)| {
            let source = |at: usize| &chunk.get(at).unwrap_or(&chunk[0]).source;
            let buffers: Vec<_> =
                [&self.gathered.buffer].into_iter().chain((0..kernel.sources).map(source)).cloned().collect();
            let known = [&older, &self.groups[1]]
                .into_iter()
                .filter_map(|groups| groups.get(step))
                .find(|(own, _)| *own == buffers);
            let group = known.map_or_else(
                || gpu.bind_buffers(&kernel.layout, &Vec::from_iter(&buffers)),
                |(_, group)| group.clone(),
            );
            self.groups[0].push((buffers, group.clone()));
            let jobs = chunk.iter().zip(0..).map(|(PoolCopy { region: own, .. }, source)| {
                (Stretch { source, ..*own }, own.cells.div_ceil(GROUP_CELLS))
            });
            let batch = self.table.add_jobs(0, jobs);
            (group, self.table.add_batch(batch))
        });
        let steps = steps.collect();
        self.steps = Some((self.table.upload(recorder), steps));
    }

    pub fn record(&self, recorder: &mut Recorder<'_>, shared: &SharedPipelines) {
        let Some((table, steps)) = &self.steps else { return };
        recorder.compute("gather", |pass| {
            pass.set_pipeline(&shared.gather().pipeline);
            for (group, dispatch) in steps {
                pass.set_bind_group(1, group, &[]);
                dispatch.run(pass, table);
            }
        });
    }
}

#[test]
fn layout_matches_the_shader() {
    let module = engine_shader_with("engine/draw/gather.wgsl", &declarations(1), &[]);
    crate::engine::gpu::twin::assert_twins!(Stretch, in &module, "Stretch", source start cells to);
}
