// One renderer's settings, and the fields of the particles that it draws.
#define_import_path emberscope::engine::look

#import emberscope::engine::index::{TOTALS, is_within}
#import emberscope::engine::ranked::{ranked, standing_of}
#import emberscope::engine::record::{Source, UNSTORED, cell_of, decode, lane_of}

// Indices into `Look::sources`: the semantics of `source::Semantic`, then what else is needed.
const POSITION: u32 = 0u;
const COLOR: u32 = 1u;
const SIZE: u32 = 2u;
const ROTATION: u32 = 3u;
const AGE: u32 = 4u;
const SUB_IMAGE: u32 = 5u;
const VISIBILITY: u32 = 6u;
const SORT: u32 = 7u;
const ORIENTATION: u32 = 8u;
const SCALE: u32 = 9u;
const WIDTH: u32 = 10u;
const TAPER: u32 = 11u;
const ENDPOINT: u32 = 12u;
const VELOCITY: u32 = 13u;
const LIFETIME: u32 = 14u;
const RANDOM: u32 = 15u;
const INPUTS: u32 = 16u;

// Its Rust twin, which explains each field, is `render::particles::look::GpuLook`.
struct Look {
    sources: array<Source, 20>,
    tint: vec4<f32>,
    forgeax_vfx_numbers: array<vec4<u32>, 256>,
    pack_values: array<vec4<f32>, 3>,
    emissive: vec3<f32>,
    falloff_start: f32,
    sheet: vec2<f32>,
    frame_count: f32,
    frame_rate: f32,
    pivot: vec2<f32>,
    fade_distance: f32,
    stretch: f32,
    tiling: f32,
    twist: f32,
    roughness: f32,
    metallic: f32,
    glow: vec2<f32>,
    input_gain: f32,
    lanes: u32,
    capacity: u32,
    keeps_newest: u32,
    sorting: u32,
    blend: u32,
    facing: u32,
    width_units: u32,
    takes_shadow: u32,
    trail_points: u32,
    row_word: u32,
    frames_loop: u32,
    is_shaded: u32,
}

// One renderer of one player. Its Rust twin is `render::particles::plan::DrawJob`.
struct DrawJob {
    world_from_emitter: mat3x4<f32>,
    start: u32,
    records: u32,
    first_row: u32,
}

@group(0) @binding(2) var<storage, read> jobs: array<DrawJob>;
@group(1) @binding(1) var<uniform> look: Look;

// The job that this thread works for.
var<private> job: DrawJob;

fn take_job(number: u32) {
    job = jobs[number];
}

// A particle is known by its first cell.
fn particle_at(slot: u32) -> u32 {
    return cell_of(job.records, look.lanes, slot);
}

fn field(particle: u32, which: u32) -> vec4<f32> {
    let source = look.sources[which];
    if source.lane == UNSTORED {
        return source.initial;
    }
    return decode(source, ranked[lane_of(particle, source.lane)]);
}

fn world_direction(vector: vec3<f32>) -> vec3<f32> {
    return vec4(vector, 0.0) * job.world_from_emitter;
}

fn world_position(particle: u32) -> vec3<f32> {
    return vec4(field(particle, POSITION).xyz, 1.0) * job.world_from_emitter;
}

// Whether a slot holds a living particle that fits the renderer's capacity and is not hidden.
fn is_offered(slot: u32) -> bool {
    let totals = ranked[job.start + TOTALS];
    if slot >= totals.x {
        return false;
    }
    let standing = standing_of(job.start, slot);
    return standing.is_set && is_within(standing.rank, totals.y, look.capacity, look.keeps_newest != 0u)
        && field(particle_at(slot), VISIBILITY).x != 0.0;
}
