//! Lays out, on the CPU, the dispatches and draw calls that cull, list, sort and draw a set of draw items.

use std::ops::Range;

use super::{
    arguments::{DrawArguments, DrawDescription, DrawListArguments, SortArguments},
    item::{BatchKey, DrawItem, DrawJob},
    work::{DrawGeometry, SLOT_COST, WORK_UNIT, work_limit},
};
use crate::engine::{
    gpu::{BLOCK_SIZE, Batch, Dispatch, JobTable},
    sim::index_cells,
};

/// The number of items that one workgroup handles in a sort pass. It must equal `TILE_SIZE` in `sort.wgsl`.
pub const SORT_TILE_SIZE: u32 = 2048;
/// The size of one draw record in `draw_list.wgsl`.
pub const RECORD_BYTES: u64 = 32;
/// The smallest number of blocks that one workgroup compacts. See `blocks_per_workgroup` in `draw_list.wgsl`.
const MIN_BLOCKS_PER_WORKGROUP: u32 = 4;

/// A set of draw items whose visible particles share one index of selected slots and one part of the draw list.
///
/// A frame has one selection for all items that are only rasterised, and one for each splat batch.
pub struct Selection {
    pub select_dispatches: Vec<SelectDispatch>,
    /// The draws, in drawing order.
    pub draws: Vec<Draw>,
    /// The dispatch that compacts the selected particles into the draw list.
    pub list_dispatch: Dispatch,
    pub sort_passes: Vec<Dispatch>,
    /// The cell at which the selection's index starts in the index buffer.
    pub index_start: u32,
    /// The index of the selection's header in the buffer of draw records.
    pub header_record: u32,
}

/// A dispatch that selects or splats particles that share one batch key.
pub struct SelectDispatch {
    pub batch_key: BatchKey,
    pub dispatch: Dispatch,
    pub cost: f64,
}

/// One indirect draw, which covers consecutive draw items that share a batch key.
pub struct Draw {
    /// The index in the frame's plan of the draw's first item.
    pub first_item: usize,
    pub batch_key: BatchKey,
    pub batch: Dispatch,
    /// The byte offset of the draw's indirect arguments in the buffer of draw records.
    pub indirect_offset: u64,
    /// The draw's blocks in the selection's index.
    pub blocks: Range<u32>,
}

/// How much of each scratch buffer the selections of a frame have taken so far.
#[derive(Default)]
pub struct ScratchUsage {
    pub index_cells: u64,
    pub list_entries: u64,
    pub records: u32,
    pub sort_keys: u64,
}

/// A draw item, with its index in the frame's plan.
#[derive(Clone, Copy)]
pub struct PlannedItem<'a> {
    pub plan_index: usize,
    pub item: &'a DrawItem,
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
        order.sort_by_key(|&index| (!planned[index].item.is_sorted, planned[index].item.batch_key));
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
    fn add_select_dispatches(
        &self,
        index_start: u32,
        max_splat_half_size: u32,
        table: &mut JobTable<DrawJob>,
    ) -> Vec<SelectDispatch> {
        let mut dispatches = Vec::new();
        let mut first_job = 0;
        for items in self.items.chunk_by(|a, b| a.batch_key == b.batch_key) {
            let item = items[0];
            let arguments = item.cost.select_arguments(index_start, max_splat_half_size);
            let batch = self.batch(first_job..first_job + items.len()).with_arguments(arguments);
            // A device that splats larger sprites is also faster at splatting, so the cost grows with a sprite's
            // side and not with its area.
            let splat_cost =
                if item.selection == 0 { 0.0 } else { 16.0 * max_splat_half_size as f32 * item.cost.per_pixel };
            let workgroup_cost = f64::from(BLOCK_SIZE) * (SLOT_COST + f64::from(splat_cost));
            let max_workgroups = ((work_limit() / workgroup_cost) as u32).max(1);
            for first_group in (batch.first_group..batch.end_group).step_by(max_workgroups as usize) {
                let end_group = batch.end_group.min(first_group + max_workgroups);
                let dispatch = table.add_batch(Batch { first_group, end_group, ..batch });
                let cost = f64::from(dispatch.workgroups) * workgroup_cost;
                dispatches.push(SelectDispatch { batch_key: item.batch_key, dispatch, cost });
            }
            first_job += items.len();
        }
        dispatches
    }
}

impl Selection {
    /// Lays out `items`, which must be in drawing order, and adds what they take of the scratch buffers to `usage`.
    /// If the draws turn out to cost more than `draw_cost_limit`, the GPU leaves them empty.
    pub fn new(
        items: &[PlannedItem<'_>],
        max_splat_half_size: u32,
        draw_cost_limit: f64,
        table: &mut JobTable<DrawJob>,
        usage: &mut ScratchUsage,
    ) -> Self {
        let jobs = JobOrder::new(items, table);
        let total_blocks = jobs.all_jobs.end_group;
        let index_start = usage.index_cells as u32;
        let list_start = usage.list_entries as u32;
        let header_record = usage.records;
        let select_dispatches = jobs.add_select_dispatches(index_start, max_splat_half_size, table);

        let mut draws = Vec::new();
        let mut descriptions = Vec::new();
        let mut run_start = 0;
        for run in items.chunk_by(|a, b| a.item.batch_key == b.item.batch_key && a.plan_index + 1 == b.plan_index) {
            let PlannedItem { plan_index, item } = run[0];
            let record = header_record + 1 + draws.len() as u32;
            let first_job = jobs.job_of_item[run_start];
            let batch = jobs.batch(first_job..first_job + run.len()).with_arguments(DrawArguments { record });
            let blocks = batch.first_group..batch.end_group;
            descriptions.push(describe_draw(&blocks, item.geometry));
            draws.push(Draw {
                first_item: plan_index,
                batch_key: item.batch_key,
                batch: table.add_batch(batch),
                indirect_offset: u64::from(record) * RECORD_BYTES,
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
        let spare_start = list_start + total_blocks * BLOCK_SIZE;
        let input_of_pass = |pass: u32| if (pass_count - pass).is_multiple_of(2) { list_start } else { spare_start };
        let sort_pass = |pass_index| {
            let batch = jobs.batch(0..sorted_jobs).with_arguments(SortArguments {
                source_start: input_of_pass(pass_index),
                destination_start: input_of_pass(pass_index + 1),
                header_record,
                pass_index,
                tile_count,
            });
            Dispatch { workgroups: tile_count, ..table.add_batch(batch) }
        };
        let sort_passes = (0..pass_count).map(sort_pass).collect();

        let cost_limit_cell = table.add_data(&[[(draw_cost_limit / WORK_UNIT) as u32, 0, 0, 0]]);
        table.add_data(&descriptions);
        let list_batch = jobs.batch(0..items.len()).with_arguments(DrawListArguments {
            index_start,
            list_start,
            header_record,
            draw_count: draws.len() as u32,
            cost_limit_cell,
            sorted_blocks,
            sort_input_start: input_of_pass(0),
        });
        let blocks_per_workgroup = total_blocks.div_ceil(BLOCK_SIZE).max(MIN_BLOCKS_PER_WORKGROUP);
        let list_dispatch =
            Dispatch { workgroups: total_blocks.div_ceil(blocks_per_workgroup), ..table.add_batch(list_batch) };

        usage.index_cells += index_cells(total_blocks);
        usage.list_entries += u64::from(total_blocks + sorted_blocks) * u64::from(BLOCK_SIZE);
        usage.records += 1 + draws.len() as u32;
        usage.sort_keys = usage.sort_keys.max(u64::from(tile_count) * u64::from(SORT_TILE_SIZE));
        Self { select_dispatches, draws, list_dispatch, sort_passes, index_start, header_record }
    }

    /// Returns the cost of one sort pass, in the units of [`super::work`].
    pub fn sort_pass_cost(pass: &Dispatch) -> f64 {
        f64::from(pass.workgroups) * f64::from(SORT_TILE_SIZE) * SLOT_COST
    }
}

fn describe_draw(blocks: &Range<u32>, geometry: DrawGeometry) -> DrawDescription {
    let (quads_or_first_index, index_count) = match geometry {
        DrawGeometry::Quads { per_particle } => (per_particle, 0),
        DrawGeometry::Mesh { first_index, index_count } => (first_index, index_count),
    };
    DrawDescription { first_block: blocks.start, end_block: blocks.end, quads_or_first_index, index_count }
}
