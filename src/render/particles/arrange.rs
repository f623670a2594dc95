//! Turns selected particles into draws: ranks them, lists them, and sorts those that ask for it.

use std::{ops::Range, sync::OnceLock};

use wgpu::{BindGroup, BindGroupLayout, BufferUsages, ComputePass, ComputePipeline};

use super::{
    layouts::Layouts,
    plan::{Brush, DrawJob, Item},
};
use crate::{
    diagnostic::Outcome,
    gpu::{BLOCK, Batch, Dispatch, Gpu, Growing, JobTable, Slot},
    sim::index_cells,
};

/// The items that one workgroup moves in a pass; the twin of `TILE` in `sort.wgsl`.
const SORT_TILE: u32 = 2048;
/// The bytes of a record in `arrange.wgsl`.
const RECORD: u64 = 32;

/// Items whose particles share one index and one list.
pub struct Selection {
    pub selects: Vec<(Brush, Dispatch)>,
    /// In drawing order.
    pub draws: Vec<Draw>,
    whole: Dispatch,
    record: u32,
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
        let sort_pass = |pass| Dispatch {
            groups: tiles,
            ..table.add_batch(part(0..sorted_jobs, &[index, list, record, pass, passes, tiles]))
        };
        // Listing reads the arguments of the first pass, even where there is none to make.
        let sort_passes = (0..passes.max(1)).map(sort_pass).collect();
        let arguments = [index, list, record, draws.len() as u32, table.add_data(&described), starts[sorted_jobs]];
        usage.index_cells += index_cells(all.end_group);
        usage.listed += u64::from(all.end_group) * u64::from(BLOCK);
        usage.records += 1 + draws.len() as u32;
        usage.sorted = usage.sorted.max(u64::from(tiles) * u64::from(SORT_TILE));
        Self {
            selects,
            draws,
            whole: Dispatch { groups: 1, ..table.add_batch(part(0..items.len(), &arguments)) },
            record,
            sort_passes,
        }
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
    spare: Growing,
    counts: Growing,
    /// What listing and sorting read, and what they write.
    sort_layouts: [BindGroupLayout; 2],
    sort_shader: wgpu::ShaderModule,
    arrange: ComputePipeline,
    list_selected: ComputePipeline,
    sort: OnceLock<[ComputePipeline; 3]>,
    groups: Option<Groups>,
}

#[derive(Clone)]
pub struct Groups {
    pub selecting: BindGroup,
    pub drawing: BindGroup,
    arranging: BindGroup,
    sorting: [BindGroup; 2],
}

impl Arranger {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let storage = |label| Growing::new(gpu, label, BufferUsages::STORAGE);
        let sort_layouts = [Slot::Read, Slot::Write].map(|slot| gpu.layout("sorting", &[slot; 3]));
        let sort_shader = gpu.engine_shader("render/particles/sort.wgsl", &[]);
        let groups = &[Some(&layouts.jobs), None, Some(&layouts.selecting)];
        let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: groups,
            ..Default::default()
        });
        Self {
            gpu: gpu.clone(),
            layouts: layouts.clone(),
            index: storage("selected"),
            keys: storage("sort keys"),
            records: Growing::new(gpu, "draw records", BufferUsages::STORAGE | BufferUsages::INDIRECT),
            list: storage("draw list"),
            spare: storage("spare draw list"),
            counts: storage("digit counts"),
            arrange: gpu.kernel_in(&gpu.engine_shader("render/particles/arrange.wgsl", &[]), "arrange", Some(&layout)),
            list_selected: gpu.kernel(
                &sort_shader,
                "list_selected",
                &[&layouts.jobs, &sort_layouts[0], &sort_layouts[1]],
            ),
            sort: OnceLock::new(),
            sort_layouts,
            sort_shader,
            groups: None,
        }
    }

    /// Makes room for a frame, and gives the bind groups of the buffers as they then are.
    pub fn reserve(&mut self, usage: &Usage) -> Outcome<Groups> {
        let gpu = &self.gpu;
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
            (&mut self.spare, usage.sorted * 8),
            (&mut self.counts, (usage.sorted / u64::from(SORT_TILE) + 1) * 256 * 4),
        ];
        if sizes.map(|(buffer, bytes)| buffer.reserve(gpu, bytes)).contains(&true) {
            self.groups = None;
        }
        let [index, keys, records, list, spare, counts] =
            [&self.index, &self.keys, &self.records, &self.list, &self.spare, &self.counts]
                .map(|growing| &growing.buffer);
        let groups = self.groups.get_or_insert_with(|| Groups {
            selecting: gpu.bind_buffers(&self.layouts.selecting, &[index, keys]),
            drawing: gpu.bind_buffers(&self.layouts.drawing, &[records, list]),
            arranging: gpu.bind_buffers(&self.layouts.selecting, &[index, records]),
            sorting: [
                gpu.bind_buffers(&self.sort_layouts[0], &[index, records, keys]),
                gpu.bind_buffers(&self.sort_layouts[1], &[list, spare, counts]),
            ],
        });
        Ok(groups.clone())
    }

    /// Writes the draws and the list of a selection whose `selects` have run.
    pub fn arrange(&self, pass: &mut ComputePass<'_>, selection: &Selection, table: &BindGroup, groups: &Groups) {
        pass.set_pipeline(&self.arrange);
        pass.set_bind_group(2, &groups.arranging, &[]);
        selection.whole.run(pass, table);
        pass.set_pipeline(&self.list_selected);
        pass.set_bind_group(0, table, &[selection.sort_passes[0].offset]);
        (1..).zip(&groups.sorting).for_each(|(at, group)| pass.set_bind_group(at, group, &[]));
        pass.dispatch_workgroups_indirect(&self.records.buffer, u64::from(selection.record) * RECORD);
    }

    /// Sorts the head of an arranged selection's list.
    pub fn sort(&self, pass: &mut ComputePass<'_>, selection: &Selection, table: &BindGroup, groups: &Groups) {
        let layouts = [&self.layouts.jobs, &self.sort_layouts[0], &self.sort_layouts[1]];
        let build = || {
            ["count_digits", "sum_digits", "move_items"]
                .map(|entry| self.gpu.kernel(&self.sort_shader, entry, &layouts))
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

impl Selection {
    pub fn sorts(&self) -> bool {
        self.sort_passes[0].groups > 0
    }
}
