//! Turns selected particles into draws: lists them, and sorts those that ask for it.

use std::{ops::Range, sync::OnceLock};

use wgpu::{BindGroup, BufferUsages, ComputePass, ComputePipeline};

use super::{
    layouts::Layouts,
    plan::{Brush, DrawJob, Item},
};
use crate::{
    diagnostic::Outcome,
    gpu::{BLOCK, Batch, Dispatch, Gpu, Growing, JobTable},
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
    pub selects: Vec<(Brush, Dispatch)>,
    /// In drawing order.
    pub draws: Vec<Draw>,
    /// The workgroups that list it.
    pub listing: Dispatch,
    sort_passes: Vec<Dispatch>,
}

/// Items that follow each other with one brush.
pub struct Draw {
    /// The index of its first item in the plan.
    pub item: usize,
    pub brush: Brush,
    pub batch: Dispatch,
    /// Where its arguments are in the buffer of records.
    pub offset: u64,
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
    pub fn new(items: &[(usize, &Item)], largest_splat: u32, table: &mut JobTable<DrawJob>, usage: &mut Usage) -> Self {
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

        let selects = order.chunk_by(|&a, &b| items[a].1.brush == items[b].1.brush).map(|same| {
            let first = position[same[0]];
            (items[same[0]].1.brush, table.add_batch(part(first..first + same.len(), &[index, largest_splat])))
        });
        let selects = selects.collect();
        let (mut draws, mut described, mut at) = (Vec::new(), Vec::new(), 0);
        for same in items.chunk_by(|a, b| a.1.brush == b.1.brush && a.0 + 1 == b.0) {
            let ((item, first), number) = (same[0], record + 1 + draws.len() as u32);
            let batch = part(position[at]..position[at] + same.len(), &[number]);
            described.push([batch.first_group, batch.end_group, first.geometry[0], first.geometry[1]]);
            draws.push(Draw {
                item,
                brush: first.brush,
                batch: table.add_batch(batch),
                offset: u64::from(number) * RECORD,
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
        Self { selects, draws, listing, sort_passes }
    }

    pub fn sorts(&self) -> bool {
        !self.sort_passes.is_empty()
    }
}

/// The scratch buffers and the kernels that fill them.
pub struct Arranger {
    gpu: Gpu,
    layouts: Layouts,
    pub index: Growing,
    pub keys: Growing,
    pub records: Growing,
    list: Growing,
    counts: Growing,
    arrange: ComputePipeline,
    /// Built when a frame first sorts.
    sort: OnceLock<[ComputePipeline; 3]>,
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

fn kernels<const N: usize>(gpu: &Gpu, layouts: &Layouts, path: &str, entries: [&str; N]) -> [ComputePipeline; N] {
    let shader = gpu.engine_shader(path, &[]);
    entries.map(|entry| gpu.kernel(&shader, entry, &[&layouts.jobs, &layouts.two_read, &layouts.two_written]))
}

impl Arranger {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let storage = |label| Growing::new(gpu, label, BufferUsages::STORAGE);
        let [arrange] = kernels(gpu, layouts, "render/particles/arrange_entry.wgsl", ["arrange_share"]);
        Self {
            gpu: gpu.clone(),
            layouts: layouts.clone(),
            index: storage("selected"),
            keys: storage("sort keys"),
            records: Growing::new(gpu, "draw records", BufferUsages::STORAGE | BufferUsages::INDIRECT),
            list: storage("draw list"),
            counts: storage("digit counts"),
            arrange,
            sort: OnceLock::new(),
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
    pub fn arrange(&self, pass: &mut ComputePass<'_>, selection: &Selection, table: &BindGroup, groups: &Groups) {
        pass.set_pipeline(&self.arrange);
        groups.bind_arranging(pass);
        selection.listing.run(pass, table);
    }

    /// Sorts the head of an arranged selection's list.
    pub fn sort(&self, pass: &mut ComputePass<'_>, selection: &Selection, table: &BindGroup, groups: &Groups) {
        let build = || {
            kernels(
                &self.gpu,
                &self.layouts,
                "render/particles/sort.wgsl",
                ["count_digits", "sum_digits", "move_items"],
            )
        };
        let [count, sum, scatter] = self.sort.get_or_init(build);
        (1..).zip(&groups.sorting).for_each(|(at, group)| pass.set_bind_group(at, group, &[]));
        for &by_tile in &selection.sort_passes {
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
