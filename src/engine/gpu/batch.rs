//! Lets one dispatch serve many jobs, such as all players of one emitter.
//!
//! Each job owns a run of consecutive workgroups, and `shaders/engine/gpu/batch.wgsl` finds the job of a workgroup.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::{BindingKind, Gpu, GrowableBuffer, Recorder};

/// The number of threads in a workgroup, which is also the number of particle slots in a block.
pub const BLOCK_SIZE: u32 = 256;
/// A dispatch is at most this many workgroups wide and has as many rows as it needs, because a single dimension is
/// limited to 65,535.
const DISPATCH_WIDTH: u32 = 1024;
/// The distance between batches in their uniform buffer. Every device accepts dynamic offsets that are multiples of it.
const BATCH_STRIDE: usize = 256;

/// The ranges of jobs and of workgroups that one dispatch or draw covers. The WGSL side is `Batch` in `batch.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Batch {
    pub first_job: u32,
    pub end_job: u32,
    pub first_group: u32,
    pub end_group: u32,
    pub arguments: KernelArguments,
    /// The cell of the table's data at which the list of each job's first workgroup begins. [`JobTable::upload`] sets
    /// it.
    pub first_groups_cell: u32,
}

/// The bytes of a struct that each kernel defines for itself. [`Batch::with_arguments`] fills them.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct KernelArguments([u32; 7]);

impl Batch {
    /// Returns the batch with a kernel's arguments. A struct that is too large for them does not compile.
    pub fn with_arguments<T: Pod>(mut self, arguments: T) -> Self {
        const { assert!(size_of::<T>() <= size_of::<KernelArguments>()) };
        bytemuck::bytes_of_mut(&mut self.arguments)[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&arguments));
        self
    }
}

/// A batch that has been added to a job table, and the number of workgroups to run for it.
#[derive(Clone, Copy, Debug)]
pub struct Dispatch {
    /// The dynamic offset that selects the batch when the table is bound.
    pub offset: u32,
    pub workgroups: u32,
}

impl Dispatch {
    /// Runs the pass's current pipeline over the batch.
    pub fn run(self, pass: &mut wgpu::ComputePass<'_>, table: &wgpu::BindGroup) {
        pass.set_bind_group(0, table, &[self.offset]);
        pass.dispatch_workgroups(self.workgroups.min(DISPATCH_WIDTH), self.workgroups.div_ceil(DISPATCH_WIDTH), 1);
    }
}

/// Collects the batches, the jobs and the variable-length job data of one submission, and uploads them together.
pub struct JobTable<J> {
    batches: Vec<Batch>,
    jobs: Vec<J>,
    /// The first workgroup of each job.
    first_groups: Vec<u32>,
    data: Vec<[u32; 4]>,
    batch_buffer: GrowableBuffer,
    data_buffer: GrowableBuffer,
    job_buffer: GrowableBuffer,
    layout: wgpu::BindGroupLayout,
    group: Option<wgpu::BindGroup>,
}

impl JobTable<()> {
    /// Returns the bind group layout of every job table: the current batch, the job data and the jobs.
    pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.bind_group_layout(
            "jobs",
            &[BindingKind::DynamicUniform, BindingKind::ReadOnlyStorage, BindingKind::ReadOnlyStorage],
        )
    }
}

impl<J: Pod> JobTable<J> {
    pub fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout) -> Self {
        Self {
            batches: Vec::new(),
            jobs: Vec::new(),
            first_groups: Vec::new(),
            data: Vec::new(),
            batch_buffer: GrowableBuffer::new(gpu, "batches", BufferUsages::UNIFORM),
            data_buffer: GrowableBuffer::new(gpu, "job data", BufferUsages::STORAGE),
            job_buffer: GrowableBuffer::new(gpu, "jobs", BufferUsages::STORAGE),
            layout: layout.clone(),
            group: None,
        }
    }

    /// Appends values that consist of whole 16-byte cells to the job data, and returns the index of their first cell.
    pub fn add_data<T: Pod>(&mut self, values: &[T]) -> u32 {
        let first = self.data.len() as u32;
        self.data.extend_from_slice(bytemuck::cast_slice(values));
        first
    }

    /// Appends jobs, each with its number of workgroups, and returns the batch that covers them. The workgroups are
    /// numbered from `first_group` on.
    pub fn add_jobs(&mut self, first_group: u32, jobs: impl IntoIterator<Item = (J, u32)>) -> Batch {
        let first_job = self.jobs.len() as u32;
        let mut end_group = first_group;
        for (job, groups) in jobs {
            self.jobs.push(job);
            self.first_groups.push(end_group);
            end_group += groups;
        }
        Batch { first_job, end_job: self.jobs.len() as u32, first_group, end_group, ..Batch::default() }
    }

    /// Appends a batch, and returns the dispatch that runs all of its workgroups.
    pub fn add_batch(&mut self, batch: Batch) -> Dispatch {
        self.batches.push(batch);
        Dispatch {
            offset: ((self.batches.len() - 1) * BATCH_STRIDE) as u32,
            workgroups: batch.end_group - batch.first_group,
        }
    }

    /// Uploads the table for the passes that are recorded next, returns its bind group, and leaves the table empty.
    pub fn upload(&mut self, recorder: &mut Recorder<'_>) -> wgpu::BindGroup {
        let first_groups_cell = self.data.len() as u32;
        self.data.extend(self.first_groups.drain(..).map(|first_group| [first_group, 0, 0, 0]));
        let mut batch_bytes = vec![0_u8; self.batches.len() * BATCH_STRIDE];
        for (bytes, batch) in batch_bytes.chunks_mut(BATCH_STRIDE).zip(self.batches.drain(..)) {
            bytes[..size_of::<Batch>()].copy_from_slice(bytemuck::bytes_of(&Batch { first_groups_cell, ..batch }));
        }
        let uploads: [(&mut GrowableBuffer, &[u8]); 3] = [
            (&mut self.batch_buffer, &batch_bytes),
            (&mut self.data_buffer, bytemuck::cast_slice(&self.data)),
            (&mut self.job_buffer, bytemuck::cast_slice(&self.jobs)),
        ];
        let writes = uploads.map(|(destination, bytes)| {
            if destination.reserve(&recorder.gpu, bytes.len() as u64) {
                self.group = None;
            }
            (&destination.buffer, bytes)
        });
        recorder.write(&writes);
        self.data.clear();
        self.jobs.clear();
        let group = self.group.get_or_insert_with(|| {
            let one_batch = wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer: &self.batch_buffer.buffer,
                offset: 0,
                size: wgpu::BufferSize::new(size_of::<Batch>() as u64),
            });
            let data = self.data_buffer.buffer.as_entire_binding();
            let jobs = self.job_buffer.buffer.as_entire_binding();
            recorder.gpu.bind_group(&self.layout, [one_batch, data, jobs])
        });
        group.clone()
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::layout_test::assert_same_layout!(Batch, "engine/gpu/batch.wgsl", "Batch",
        first_job end_job first_group end_group arguments first_groups_cell);
}
