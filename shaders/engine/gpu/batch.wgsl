// Finds which of a dispatch's jobs a workgroup serves. Its Rust twin is `gpu::batch`.
#define_import_path emberscope::engine::batch

const BLOCK: u32 = 256u;
const ROW: u32 = 1024u;

struct Batch {
    first_job: u32,
    end_job: u32,
    first_group: u32,
    end_group: u32,
    arguments: vec4<u32>,
    more_arguments: vec3<u32>,
    starts: u32,
}

@group(0) @binding(0) var<uniform> batch: Batch;
@group(0) @binding(1) var<storage, read> data: array<vec4<u32>>;

// A job, and one of its blocks.
struct Work {
    number: u32,
    block: u32,
}

// The workgroup's place in its dispatch, counting from 0.
fn dispatch_index(workgroup: vec3<u32>) -> u32 {
    return workgroup.y * ROW + workgroup.x;
}

// The workgroup's group, or `batch.end_group` and beyond for the spare end of the last row.
fn group_of(workgroup: vec3<u32>) -> u32 {
    return batch.first_group + dispatch_index(workgroup);
}

fn find_work(group: u32) -> Work {
    var low = batch.first_job;
    var high = batch.end_job - 1u;
    while low < high {
        let middle = (low + high + 1u) / 2u;
        if data[batch.starts + middle].x <= group {
            low = middle;
        } else {
            high = middle - 1u;
        }
    }
    return Work(low, group - data[batch.starts + low].x);
}

fn floats(cell: u32) -> vec4<f32> {
    return bitcast<vec4<f32>>(data[cell]);
}

fn blocks_for(count: u32) -> u32 {
    return (count + BLOCK - 1u) / BLOCK;
}
