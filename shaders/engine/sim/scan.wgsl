// The scan kernel, which runs after the tick kernel with one workgroup for each job. It finishes the index of the
// surviving particles and updates the segment's counters.

#import emberscope::engine::batch::{batch, dispatch_index}
#import emberscope::engine::job::{OLDEST_AGE, SPAWN_TOTALS, jobs, states}
#import emberscope::engine::numbers::add_wide
#import emberscope::engine::dst_pool::{dst_pool, scan}

// The number of slots that the tick has filled. Thread 0 computes it for the whole workgroup, because that thread also
// clears the loop mark on which the number depends.
var<workgroup> shared_slots: u32;

@compute @workgroup_size(256)
fn finish_tick(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let job_index = batch.first_job + dispatch_index(workgroup);
    if job_index >= batch.end_job {
        return;
    }
    let index_offset = jobs[job_index].index_offset;
    let state = &states[jobs[job_index].segment];
    let spawn_totals = dst_pool[index_offset + SPAWN_TOTALS];
    var loop_mark = 0u;
    if thread == 0u {
        loop_mark = atomicExchange(&(*state).new_loop_mark, 0u);
        shared_slots = select(spawn_totals.x, 0u, loop_mark != 0u);
    }
    let slots = workgroupUniformLoad(&shared_slots);
    let alive = scan(index_offset, slots, thread);
    if thread != 0u {
        return;
    }

    // `keep` is 0 after a reset, so that multiplying by it clears the previous cycle's counts.
    let keep = 1u - jobs[job_index].resets;
    (*state).spawned = add_wide((*state).spawned * keep, spawn_totals.y);
    (*state).dropped = add_wide((*state).dropped * keep, spawn_totals.z);
    (*state).children = (*state).children * keep + spawn_totals.w;
    (*state).refused_events = (*state).refused_events * keep + atomicExchange(&(*state).new_refused_events, 0u);
    (*state).slots = slots;
    (*state).alive = alive;
    (*state).peak_alive = max((*state).peak_alive * keep, alive);
    (*state).is_stopped = max((*state).is_stopped * keep, u32(loop_mark != 0u));
    (*state).loop_mark = select((*state).loop_mark, loop_mark, loop_mark != 0u);
    let oldest = bitcast<f32>(dst_pool[index_offset + OLDEST_AGE].x);
    (*state).longest_life = select(0.0, (*state).longest_life, keep != 0u);
    if oldest > (*state).longest_life {
        (*state).longest_life = oldest;
    }

    // Any dropped particle that would still be alive was dropped in the current time window or in the previous one.
    var recent = (*state).recent_drops * keep + vec2(0u, min(spawn_totals.z, 1u << 24u));
    (*state).peak_shortfall = max((*state).peak_shortfall * keep, recent.x + recent.y);
    (*state).window_age = (*state).window_age * f32(keep) + jobs[job_index].delta;
    if (*state).window_age > (*state).longest_life {
        recent = vec2(recent.y, 0u);
        (*state).window_age = 0.0;
    }
    (*state).recent_drops = min(recent, vec2(1u << 30u));
}
