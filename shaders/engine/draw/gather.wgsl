// Copies regions of several particle pools into one buffer, so that the pools can be drawn together. The Rust side
// appends the bindings of the source buffers and the function `load_source_cell`, which reads them.

#import emberscope::engine::batch::{BLOCK_SIZE, batch, find_job_block, batch_group_index}

// The number of 16-byte cells that one thread copies.
const CELLS_PER_THREAD: u32 = 4u;

// A range of cells in one of the source buffers, and the cell of `gathered` to which the range is copied.
struct CopyRegion {
    source: u32,
    start: u32,
    cell_count: u32,
    destination: u32,
}

@group(0) @binding(2) var<storage, read> regions: array<CopyRegion>;
@group(1) @binding(0) var<storage, read_write> gathered: array<vec4<u32>>;

@compute @workgroup_size(256)
fn gather(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if batch_group_index(workgroup) >= batch.end_group {
        return;
    }
    let work = find_job_block(batch_group_index(workgroup));
    let region = regions[work.job_index];
    for (var iteration = 0u; iteration < CELLS_PER_THREAD; iteration++) {
        let offset = (work.block * CELLS_PER_THREAD + iteration) * BLOCK_SIZE + thread;
        if offset < region.cell_count {
            gathered[region.destination + offset] = load_source_cell(region.source, region.start + offset);
        }
    }
}
