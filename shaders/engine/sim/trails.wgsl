// Keeps the history of each particle that a trail draws, in a row that never moves.
//
// A row is a header (x: the newest point, y: how many there are) and then a ring of points.
// A particle carries its row's number plus one. Free rows wait in a ring of their own. Which row
// a particle gets depends on timing, but nothing can tell: rows are alike, and start empty.

#import emberscope::engine::batch::{BLOCK, batch, find_work, group_of}
#import emberscope::engine::index::{COUNTS, HIGH_BITS, LOW_BITS, TOTALS, entry_of, is_within, standing_in}
#import emberscope::engine::ranking::ranking
#import emberscope::engine::record::{cell_of, decode, field_cell, lane_of, source_at, transformed}

// Its Rust twin, which explains each field, is `sim::trails::TrailJob`.
struct TrailJob {
    start: u32,
    records: u32,
    lanes: u32,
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
// For each job: how many rows have been taken, how many given back, and then the ring.
@group(3) @binding(1) var<storage, read_write> free: array<atomic<u32>>;

var<private> trail: TrailJob;
var<private> slot: u32;

fn begin(workgroup: vec3<u32>, thread: u32) -> bool {
    let work = find_work(group_of(workgroup));
    trail = trails[work.number];
    slot = work.block * BLOCK + thread;
    return group_of(workgroup) < batch.end_group;
}

fn is_in_use() -> bool {
    return slot < ranking[trail.start + TOTALS].x;
}

fn is_drawn() -> bool {
    let entry = entry_of(trail.start, slot / BLOCK);
    let standing = standing_in(ranking[entry + LOW_BITS], ranking[entry + HIGH_BITS], ranking[entry + COUNTS].y, slot % BLOCK);
    return standing.is_set && is_within(standing.rank, ranking[trail.start + TOTALS].y, trail.rows, trail.keeps_newest != 0u);
}

fn row_cell() -> u32 {
    return lane_of(cell_of(trail.records, trail.lanes, slot), trail.row_word / 4u);
}

@compute @workgroup_size(256)
fn release(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if !begin(workgroup, thread) {
        return;
    }
    if trail.resets != 0u {
        // No particle has a row yet, so the threads free one row each.
        if slot == 0u {
            atomicStore(&free[trail.ring], 0u);
            atomicStore(&free[trail.ring + 1u], trail.rows);
        }
        if slot < trail.rows {
            atomicStore(&free[trail.ring + 2u + slot], slot + 1u);
        }
    } else if is_in_use() {
        let row = ranking[row_cell()][trail.row_word % 4u];
        if row != 0u && !is_drawn() {
            let place = atomicAdd(&free[trail.ring + 1u], 1u) & trail.ring_mask;
            atomicStore(&free[trail.ring + 2u + place], row);
            ranking[row_cell()][trail.row_word % 4u] = 0u;
        }
    }
}

@compute @workgroup_size(256)
fn append(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if !begin(workgroup, thread) || !is_in_use() || !is_drawn() {
        return;
    }
    var row = ranking[row_cell()][trail.row_word % 4u];
    let is_new = row == 0u;
    if is_new {
        row = atomicLoad(&free[trail.ring + 2u + (atomicAdd(&free[trail.ring], 1u) & trail.ring_mask)]);
        ranking[row_cell()][trail.row_word % 4u] = row;
    }
    let header = (trail.first_row + row - 1u) * (trail.points + 1u);
    let old = select(history[header].xy, vec2(0u), is_new);
    let newest = (old.x + 1u) % trail.points;
    let source = source_at(trail.position);
    let point = decode(source, ranking[field_cell(cell_of(trail.records, trail.lanes, slot), source)]).xyz;
    history[header] = vec4(newest, min(old.y + 1u, trail.points), 0u, 0u);
    history[header + 1u + newest] = vec4(bitcast<vec3<u32>>(transformed(trail.world_from_emitter, vec4(point, 1.0))), 0u);
}
