// Estimates the cost of rasterising the selected particles, so that a very heavy frame can be split into several
// submissions. The unit of cost is one plain blended pixel. See `engine::draw::work`.
#define_import_path emberscope::engine::cost

#import emberscope::engine::arguments::select_arguments
#import emberscope::engine::index::{SEARCH_HINT, block_entry}
#import emberscope::engine::renderer_params::{
    ENDPOINT, LIFETIME, half_span, read_field, renderer, world_direction, world_position,
}
#import emberscope::engine::joint::particle_half_width
#import emberscope::engine::numbers::is_finite
#import emberscope::engine::dst_pool::dst_pool
#import emberscope::engine::view::{perspective_divisor, to_view_space, view}
#ifdef BILLBOARD
#import emberscope::engine::billboard::{Sprite, half_extent}
#else ifdef MESH
#import emberscope::engine::mesh::mesh_axes
#else ifdef TRAIL
#import emberscope::engine::trail_joints::{trail_header, trail_point, trail_row}
#endif

// Costs are summed as integer multiples of this unit.
const WORK_UNIT = 256.0;
// One particle adds at most this many units, so that the sum of a workgroup fits 32 bits.
const MAX_COST_UNITS = 0xffffffu;
// The number of pixels in the shadow map, and the largest number of them that one world unit of area can cover.
const SHADOW_PIXELS = 2048.0 * 2048.0;
const SHADOW_DENSITY = SHADOW_PIXELS / 400.0;

var<workgroup> block_units: atomic<u32>;
// Non-negative floats sort in the order of their bit patterns.
var<workgroup> largest_cost_bits: atomic<u32>;

// Adds the cost of a particle that covers `pixels` pixels to its block's total. A workgroup barrier must come between
// this function and `store_cost`.
fn add_cost(thread: u32, pixels: f32) {
    let args = select_arguments();
    // A particle whose size is not finite is not drawn, so it covers no pixels.
    let cost = args.geometry_cost + args.pixel_cost * select(0.0, pixels, is_finite(vec4(pixels)));
    // Each thread rounds up at a different fraction, so that many small particles add up to their true sum.
    let units = min(u32(cost / WORK_UNIT + f32(thread) / 256.0), MAX_COST_UNITS);
    if units > 0u {
        atomicAdd(&block_units, units);
        atomicMax(&largest_cost_bits, bitcast<u32>(cost));
    }
}

// Stores the block's total cost and its largest single cost. The selection's index is never scanned, so the SEARCH_HINT cell
// of each block is free to hold them.
fn store_cost(block: u32, thread: u32) {
    if thread == 0u {
        dst_pool[block_entry(0u, block) + SEARCH_HINT] = vec4(atomicLoad(&block_units), atomicLoad(&largest_cost_bits), 0u, 0u);
    }
}

// Returns an upper bound on the pixels that one world unit of length covers inside a sphere, or 0 if the sphere is out
// of view.
fn pixels_per_unit(center: vec3<f32>, radius: f32) -> f32 {
    let view_position = to_view_space(center - view.eye);
    let half_view = perspective_divisor(view_position.z + radius) * view.size * 0.5 / view.focal_length;
    let is_in_view = all(abs(view_position.xy) - radius <= half_view);
    return select(0.0, view.focal_length.y / perspective_divisor(max(view_position.z - radius, view.near)),
        is_in_view && view_position.z + radius > min(view.near, 0.0));
}

#ifdef BILLBOARD
fn sprite_pixels(sprite: Sprite) -> f32 {
    let box = min(2.0 * half_extent(sprite), view.size);
    return min(box.x * box.y, 4.0 * length(sprite.to_right) * length(sprite.to_top));
}
#else ifdef MESH
fn mesh_pixels(particle: u32) -> f32 {
    let args = select_arguments();
    let axes = mesh_axes(particle);
    let scale = vec3(length(axes[0]), length(axes[1]), length(axes[2]));
    let area_scales = scale * scale.yzx;
    let area = args.mesh_area * max(area_scales.x, max(area_scales.y, area_scales.z));
    let layers = max(args.mesh_area / max(args.mesh_radius * args.mesh_radius, 1e-20), 2.0);
    let pixel_density =
        pixels_per_unit(world_position(particle), args.mesh_radius * max(scale.x, max(scale.y, scale.z)));
    return min(area * pixel_density * pixel_density, layers * view.size.x * view.size.y)
        + args.casts_shadow * min(area * SHADOW_DENSITY, layers * SHADOW_PIXELS);
}
#else
// Estimates the number of pixels that one quad of a ribbon, a trail or a beam covers.
fn segment_pixels(particle: u32, start: vec3<f32>, end: vec3<f32>) -> f32 {
    let half_width = abs(particle_half_width(particle)) + length(half_span(particle));
    let is_in_world_units = renderer.width_units == 0u;
    let segment_length = distance(start, end);
    let pixel_density =
        pixels_per_unit((start + end) * 0.5, segment_length * 0.5 + select(0.0, half_width, is_in_world_units));
    let width = 2.0 + half_width * select(max(view.size.x, view.size.y), 2.0 * pixel_density, is_in_world_units);
    var length_pixels = min(segment_length * pixel_density, length(view.size));
#ifdef SEPARATE_SEGMENTS
    length_pixels += width;
#endif
    return min(length_pixels * width, view.size.x * view.size.y);
}

#ifdef TRAIL
// Estimates a whole trail's pixels from one of its quads. Neighbouring particles sample different quads.
fn trail_pixels(particle: u32, slot: u32) -> f32 {
    let header = trail_header(trail_row(particle));
    let segment_count = renderer.trail_points - 1u;
    return segment_pixels(particle, trail_point(header, slot % segment_count).position,
        trail_point(header, slot % segment_count + 1u).position) * f32(segment_count);
}
#endif

fn beam_pixels(particle: u32) -> f32 {
    let start = world_position(particle);
    return segment_pixels(particle, start,
        start + world_direction(read_field(particle, ENDPOINT).xyz * read_field(particle, LIFETIME).x));
}
#endif
