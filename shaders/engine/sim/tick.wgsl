// The engine's part of the tick kernel, which `tick_entry.wgsl` calls around the author's hooks. Each thread fills one
// slot of the destination pool. The first slots get the previous tick's survivors in order of rank, and the following
// ones get new particles. This keeps the pool densely packed and in birth order.
#define_import_path emberscope::engine::tick

#import emberscope::engine::batch::{BLOCK_SIZE, batch, data, find_job_block, load_floats, batch_group_index}
#import emberscope::engine::job::{OLDEST_AGE, SPAWN_TOTALS, current_particle, job, jobs, states}
#import emberscope::engine::numbers::is_finite
#import emberscope::engine::src_pool::{src_pool, slot_with_rank}
#import emberscope::engine::dst_pool::{write_block_bits, dst_pool}
#import emberscope::engine::record::{record_cell, lane_cell}
#import forgeax_vfx::prelude::{VfxSpawnContext, VfxUpdateContext, vfx_random_words}

// The event queues that the previous tick filled. `shaders/engine/sim/events.wgsl` describes their layout.
@group(3) @binding(0) var<storage, read> queues: array<vec4<u32>>;

// Particles that events spawn have ids from this one on, so that they do not collide with scheduled particles.
const FIRST_CHILD_ID: u32 = 0x80000000u;

var<private> thread_slot: u32;
var<private> slots_in_use: u32;
var<private> survivors: u32;
var<private> children_before: u32;
// The first cell of a survivor's record in the source pool.
var<private> src_cell: u32;
// Whether a field of this thread's particle is NaN or infinite.
var<private> has_non_finite: bool;

// Finds this thread's job and slot, and decides how many particles are spawned. Returns false, in all threads of the
// workgroup alike, if the workgroup has nothing to do.
fn begin(workgroup: vec3<u32>, thread: u32) -> bool {
    if batch_group_index(workgroup) >= batch.end_group {
        return false;
    }
    let work = find_job_block(batch_group_index(workgroup));
    job = jobs[work.job_index];
    var children = 0u;
    for (var feed = job.feeds; feed < job.feeds + job.feed_count; feed++) {
        children += queues[data[feed].x].x * data[feed].z;
    }
    var requested = job.spawn_count + children;
    if job.resets == 0u {
        survivors = states[job.segment].alive;
        children_before = states[job.segment].children;
        requested = select(requested, 0u, states[job.segment].is_stopped != 0u);
    }
    let spawned = min(requested, job.capacity - survivors);
    slots_in_use = survivors + spawned;
    thread_slot = work.block * BLOCK_SIZE + thread;
    current_particle.cell = record_cell(job.records_offset, job.lane_count, thread_slot);
    if thread_slot == 0u {
        dst_pool[job.index_offset + SPAWN_TOTALS] = vec4(slots_in_use, spawned, requested - spawned, children);
        dst_pool[job.index_offset + OLDEST_AGE] = vec4(0u);
    }
    return work.block * BLOCK_SIZE < slots_in_use;
}

fn has_particle() -> bool {
    return thread_slot < slots_in_use;
}

fn is_newborn() -> bool {
    return thread_slot >= survivors;
}

// Prepares the spawn of this thread's particle, and returns the particle's id.
fn init_spawn() -> u32 {
    let spawn_index = thread_slot - survivors;
    let due = min(job.first_subtick + f32(spawn_index) * job.subtick_step, 1.0);
    current_particle.moment = select(1.0, due, spawn_index < job.rate_spawn_count);
    current_particle.parent_color = vec4(1.0);
    for (var lane = job.trail_lane; lane < job.event_lane; lane++) {
        store(lane, vec4(0u));
    }
    if job.script != 0u {
        let birth = data[job.script + spawn_index];
        job.phase_tick = birth.y;
        job.seed = birth.z;
        current_particle.moment = bitcast<f32>(birth.w);
        current_particle.cause.w = f32(birth.x >= FIRST_CHILD_ID);
        return birth.x;
    }
    if spawn_index < job.spawn_count {
        return job.first_id + spawn_index * job.id_step;
    }
    // The particle is the child of an event. Each feed is a cell with the offset of a queue's header in x, the offset
    // of its first event in y, and the number of children for each event in z.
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
    return FIRST_CHILD_ID | (children_before + spawn_index - job.spawn_count);
}

fn only_spawns() -> bool {
    return job.only_spawns != 0u;
}

fn check_finite(value: vec4<f32>) {
    has_non_finite |= !is_finite(value);
}

// Finds this thread's survivor in the source pool, and carries over its trail rows and its generation.
fn find_survivor() {
    src_cell = record_cell(job.records_offset, job.lane_count, slot_with_rank(job.index_offset, thread_slot));
    for (var lane = job.trail_lane; lane < job.event_lane; lane++) {
        store(lane, load(lane));
    }
    if job.channels != 0u {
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
    let times = job.times + select(0u, 2u + 2u * (thread_slot - survivors), job.script != 0u);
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

fn update_context(id: u32) -> VfxUpdateContext {
    var context: VfxUpdateContext;
    context.delta = job.delta;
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

// Returns the age after this tick. Slot 0 holds the oldest particle, so its thread records the age for the scan kernel.
fn advance_age(age: f32) -> f32 {
    let new_age = age + job.delta;
    if thread_slot == 0u {
        dst_pool[job.index_offset + OLDEST_AGE] = vec4(bitcast<u32>(new_age));
    }
    return new_age;
}

fn parameter(field: u32) -> vec4<u32> {
    return data[job.parameters + field];
}

fn camera_matrix() -> mat4x4<f32> {
    return mat4x4(load_floats(job.camera), load_floats(job.camera + 1u), load_floats(job.camera + 2u), load_floats(job.camera + 3u));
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
    return atomicLoad(&states[job.segment].new_loop_mark) != 0u;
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

// Records faults and raised events, and writes the block's bits of live particles. Every thread of the workgroup must
// call this.
fn finish(has_died: bool) {
    if has_non_finite && atomicLoad(&states[job.segment].first_fault) == 0u {
        atomicMax(&states[job.segment].first_fault, job.global_tick + 1u);
    }
    if job.channels != 0u && has_particle() {
        store(job.event_lane, vec4(current_particle.raised, current_particle.generation, 0u, 0u));
    }
    let first = thread_slot & ~(BLOCK_SIZE - 1u);
    write_block_bits(job.index_offset, first / BLOCK_SIZE, thread_slot - first, min(slots_in_use - first, BLOCK_SIZE), has_died);
}
