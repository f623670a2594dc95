// The inputs and the counters of one tick of one emitter of one player. The tick kernel, the scan kernel and the WGSL
// library share them. `src/engine/sim/layout.rs` defines cell, lane, block, index and segment.
#define_import_path emberscope::engine::job

#import emberscope::engine::batch::{data, load_floats}

// The layout matches `TickJob` in `src/engine/sim/tick_job.rs`, which explains each field.
struct TickJob {
    segment: u32,
    index_offset: u32,
    records_offset: u32,
    lane_count: u32,
    capacity: u32,
    resets: u32,
    is_local: u32,
    spawn_count: u32,
    rate_spawn_count: u32,
    first_subtick: f32,
    subtick_step: f32,
    first_id: u32,
    id_step: u32,
    delta: f32,
    phase_tick: u32,
    seed: u32,
    play_cycle: u32,
    parameters: u32,
    poses: u32,
    camera: u32,
    colliders: u32,
    surface: u32,
    feeds: u32,
    feed_count: u32,
    force_frame: u32,
    ribbon_lane: u32,
    ribbon_piece: u32,
    ribbon_measure: u32,
    strip_lane: u32,
    event_lane: u32,
    channels: u32,
    probe_iterations: u32,
    global_tick: u32,
    script: u32,
    only_spawns: u32,
    times: u32,
    later_jobs: u32,
    later_job_count: u32,
    total_spawn_count: u32,
    finishes_itself: u32,
}

// The most ticks that one leap covers. `src/engine/sim/leaps/mod.rs` explains leaps.
const MAX_LEAP_TICKS: u32 = 32u;

// The counters of one segment of a pool. The layout matches `SegmentState` in `src/engine/sim/layout.rs`.
struct SegmentState {
    // These two are 64-bit counters, with the low word first.
    spawned: vec2<u32>,
    dropped: vec2<u32>,
    // The slots in use. They include the particles that died in the latest tick.
    slots: u32,
    alive: u32,
    peak_alive: u32,
    longest_life: f32,
    // The spawns dropped in the previous time window and so far in the current one. A window lasts `longest_life`.
    recent_drops: vec2<u32>,
    window_age: f32,
    // An upper bound on how many of the dropped particles would have been alive at once.
    peak_shortfall: u32,
    // The children that events have requested so far, from which their ids are derived.
    children: u32,
    // Is 1 once a loop has exceeded its budget. The emitter then spawns nothing until it is reset.
    is_stopped: u32,
    loop_mark: u32,
    refused_events: u32,
    // The tick kernel writes these two, and the scan kernel moves them into the two fields above.
    new_loop_mark: atomic<u32>,
    new_refused_events: atomic<u32>,
    // One more than the first tick that left a NaN or an infinity in a particle, or 0 if none has.
    first_fault: u32,
    // The highest number of loop iterations that one particle has run in one tick.
    max_loop_iterations: atomic<u32>,
    // The tick kernel passes these three to the scan kernel: the children that events have requested in this tick, the
    // bits of the oldest particle's age, and 1 if a particle has a NaN or an infinity.
    new_children: u32,
    new_oldest_age: atomic<i32>,
    has_new_fault: atomic<u32>,
    // One more than the first tick of the first leap whose result cannot be trusted, or 0 if there is none.
    first_failed_leap: u32,
    // The number of particles that have died in each tick of a leap.
    leap_deaths: array<atomic<u32>, MAX_LEAP_TICKS>,
}

@group(0) @binding(2) var<storage, read> jobs: array<TickJob>;
@group(2) @binding(1) var<storage, read_write> states: array<SegmentState>;

// How a tick divides its segment's capacity.
struct Population {
    survivors: u32,
    spawned: u32,
    dropped: u32,
}

// Decides how many of the scheduled particles and of the `children` are spawned by a job and its later jobs.
fn population(first_job: TickJob, children: u32) -> Population {
    let state = &states[first_job.segment];
    let keep = 1u - first_job.resets;
    let survivors = (*state).alive * keep;
    let requested = (first_job.total_spawn_count + children) * (1u - (*state).is_stopped * keep);
    let spawned = min(requested, first_job.capacity - survivors);
    return Population(survivors, spawned, requested - spawned);
}

// The engine's data about the particle that this thread is processing.
struct ParticleContext {
    // The first cell of the particle's record in the destination pool.
    cell: u32,
    // Is 0 if a schedule spawned the particle, and otherwise one more than its parent's generation.
    generation: u32,
    // A bit for each channel on which the particle has raised an event in this tick.
    raised: u32,
    // The share of this tick that had passed when the particle was born, if its first update leaves that out.
    missed_share: f32,
    // The remaining fields are set only while the particle is being spawned. They hold the fraction of the tick, from 0
    // to 1, at which it is born, and the event that caused it, with the position in xyz and the strength in w.
    moment: f32,
    cause: vec4<f32>,
    parent_velocity: vec3<f32>,
    parent_color: vec4<f32>,
    // For the k-th of an event's n children, counting from 1, this is k / n.
    sibling_share: f32,
    // The share of the tick that `place_in_world` takes off the first update. It is 0 for a burst, which comes all at once.
    birth_delay: f32,
    // Whether `place_in_world` has been called.
    is_placed: bool,
}

var<private> job: TickJob;
var<private> current_particle: ParticleContext;

// A first update lasts for at least this share of a tick, so that a hook may divide by `delta`, and sees an age of 0
// only once.
const SHORTEST_FIRST_UPDATE: f32 = 1.0 / 1024.0;

// Makes a newborn's first update last only from a moment of the tick, from 0 to 1, to the tick's end.
fn start_at_moment(moment: f32) {
    current_particle.missed_share = clamp(moment, 0.0, 1.0 - SHORTEST_FIRST_UPDATE);
}

struct Pose {
    position: vec3<f32>,
    rotation: vec4<f32>,
    scale: vec3<f32>,
}

// The job has the player's transforms at the ends of one or more equal pieces of the tick. This returns the number of
// pieces, which is stored beside the first position.
fn pose_pieces() -> f32 {
    return load_floats(job.poses).w;
}

// Interpolates the player's transform at a fraction of the tick, from 0 to 1.
fn player_pose(fraction: f32) -> Pose {
    let pieces = pose_pieces();
    let piece = min(floor(fraction * pieces), pieces - 1.0);
    let share = fraction * pieces - piece;
    let cell = job.poses + 3u * u32(piece);
    let position = mix(load_floats(cell), load_floats(cell + 3u), share).xyz;
    let rotation = normalize(mix(load_floats(cell + 1u), load_floats(cell + 4u), share));
    return Pose(position, rotation, mix(load_floats(cell + 2u), load_floats(cell + 5u), share).xyz);
}
