// Selects the triangles of opaque mesh particles that can show, so that the rasteriser is spared the others. Of many
// small meshes, most triangles fall between the pixels' centres or lie behind other triangles. A thread takes one
// triangle of one particle.
//
// `write_occluders` rasterises the small triangles into a depth buffer of its own, and `select_triangles` then tests
// them against it. Both leave a margin for rounding, so every triangle that would change a pixel is kept.

#import emberscope::engine::batch::{BLOCK_SIZE, batch, batch_group_index}
#import emberscope::engine::band::{Rect, is_empty, next_pixel, pixels_within}
#import emberscope::engine::cost::{add_cost, store_cost}
#import emberscope::engine::draw_items::item_of_thread
#import emberscope::engine::dst_pool::write_block_bits
#import emberscope::engine::mesh::is_mesh_drawable
#import emberscope::engine::mesh_triangles::{corner_surface, particle_slot}
#import emberscope::engine::numbers::is_finite
#import emberscope::engine::renderer_params::{is_slot_eligible, particle_cell}
#import emberscope::engine::triangle::{
    SUBPIXELS, Triangle, clip_to_pixel, edge_functions, interpolated_depth, is_within_depth_range, set_up_triangle,
}
#import emberscope::engine::view::view

// For each pixel, the bits of a nearness that some triangle is sure to reach there. Nearness is the distance of a depth
// from that of the far plane, and non-negative floats sort in the order of their bit patterns.
@group(2) @binding(1) var<storage, read_write> occluders: array<atomic<u32>>;

// A triangle that is more pixels across than this is always kept, and hides nothing.
const MAX_SIZE: f32 = 16.0;
// The rasteriser may put a vertex this many subpixels away from where this shader does.
const MARGIN: i32 = 2;

// What a thread knows of its triangle.
struct Candidate {
    is_alive: bool,
    is_small: bool,
    // The pixels that the triangle may cover.
    pixels: Rect,
    // The remaining fields are set only for a small triangle.
    shape: Triangle,
    // How far the edge functions and the nearness at a pixel may be from the rasteriser's.
    edge_margin: vec3<i32>,
    nearness_margin: f32,
}

fn load_candidate(group: u32, thread: u32) -> Candidate {
    var result: Candidate;
    let slot = item_of_thread(group * BLOCK_SIZE + thread).slot;
    result.is_alive = is_slot_eligible(particle_slot(slot)) && is_mesh_drawable(particle_cell(particle_slot(slot)));
    if !result.is_alive {
        return result;
    }
    let a = corner_surface(slot, 0u).clip;
    let b = corner_surface(slot, 1u).clip;
    let c = corner_surface(slot, 2u).clip;
    let picture = Rect(vec2(0u), vec2<u32>(view.size));
    result.pixels = picture;
    if !(is_finite(a + b + c) && is_within_depth_range(a) && is_within_depth_range(b) && is_within_depth_range(c)) {
        result.is_alive = max(a.w, max(b.w, c.w)) > 0.0;
        return result;
    }
    let margin = f32(MARGIN) / SUBPIXELS;
    let low = min(clip_to_pixel(a), min(clip_to_pixel(b), clip_to_pixel(c))) - margin;
    let high = max(clip_to_pixel(a), max(clip_to_pixel(b), clip_to_pixel(c))) + margin;
    result.pixels = pixels_within(picture, low, high);
    result.is_alive = !is_empty(result.pixels);
    result.is_small = result.is_alive && all(high - low <= vec2(MAX_SIZE));
    if result.is_small {
        let shape = set_up_triangle(a, b, c);
        result.shape = shape;
        // A shift of the vertices moves an edge and also turns it, which matters most beside a short edge.
        result.edge_margin = (abs(shape.step_x) + abs(shape.step_y)) * MARGIN + i32(high.x - low.x + high.y - low.y + 1.0) * MARGIN;
        let twice_area = dot(edge_functions(shape, result.pixels.first), vec3(1));
        let spread = max(shape.depths.x, max(shape.depths.y, shape.depths.z)) - min(shape.depths.x, min(shape.depths.y, shape.depths.z));
        let uncertainty = f32(dot(result.edge_margin, vec3(1))) / f32(max(twice_area, 1));
        result.nearness_margin = spread * uncertainty * 2.0 + shape.depths.x * 2e-6;
    }
    return result;
}

fn nearness(shape: Triangle, edges: vec3<i32>) -> f32 {
    return abs(interpolated_depth(shape, edges) - view.far_depth);
}

fn occluder_word(pixel: vec2<u32>) -> u32 {
    return pixel.y * u32(view.size.x) + pixel.x;
}

@compute @workgroup_size(256)
fn write_occluders(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if batch_group_index(workgroup) >= batch.end_group {
        return;
    }
    let candidate = load_candidate(batch_group_index(workgroup), thread);
    if !candidate.is_small {
        return;
    }
    for (var pixel = candidate.pixels.first; pixel.y < candidate.pixels.end.y; pixel = next_pixel(candidate.pixels, pixel)) {
        let edges = edge_functions(candidate.shape, pixel);
        if all(edges > candidate.edge_margin) {
            let at_least = max(nearness(candidate.shape, edges) - candidate.nearness_margin, 0.0);
            atomicMax(&occluders[occluder_word(pixel)], bitcast<u32>(at_least));
        }
    }
}

// Returns whether a small triangle may be the nearest at any pixel.
fn may_show(candidate: Candidate) -> bool {
    for (var pixel = candidate.pixels.first; pixel.y < candidate.pixels.end.y; pixel = next_pixel(candidate.pixels, pixel)) {
        let edges = edge_functions(candidate.shape, pixel);
        if all(edges >= -candidate.edge_margin) {
            let occluder = bitcast<f32>(atomicLoad(&occluders[occluder_word(pixel)]));
            // A triangle without an area has no depth to compare.
            if dot(edges, vec3(1)) == 0 || nearness(candidate.shape, edges) + candidate.nearness_margin >= occluder {
                return true;
            }
        }
    }
    return false;
}

@compute @workgroup_size(256)
fn select_triangles(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let group = batch_group_index(workgroup);
    if group >= batch.end_group {
        return;
    }
    let candidate = load_candidate(group, thread);
    let is_drawn = candidate.is_alive && (!candidate.is_small || may_show(candidate));
    if is_drawn {
        let size = vec2<f32>(candidate.pixels.end - candidate.pixels.first);
        add_cost(thread, size.x * size.y * 0.5);
    }
    // The next call contains the workgroup barrier after which the block's cost is complete.
    write_block_bits(0u, group, thread, 0u, is_drawn);
    store_cost(group, thread);
}
