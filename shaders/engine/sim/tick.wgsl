// The engine's half of a tick. One thread fills one slot of the new pool: with the survivor of
// that rank, or after the survivors with a newborn. So the pool stays dense and in birth order.
#define_import_path emberscope::engine::tick

#import emberscope::engine::batch::{BLOCK, batch, data, find_work, floats, group_of}
#import emberscope::engine::job::{ADMITTED, OLDEST, held, job, jobs, states}
#import emberscope::engine::numbers::is_finite
#import emberscope::engine::ranked::{ranked, slot_of}
#import emberscope::engine::ranking::{publish, ranking}
#import emberscope::engine::record::{cell_of, lane_of}
#import forgeax_vfx::prelude::{VfxSpawnContext, VfxUpdateContext, vfx_random_words}

// The events of the last tick. `shaders/engine/sim/events.wgsl` gives the layout.
@group(3) @binding(0) var<storage, read> queues: array<vec4<u32>>;

const FIRST_CHILD_ID: u32 = 0x80000000u;

var<private> own_slot: u32;
var<private> slots_in_use: u32;
var<private> survivors: u32;
var<private> children_before: u32;
// A survivor's first cell in the pool that is being read.
var<private> old_cell: u32;
var<private> is_broken: bool;

// Returns false, for all threads alike, if the workgroup has nothing to do.
fn begin(workgroup: vec3<u32>, thread: u32) -> bool {
    if group_of(workgroup) >= batch.end_group {
        return false;
    }
    let work = find_work(group_of(workgroup));
    job = jobs[work.number];
    var children = 0u;
    for (var feed = job.feeds; feed < job.feeds + job.feed_count; feed++) {
        children += queues[data[feed].x].x * data[feed].z;
    }
    var wanted = job.spawn_count + children;
    if job.resets == 0u {
        survivors = states[job.segment].alive;
        children_before = states[job.segment].children;
        wanted = select(wanted, 0u, states[job.segment].is_stopped != 0u);
    }
    let born = min(wanted, job.capacity - survivors);
    slots_in_use = survivors + born;
    own_slot = work.block * BLOCK + thread;
    held.cell = cell_of(job.records, job.lanes, own_slot);
    if own_slot == 0u {
        ranking[job.start + ADMITTED] = vec4(slots_in_use, born, wanted - born, children);
        ranking[job.start + OLDEST] = vec4(0u);
    }
    return work.block * BLOCK < slots_in_use;
}

fn has_particle() -> bool {
    return own_slot < slots_in_use;
}

fn is_newborn() -> bool {
    return own_slot >= survivors;
}

// Readies the birth of this thread's particle, and returns its id.
fn conceive() -> u32 {
    let number = own_slot - survivors;
    held.moment = select(1.0, min(job.first_moment + f32(number) * job.moment_step, 1.0), number < job.steady_count);
    held.parent_color = vec4(1.0);
    for (var lane = job.trail_lane; lane < job.event_lane; lane++) {
        store(lane, vec4(0u));
    }
    if job.script != 0u {
        let birth = data[job.script + number];
        job.phase_tick = birth.y;
        job.seed = birth.z;
        held.moment = bitcast<f32>(birth.w);
        held.cause.w = f32(birth.x >= FIRST_CHILD_ID);
        return birth.x;
    }
    if number < job.spawn_count {
        return job.first_id + number * job.id_step;
    }
    // A feed is a queue's header, its first event, and the children of each event.
    var child = number - job.spawn_count;
    var feed = job.feeds;
    while child >= queues[data[feed].x].x * data[feed].z && feed + 1u < job.feeds + job.feed_count {
        child -= queues[data[feed].x].x * data[feed].z;
        feed++;
    }
    let event = data[feed].y + child / data[feed].z * 3u;
    held.cause = bitcast<vec4<f32>>(queues[event]);
    held.parent_velocity = bitcast<vec3<f32>>(queues[event + 1u].xyz);
    held.generation = queues[event + 1u].w;
    held.parent_color = bitcast<vec4<f32>>(queues[event + 2u]);
    return FIRST_CHILD_ID | (children_before + number - job.spawn_count);
}

fn only_spawns() -> bool {
    return job.only_spawns != 0u;
}

fn check_finite(value: vec4<f32>) {
    is_broken |= !is_finite(value);
}

// Finds this thread's survivor, and carries over what the engine keeps with it.
fn find_survivor() {
    old_cell = cell_of(job.records, job.lanes, slot_of(job.start, own_slot));
    for (var lane = job.trail_lane; lane < job.event_lane; lane++) {
        store(lane, load(lane));
    }
    if job.channels != 0u {
        held.generation = load(job.event_lane).y;
    }
}

// Adds the position of the event that caused a birth.
fn birth_position(own: vec3<f32>) -> vec3<f32> {
    return select(own, own + held.cause.xyz, held.generation != 0u);
}

fn material_random(id: u32) -> f32 {
    return vfx_random_words(job.seed, id, 0xffffffffu, 0xffffffffu);
}

fn spawn_context(id: u32) -> VfxSpawnContext {
    return VfxSpawnContext(job.delta, job.phase_tick, job.seed, job.play_cycle, id);
}

fn update_context(id: u32) -> VfxUpdateContext {
    return VfxUpdateContext(job.delta, job.phase_tick, job.seed, job.play_cycle, id);
}

fn aged(age: f32) -> f32 {
    let older = age + job.delta;
    if own_slot == 0u {
        ranking[job.start + OLDEST] = vec4(bitcast<u32>(older));
    }
    return older;
}

fn parameter(field: u32) -> vec4<u32> {
    return data[job.parameters + field];
}

fn camera_matrix() -> mat4x4<f32> {
    return mat4x4(floats(job.camera), floats(job.camera + 1u), floats(job.camera + 2u), floats(job.camera + 3u));
}

fn load(lane: u32) -> vec4<u32> {
    return ranked[lane_of(old_cell, lane)];
}

fn store(lane: u32, value: vec4<u32>) {
    ranking[lane_of(held.cell, lane)] = value;
}

// Once a loop has run away, the emitter is going to be emptied, and no other thread need try.
fn is_doomed() -> bool {
    return atomicLoad(&states[job.segment].new_loop_mark) != 0u;
}

fn check_loops(turns_made: u32, budget: u32, mark: u32) {
    if turns_made > atomicLoad(&states[job.segment].most_turns) {
        atomicMax(&states[job.segment].most_turns, turns_made);
    }
    // The software driver ends loops by itself, silently, and then gives each later one one turn.
    var turns = 0u;
    for (var turn = 0u; turn < job.probe_turns; turn++) {
        turns = turns * 3u + 1u;
    }
    if turns_made > budget || turns < 4u {
        atomicMax(&states[job.segment].new_loop_mark, max(mark, 1u));
    }
}

// Every thread of the workgroup must call this.
fn finish(has_died: bool) {
    if is_broken && atomicLoad(&states[job.segment].first_fault) == 0u {
        atomicMax(&states[job.segment].first_fault, job.clock + 1u);
    }
    if job.channels != 0u && has_particle() {
        store(job.event_lane, vec4(held.raised, held.generation, 0u, 0u));
    }
    let first = own_slot & ~(BLOCK - 1u);
    publish(job.start, first / BLOCK, own_slot - first, min(slots_in_use - first, BLOCK), has_died);
}
