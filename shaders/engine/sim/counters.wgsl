// Updates a segment's counters at the end of a tick or a leap.
#define_import_path emberscope::engine::counters

#import emberscope::engine::job::{Population, TickJob, jobs, population, states}
#import emberscope::engine::numbers::add_wide

// Returns the population that the tick kernel has used for a job. It is valid until `update_counters` runs.
fn ticked_population(job: TickJob) -> Population {
    return population(job, states[job.segment].new_children);
}

// Returns the number of slots that hold particles after a job. A loop that has exceeded its budget leaves none.
fn slots_after(job: TickJob) -> u32 {
    let ticked = ticked_population(job);
    return select(ticked.survivors + ticked.spawned, 0u, atomicLoad(&states[job.segment].new_loop_mark) != 0u);
}

// Returns the most particles that were alive after any tick of a leap, and clears the leap's counts of deaths.
fn peak_of_leap(job: TickJob, survivors: u32) -> u32 {
    let state = &states[job.segment];
    var alive = survivors + job.spawn_count - atomicExchange(&(*state).leap_deaths[0], 0u);
    var peak = alive;
    for (var later = 0u; later < job.later_job_count; later++) {
        alive += jobs[job.later_jobs + later].spawn_count;
        alive -= atomicExchange(&(*state).leap_deaths[later + 1u], 0u);
        peak = max(peak, alive);
    }
    return peak;
}

// Adds a job's results to its segment's counters. Only one thread may call this.
fn update_counters(job: TickJob, slots: u32, alive: u32) {
    let state = &states[job.segment];
    let ticked = ticked_population(job);
    let loop_mark = atomicExchange(&(*state).new_loop_mark, 0u);
    let oldest = bitcast<f32>(atomicExchange(&(*state).new_oldest_age, 0));
    let has_first_fault = atomicExchange(&(*state).has_new_fault, 0u) != 0u && (*state).first_fault == 0u;
    if has_first_fault {
        (*state).first_fault = job.global_tick + 1u;
    }

    // `keep` is 0 after a reset, so that multiplying by it clears the previous cycle's counts.
    let keep = 1u - job.resets;
    var recent = (*state).recent_drops * keep + vec2(0u, min(ticked.dropped, 1u << 24u));
    let has_recent_drops = any(recent != vec2(0u));
    var peak = alive;
    if job.later_job_count != 0u {
        peak = peak_of_leap(job, ticked.survivors);
        // A leap knows neither in which of its ticks the pool was full, nor in which a fault first appeared.
        if (has_recent_drops || has_first_fault) && (*state).first_failed_leap == 0u {
            (*state).first_failed_leap = job.global_tick + 1u;
        }
    }
    (*state).spawned = add_wide((*state).spawned * keep, ticked.spawned);
    (*state).dropped = add_wide((*state).dropped * keep, ticked.dropped);
    (*state).children = (*state).children * keep + (*state).new_children;
    (*state).refused_events = (*state).refused_events * keep + atomicExchange(&(*state).new_refused_events, 0u);
    (*state).slots = slots;
    (*state).alive = alive;
    (*state).peak_alive = max((*state).peak_alive * keep, peak);
    (*state).is_stopped = max((*state).is_stopped * keep, u32(loop_mark != 0u));
    (*state).loop_mark = select((*state).loop_mark, loop_mark, loop_mark != 0u);
    var longest_life = select(0.0, (*state).longest_life, keep != 0u);
    longest_life = select(longest_life, oldest, oldest > longest_life);
    (*state).longest_life = longest_life;

    // Any dropped particle that would still be alive was dropped in the current time window or in the previous one.
    // Windows pass only while there are such drops, so a leap need not follow them.
    (*state).peak_shortfall = max((*state).peak_shortfall * keep, recent.x + recent.y);
    var window_age = select(0.0, (*state).window_age * f32(keep) + job.delta, has_recent_drops);
    if window_age > longest_life {
        recent = vec2(recent.y, 0u);
        window_age = 0.0;
    }
    (*state).window_age = window_age;
    (*state).recent_drops = min(recent, vec2(1u << 30u));
}
