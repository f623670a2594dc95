// Gathers one tick's events into queues, from which sub-emitters spawn on the next.
// `mark` and `rank` index the particles that raised each event, and `gather` copies in that order.
//
// A queue's header is two cells. The first has its length in x; the second has two 64-bit
// counters, of the events raised and of those dropped. An event is three cells: position and
// strength, the parent's velocity and the child's generation, and the parent's colour.

#import emberscope::engine::batch::{BLOCK, batch, dispatch_index, find_work, floats, group_of}
#import emberscope::engine::index::TOTALS
#import emberscope::engine::numbers::add_wide
#import emberscope::engine::ranked::{ranked, slot_of}
#import emberscope::engine::ranking::{publish, ranking, scan}
#import emberscope::engine::record::{cell_of, decode, field_cell, lane_of, source_at, transformed}

// Its Rust twin, which explains each field, is `sim::events::LinkJob`.
struct LinkJob {
    start: u32,
    records: u32,
    lanes: u32,
    event_lane: u32,
    raisers: u32,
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
    sources: u32,
    child_from_parent: u32,
}

@group(0) @binding(2) var<storage, read> links: array<LinkJob>;
@group(3) @binding(0) var<storage, read_write> queues: array<vec4<u32>>;

@compute @workgroup_size(256)
fn mark(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if group_of(workgroup) >= batch.end_group {
        return;
    }
    let work = find_work(group_of(workgroup));
    let link = links[work.number];
    let slot = work.block * BLOCK + thread;
    var raises = false;
    if slot < ranking[link.start + TOTALS].x {
        let own = ranking[lane_of(cell_of(link.records, link.lanes, slot), link.event_lane)];
        raises = ((own.x >> link.channel) & 1u) != 0u && own.y < link.recursion_depth;
    }
    publish(link.raisers, work.block, thread, 0u, raises);
}

@compute @workgroup_size(256)
fn rank(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let number = batch.first_job + dispatch_index(workgroup);
    if number < batch.end_job {
        scan(links[number].raisers, ranking[links[number].start + TOTALS].x, thread);
    }
}

@compute @workgroup_size(256)
fn gather(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if group_of(workgroup) >= batch.end_group {
        return;
    }
    let work = find_work(group_of(workgroup));
    let link = links[work.number];
    let place = work.block * BLOCK + thread;
    let total = link.host_count + select(ranked[link.raisers + TOTALS].y, 0u, link.raisers == 0u);
    let kept = min(total, link.capacity);
    if place == 0u {
        let counters = queues[link.header + 1u] * (1u - link.resets);
        let unread = queues[link.header].x * link.overwrites;
        queues[link.header] = vec4(kept, 0u, 0u, 0u);
        queues[link.header + 1u] = vec4(add_wide(counters.xy, total), add_wide(counters.zw, total - kept + unread));
    }
    if place >= kept {
        return;
    }

    let number = place + (total - kept) * link.keeps_newest;
    var cause: vec4<f32>;
    var velocity = vec3(0.0);
    var color = vec4(1.0);
    var generation = 0u;
    if number < link.host_count {
        cause = floats(link.host_events + number);
    } else {
        let cell = cell_of(link.records, link.lanes, slot_of(link.raisers, number - link.host_count));
        cause = bitcast<vec4<f32>>(ranked[lane_of(cell, link.event_lane + 1u + link.channel)]);
        velocity = field(cell, link.sources).xyz;
        color = field(cell, link.sources + 2u);
        generation = ranked[lane_of(cell, link.event_lane)].y;
    }
    let event = link.events + place * 3u;
    queues[event] = bitcast<vec4<u32>>(vec4(transformed(link.child_from_parent, vec4(cause.xyz, 1.0)), cause.w));
    queues[event + 1u] = vec4(bitcast<vec3<u32>>(transformed(link.child_from_parent, vec4(velocity, 0.0))), generation + 1u);
    queues[event + 2u] = bitcast<vec4<u32>>(color);
}

fn field(cell: u32, described_at: u32) -> vec4<f32> {
    let source = source_at(described_at);
    return decode(source, ranked[field_cell(cell, source)]);
}
