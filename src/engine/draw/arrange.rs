//! Turns selected particles into draws: lists them, and sorts those that ask for it.

use std::ops::Range;

use wgpu::{BindGroup, BufferUsages, ComputePass};

use super::{
    layouts::Layouts,
    plan::{Brush, DrawJob, Item},
    shared::{SharedPipelines, SortKernels},
    work::{MeasuredDraw, SLOT_COST, WORK_UNIT, work_limit},
};
use crate::{
    diagnostic::Outcome,
    engine::gpu::{BLOCK, Batch, Dispatch, Gpu, Growing, JobTable, Recorder},
    sim::index_cells,
};

/// The items that one workgroup moves in a pass; the twin of `TILE` in `sort.wgsl`.
const SORT_TILE: u32 = 2048;
/// The fewest blocks that one workgroup lists; see `share` in `arrange.wgsl`.
const SMALLEST_SHARE: u32 = 4;
/// The bytes of a record in `arrange.wgsl`.
const RECORD: u64 = 32;

/// Items whose particles share one index and one list.
pub struct Selection {
    pub selects: Vec<Select>,
    /// In drawing order.
    pub draws: Vec<Draw>,
    /// The workgroups that list it.
    pub listing: Dispatch,
    pub sort_passes: Vec<Dispatch>,
    /// Where its index starts in the index buffer, in cells, and the number of its first record.
    index: u32,
    record: u32,
}

/// A dispatch that selects, or splats, particles of one brush.
pub struct Select {
    pub brush: Brush,
    pub dispatch: Dispatch,
    pub cost: f64,
}

/// Items that follow each other with one brush.
pub struct Draw {
    /// The index of its first item in the plan.
    pub item: usize,
    pub brush: Brush,
    pub batch: Dispatch,
    /// Where its arguments are in the buffer of records.
    pub offset: u64,
    /// Its blocks in the selection's index.
    blocks: Range<u32>,
}

/// How much of each scratch buffer the selections of a frame have taken so far.
#[derive(Default)]
pub struct Usage {
    index_cells: u64,
    listed: u64,
    records: u32,
    sorted: u64,
}

impl Selection {
    /// Lays out `items`, which are in drawing order and come with their indices in the plan.
    /// `largest_splat` is the half size in pixels up to which a splatting kernel draws by itself.
    /// If the draws turn out to cost more than `draw_limit`, the GPU leaves them empty.
    pub fn new(
        items: &[(usize, &Item)],
        largest_splat: u32,
        draw_limit: f64,
        table: &mut JobTable<DrawJob>,
        usage: &mut Usage,
    ) -> Self {
        // Those that sort go first, so that they are the head of the list.
        let mut order: Vec<_> = (0..items.len()).collect();
        order.sort_by_key(|&at| (!items[at].1.sorts, items[at].1.brush));
        let all = table.add_jobs(0, order.iter().map(|&at| (items[at].1.job, items[at].1.groups)));
        let (mut position, mut starts) = (vec![0; items.len()], vec![0]);
        for (place, &at) in order.iter().enumerate() {
            position[at] = place;
            starts.push(starts[place] + items[at].1.groups);
        }
        let part = |places: Range<usize>, arguments: &[u32]| {
            let (first_job, end_job) = (all.first_job + places.start as u32, all.first_job + places.end as u32);
            let arguments = std::array::from_fn(|at| arguments.get(at).copied().unwrap_or(0));
            Batch {
                first_job,
                end_job,
                first_group: starts[places.start],
                end_group: starts[places.end],
                arguments,
                ..all
            }
        };
        let (index, list, record) = (usage.index_cells as u32, usage.listed as u32, usage.records);

        let mut selects = Vec::new();
        for same in order.chunk_by(|&a, &b| items[a].1.brush == items[b].1.brush) {
            let (item, first) = (items[same[0]].1, position[same[0]]);
            let whole =
                part(first..first + same.len(), &[&[index, largest_splat][..], &item.cost.arguments()].concat());
            // A device that splats larger sprites is also faster at it, so their cost rises with the side and not the area.
            let splat_cost = if item.selection == 0 { 0.0 } else { 16.0 * largest_splat as f32 * item.cost.per_pixel };
            let group_cost = f64::from(BLOCK) * (SLOT_COST + f64::from(splat_cost));
            let most_groups = ((work_limit() / group_cost) as u32).max(1);
            for first_group in (whole.first_group..whole.end_group).step_by(most_groups as usize) {
                let end_group = whole.end_group.min(first_group + most_groups);
                let dispatch = table.add_batch(Batch { first_group, end_group, ..whole });
                selects.push(Select { brush: item.brush, dispatch, cost: f64::from(dispatch.groups) * group_cost });
            }
        }
        let (mut draws, mut described, mut at) = (Vec::new(), vec![[(draw_limit / WORK_UNIT) as u32, 0, 0, 0]], 0);
        for same in items.chunk_by(|a, b| a.1.brush == b.1.brush && a.0 + 1 == b.0) {
            let ((item, first), number) = (same[0], record + 1 + draws.len() as u32);
            let batch = part(position[at]..position[at] + same.len(), &[number]);
            described.push([batch.first_group, batch.end_group, first.geometry[0], first.geometry[1]]);
            draws.push(Draw {
                item,
                brush: first.brush,
                batch: table.add_batch(batch),
                offset: u64::from(number) * RECORD,
                blocks: batch.first_group..batch.end_group,
            });
            at += same.len();
        }

        let sorted_jobs = order.partition_point(|&at| items[at].1.sorts);
        let tiles = starts[sorted_jobs].div_ceil(SORT_TILE / BLOCK);
        let passes = sorted_jobs.checked_sub(1).map_or(0, |last| 4 + (usize::BITS - last.leading_zeros()).div_ceil(8));
        // The passes go to and fro between the list and a spare part after it, and the last ends in the list.
        let spare = list + all.end_group * BLOCK;
        let before_pass = |pass: u32| if (passes - pass).is_multiple_of(2) { list } else { spare };
        let sort_pass = |pass| {
            let batch = part(0..sorted_jobs, &[before_pass(pass), before_pass(pass + 1), record, pass, tiles]);
            Dispatch { groups: tiles, ..table.add_batch(batch) }
        };
        let sort_passes = (0..passes).map(sort_pass).collect();
        let described = table.add_data(&described);
        let arguments = [index, list, record, draws.len() as u32, described, starts[sorted_jobs], before_pass(0)];
        let groups = all.end_group.div_ceil(all.end_group.div_ceil(BLOCK).max(SMALLEST_SHARE));
        usage.index_cells += index_cells(all.end_group);
        usage.listed += u64::from(all.end_group + starts[sorted_jobs]) * u64::from(BLOCK);
        usage.records += 1 + draws.len() as u32;
        usage.sorted = usage.sorted.max(u64::from(tiles) * u64::from(SORT_TILE));
        let listing = Dispatch { groups, ..table.add_batch(part(0..items.len(), &arguments)) };
        Self { selects, draws, listing, sort_passes, index, record }
    }

    pub fn sort_pass_cost(pass: &Dispatch) -> f64 {
        f64::from(pass.groups) * f64::from(SORT_TILE) * SLOT_COST
    }
}

/// The scratch buffers in which particles are listed and sorted.
pub struct Arranger {
    gpu: Gpu,
    layouts: Layouts,
    pub index: Growing,
    pub keys: Growing,
    pub records: Growing,
    list: Growing,
    counts: Growing,
    groups: Option<Groups>,
}

#[derive(Clone)]
pub struct Groups {
    pub selecting: BindGroup,
    pub drawing: BindGroup,
    /// What a kernel reads, and what it writes.
    arranging: [BindGroup; 2],
    sorting: [BindGroup; 2],
}

impl Groups {
    /// Binds what `arrange.wgsl` needs.
    pub fn bind_arranging(&self, pass: &mut ComputePass<'_>) {
        (1..).zip(&self.arranging).for_each(|(at, group)| pass.set_bind_group(at, group, &[]));
    }
}

impl Arranger {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let storage = |label| Growing::new(gpu, label, BufferUsages::STORAGE);
        Self {
            gpu: gpu.clone(),
            layouts: layouts.clone(),
            index: Growing::new(gpu, "selected", BufferUsages::STORAGE | BufferUsages::COPY_SRC),
            keys: storage("sort keys"),
            records: Growing::new(
                gpu,
                "draw records",
                BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_SRC,
            ),
            list: storage("draw list"),
            counts: storage("digit counts"),
            groups: None,
        }
    }

    /// Makes room for a frame, and gives the bind groups of the buffers as they then are.
    pub fn reserve(&mut self, usage: &Usage) -> Outcome<Groups> {
        let (gpu, Layouts { two_read, two_written, .. }) = (&self.gpu, &self.layouts);
        gpu.check_fits(
            usage.listed * 8,
            || "the particles in view".to_owned(),
            "hide some renderers, or use fewer players",
        )?;
        let sizes = [
            (&mut self.index, usage.index_cells * 16),
            (&mut self.keys, usage.sorted * 4),
            (&mut self.records, u64::from(usage.records) * RECORD),
            (&mut self.list, usage.listed * 8),
            (&mut self.counts, (usage.sorted / u64::from(SORT_TILE) + 1) * 256 * 4),
        ];
        if sizes.map(|(buffer, bytes)| buffer.reserve(gpu, bytes)).contains(&true) {
            self.groups = None;
        }
        let [index, keys, records, list, counts] =
            [&self.index, &self.keys, &self.records, &self.list, &self.counts].map(|growing| &growing.buffer);
        let groups = self.groups.get_or_insert_with(|| Groups {
            selecting: gpu.bind_buffers(two_written, &[index, keys]),
            drawing: gpu.bind_buffers(two_read, &[records, list]),
            arranging: [gpu.bind_buffers(two_read, &[index, keys]), gpu.bind_buffers(two_written, &[records, list])],
            sorting: [gpu.bind_buffers(two_read, &[records, keys]), gpu.bind_buffers(two_written, &[list, counts])],
        });
        Ok(groups.clone())
    }

    /// Writes the draws and the list of a selection whose `selects` have run.
    pub fn arrange(
        shared: &SharedPipelines,
        pass: &mut ComputePass<'_>,
        selection: &Selection,
        table: &BindGroup,
        groups: &Groups,
    ) {
        pass.set_pipeline(shared.arrange());
        groups.bind_arranging(pass);
        selection.listing.run(pass, table);
    }

    /// Waits for the frame, and says whether the GPU has left the draws of any selection empty for their cost.
    pub fn is_too_heavy(&self, recorder: &mut Recorder<'_>, selections: &[Selection]) -> Outcome<bool> {
        let flags = selections.iter().filter(|selection| !selection.draws.is_empty()).map(|selection| {
            let flag = u64::from(selection.record) * RECORD + 4;
            (&self.records.buffer, flag..flag + 4)
        });
        Ok(recorder.read_now(&Vec::from_iter(flags))?.contains(&1))
    }

    /// Waits for the frame, and gives what each draw of a selection holds.
    pub fn measure(&self, recorder: &mut Recorder<'_>, selection: &Selection) -> Outcome<Vec<MeasuredDraw>> {
        /// A block's entry in the index, as `index.wgsl` lays it out and `cost.wgsl` fills its last cell.
        #[repr(C)]
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        struct Block {
            bits: [u32; 8],
            counts: [u32; 4],
            cost_units: u32,
            largest_cost: f32,
            unused: [u32; 2],
        }
        // The index starts with a header as long as an entry.
        let byte_of = |block: u32| u64::from(selection.index) * 16 + u64::from(1 + block) * size_of::<Block>() as u64;
        let end = selection.draws.iter().map(|draw| draw.blocks.end).max().unwrap_or(0);
        let words = recorder.read_now(&[(&self.index.buffer, byte_of(0)..byte_of(end))])?;
        let blocks: &[Block] = bytemuck::cast_slice(&words);
        let measure = |draw: &Draw| {
            let own = &blocks[draw.blocks.start as usize..draw.blocks.end as usize];
            MeasuredDraw {
                particles: own.iter().map(|block| block.counts[0]).sum(),
                total: own.iter().map(|block| f64::from(block.cost_units) * WORK_UNIT).sum(),
                // The GPU need not report a particle that costs less than one unit.
                largest: own.iter().map(|block| f64::from(block.largest_cost)).fold(WORK_UNIT, f64::max),
            }
        };
        Ok(selection.draws.iter().map(measure).collect())
    }

    /// Runs some of the passes that sort the head of an arranged selection's list.
    pub fn sort(
        shared: &SharedPipelines,
        pass: &mut ComputePass<'_>,
        sort_passes: &[Dispatch],
        table: &BindGroup,
        groups: &Groups,
    ) {
        let SortKernels { count, sum, scatter } = shared.sort();
        (1..).zip(&groups.sorting).for_each(|(at, group)| pass.set_bind_group(at, group, &[]));
        for &by_tile in sort_passes {
            let by_digit = (by_tile.groups > 1).then_some((sum, Dispatch { groups: 256, ..by_tile }));
            for (pipeline, dispatch) in
                [Some((count, by_tile)), by_digit, Some((scatter, by_tile))].into_iter().flatten()
            {
                pass.set_pipeline(pipeline);
                dispatch.run(pass, table);
            }
        }
    }
}
