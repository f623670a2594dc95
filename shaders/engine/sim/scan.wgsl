// One workgroup finishes one job's tick: it ranks the survivors and brings the counters up to date.

#import emberscope::engine::batch::{batch, dispatch_index}
#import emberscope::engine::job::{ADMITTED, OLDEST, jobs, states}
#import emberscope::engine::numbers::add_wide
#import emberscope::engine::ranking::{ranking, scan}

// How many slots the tick has filled. Thread 0 decides it for all, because it also clears the mark that it depends on.
var<workgroup> shared_slots: u32;

@compute @workgroup_size(256)
fn finish_tick(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let number = batch.first_job + dispatch_index(workgroup);
    if number >= batch.end_job {
        return;
    }
    let start = jobs[number].start;
    let state = &states[jobs[number].segment];
    let admitted = ranking[start + ADMITTED];
    var mark = 0u;
    if thread == 0u {
        mark = atomicExchange(&(*state).new_loop_mark, 0u);
        shared_slots = select(admitted.x, 0u, mark != 0u);
    }
    let slots = workgroupUniformLoad(&shared_slots);
    let alive = scan(start, slots, thread);
    if thread != 0u {
        return;
    }

    // After a reset, this leaves nothing of the old cycle's counts.
    let kept = 1u - jobs[number].resets;
    (*state).spawned = add_wide((*state).spawned * kept, admitted.y);
    (*state).dropped = add_wide((*state).dropped * kept, admitted.z);
    (*state).children = (*state).children * kept + admitted.w;
    (*state).refused_events = (*state).refused_events * kept + atomicExchange(&(*state).new_refused_events, 0u);
    (*state).slots = slots;
    (*state).alive = alive;
    (*state).peak_alive = max((*state).peak_alive * kept, alive);
    (*state).is_stopped = max((*state).is_stopped * kept, u32(mark != 0u));
    (*state).loop_mark = select((*state).loop_mark, mark, mark != 0u);
    let oldest = bitcast<f32>(ranking[start + OLDEST].x);
    (*state).longest_life = select(0.0, (*state).longest_life, kept != 0u);
    if oldest > (*state).longest_life {
        (*state).longest_life = oldest;
    }

    // Whatever was dropped and would still be alive was dropped in these two spans.
    var lately = (*state).lately_dropped * kept + vec2(0u, min(admitted.z, 1u << 24u));
    (*state).most_missing = max((*state).most_missing * kept, lately.x + lately.y);
    (*state).window_age = (*state).window_age * f32(kept) + jobs[number].delta;
    if (*state).window_age > (*state).longest_life {
        lately = vec2(lately.y, 0u);
        (*state).window_age = 0.0;
    }
    (*state).lately_dropped = min(lately, vec2(1u << 30u));
}
