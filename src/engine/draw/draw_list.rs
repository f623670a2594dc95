//! Builds the draw lists on the GPU: compacts the selected particles, sorts those that ask for it, and writes the
//! indirect draw arguments. This file owns the scratch buffers of those steps.

use std::ops::Range;

use wgpu::{BindGroup, BufferUsages, ComputePass};

use super::{
    layouts::Layouts,
    selection::{Draw, RECORD_BYTES, SORT_TILE_SIZE, ScratchUsage, Selection},
    shared_pipelines::{SharedPipelines, SortKernels},
    work::{MeasuredDraw, WORK_UNIT},
};
use crate::{
    effect::diagnostic::Result,
    engine::gpu::{Dispatch, Gpu, GrowableBuffer, Recorder},
};

/// Owns the scratch buffers in which particles are selected, listed and sorted.
pub struct DrawListBuilder {
    gpu: Gpu,
    layouts: Layouts,
    /// A bit for each particle slot that says whether it is selected, with counts and costs for each block.
    pub index: GrowableBuffer,
    pub keys: GrowableBuffer,
    /// A header, and the indirect arguments of each draw.
    pub records: GrowableBuffer,
    pub list: GrowableBuffer,
    digit_counts: GrowableBuffer,
    /// The depth buffer of `occlusion.wgsl`.
    pub occluders: GrowableBuffer,
    groups: Option<ScratchGroups>,
}

/// The bind groups of the scratch buffers, for each step that uses them.
#[derive(Clone)]
pub struct ScratchGroups {
    pub select: BindGroup,
    pub select_triangles: BindGroup,
    pub draw: BindGroup,
    list: KernelGroups,
    sort: KernelGroups,
}

/// The buffers that a kernel reads, and those that it writes.
#[derive(Clone)]
struct KernelGroups {
    read: BindGroup,
    write: BindGroup,
}

impl KernelGroups {
    fn bind(&self, pass: &mut ComputePass<'_>) {
        pass.set_bind_group(1, &self.read, &[]);
        pass.set_bind_group(2, &self.write, &[]);
    }
}

impl DrawListBuilder {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let storage = |label| GrowableBuffer::new(gpu, label, BufferUsages::STORAGE);
        Self {
            gpu: gpu.clone(),
            layouts: layouts.clone(),
            index: GrowableBuffer::new(gpu, "selected", BufferUsages::STORAGE | BufferUsages::COPY_SRC),
            keys: storage("sort keys"),
            records: GrowableBuffer::new(
                gpu,
                "draw records",
                BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_SRC,
            ),
            list: storage("draw list"),
            digit_counts: storage("digit counts"),
            occluders: storage("occluders"),
            groups: None,
        }
    }

    /// Grows the scratch buffers to fit a frame, and returns their bind groups.
    pub fn reserve(&mut self, usage: &ScratchUsage, occluder_bytes: u64) -> Result<ScratchGroups> {
        let gpu = &self.gpu;
        let Layouts { scratch_read, scratch_write, .. } = &self.layouts;
        gpu.check_fits(
            usage.list_entries * 8,
            || "the particles in view".to_owned(),
            "hide some renderers, or use fewer players",
        )?;
        let sizes = [
            (&mut self.occluders, occluder_bytes),
            (&mut self.index, usage.index_cells * 16),
            (&mut self.keys, usage.sort_keys * 4),
            (&mut self.records, u64::from(usage.records) * RECORD_BYTES),
            (&mut self.list, usage.list_entries * 8),
            (&mut self.digit_counts, (usage.sort_keys / u64::from(SORT_TILE_SIZE) + 1) * 256 * 4),
        ];
        if sizes.map(|(buffer, bytes)| buffer.reserve(gpu, bytes)).contains(&true) {
            self.groups = None;
        }
        let [index, keys, records, list, digit_counts] =
            [&self.index, &self.keys, &self.records, &self.list, &self.digit_counts].map(|scratch| &scratch.buffer);
        let groups = self.groups.get_or_insert_with(|| ScratchGroups {
            select: gpu.bind_buffers(scratch_write, &[index, keys]),
            select_triangles: gpu.bind_buffers(scratch_write, &[index, &self.occluders.buffer]),
            draw: gpu.bind_buffers(scratch_read, &[records, list]),
            list: KernelGroups {
                read: gpu.bind_buffers(scratch_read, &[index, keys]),
                write: gpu.bind_buffers(scratch_write, &[records, list]),
            },
            sort: KernelGroups {
                read: gpu.bind_buffers(scratch_read, &[records, keys]),
                write: gpu.bind_buffers(scratch_write, &[list, digit_counts]),
            },
        });
        Ok(groups.clone())
    }

    /// Writes a selection's draw list and indirect arguments. The selection's select dispatches must have run.
    pub fn build(
        shared: &SharedPipelines,
        pass: &mut ComputePass<'_>,
        selection: &Selection,
        table: &BindGroup,
        groups: &ScratchGroups,
    ) {
        pass.set_pipeline(shared.draw_list());
        groups.list.bind(pass);
        selection.list_dispatch.run(pass, table);
    }

    /// Returns where the GPU writes a word that is 1 if it has left the draws empty because they cost too much.
    pub fn too_heavy_flag(&self) -> (&wgpu::Buffer, Range<u64>) {
        (&self.records.buffer, 4..8)
    }

    /// Waits for the GPU, and returns the particle count and the cost of each draw of a selection.
    pub fn measure(&self, recorder: &mut Recorder<'_>, selection: &Selection) -> Result<Vec<MeasuredDraw>> {
        /// One block's entry in the index. `index.wgsl` defines the layout, and `cost.wgsl` fills the last cell.
        #[repr(C)]
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        struct BlockEntry {
            bits: [u32; 8],
            selected: u32,
            other_counts: [u32; 3],
            cost_units: u32,
            largest_cost: f32,
            unused: [u32; 2],
        }
        // The index starts with a header that is as long as one entry.
        let entry_offset = |block: u32| u64::from(1 + block) * size_of::<BlockEntry>() as u64;
        let end = selection.draws.iter().map(|draw| draw.blocks.end).max().unwrap_or(0);
        let words = recorder.read_now(&[(&self.index.buffer, entry_offset(0)..entry_offset(end))])?;
        let blocks: &[BlockEntry] = bytemuck::cast_slice(&words);
        let measure = |draw: &Draw| {
            let draw_blocks = &blocks[draw.blocks.start as usize..draw.blocks.end as usize];
            MeasuredDraw {
                particles: draw_blocks.iter().map(|block| block.selected).sum(),
                total_cost: draw_blocks.iter().map(|block| f64::from(block.cost_units) * WORK_UNIT).sum(),
                // The GPU need not report a particle that costs less than one unit.
                max_particle_cost: draw_blocks
                    .iter()
                    .map(|block| f64::from(block.largest_cost))
                    .fold(WORK_UNIT, f64::max),
            }
        };
        Ok(selection.draws.iter().map(measure).collect())
    }

    /// Runs some of the radix sort's passes over a draw list that has been built.
    pub fn sort(
        shared: &SharedPipelines,
        pass: &mut ComputePass<'_>,
        sort_passes: &[Dispatch],
        table: &BindGroup,
        groups: &ScratchGroups,
    ) {
        let SortKernels { count, scan, scatter } = shared.sort();
        groups.sort.bind(pass);
        for &per_tile in sort_passes {
            pass.set_pipeline(count);
            per_tile.run(pass, table);
            // The scan has one workgroup for each digit, and a single tile does not need it.
            if per_tile.workgroups > 1 {
                pass.set_pipeline(scan);
                Dispatch { workgroups: 256, ..per_tile }.run(pass, table);
            }
            pass.set_pipeline(scatter);
            per_tile.run(pass, table);
        }
    }
}
