// Lets one dispatch serve many jobs. Each job owns a run of consecutive workgroups, and `find_job_block` tells a workgroup
// which job it belongs to. The Rust side is `engine::gpu::batch`.
#define_import_path emberscope::engine::batch

// The number of threads in a workgroup, which is also the number of particle slots in a block.
const BLOCK_SIZE: u32 = 256u;
// A dispatch is at most this many workgroups wide, and has as many rows as it needs.
const DISPATCH_WIDTH: u32 = 1024u;

// The ranges of jobs and of workgroups that one dispatch or draw covers.
struct Batch {
    first_job: u32,
    end_job: u32,
    first_group: u32,
    end_group: u32,
    // These seven words hold a struct that each kernel defines for itself; see `draw/arguments.wgsl`.
    arguments: vec4<u32>,
    more_arguments: vec3<u32>,
    // The cell of `data` at which the list of each job's first workgroup begins.
    first_groups_cell: u32,
}

@group(0) @binding(0) var<uniform> batch: Batch;
// Data of varying length that jobs refer to, in 16-byte cells.
@group(0) @binding(1) var<storage, read> data: array<vec4<u32>>;

// The index of a job, and the index of one block of slots within that job.
struct JobBlock {
    job_index: u32,
    block: u32,
}

// Returns the workgroup's linear index within its dispatch.
fn dispatch_index(workgroup: vec3<u32>) -> u32 {
    return workgroup.y * DISPATCH_WIDTH + workgroup.x;
}

// Returns the workgroup's index within the job table's numbering. The spare workgroups that fill the dispatch's last
// row get `batch.end_group` or more, and must do nothing.
fn batch_group_index(workgroup: vec3<u32>) -> u32 {
    return batch.first_group + dispatch_index(workgroup);
}

// Finds the job that owns a workgroup, by binary search.
fn find_job_block(group: u32) -> JobBlock {
    var low = batch.first_job;
    var high = batch.end_job - 1u;
    while low < high {
        let middle = (low + high + 1u) / 2u;
        if data[batch.first_groups_cell + middle].x <= group {
            low = middle;
        } else {
            high = middle - 1u;
        }
    }
    return JobBlock(low, group - data[batch.first_groups_cell + low].x);
}

// Reads one cell of `data` as floats.
fn load_floats(cell: u32) -> vec4<f32> {
    return bitcast<vec4<f32>>(data[cell]);
}

// Returns the number of blocks that are needed to hold `count` slots.
fn blocks_for(count: u32) -> u32 {
    return (count + BLOCK_SIZE - 1u) / BLOCK_SIZE;
}
