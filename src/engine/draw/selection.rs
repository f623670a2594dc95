//! Lays out, on the CPU, the dispatches and draw calls that cull, list, sort and draw a set of draw items.

use std::ops::Range;

use super::{
    arguments::{DrawArguments, DrawDescription, DrawListArguments, SelectArguments, SortArguments},
    item::{BatchKey, DrawItem, DrawJob, DrawPath},
    work::{DrawGeometry, SLOT_COST, TRIANGLE_COST, WORK_UNIT, work_limit},
};
use crate::engine::{
    gpu::{BLOCK_SIZE, Batch, Dispatch, JobTable, Tuning},
    sim::index_cells,
};

/// The number of items that one workgroup handles in a sort pass. It must equal `TILE_SIZE` in `sort.wgsl`.
pub const SORT_TILE_SIZE: u32 = 2048;
/// The size of one draw record in `draw_list.wgsl`.
pub const RECORD_BYTES: u64 = 32;
/// The smallest number of blocks that one workgroup compacts. See `blocks_per_workgroup` in `draw_list.wgsl`.
const MIN_BLOCKS_PER_WORKGROUP: u32 = 4;

/// The draw items of a frame that are put on the draw list. Their visible particles share one index of selected slots.
pub struct Selection {
    pub select_dispatches: Vec<SelectDispatch>,
    /// The draws, in drawing order.
    pub draws: Vec<Draw>,
    /// The dispatch that compacts the selected particles into the draw list.
    pub list_dispatch: Dispatch,
    pub sort_passes: Vec<Dispatch>,
    pub usage: ScratchUsage,
}

/// A dispatch that selects particles that share one batch key.
pub struct SelectDispatch {
    pub batch_key: BatchKey,
    pub dispatch: Dispatch,
    pub cost: f64,
    /// Whether the dispatch selects single triangles, and not particles.
    pub selects_triangles: bool,
}

/// One indirect draw, which covers consecutive draw items that share a batch key.
pub struct Draw {
    /// The index in the frame's plan of the draw's first item.
    pub first_item: usize,
    pub batch_key: BatchKey,
    pub batch: Dispatch,
    /// The index of the draw's record, which starts with its indirect arguments.
    pub record: u32,
    /// The draw's blocks in the selection's index.
    pub blocks: Range<u32>,
}

/// How much of each scratch buffer a selection takes.
pub struct ScratchUsage {
    pub index_cells: u64,
    pub list_entries: u64,
    pub records: u32,
    pub sort_keys: u64,
}

/// A draw item, with its index in the frame's plan.
#[derive(Clone, Copy)]
struct PlannedItem<'a> {
    plan_index: usize,
    item: &'a DrawItem,
}

/// The order of a selection's items in the job table, which is not their drawing order. Sorted items come first, so
/// that their particles are at the start of the draw list, and items with the same batch key are adjacent.
struct JobOrder<'a> {
    /// The item of each job.
    items: Vec<&'a DrawItem>,
    /// For each item in drawing order, the index of its job.
    job_of_item: Vec<usize>,
    /// The first block of each job, followed by the total number of blocks.
    first_blocks: Vec<u32>,
    all_jobs: Batch,
}

impl<'a> JobOrder<'a> {
    /// Orders the items, and adds their jobs to the table.
    fn new(planned: &[PlannedItem<'a>], table: &mut JobTable<DrawJob>) -> Self {
        let mut order: Vec<_> = (0..planned.len()).collect();
        order.sort_by_key(|&index| {
            (!planned[index].item.is_sorted, planned[index].item.batch_key, planned[index].item.path)
        });
        let mut job_of_item = vec![0; planned.len()];
        let mut first_blocks = vec![0];
        for (job, &index) in order.iter().enumerate() {
            job_of_item[index] = job;
            first_blocks.push(first_blocks[job] + planned[index].item.workgroups);
        }
        let items: Vec<_> = order.iter().map(|&index| planned[index].item).collect();
        let all_jobs = table.add_jobs(0, items.iter().map(|item| (item.job, item.workgroups)));
        Self { items, job_of_item, first_blocks, all_jobs }
    }

    /// Returns the batch that covers a range of the jobs.
    fn batch(&self, jobs: Range<usize>) -> Batch {
        Batch {
            first_job: self.all_jobs.first_job + jobs.start as u32,
            end_job: self.all_jobs.first_job + jobs.end as u32,
            first_group: self.first_blocks[jobs.start],
            end_group: self.first_blocks[jobs.end],
            ..self.all_jobs
        }
    }

    /// Adds a select dispatch for each batch key, or several if one would be too much work for a submission.
    fn add_select_dispatches(&self, tuning: &Tuning, table: &mut JobTable<DrawJob>) -> Vec<SelectDispatch> {
        let mut dispatches = Vec::new();
        let mut first_job = 0;
        for items in self.items.chunk_by(|a, b| a.shares_draw_with(b)) {
            let item = items[0];
            let rasterised = item.cost.select_arguments();
            let arguments = match item.path {
                DrawPath::Raster if item.has_triangle_slots() => {
                    SelectArguments { geometry_cost: TRIANGLE_COST, ..rasterised }
                }
                DrawPath::Raster => rasterised,
                DrawPath::SplatAndRaster => {
                    SelectArguments { max_splat_size: item.max_splat_size(tuning), ..rasterised }
                }
                // Tiles count their own work.
                DrawPath::Tiles => bytemuck::Zeroable::zeroed(),
            };
            let batch = self.batch(first_job..first_job + items.len()).with_arguments(arguments);
            let tested_quads = if item.path == DrawPath::SplatAndRaster { item.geometry.quads() } else { 1 };
            let workgroup_cost = f64::from(BLOCK_SIZE * tested_quads) * SLOT_COST;
            let max_workgroups = ((work_limit() / workgroup_cost) as u32).max(1);
            for first_group in (batch.first_group..batch.end_group).step_by(max_workgroups as usize) {
                let end_group = batch.end_group.min(first_group + max_workgroups);
                let dispatch = table.add_batch(Batch { first_group, end_group, ..batch });
                let cost = f64::from(dispatch.workgroups) * workgroup_cost;
                dispatches.push(SelectDispatch {
                    batch_key: item.batch_key,
                    dispatch,
                    cost,
                    selects_triangles: item.has_triangle_slots(),
                });
            }
            first_job += items.len();
        }
        dispatches
    }
}

impl Selection {
    /// Lays out those of a plan's items that are listed. If the draws turn out to cost more than `draw_cost_limit`, the
    /// GPU leaves them empty.
    pub fn new(plan: &[DrawItem], tuning: &Tuning, draw_cost_limit: f64, table: &mut JobTable<DrawJob>) -> Self {
        let items = plan.iter().enumerate().map(|(plan_index, item)| PlannedItem { plan_index, item });
        let items: Vec<_> = items.filter(|planned| planned.item.is_listed()).collect();
        let jobs = JobOrder::new(&items, table);
        let total_blocks = jobs.all_jobs.end_group;
        let select_dispatches = jobs.add_select_dispatches(tuning, table);

        let mut draws = Vec::new();
        let mut descriptions = Vec::new();
        let mut run_start = 0;
        for run in items.chunk_by(|a, b| a.item.shares_draw_with(b.item) && a.plan_index + 1 == b.plan_index) {
            let PlannedItem { plan_index, item } = run[0];
            let record = 1 + draws.len() as u32;
            let first_job = jobs.job_of_item[run_start];
            let batch = jobs.batch(first_job..first_job + run.len()).with_arguments(DrawArguments { record });
            let blocks = batch.first_group..batch.end_group;
            descriptions.push(describe_draw(&blocks, item.geometry));
            draws.push(Draw {
                first_item: plan_index,
                batch_key: item.batch_key,
                batch: table.add_batch(batch),
                record,
                blocks,
            });
            run_start += run.len();
        }

        let sorted_jobs = jobs.items.partition_point(|item| item.is_sorted);
        let sorted_blocks = jobs.first_blocks[sorted_jobs];
        let tile_count = sorted_blocks.div_ceil(SORT_TILE_SIZE / BLOCK_SIZE);
        // Four passes sort by the key, and one more is needed for each byte of the last job's index.
        let pass_count =
            sorted_jobs.checked_sub(1).map_or(0, |last| 4 + (usize::BITS - last.leading_zeros()).div_ceil(8));
        // The passes ping-pong between the list and a spare range after it, so that the last pass writes the list.
        let spare_start = total_blocks * BLOCK_SIZE;
        let input_of_pass = |pass: u32| if (pass_count - pass).is_multiple_of(2) { 0 } else { spare_start };
        let sort_pass = |pass_index| {
            let batch = jobs.batch(0..sorted_jobs).with_arguments(SortArguments {
                source_start: input_of_pass(pass_index),
                destination_start: input_of_pass(pass_index + 1),
                pass_index,
                tile_count,
            });
            Dispatch { workgroups: tile_count, ..table.add_batch(batch) }
        };
        let sort_passes = (0..pass_count).map(sort_pass).collect();

        let cost_limit_cell = table.add_data(&[[(draw_cost_limit / WORK_UNIT) as u32, 0, 0, 0]]);
        table.add_data(&descriptions);
        let list_batch = jobs.batch(0..items.len()).with_arguments(DrawListArguments {
            draw_count: draws.len() as u32,
            cost_limit_cell,
            sorted_blocks,
            sort_input_start: input_of_pass(0),
        });
        let blocks_per_workgroup = total_blocks.div_ceil(BLOCK_SIZE).max(MIN_BLOCKS_PER_WORKGROUP);
        let list_dispatch =
            Dispatch { workgroups: total_blocks.div_ceil(blocks_per_workgroup), ..table.add_batch(list_batch) };

        let usage = ScratchUsage {
            index_cells: index_cells(total_blocks),
            list_entries: u64::from(total_blocks + sorted_blocks) * u64::from(BLOCK_SIZE),
            records: 1 + draws.len() as u32,
            sort_keys: u64::from(tile_count) * u64::from(SORT_TILE_SIZE),
        };
        Self { select_dispatches, draws, list_dispatch, sort_passes, usage }
    }

    /// Returns the cost of one sort pass, in the units of [`super::work`].
    pub fn sort_pass_cost(pass: &Dispatch) -> f64 {
        f64::from(pass.workgroups) * f64::from(SORT_TILE_SIZE) * SLOT_COST
    }
}

fn describe_draw(blocks: &Range<u32>, geometry: DrawGeometry) -> DrawDescription {
    let (triangles_or_first_index, index_count) = match geometry {
        DrawGeometry::Quads { .. } | DrawGeometry::Triangles => (geometry.batched_triangles(), 0),
        DrawGeometry::Mesh { first_index, index_count } => (first_index, index_count),
    };
    DrawDescription { first_block: blocks.start, end_block: blocks.end, triangles_or_first_index, index_count }
}
