// The kernels that record the position history of each particle that a trail renderer draws. A particle's history is
// one row of a buffer, and stays there while the particle moves between slots.
//
// A row is a header cell followed by a ring buffer of points, which `trail_row.wgsl` describes. A particle stores its
// row's number plus one. Free rows wait in a separate ring buffer. Which row a particle gets depends on thread timing,
// but that cannot be observed, because all rows are alike and start empty.

#import emberscope::engine::batch::{BLOCK_SIZE, batch, find_job_block, batch_group_index}
#import emberscope::engine::index::{COUNTS, HIGH_BITS, LOW_BITS, TOTALS, block_entry, is_within_capacity, rank_in_block}
#import emberscope::engine::dst_pool::dst_pool
#import emberscope::engine::numbers::is_finite
#import emberscope::engine::record::{record_cell, decode_field, field_cell, lane_cell, load_accessor, transform_affine}
#import emberscope::engine::trail_row::{
    TrailHeader, TrailPoint, decode_header, decode_point, encode_header, encode_point, point_age,
}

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
    ticks: f32,
    distance_scale: f32,
    jump: u32,
    is_local: u32,
}

@group(0) @binding(2) var<storage, read> trails: array<TrailJob>;
@group(3) @binding(0) var<storage, read_write> history: array<vec4<u32>>;
// The free list of each job: the number of rows taken, the number of rows returned, and then the ring buffer.
@group(3) @binding(1) var<storage, read_write> free_rows: array<atomic<u32>>;

// Ages that differ by less than this many ticks count as equal.
const AGE_TOLERANCE: f32 = 1e-4;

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

fn point_cell(header_cell: u32, ring_index: u32) -> u32 {
    return header_cell + 1u + ring_index % trail.points;
}

fn mix_points(older: TrailPoint, newer: TrailPoint, share: f32) -> TrailPoint {
    return TrailPoint(mix(older.position, newer.position, share), mix(older.distance, newer.distance, share), false);
}

// Returns whether a teleport of the player has taken a particle along. In world space that is so only if its hook
// follows the player, which shows in the particle being nearer to where the teleport leads than to where it was.
fn has_jumped(before: vec3<f32>, after: vec3<f32>) -> bool {
    if trail.jump == 0u {
        return false;
    }
    return trail.is_local != 0u || distance(after, transform_affine(trail.jump, vec4(before, 1.0))) < distance(after, before);
}

// Moves a row's head to `position`. Behind the head, a point is left for each whole tick of the effect's own time, so
// the trail covers the same stretch of that time at any time scale.
fn move_head(header_cell: u32, position: vec3<f32>) {
    var header = decode_header(history[header_cell]);
    var old_head = decode_point(history[point_cell(header_cell, header.newest)]);
    let is_jump = has_jumped(old_head.position, position);
    let moved = distance(old_head.position, position) * trail.distance_scale;
    var head = TrailPoint(position, old_head.distance + select(0.0, moved, is_finite(vec4(moved)) && !is_jump), false);

    // `next` is the time, from the start of this tick, at which the next point is left behind. A jump leaves one at once.
    let ticks = select(trail.ticks, max(trail.ticks, 2.0 * AGE_TOLERANCE), is_jump);
    var next = select(1.0 - header.second_age, 0.0, is_jump);
    let tail_age = header.tail_age + ticks + (1.0 - header.second_age - next);
    let new_points = u32(max(ceil(ticks - next - AGE_TOLERANCE), 0.0));
    let old_tail_cell = point_cell(header_cell, header.newest + 1u + trail.points - header.count);
    let is_overrun = header.count + new_points > trail.points;
    header.second_age = min(1.0 - (next + f32(new_points) - ticks), 1.0);
    // At normal speed the oldest point is always of the greatest age, and the old tail is of no further use.
    let trims_tail = header.second_age < 1.0 - AGE_TOLERANCE || !is_overrun;
    var old_tail: TrailPoint;
    if trims_tail {
        old_tail = decode_point(history[old_tail_cell]);
    }

    // A point takes the head's place in the ring, and with it the segment that leads there.
    var follows_gap = old_head.follows_gap;
    for (var added = max(new_points, trail.points) - trail.points; added < new_points; added++) {
        let time = next + f32(added);
        var point = old_head;
        if time > 0.0 {
            point = mix_points(old_head, head, select(time / ticks, 1.0, is_jump));
        }
        point.follows_gap = follows_gap;
        history[point_cell(header_cell, header.newest + added)] = encode_point(point);
        follows_gap = is_jump;
    }
    head.follows_gap = follows_gap;
    header.newest = (header.newest + new_points) % trail.points;
    header.count = min(header.count + new_points, trail.points);
    header.tail_age = min(tail_age, f32(trail.points - 1u));
    history[point_cell(header_cell, header.newest)] = encode_point(head);
    history[header_cell] = encode_header(header);

    // The tail slides towards the next point that is kept, so that it does not go a whole segment at a time.
    if trims_tail && tail_age > header.tail_age && header.count == trail.points {
        let kept_index = trail.points - select(2u, 1u, is_overrun);
        let kept = decode_point(history[point_cell(header_cell, header.newest + trail.points - kept_index)]);
        if !kept.follows_gap {
            let share = (tail_age - header.tail_age) / (tail_age - point_age(header, kept_index));
            history[point_cell(header_cell, header.newest + 1u)] = encode_point(mix_points(old_tail, kept, saturate(share)));
        }
    }
}

@compute @workgroup_size(256)
// Records each drawn particle's world position in its row, after taking a free row if the particle has none.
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
    let header_cell = (trail.first_row + row - 1u) * (trail.points + 1u);
    let accessor = load_accessor(trail.position);
    let point = decode_field(accessor, dst_pool[field_cell(record_cell(trail.records_offset, trail.lane_count, slot), accessor)]).xyz;
    let position = transform_affine(trail.world_from_emitter, vec4(point, 1.0));
    if is_new {
        history[header_cell] = encode_header(TrailHeader(0u, 1u, 1.0, 0.0));
        history[point_cell(header_cell, 0u)] = encode_point(TrailPoint(position, 0.0, false));
    } else {
        move_head(header_cell, position);
    }
}
