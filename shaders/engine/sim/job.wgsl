// One tick of one emitter of one player, as the tick, the scan and the WGSL library see it.
#define_import_path emberscope::engine::job

#import emberscope::engine::batch::{data, floats}

// Its Rust twin, which explains each field, is `sim::jobs::TickJob`.
struct TickJob {
    segment: u32,
    start: u32,
    records: u32,
    lanes: u32,
    capacity: u32,
    resets: u32,
    is_local: u32,
    spawn_count: u32,
    steady_count: u32,
    first_moment: f32,
    moment_step: f32,
    first_id: u32,
    id_step: u32,
    delta: f32,
    phase_tick: u32,
    seed: u32,
    play_cycle: u32,
    parameters: u32,
    travel: u32,
    camera: u32,
    feeds: u32,
    feed_count: u32,
    trail_lane: u32,
    event_lane: u32,
    channels: u32,
    probe_turns: u32,
    clock: u32,
    script: u32,
    only_spawns: u32,
}

// Its Rust twin is `sim::counters::State`.
struct State {
    spawned: vec2<u32>,
    dropped: vec2<u32>,
    slots: u32,
    alive: u32,
    peak_alive: u32,
    longest_life: f32,
    // The spawns dropped in the last span of one longest life, and in this one so far.
    lately_dropped: vec2<u32>,
    window_age: f32,
    most_missing: u32,
    children: u32,
    is_stopped: u32,
    loop_mark: u32,
    refused_events: u32,
    // The tick adds to these two, and the scan takes them.
    new_loop_mark: atomic<u32>,
    new_refused_events: atomic<u32>,
    // One more than the first tick that left a NaN or an infinity; 0 if none has.
    first_fault: atomic<u32>,
    // The most turns that one particle's loops have made in one tick.
    most_turns: atomic<u32>,
}

// What the tick leaves for the scan, in the header of the index that it writes.
// x: slots in use. y: particles born. z: spawns dropped. w: children asked for.
const ADMITTED: u32 = 1u;
// x: the age of the oldest particle.
const OLDEST: u32 = 2u;

@group(0) @binding(2) var<storage, read> jobs: array<TickJob>;
@group(2) @binding(1) var<storage, read_write> states: array<State>;

// What this thread knows of the particle that it holds.
struct Holding {
    // Its first cell in the pool that is being written.
    cell: u32,
    // 0 if a schedule spawned it, and otherwise one more than its parent's.
    generation: u32,
    // A bit for each channel on which it has raised an event in this tick.
    raised: u32,
    // While it is born: when in the tick, from 0 to 1, and the event that caused it.
    moment: f32,
    cause: vec4<f32>,
    parent_velocity: vec3<f32>,
    parent_color: vec4<f32>,
}

var<private> job: TickJob;
var<private> held: Holding;

struct Pose {
    position: vec3<f32>,
    rotation: vec4<f32>,
    scale: vec3<f32>,
}

// Where the player is at a moment of the tick, from 0 to 1.
fn player_pose(moment: f32) -> Pose {
    let position = mix(floats(job.travel), floats(job.travel + 3u), moment).xyz;
    let rotation = normalize(mix(floats(job.travel + 1u), floats(job.travel + 4u), moment));
    return Pose(position, rotation, mix(floats(job.travel + 2u), floats(job.travel + 5u), moment).xyz);
}
