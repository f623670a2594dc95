// The kernels that collect one tick's events into queues, from which sub-emitters spawn in the next tick. `mark` and
// `rank` build an index of the particles that raised each event, and `gather` copies the events in that order.
//
// A queue's header is two cells. The first has its length in x; the second has two 64-bit
// counters, of the events raised and of those dropped. An event is three cells: position and
// strength, the parent's velocity and the child's generation, and the parent's colour.

#import emberscope::engine::batch::{BLOCK_SIZE, batch, dispatch_index, find_job_block, load_floats, batch_group_index}
#import emberscope::engine::index::TOTALS
#import emberscope::engine::numbers::add_wide
#import emberscope::engine::src_pool::{src_pool, slot_with_rank}
#import emberscope::engine::dst_pool::{write_block_bits, dst_pool, scan}
#import emberscope::engine::record::{record_cell, decode_field, field_cell, lane_cell, load_accessor, transform_affine}

// The layout matches `LinkJob` in `src/engine/sim/events.rs`, which explains each field.
struct LinkJob {
    index_offset: u32,
    records_offset: u32,
    lane_count: u32,
    event_lane: u32,
    event_index_offset: u32,
    channel: u32,
    recursion_depth: u32,
    header: u32,
    events: u32,
    capacity: u32,
    keeps_newest: u32,
    resets: u32,
    overwrites: u32,
    host_events: u32,
    host_count: u32,
    accessors: u32,
    child_from_parent: u32,
}

@group(0) @binding(2) var<storage, read> links: array<LinkJob>;
@group(3) @binding(0) var<storage, read_write> queues: array<vec4<u32>>;

@compute @workgroup_size(256)
// Flags the particles that have raised the link's event and are within its recursion depth. Runs one thread per slot.
fn mark(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if batch_group_index(workgroup) >= batch.end_group {
        return;
    }
    let work = find_job_block(batch_group_index(workgroup));
    let link = links[work.job_index];
    let slot = work.block * BLOCK_SIZE + thread;
    var raises = false;
    if slot < dst_pool[link.index_offset + TOTALS].x {
        let event_state = dst_pool[lane_cell(record_cell(link.records_offset, link.lane_count, slot), link.event_lane)];
        raises = ((event_state.x >> link.channel) & 1u) != 0u && event_state.y < link.recursion_depth;
    }
    write_block_bits(link.event_index_offset, work.block, thread, 0u, raises);
}

@compute @workgroup_size(256)
// Finishes the index of the flagged particles. Runs one workgroup per link.
fn rank(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let job_index = batch.first_job + dispatch_index(workgroup);
    if job_index < batch.end_job {
        scan(links[job_index].event_index_offset, dst_pool[links[job_index].index_offset + TOTALS].x, thread);
    }
}

@compute @workgroup_size(256)
// Fills the queue with the host's events and then the particles', and updates its counters. Runs one thread per event.
fn gather(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if batch_group_index(workgroup) >= batch.end_group {
        return;
    }
    let work = find_job_block(batch_group_index(workgroup));
    let link = links[work.job_index];
    let queue_position = work.block * BLOCK_SIZE + thread;
    let total = link.host_count + select(src_pool[link.event_index_offset + TOTALS].y, 0u, link.event_index_offset == 0u);
    let kept = min(total, link.capacity);
    if queue_position == 0u {
        let counters = queues[link.header + 1u] * (1u - link.resets);
        let unread = queues[link.header].x * link.overwrites;
        queues[link.header] = vec4(kept, 0u, 0u, 0u);
        queues[link.header + 1u] = vec4(add_wide(counters.xy, total), add_wide(counters.zw, total - kept + unread));
    }
    if queue_position >= kept {
        return;
    }

    let event_index = queue_position + (total - kept) * link.keeps_newest;
    var cause: vec4<f32>;
    var velocity = vec3(0.0);
    var color = vec4(1.0);
    var generation = 0u;
    if event_index < link.host_count {
        cause = load_floats(link.host_events + event_index);
    } else {
        let cell = record_cell(link.records_offset, link.lane_count, slot_with_rank(link.event_index_offset, event_index - link.host_count));
        cause = bitcast<vec4<f32>>(src_pool[lane_cell(cell, link.event_lane + 1u + link.channel)]);
        velocity = read_field(cell, link.accessors).xyz;
        color = read_field(cell, link.accessors + 2u);
        generation = src_pool[lane_cell(cell, link.event_lane)].y;
    }
    let event = link.events + queue_position * 3u;
    queues[event] = bitcast<vec4<u32>>(vec4(transform_affine(link.child_from_parent, vec4(cause.xyz, 1.0)), cause.w));
    queues[event + 1u] = vec4(bitcast<vec3<u32>>(transform_affine(link.child_from_parent, vec4(velocity, 0.0))), generation + 1u);
    queues[event + 2u] = bitcast<vec4<u32>>(color);
}

// Reads a field of the record at `cell`. `accessor_offset` is the cell of the field's description in the job data.
fn read_field(cell: u32, accessor_offset: u32) -> vec4<f32> {
    let accessor = load_accessor(accessor_offset);
    return decode_field(accessor, src_pool[field_cell(cell, accessor)]);
}
