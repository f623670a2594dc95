// The kernel that measures how far along its ribbon each newborn particle lies, for a texture that tiles by length. A
// particle is measured once, at the end of its first tick, so the texture does not slide when older particles die.
//
// One workgroup takes a job's newborns in birth order, a block at a time. Each thread finds the previous particle of its
// own ribbon, and pointer jumping then adds up the lengths of the segments within the block.

#import emberscope::engine::batch::{BLOCK_SIZE, batch, dispatch_index, load_floats}
#import emberscope::engine::dst_pool::dst_pool
#import emberscope::engine::index::TOTALS
#import emberscope::engine::job::{job, jobs}
#import emberscope::engine::numbers::is_finite
#import emberscope::engine::record::{decode_field, field_cell, lane_cell, load_accessor, record_cell}

// A particle's predecessor is looked for among this many earlier particles. Without one, its distance is 0.
const MAX_SEARCH: u32 = 1024u;
const NO_THREAD: u32 = 0xffffffffu;

// A length along a ribbon, which is measured from the particle of another thread or, with NO_THREAD, from the start.
struct Link {
    distance: f32,
    from_thread: u32,
}

var<workgroup> links: array<Link, 256>;
var<workgroup> newborn_slots: vec2<u32>;

fn ribbon_cell(slot: u32) -> u32 {
    return lane_cell(record_cell(job.records_offset, job.lane_count, slot), job.ribbon_lane);
}

fn position_of(slot: u32) -> vec3<f32> {
    let accessor = load_accessor(job.ribbon_measure);
    return decode_field(accessor, dst_pool[field_cell(record_cell(job.records_offset, job.lane_count, slot), accessor)]).xyz;
}

// Returns the first slot that has not been measured, by binary search. All slots after it are newborns too.
fn first_newborn(slots: u32) -> u32 {
    var low = 0u;
    var high = slots;
    while low < high {
        let middle = (low + high) / 2u;
        if dst_pool[ribbon_cell(middle)].w != 0u {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low;
}

// Links a newborn to the previous particle of its ribbon. The slots before `block_start` have been measured.
fn link_to_predecessor(slot: u32, block_start: u32) -> Link {
    let ribbon = dst_pool[ribbon_cell(slot)];
    for (var back = 1u; back <= min(slot, MAX_SEARCH); back++) {
        let earlier_slot = slot - back;
        let earlier = dst_pool[ribbon_cell(earlier_slot)];
        if earlier.y != ribbon.y {
            break;
        }
        if earlier.x == ribbon.x {
            let measured = distance(position_of(slot), position_of(earlier_slot)) * load_floats(job.ribbon_measure + 2u).x;
            let segment_length = select(0.0, measured, is_finite(vec4(measured)));
            if earlier_slot < block_start {
                return Link(bitcast<f32>(earlier.z) + segment_length, NO_THREAD);
            }
            return Link(segment_length, earlier_slot - block_start);
        }
    }
    return Link(0.0, NO_THREAD);
}

@compute @workgroup_size(256)
fn measure_ribbons(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let job_index = batch.first_job + dispatch_index(workgroup);
    if job_index >= batch.end_job {
        return;
    }
    job = jobs[job_index];
    if thread == 0u {
        let slots = dst_pool[job.index_offset + TOTALS].x;
        newborn_slots = vec2(first_newborn(slots), slots);
    }
    let newborns = workgroupUniformLoad(&newborn_slots);
    for (var block_start = newborns.x; block_start < newborns.y; block_start += BLOCK_SIZE) {
        let slot = block_start + thread;
        var link = Link(0.0, NO_THREAD);
        if slot < newborns.y {
            link = link_to_predecessor(slot, block_start);
        }
        // Each round doubles the number of segments that a link covers.
        for (var covered = 1u; covered < min(newborns.y - block_start, BLOCK_SIZE); covered *= 2u) {
            links[thread] = link;
            workgroupBarrier();
            if link.from_thread != NO_THREAD {
                let earlier = links[link.from_thread];
                link = Link(earlier.distance + link.distance, earlier.from_thread);
            }
            workgroupBarrier();
        }
        storageBarrier();
        if slot < newborns.y {
            dst_pool[ribbon_cell(slot)] = vec4(dst_pool[ribbon_cell(slot)].xy, bitcast<u32>(link.distance), 1u);
        }
        storageBarrier();
    }
}
