// The engine's part of the tick kernel, which `tick_entry.wgsl` calls around the author's hooks. Each thread fills one
// slot of the destination pool. The first slots get the previous tick's survivors in order of rank, and the following
// ones get new particles. This keeps the pool densely packed and in birth order. In a leap, a thread takes its
// particle through several ticks.
#define_import_path emberscope::engine::tick

#import emberscope::engine::batch::{BLOCK_SIZE, batch, data, find_job_block, load_floats, batch_group_index}
#import emberscope::engine::counters::{slots_after, update_counters}
#import emberscope::engine::features::{can_leap, finishes_small_pools, has_loops, has_strip_lanes, raises_events, spawns_children}
#import emberscope::engine::job::{ParticleContext, TickJob, current_particle, job, jobs, population, states}
#import emberscope::engine::src_pool::{src_pool, slot_with_rank}
#import emberscope::engine::dst_pool::{write_block_bits, dst_pool, scan_alone}
#import emberscope::engine::record::{record_cell, lane_cell}
#import forgeax_vfx::prelude::{VfxSpawnContext, VfxUpdateContext, vfx_random_words}

// The event queues that the previous tick filled. `shaders/engine/sim/events.wgsl` describes their layout.
@group(3) @binding(0) var<storage, read> queues: array<vec4<u32>>;

// Particles that events spawn have ids from this one on, so that they do not collide with scheduled particles.
const FIRST_CHILD_ID: u32 = 0x80000000u;
// Only NaNs have a greater magnitude.
const INFINITY_BITS: u32 = 0x7f800000u;

// The workgroup's job, which in a leap is that of the first tick, and its index.
var<private> first_job_index: u32;
var<private> first_job: TickJob;
// The number of ticks of a leap that this thread has finished.
var<private> ticks_done: u32;
var<private> thread_slot: u32;
var<private> slots_in_use: u32;
var<private> survivors: u32;
// For a newborn, the number of particles that are spawned before it, counted from the start of the present tick.
var<private> spawn_index: u32;
var<private> children_before: u32;
// The first cell of a survivor's record in the source pool.
var<private> src_cell: u32;
// The bits of the greatest magnitude that a float field of this thread's particle has had.
var<private> largest_magnitude: u32;

// Finds this thread's job and slot, and decides how many particles are spawned. Returns false, in all threads of the
// workgroup alike, if the workgroup has nothing to do.
fn begin(workgroup: vec3<u32>, thread: u32) -> bool {
    if batch_group_index(workgroup) >= batch.end_group {
        return false;
    }
    let work = find_job_block(batch_group_index(workgroup));
    first_job_index = work.job_index;
    first_job = jobs[first_job_index];
    job = first_job;
    thread_slot = work.block * BLOCK_SIZE + thread;
    var children = 0u;
    if spawns_children() {
        for (var feed = job.feeds; feed < job.feeds + job.feed_count; feed++) {
            children += queues[data[feed].x].x * data[feed].z;
        }
        children_before = states[job.segment].children * (1u - job.resets);
        if thread_slot == 0u {
            states[job.segment].new_children = children;
        }
    }
    let ticked = population(first_job, children);
    survivors = ticked.survivors;
    slots_in_use = survivors + ticked.spawned;
    spawn_index = thread_slot - survivors;
    current_particle.cell = record_cell(job.records_offset, job.lane_count, thread_slot);
    return work.block * BLOCK_SIZE < slots_in_use || finishes_itself();
}

// Whether the job has a single workgroup, which also does the work of the scan kernel.
fn finishes_itself() -> bool {
    return finishes_small_pools() && first_job.finishes_itself != 0u;
}

fn is_leap() -> bool {
    return can_leap() && first_job.later_job_count != 0u;
}

// Reads the inputs of the present tick. Doing that anew in each turn of the loop keeps them from occupying registers.
fn begin_tick() {
    if can_leap() {
        job = jobs[select(first_job.later_jobs + ticks_done - 1u, first_job_index, ticks_done == 0u)];
        var fresh: ParticleContext;
        fresh.cell = current_particle.cell;
        current_particle = fresh;
    }
}

// Moves on to the next tick of a leap. Returns false if there is none.
fn next_tick() -> bool {
    if !can_leap() || ticks_done == first_job.later_job_count {
        return false;
    }
    spawn_index -= job.spawn_count;
    ticks_done++;
    return true;
}

// Whether a newborn's tick has come.
fn is_due() -> bool {
    return !can_leap() || spawn_index < job.spawn_count;
}

fn has_particle() -> bool {
    return thread_slot < slots_in_use;
}

fn is_newborn() -> bool {
    return thread_slot >= survivors;
}

// Prepares the spawn of this thread's particle, and returns the particle's id.
fn init_spawn() -> u32 {
    let due = min(job.first_subtick + f32(spawn_index) * job.subtick_step, 1.0);
    let is_spaced = spawn_index < job.rate_spawn_count;
    current_particle.moment = select(1.0, due, is_spaced);
    current_particle.birth_delay = select(0.0, due, is_spaced);
    current_particle.parent_color = vec4(1.0);
    if has_strip_lanes() {
        for (var lane = job.strip_lane; lane < job.event_lane; lane++) {
            store(lane, vec4(0u, select(0u, job.ribbon_piece, lane == job.ribbon_lane), 0u, 0u));
        }
    }
    if job.script != 0u {
        let birth = data[job.script + spawn_index];
        job.phase_tick = birth.y;
        job.seed = birth.z;
        current_particle.moment = bitcast<f32>(birth.w);
        current_particle.cause.w = f32(birth.x >= FIRST_CHILD_ID);
        return birth.x;
    }
    if spawns_children() {
        if spawn_index >= job.spawn_count {
            return init_child();
        }
    }
    return job.first_id + spawn_index * job.id_step;
}

// Finds the event that has caused this thread's particle, and returns the particle's id.
fn init_child() -> u32 {
    // Each feed is a cell with the offset of a queue's header in x, the offset of its first event in y, and the number
    // of children for each event in z.
    var child = spawn_index - job.spawn_count;
    var feed = job.feeds;
    while child >= queues[data[feed].x].x * data[feed].z && feed + 1u < job.feeds + job.feed_count {
        child -= queues[data[feed].x].x * data[feed].z;
        feed++;
    }
    let event = data[feed].y + child / data[feed].z * 3u;
    current_particle.cause = bitcast<vec4<f32>>(queues[event]);
    current_particle.parent_velocity = bitcast<vec3<f32>>(queues[event + 1u].xyz);
    current_particle.generation = queues[event + 1u].w;
    current_particle.parent_color = bitcast<vec4<f32>>(queues[event + 2u]);
    // A stream that hits something raises its events one after another, though all are collected when the tick ends.
    current_particle.birth_delay = f32(child / data[feed].z) / f32(queues[data[feed].x].x);
    current_particle.sibling_share = f32(child % data[feed].z + 1u) / f32(data[feed].z);
    return FIRST_CHILD_ID | (children_before + spawn_index - job.spawn_count);
}

// Makes `sample_surface` see the pose at the end of the tick, and no longer that of the moment of a birth.
fn move_to_end_of_tick() {
    current_particle.moment = 1.0;
}

fn only_spawns() -> bool {
    return job.only_spawns != 0u;
}

// This tests the bits, because a shader compiler may assume that floats are always finite.
fn check_finite(value: f32) {
    largest_magnitude = max(largest_magnitude, bitcast<u32>(value) & 0x7fffffffu);
}

// Finds this thread's survivor in the source pool, and carries over its ribbon data, trail rows and generation.
fn find_survivor() {
    src_cell = record_cell(job.records_offset, job.lane_count, slot_with_rank(job.index_offset, thread_slot));
    if has_strip_lanes() {
        for (var lane = job.strip_lane; lane < job.event_lane; lane++) {
            store(lane, load(lane));
        }
    }
    if raises_events() {
        current_particle.generation = load(job.event_lane).y;
    }
}

// Offsets a child's spawn position by the position of the event that caused it.
fn birth_position(position: vec3<f32>) -> vec3<f32> {
    return select(position, position + current_particle.cause.xyz, current_particle.generation != 0u);
}

fn material_random(id: u32) -> f32 {
    return vfx_random_words(job.seed, id, 0xffffffffu, 0xffffffffu);
}

// The two contexts are filled member by member, because an older repro brings a prelude whose contexts lack the time.
fn spawn_context(id: u32) -> VfxSpawnContext {
    var context: VfxSpawnContext;
    context.delta = job.delta;
    context.tick = job.phase_tick;
    context.seed = job.seed;
    context.playCycle = job.play_cycle;
    context.particleId = id;
#ifdef FORGEAX_VFX_TIME
    let times = job.times + select(0u, 2u + 2u * spawn_index, job.script != 0u);
    let cycle = data[times];
    let world = data[times + 1u];
    context.time = bitcast<f32>(cycle.x);
    context.time_whole = cycle.y;
    context.time_fract = bitcast<f32>(cycle.z);
    context.world_time = bitcast<f32>(world.x);
    context.world_time_whole = world.y;
    context.world_time_fract = bitcast<f32>(world.z);
#endif
    return context;
}

// Returns the seconds that this thread's particle lives through in the present tick.
fn particle_delta() -> f32 {
    return job.delta * (1.0 - current_particle.missed_share);
}

fn update_context(id: u32) -> VfxUpdateContext {
    var context: VfxUpdateContext;
    context.delta = particle_delta();
    context.tick = job.phase_tick;
    context.seed = job.seed;
    context.playCycle = job.play_cycle;
    context.particleId = id;
#ifdef FORGEAX_VFX_TIME
    let times = job.times;
    let cycle = data[times];
    let world = data[times + 1u];
    context.time = bitcast<f32>(cycle.x);
    context.time_whole = cycle.y;
    context.time_fract = bitcast<f32>(cycle.z);
    context.world_time = bitcast<f32>(world.x);
    context.world_time_whole = world.y;
    context.world_time_fract = bitcast<f32>(world.z);
#endif
    return context;
}

fn advance_age(age: f32) -> f32 {
    return age + particle_delta();
}

// Records what the counters need to know about this thread's particle, once its last tick is over.
fn count_particle(age: f32, has_died: bool) {
    let state = &states[first_job.segment];
    if has_died && is_leap() {
        atomicAdd(&(*state).leap_deaths[ticks_done], 1u);
    }
    // Slot 0 holds the first-born particle. Another can be older if it came from a burst of the same tick, or if the
    // first-born dies during a leap, so each death that sets a new record is reported too.
    if thread_slot == 0u || (has_died && (age > (*state).longest_life || first_job.resets != 0u)) {
        atomicMax(&(*state).new_oldest_age, bitcast<i32>(age));
    }
    if largest_magnitude >= INFINITY_BITS {
        atomicStore(&(*state).has_new_fault, 1u);
    }
    if raises_events() {
        store(job.event_lane, vec4(current_particle.raised, current_particle.generation, 0u, 0u));
    }
}

fn parameter(field: u32) -> vec4<u32> {
    return data[job.parameters + field];
}

fn camera_matrix() -> mat4x4<f32> {
    return mat4x4(load_floats(job.camera), load_floats(job.camera + 1u), load_floats(job.camera + 2u), load_floats(job.camera + 3u));
}

fn force_scale() -> vec3<f32> {
    return load_floats(job.force_frame).xyz;
}

fn emitter_from_acceleration() -> mat3x3<f32> {
    return mat3x3(load_floats(job.force_frame + 1u).xyz, load_floats(job.force_frame + 2u).xyz, load_floats(job.force_frame + 3u).xyz);
}

fn load(lane: u32) -> vec4<u32> {
    return src_pool[lane_cell(src_cell, lane)];
}

fn store(lane: u32, value: vec4<u32>) {
    dst_pool[lane_cell(current_particle.cell, lane)] = value;
}

// Returns whether a loop has exceeded its budget in this tick. The emitter is then going to be emptied, so the
// remaining threads need not run their particles.
fn loop_budget_exceeded() -> bool {
    if has_loops() {
        return atomicLoad(&states[job.segment].new_loop_mark) != 0u;
    }
    return false;
}

// Records how many loop iterations this thread has run, and reports the loop `mark` if they exceed the budget.
fn check_loops(iterations: u32, budget: u32, mark: u32) {
    if iterations > atomicLoad(&states[job.segment].max_loop_iterations) {
        atomicMax(&states[job.segment].max_loop_iterations, iterations);
    }
    // The software driver silently ends long loops by itself, and then runs each later loop only once. This test loop
    // of two iterations detects that.
    var probe = 0u;
    for (var iteration = 0u; iteration < job.probe_iterations; iteration++) {
        probe = probe * 3u + 1u;
    }
    if iterations > budget || probe < 4u {
        atomicMax(&states[job.segment].new_loop_mark, max(mark, 1u));
    }
}

// Writes the block's bits of live particles. Every thread of the workgroup must call this.
fn finish(has_died: bool) {
    let index_offset = first_job.index_offset;
    write_block_bits(index_offset, thread_slot / BLOCK_SIZE, thread_slot % BLOCK_SIZE, BLOCK_SIZE, has_died || !has_particle());
    if finishes_small_pools() {
        if finishes_itself() {
            storageBarrier();
            if thread_slot == 0u {
                let slots = slots_after(first_job);
                update_counters(first_job, slots, scan_alone(index_offset, slots));
            }
        }
    }
}
