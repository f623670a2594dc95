// The kernels that record the position history of each particle that a trail renderer draws. A particle's history is
// one row of a buffer, and stays there while the particle moves between slots.
//
// A row is a header cell (x: the index of the newest point, y: the number of points) followed by a ring buffer of
// points. A particle stores its row's number plus one. Free rows wait in a separate ring buffer. Which row a particle
// gets depends on thread timing, but that cannot be observed, because all rows are alike and start empty.

#import emberscope::engine::batch::{BLOCK_SIZE, batch, find_job_block, batch_group_index}
#import emberscope::engine::index::{COUNTS, HIGH_BITS, LOW_BITS, TOTALS, block_entry, is_within_capacity, rank_in_block}
#import emberscope::engine::dst_pool::dst_pool
#import emberscope::engine::record::{record_cell, decode_field, field_cell, lane_cell, load_accessor, transform_affine}

// The layout matches `TrailJob` in `src/engine/sim/trail_job.rs`, which explains each field.
struct TrailJob {
    index_offset: u32,
    records_offset: u32,
    lane_count: u32,
    row_word: u32,
    first_row: u32,
    rows: u32,
    points: u32,
    keeps_newest: u32,
    resets: u32,
    ring: u32,
    ring_mask: u32,
    position: u32,
    world_from_emitter: u32,
}

@group(0) @binding(2) var<storage, read> trails: array<TrailJob>;
@group(3) @binding(0) var<storage, read_write> history: array<vec4<u32>>;
// The free list of each job: the number of rows taken, the number of rows returned, and then the ring buffer.
@group(3) @binding(1) var<storage, read_write> free_rows: array<atomic<u32>>;

var<private> trail: TrailJob;
var<private> slot: u32;

fn begin(workgroup: vec3<u32>, thread: u32) -> bool {
    let work = find_job_block(batch_group_index(workgroup));
    trail = trails[work.job_index];
    slot = work.block * BLOCK_SIZE + thread;
    return batch_group_index(workgroup) < batch.end_group;
}

fn is_in_use() -> bool {
    return slot < dst_pool[trail.index_offset + TOTALS].x;
}

fn is_drawn() -> bool {
    let entry = block_entry(trail.index_offset, slot / BLOCK_SIZE);
    let slot_rank = rank_in_block(dst_pool[entry + LOW_BITS], dst_pool[entry + HIGH_BITS], dst_pool[entry + COUNTS].y, slot % BLOCK_SIZE);
    return slot_rank.is_set && is_within_capacity(slot_rank.rank, dst_pool[trail.index_offset + TOTALS].y, trail.rows, trail.keeps_newest != 0u);
}

// Returns the cell of this thread's particle record that holds the particle's row.
fn row_cell() -> u32 {
    return lane_cell(record_cell(trail.records_offset, trail.lane_count, slot), trail.row_word / 4u);
}

@compute @workgroup_size(256)
// Returns to the free list the rows of particles that have died or are no longer drawn.
fn release(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if !begin(workgroup, thread) {
        return;
    }
    if trail.resets != 0u {
        // No particle has a row yet, so the threads free one row each.
        if slot == 0u {
            atomicStore(&free_rows[trail.ring], 0u);
            atomicStore(&free_rows[trail.ring + 1u], trail.rows);
        }
        if slot < trail.rows {
            atomicStore(&free_rows[trail.ring + 2u + slot], slot + 1u);
        }
    } else if is_in_use() {
        let row = dst_pool[row_cell()][trail.row_word % 4u];
        if row != 0u && !is_drawn() {
            let ring_index = atomicAdd(&free_rows[trail.ring + 1u], 1u) & trail.ring_mask;
            atomicStore(&free_rows[trail.ring + 2u + ring_index], row);
            dst_pool[row_cell()][trail.row_word % 4u] = 0u;
        }
    }
}

@compute @workgroup_size(256)
// Appends each drawn particle's world position to its row, after taking a free row if the particle has none.
fn append(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if !begin(workgroup, thread) || !is_in_use() || !is_drawn() {
        return;
    }
    var row = dst_pool[row_cell()][trail.row_word % 4u];
    let is_new = row == 0u;
    if is_new {
        row = atomicLoad(&free_rows[trail.ring + 2u + (atomicAdd(&free_rows[trail.ring], 1u) & trail.ring_mask)]);
        dst_pool[row_cell()][trail.row_word % 4u] = row;
    }
    let header = (trail.first_row + row - 1u) * (trail.points + 1u);
    let previous = select(history[header].xy, vec2(0u), is_new);
    let newest = (previous.x + 1u) % trail.points;
    let accessor = load_accessor(trail.position);
    let point = decode_field(accessor, dst_pool[field_cell(record_cell(trail.records_offset, trail.lane_count, slot), accessor)]).xyz;
    history[header] = vec4(newest, min(previous.y + 1u, trail.points), 0u, 0u);
    history[header + 1u + newest] = vec4(bitcast<vec3<u32>>(transform_affine(trail.world_from_emitter, vec4(point, 1.0))), 0u);
}
