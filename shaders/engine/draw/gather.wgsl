// Copies stretches of a few pools into one buffer. The sources, and `cell`, which reads them, follow this text.

#import emberscope::engine::batch::{BLOCK, batch, find_work, group_of}

// The cells that one thread copies.
const SHARE: u32 = 4u;

// A run of cells in one of the source buffers, and the cell of `gathered` where it goes.
struct Stretch {
    source: u32,
    start: u32,
    cells: u32,
    to: u32,
}

@group(0) @binding(2) var<storage, read> stretches: array<Stretch>;
@group(1) @binding(0) var<storage, read_write> gathered: array<vec4<u32>>;

@compute @workgroup_size(256)
fn gather(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if group_of(workgroup) >= batch.end_group {
        return;
    }
    let work = find_work(group_of(workgroup));
    let stretch = stretches[work.number];
    for (var turn = 0u; turn < SHARE; turn++) {
        let at = (work.block * SHARE + turn) * BLOCK + thread;
        if at < stretch.cells {
            gathered[stretch.to + at] = cell(stretch.source, stretch.start + at);
        }
    }
}
