//! Lets one dispatch serve many jobs, such as all players of one emitter.
//!
//! Each job takes a run of workgroups; `shaders/engine/gpu/batch.wgsl` finds a workgroup's job.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::{Gpu, Growing, Recorder, Slot};

/// The threads in a workgroup, and the particles in a block.
pub const BLOCK: u32 = 256;
/// Dispatches are this wide and as high as needed, because one dimension stops at 65,535.
const ROW: u32 = 1024;
/// Offsets of uniforms are multiples of this on every device.
const STRIDE: usize = 256;

/// The twin of `Batch` in `batch.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Batch {
    pub first_job: u32,
    pub end_job: u32,
    pub first_group: u32,
    pub end_group: u32,
    /// For each kernel to use as it says.
    pub arguments: [u32; 7],
    /// Where, in the table's data, the jobs' first groups are listed.
    pub starts: u32,
}

/// A batch in a table.
#[derive(Clone, Copy, Debug)]
pub struct Dispatch {
    /// The dynamic offset at which the table is bound.
    pub offset: u32,
    pub groups: u32,
}

impl Dispatch {
    /// Runs the pass's current pipeline over the batch.
    pub fn run(self, pass: &mut wgpu::ComputePass<'_>, table: &wgpu::BindGroup) {
        pass.set_bind_group(0, table, &[self.offset]);
        pass.dispatch_workgroups(self.groups.min(ROW), self.groups.div_ceil(ROW), 1);
    }
}

/// The batches, jobs and loose data of one submission.
pub struct JobTable<J> {
    batches: Vec<Batch>,
    jobs: Vec<J>,
    /// The first group of each job.
    starts: Vec<u32>,
    data: Vec<[u32; 4]>,
    buffers: [Growing; 3],
    layout: wgpu::BindGroupLayout,
    group: Option<wgpu::BindGroup>,
}

impl JobTable<()> {
    /// The layout of every table: the batch, the data and the jobs.
    pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout("jobs", &[Slot::Moving, Slot::Read, Slot::Read])
    }
}

impl<J: Pod> JobTable<J> {
    pub fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout) -> Self {
        let buffers =
            [("batches", BufferUsages::UNIFORM), ("job data", BufferUsages::STORAGE), ("jobs", BufferUsages::STORAGE)];
        Self {
            batches: Vec::new(),
            jobs: Vec::new(),
            starts: Vec::new(),
            data: Vec::new(),
            buffers: buffers.map(|(label, usage)| Growing::new(gpu, label, usage)),
            layout: layout.clone(),
            group: None,
        }
    }

    /// Appends values made of 16-byte cells, and gives the index of the first cell.
    pub fn add_data<T: Pod>(&mut self, values: &[T]) -> u32 {
        let first = self.data.len() as u32;
        self.data.extend_from_slice(bytemuck::cast_slice(values));
        first
    }

    /// Appends jobs, each with its number of workgroups, which count on from `first_group`.
    pub fn add_jobs(&mut self, first_group: u32, jobs: impl IntoIterator<Item = (J, u32)>) -> Batch {
        let (first_job, mut end_group) = (self.jobs.len() as u32, first_group);
        for (job, groups) in jobs {
            self.jobs.push(job);
            self.starts.push(end_group);
            end_group += groups;
        }
        Batch { first_job, end_job: self.jobs.len() as u32, first_group, end_group, ..Batch::default() }
    }

    /// A dispatch with each job's own number of workgroups.
    pub fn add_batch(&mut self, batch: Batch) -> Dispatch {
        self.batches.push(batch);
        Dispatch { offset: ((self.batches.len() - 1) * STRIDE) as u32, groups: batch.end_group - batch.first_group }
    }

    /// Sends everything to the GPU for the passes that are recorded next, and starts an empty table.
    pub fn upload(&mut self, recorder: &mut Recorder<'_>) -> wgpu::BindGroup {
        let starts = self.data.len() as u32;
        self.data.extend(self.starts.drain(..).map(|start| [start, 0, 0, 0]));
        let mut spaced = vec![0_u8; self.batches.len() * STRIDE];
        for (place, batch) in spaced.chunks_mut(STRIDE).zip(self.batches.drain(..)) {
            place[..size_of::<Batch>()].copy_from_slice(bytemuck::bytes_of(&Batch { starts, ..batch }));
        }
        let contents: [&[u8]; 3] = [&spaced, bytemuck::cast_slice(&self.data), bytemuck::cast_slice(&self.jobs)];
        for (buffer, bytes) in self.buffers.iter_mut().zip(contents) {
            if buffer.reserve(&recorder.gpu, bytes.len() as u64) {
                self.group = None;
            }
        }
        recorder.write(&[0, 1, 2].map(|at| (&self.buffers[at].buffer, contents[at])));
        let [batches, data, jobs] = &self.buffers;
        self.data.clear();
        self.jobs.clear();
        let group = self.group.get_or_insert_with(|| {
            let one = wgpu::BufferBinding {
                buffer: &batches.buffer,
                offset: 0,
                size: wgpu::BufferSize::new(size_of::<Batch>() as u64),
            };
            recorder.gpu.bind(
                &self.layout,
                [wgpu::BindingResource::Buffer(one), data.buffer.as_entire_binding(), jobs.buffer.as_entire_binding()],
            )
        });
        group.clone()
    }
}

#[test]
fn layout_matches_the_shader() {
    crate::engine::gpu::twin::assert_twins!(Batch, "engine/gpu/batch.wgsl", "Batch",
        first_job end_job first_group end_group arguments starts);
}
