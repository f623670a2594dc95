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
    feeds: u32,
    feed_count: u32,
    trail_lane: u32,
    event_lane: u32,
    channels: u32,
    probe_iterations: u32,
    global_tick: u32,
    script: u32,
    only_spawns: u32,
    times: u32,
}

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
    first_fault: atomic<u32>,
    // The highest number of loop iterations that one particle has run in one tick.
    max_loop_iterations: atomic<u32>,
}

// The tick kernel passes results to the scan kernel in two cells of the header of the index that it writes.
// x: slots in use. y: particles spawned. z: spawns dropped. w: children requested.
const SPAWN_TOTALS: u32 = 1u;
// x: the age of the oldest particle.
const OLDEST_AGE: u32 = 2u;

@group(0) @binding(2) var<storage, read> jobs: array<TickJob>;
@group(2) @binding(1) var<storage, read_write> states: array<SegmentState>;

// The engine's data about the particle that this thread is processing.
struct ParticleContext {
    // The first cell of the particle's record in the destination pool.
    cell: u32,
    // Is 0 if a schedule spawned the particle, and otherwise one more than its parent's generation.
    generation: u32,
    // A bit for each channel on which the particle has raised an event in this tick.
    raised: u32,
    // The remaining fields are set only while the particle is being spawned. They hold the fraction of the tick, from 0
    // to 1, at which it is born, and the event that caused it, with the position in xyz and the strength in w.
    moment: f32,
    cause: vec4<f32>,
    parent_velocity: vec3<f32>,
    parent_color: vec4<f32>,
}

var<private> job: TickJob;
var<private> current_particle: ParticleContext;

struct Pose {
    position: vec3<f32>,
    rotation: vec4<f32>,
    scale: vec3<f32>,
}

// Interpolates the player's transform at a fraction of the tick, from 0 to 1.
fn player_pose(fraction: f32) -> Pose {
    let position = mix(load_floats(job.poses), load_floats(job.poses + 3u), fraction).xyz;
    let rotation = normalize(mix(load_floats(job.poses + 1u), load_floats(job.poses + 4u), fraction));
    return Pose(position, rotation, mix(load_floats(job.poses + 2u), load_floats(job.poses + 5u), fraction).xyz);
}
