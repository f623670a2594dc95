// Estimates the work of rasterising the selected particles, in plain blended pixels; see `render::particles::work`.
// From the third on, the batch's arguments are those of `ParticleCost`: the cost of a particle's triangles and of each
// of its pixels, a mesh's radius and area, and 1 if it casts a shadow.
#define_import_path emberscope::engine::cost

#import emberscope::engine::batch::batch
#import emberscope::engine::index::{PAGE, entry_of}
#import emberscope::engine::look::{ENDPOINT, LIFETIME, WIDTH, field, look, world_direction, world_position}
#import emberscope::engine::numbers::is_finite
#import emberscope::engine::ranking::ranking
#import emberscope::engine::view::{in_view, view}
#ifdef BILLBOARD
#import emberscope::engine::billboard::{Sprite, extent}
#else ifdef MESH
#import emberscope::engine::mesh::mesh_axes
#else ifdef TRAIL
#import emberscope::engine::strip::{trail_header, trail_point, trail_row}
#endif

// Sums count in this unit, and one particle adds at most so many that a workgroup's sum fits 32 bits.
const WORK_UNIT = 256.0;
const MOST_UNITS = 0xffffffu;
// The shadow map's pixels, and the most of them that a unit of area can cover.
const SHADOW_PIXELS = 2048.0 * 2048.0;
const SHADOW_DENSITY = SHADOW_PIXELS / 400.0;

var<workgroup> block_units: atomic<u32>;
// Non-negative floats sort in the order of their bit patterns.
var<workgroup> largest_cost_bits: atomic<u32>;

// Counts a particle that covers `pixels` towards its block. A workgroup barrier must follow before `store_cost`.
fn add_cost(thread: u32, pixels: f32) {
    // What is not finite is not drawn.
    let cost = bitcast<f32>(batch.arguments.z) + bitcast<f32>(batch.arguments.w) * select(0.0, pixels, is_finite(vec4(pixels)));
    // Each thread rounds up at another fraction, so that many small particles add up to their true sum.
    let units = min(u32(cost / WORK_UNIT + f32(thread) / 256.0), MOST_UNITS);
    if units > 0u {
        atomicAdd(&block_units, units);
        atomicMax(&largest_cost_bits, bitcast<u32>(cost));
    }
}

// The index of the selected is never scanned, so the PAGE cell of each block is free to hold its cost.
fn store_cost(start: u32, block: u32, thread: u32) {
    if thread == 0u {
        ranking[entry_of(start, block) + PAGE] = vec4(atomicLoad(&block_units), atomicLoad(&largest_cost_bits), 0u, 0u);
    }
}

// At most how many pixels a unit of length covers within a sphere; 0 if the sphere is out of view.
fn pixels_per_unit(center: vec3<f32>, radius: f32) -> f32 {
    let seen = in_view(center - view.eye);
    let is_in_view = all(abs(seen.xy) - radius <= (seen.z + radius) * view.pixels * 0.5 / view.zoom);
    return select(0.0, view.zoom.y / max(seen.z - radius, view.near), is_in_view && seen.z + radius > 0.0);
}

#ifdef BILLBOARD
fn sprite_pixels(sprite: Sprite) -> f32 {
    let box = min(2.0 * extent(sprite), view.pixels);
    return min(box.x * box.y, 4.0 * length(sprite.to_right) * length(sprite.to_top));
}
#else ifdef MESH
fn mesh_pixels(particle: u32) -> f32 {
    let size = bitcast<vec3<f32>>(batch.more_arguments);
    let axes = mesh_axes(particle);
    let scale = vec3(length(axes[0]), length(axes[1]), length(axes[2]));
    let stretches = scale * scale.yzx;
    let area = size.y * max(stretches.x, max(stretches.y, stretches.z));
    let layers = max(size.y / max(size.x * size.x, 1e-20), 2.0);
    let zoom = pixels_per_unit(world_position(particle), size.x * max(scale.x, max(scale.y, scale.z)));
    return min(area * zoom * zoom, layers * view.pixels.x * view.pixels.y) + size.z * min(area * SHADOW_DENSITY, layers * SHADOW_PIXELS);
}
#else
// The pixels of one quad of a particle's strip.
fn segment_pixels(particle: u32, start: vec3<f32>, end: vec3<f32>) -> f32 {
    let half_width = abs(field(particle, WIDTH).x);
    let is_in_world_units = look.width_units == 0u;
    let span = distance(start, end);
    let zoom = pixels_per_unit((start + end) * 0.5, span * 0.5 + select(0.0, half_width, is_in_world_units));
    let width = 2.0 + half_width * select(max(view.pixels.x, view.pixels.y), 2.0 * zoom, is_in_world_units);
    return min(min(span * zoom, length(view.pixels)) * width, view.pixels.x * view.pixels.y);
}

#ifdef TRAIL
// One quad stands for the whole trail. Neighbouring particles take different ones.
fn trail_pixels(particle: u32, slot: u32) -> f32 {
    let header = trail_header(trail_row(particle));
    let spans = look.trail_points - 1u;
    return segment_pixels(particle, trail_point(header, slot % spans), trail_point(header, slot % spans + 1u)) * f32(spans);
}
#endif

fn beam_pixels(particle: u32) -> f32 {
    let start = world_position(particle);
    return segment_pixels(particle, start, start + world_direction(field(particle, ENDPOINT).xyz * field(particle, LIFETIME).x));
}
#endif
