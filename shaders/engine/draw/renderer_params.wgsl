// Declares one renderer's settings, and reads the fields of the particles that the renderer draws.
#define_import_path emberscope::engine::renderer_params

#import emberscope::engine::index::{TOTALS, is_within_capacity}
#import emberscope::engine::numbers::is_finite
#import emberscope::engine::src_pool::{src_pool, rank_of_slot}
#import emberscope::engine::record::{FieldAccessor, record_cell, decode_field, decode_vector, field_cell, lane_cell}

// These constants index `RendererParams::sources`. The first ones follow the order of `source::Semantic`.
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

// The Rust side, which explains each field, is `engine::draw::renderer_params::RendererParams`.
struct RendererParams {
    sources: array<FieldAccessor, 20>,
    tint: vec4<f32>,
    forgeax_vfx_numbers: array<vec4<u32>, 256>,
    pack_values: array<vec4<f32>, 3>,
    texture_uv: vec4<f32>,
    mask_uv: vec4<f32>,
    erosion_uv: vec4<f32>,
    ramp: array<vec4<f32>, 8>,
    axis: vec3<f32>,
    ramp_length: u32,
    edge_color: vec3<f32>,
    erosion_softness: f32,
    rim_color: vec3<f32>,
    rim_power: f32,
    rim_clear: f32,
    distortion_strength: f32,
    motion_scale: f32,
    depth_range: f32,
    green_along_v: f32,
    erodes_by_life: u32,
    repeats: vec2<u32>,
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
    light_intensity: f32,
    light_range: f32,
    input_gain: f32,
    lanes: u32,
    capacity: u32,
    keeps_newest: u32,
    sorting: u32,
    blend: u32,
    facing: u32,
    width_units: u32,
    receives_shadows: u32,
    trail_points: u32,
    row_word: u32,
    ribbon_lane: u32,
    smoothing: u32,
    frames_loop: u32,
    is_shaded: u32,
    triangle_count: u32,
    first_index_word: u32,
    first_vertex_word: u32,
}

// One renderer of one player. The Rust side is `engine::draw::item::DrawJob`.
struct DrawJob {
    world_from_emitter: mat3x4<f32>,
    world_from_mesh_axes: mat3x3<f32>,
    index_offset: u32,
    records_offset: u32,
    first_row: u32,
    seconds: f32,
    is_glow: u32,
    distortion_side: i32,
    size_scale: f32,
    has_several_ribbons: u32,
}

@group(0) @binding(2) var<storage, read> jobs: array<DrawJob>;
@group(1) @binding(1) var<uniform> renderer: RendererParams;

// The job that this thread is working on. `load_job` sets it.
var<private> job: DrawJob;

fn load_job(job_index: u32) {
    job = jobs[job_index];
}

// Returns the first cell of the particle in a slot. Other functions take that cell as their `particle` parameter.
fn particle_cell(slot: u32) -> u32 {
    return record_cell(job.records_offset, renderer.lanes, slot);
}

// Reads one of the particle's fields, given an index such as POSITION. A field that the effect does not store has its
// initial value.
fn read_field(particle: u32, source_index: u32) -> vec4<f32> {
    let source = renderer.sources[source_index];
    // Without a branch here, the loads of a particle's fields are issued together.
    let lane = src_pool[field_cell(particle, source)];
    // These fields can have only one type. Callers pass a constant, so the compiler keeps only one of the cases.
    switch source_index {
        case SIZE: {
            return decode_vector(source, lane, 2u);
        }
        case POSITION, SCALE, ENDPOINT, VELOCITY: {
            return decode_vector(source, lane, 3u);
        }
        case COLOR, ORIENTATION: {
            return decode_vector(source, lane, 4u);
        }
        default: {
            return decode_field(source, lane);
        }
    }
}

fn world_direction(vector: vec3<f32>) -> vec3<f32> {
    return vec4(vector, 0.0) * job.world_from_emitter;
}

fn world_position(particle: u32) -> vec3<f32> {
    return vec4(read_field(particle, POSITION).xyz, 1.0) * job.world_from_emitter;
}

// Returns a particle's ribbon lane, which `record.wgsl` describes.
fn ribbon_lane(particle: u32) -> vec4<u32> {
    return src_pool[lane_cell(particle, renderer.ribbon_lane)];
}

// Returns whether two particles of the current job belong to the same unbroken ribbon.
fn is_same_ribbon(first: u32, second: u32) -> bool {
    if job.has_several_ribbons == 0u {
        return true;
    }
    return all(ribbon_lane(first).xy == ribbon_lane(second).xy);
}

// Returns the vector in the world from a particle to the tip of its ribbon, or zero unless that spans two points.
fn half_span(particle: u32) -> vec3<f32> {
#ifdef SPAN
    return world_direction(bitcast<vec3<f32>>(src_pool[lane_cell(particle, renderer.ribbon_lane + 1u)].xyz));
#else
    return vec3(0.0);
#endif
}

// Returns whether the fields that every strip and mesh needs are usable.
fn has_finite_fields(particle: u32) -> bool {
    return is_finite(vec4(world_position(particle), read_field(particle, WIDTH).x)) && is_finite(read_field(particle, COLOR));
}

// Returns whether a slot holds a living particle that fits the renderer's capacity and is not hidden.
fn is_slot_eligible(slot: u32) -> bool {
    let totals = src_pool[job.index_offset + TOTALS];
    if slot >= totals.x {
        return false;
    }
    let standing = rank_of_slot(job.index_offset, slot);
    return standing.is_set && is_within_capacity(standing.rank, totals.y, renderer.capacity, renderer.keeps_newest != 0u)
        && read_field(particle_cell(slot), VISIBILITY).x != 0.0;
}
