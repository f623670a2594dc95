// Moves the records of a tick from the particles' outboxes into their segment's log, in birth order. One workgroup
// serves one job, and each of its threads takes an equal run of slots.
//
// A log is a header and a ring of records. The header holds in x the ring's next position, in y how many of its
// records are from this play cycle, and in z and w a 64-bit count of that cycle's dropped records. The layouts of both
// match `src/engine/sim/gpu_events.rs`.

#import emberscope::engine::batch::{batch, blocks_for, dispatch_index}
#import emberscope::engine::dst_pool::dst_pool
#import emberscope::engine::job::{jobs, states}
#import emberscope::engine::numbers::add_wide
#import emberscope::engine::outbox::outbox_cell
#import emberscope::engine::prefix::prefix_sum
#import emberscope::engine::record::{lane_cell, record_cell}

const LOG_RECORDS: u32 = 1024u;

@group(3) @binding(0) var<storage, read_write> logs: array<vec4<u32>>;

// Thread 0 reads the header for the whole workgroup, because that thread also rewrites it.
var<workgroup> shared_header: vec4<u32>;

@compute @workgroup_size(256)
fn collect(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let job_index = batch.first_job + dispatch_index(workgroup);
    if job_index >= batch.end_job {
        return;
    }
    let segment = jobs[job_index].segment;
    let records_offset = jobs[job_index].records_offset;
    let lane_count = jobs[job_index].lane_count;
    let header_cell = segment * (1u + 2u * LOG_RECORDS);
    if thread == 0u {
        shared_header = logs[header_cell];
    }
    let header = workgroupUniformLoad(&shared_header);

    let slots = states[segment].slots;
    let first_slot = thread * blocks_for(slots);
    let end_slot = min(first_slot + blocks_for(slots), slots);
    var count = 0u;
    for (var slot = first_slot; slot < end_slot; slot++) {
        count += dst_pool[outbox_cell(record_cell(records_offset, lane_count, slot), lane_count, 0u)].x;
    }
    let sums = prefix_sum(thread, count);

    var rank = sums.x;
    let end_rank = min(rank + count, LOG_RECORDS);
    for (var slot = first_slot; slot < end_slot && rank < end_rank; slot++) {
        let outbox = outbox_cell(record_cell(records_offset, lane_count, slot), lane_count, 0u);
        for (var record = 0u; record < dst_pool[outbox].x && rank < end_rank; record++) {
            let cell = header_cell + 1u + 2u * ((header.x + rank) % LOG_RECORDS);
            let tags = dst_pool[lane_cell(outbox, 2u + 2u * record)];
            logs[cell] = dst_pool[lane_cell(outbox, 1u + 2u * record)];
            logs[cell + 1u] = vec4(tags.x | (tags.y << 16u), tags.z, jobs[job_index].phase_tick, jobs[job_index].global_tick + 1u);
            rank++;
        }
    }

    if thread == 0u {
        // `keep` is 0 after a reset, so that multiplying by it clears the previous cycle's counts.
        let keep = 1u - jobs[job_index].resets;
        let added = min(sums.y, LOG_RECORDS);
        let dropped = add_wide(header.zw * keep, sums.y - added);
        logs[header_cell] = vec4((header.x + added) % LOG_RECORDS, min(header.y * keep + added, LOG_RECORDS), dropped);
    }
}
