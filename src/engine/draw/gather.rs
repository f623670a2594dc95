//! Batches many small emitters that have identical renderers, so that they are drawn as one.
//!
//! Dispatches that write the same buffer run one after the other, so a hundred small pools would leave the GPU mostly
//! idle. The particles of such pools are copied into one buffer, which the shaders then read as if it were a pool.

use std::collections::HashMap;

use wgpu::{BindGroup, BindGroupLayout, BufferUsages};

use super::{
    gather_kernel::{CELLS_PER_WORKGROUP, CopyRegion},
    gpu_renderer::GpuRenderers,
    item::{BatchKey, DrawItem, ParticleBuffer},
    shared_pipelines::SharedPipelines,
};
use crate::engine::{
    gpu::{BLOCK_SIZE, Dispatch, Gpu, GrowableBuffer, JobTable, Recorder},
    sim::Simulation,
};

/// Gathering only pays off when at least this many pools can be drawn together.
const MIN_POOLS: usize = 8;
/// An item that may have more particles than this is not gathered.
const MAX_PARTICLES: u32 = 16_384;
/// The largest size of the gathered buffer, in 16-byte cells.
const MAX_CELLS: u64 = (120 << 20) / 16;

/// A region of one of a pool's buffers, and its destination in the gathered buffer.
pub struct PoolCopy {
    source: wgpu::Buffer,
    region: CopyRegion,
}

/// Chooses the items to gather, points them at the gathered buffer, and returns the copies that must fill that buffer.
/// No choice depends on when counters are read back, so the picture does not depend on timing.
pub fn merge_small_pools(items: &mut [DrawItem], renderers: &GpuRenderers, simulation: &Simulation) -> Vec<PoolCopy> {
    if simulation.pools.len() < MIN_POOLS {
        return Vec::new();
    }
    let mut copies = Vec::new();
    let mut next_cell = 0;
    let mut worst_case_cells = 0;
    for members in mergeable_sets(items, renderers) {
        let mut pools: Vec<_> = members.iter().map(|&index| items[index].batch_key.pool).collect();
        pools.sort_unstable();
        pools.dedup();
        // The players of one pool already share their dispatches, so a set with few distinct pools gains little.
        if pools.len() < MIN_POOLS.max(members.len() / 4) {
            continue;
        }
        let batch_key = BatchKey { buffer: ParticleBuffer::Gathered, ..items[members[0]].batch_key };
        for index in members {
            let item = &mut items[index];
            let pool = &simulation.pools[item.batch_key.pool];
            let index_cells = item.job.records_offset - item.job.index_offset;
            let particle_cells = |blocks| blocks * BLOCK_SIZE * pool.lanes.total;
            let cell_count = index_cells + particle_cells(item.workgroups);
            let max_blocks = item.max_particles.div_ceil(BLOCK_SIZE);
            worst_case_cells += u64::from(particle_cells(max_blocks))
                + pool.index_count() * crate::engine::sim::index_cells(2 * max_blocks);
            if worst_case_cells > MAX_CELLS {
                return copies;
            }
            let ParticleBuffer::Pool(buffer_index) = item.batch_key.buffer else {
                unreachable!("an item is gathered only once")
            };
            let region = CopyRegion { source: 0, start: item.job.index_offset, cell_count, destination: next_cell };
            copies.push(PoolCopy { source: pool.buffers[buffer_index].clone(), region });
            item.batch_key = batch_key;
            item.job.index_offset = next_cell;
            item.job.records_offset = next_cell + index_cells;
            next_cell += cell_count;
        }
    }
    copies
}

/// Groups the indices of the small items by their renderers' batch hash, in the order of first appearance.
fn mergeable_sets(items: &[DrawItem], renderers: &GpuRenderers) -> Vec<Vec<usize>> {
    let mut set_of_hash = HashMap::new();
    let mut sets: Vec<Vec<usize>> = Vec::new();
    for (index, item) in items.iter().enumerate().filter(|(_, item)| item.max_particles <= MAX_PARTICLES) {
        let Some(batch_hash) = renderers.get(item.batch_key).batch_hash() else { continue };
        let set = *set_of_hash.entry(batch_hash).or_insert_with(|| {
            sets.push(Vec::new());
            sets.len() - 1
        });
        sets[set].push(index);
    }
    sets
}

/// Owns the gathered buffer, and records the copies into it.
pub struct Gatherer {
    pub gathered: GrowableBuffer,
    table: JobTable<CopyRegion>,
    /// The bind groups of the latest frame and of the frame before it. Both are kept because pools swap their two
    /// buffers on every tick, so a frame often binds the same buffers as the frame before last.
    latest_groups: Vec<CachedBindGroup>,
    previous_groups: Vec<CachedBindGroup>,
    /// The current frame's copies, or `None` if the frame gathers nothing.
    pass: Option<GatherPass>,
}

struct CachedBindGroup {
    buffers: Vec<wgpu::Buffer>,
    group: BindGroup,
}

struct GatherPass {
    table: BindGroup,
    /// One dispatch for each of the latest bind groups.
    dispatches: Vec<Dispatch>,
}

impl Gatherer {
    pub fn new(gpu: &Gpu, jobs: &BindGroupLayout) -> Self {
        Self {
            gathered: GrowableBuffer::new(gpu, "gathered pools", BufferUsages::STORAGE),
            table: JobTable::new(gpu, jobs),
            latest_groups: Vec::new(),
            previous_groups: Vec::new(),
            pass: None,
        }
    }

    /// Grows the gathered buffer as needed, and uploads the jobs that make this frame's copies.
    pub fn prepare(&mut self, recorder: &mut Recorder<'_>, shared: &SharedPipelines, copies: &[PoolCopy]) {
        let Some(PoolCopy { region: last, .. }) = copies.last() else {
            // The cached bind groups would keep the buffers of removed pools alive.
            self.latest_groups.clear();
            self.previous_groups.clear();
            self.pass = None;
            return;
        };
        let gpu = &recorder.gpu;
        let kernel = shared.gather();
        self.gathered.reserve(gpu, u64::from(last.destination + last.cell_count) * 16);
        let oldest_groups = std::mem::replace(&mut self.previous_groups, std::mem::take(&mut self.latest_groups));
        let mut dispatches = Vec::new();
        for (chunk_index, chunk) in copies.chunks(kernel.source_count).enumerate() {
            // Every source binding must be filled, so those that a short chunk does not need repeat its first source.
            let sources = (0..kernel.source_count).map(|index| &chunk.get(index).unwrap_or(&chunk[0]).source);
            let buffers: Vec<_> = std::iter::once(&self.gathered.buffer).chain(sources).cloned().collect();
            let cached = [&oldest_groups, &self.previous_groups]
                .into_iter()
                .filter_map(|groups| groups.get(chunk_index))
                .find(|cached| cached.buffers == buffers);
            let group = match cached {
                Some(cached) => cached.group.clone(),
                None => gpu.bind_buffers(&kernel.layout, &Vec::from_iter(&buffers)),
            };
            self.latest_groups.push(CachedBindGroup { buffers, group });
            let jobs = chunk.iter().zip(0..).map(|(copy, source)| {
                (CopyRegion { source, ..copy.region }, copy.region.cell_count.div_ceil(CELLS_PER_WORKGROUP))
            });
            let batch = self.table.add_jobs(0, jobs);
            dispatches.push(self.table.add_batch(batch));
        }
        self.pass = Some(GatherPass { table: self.table.upload(recorder), dispatches });
    }

    /// Records the copies that [`Gatherer::prepare`] has set up.
    pub fn record(&self, recorder: &mut Recorder<'_>, shared: &SharedPipelines) {
        let Some(GatherPass { table, dispatches }) = &self.pass else { return };
        recorder.compute("gather", |pass| {
            pass.set_pipeline(&shared.gather().pipeline);
            for (cached, dispatch) in self.latest_groups.iter().zip(dispatches) {
                pass.set_bind_group(1, &cached.group, &[]);
                dispatch.run(pass, table);
            }
        });
    }
}
