// Splats the additive trails that are small on screen. A thread takes one segment and rasterises its two triangles
// itself.
#define_import_path emberscope::engine::trail_splat

#import emberscope::engine::batch::{BLOCK_SIZE, dispatch_index}
#import emberscope::engine::renderer_params::has_finite_fields
#import emberscope::engine::strip::{strip_fragment, strip_uv, trail_surface}
#import emberscope::engine::surface::{Surface, interpolate, is_culled}
#import emberscope::engine::trail_joints::trail_quad_count
#import emberscope::engine::triangle::{Triangle, edge_functions, vertex_weights}
#import emberscope::engine::unlisted::unlisted_particle
#import emberscope::material::VfxFragment

// The four vertices of one quad of a trail, in the order of a triangle strip.
struct Segment {
    is_drawn: bool,
    slot: u32,
    first: Surface,
    second: Surface,
    third: Surface,
    fourth: Surface,
}

// Returns this thread's segment. A block of particles has as many workgroups as a trail has segments.
fn load_segment(workgroup: vec3<u32>, thread: u32) -> Segment {
    let segment_count = trail_quad_count();
    let quad = dispatch_index(workgroup) % segment_count * BLOCK_SIZE + thread;
    let unlisted = unlisted_particle(dispatch_index(workgroup) / segment_count, quad / segment_count);
    let item = unlisted.item;
    if !unlisted.exists || !has_finite_fields(item.particle) {
        return Segment();
    }
    let segment = quad % segment_count;
    let first = trail_surface(item.particle, segment, 0u, -1.0);
    return Segment(!is_culled(first), item.slot, first, trail_surface(item.particle, segment, 1u, -1.0),
        trail_surface(item.particle, segment, 0u, 1.0), trail_surface(item.particle, segment, 1u, 1.0));
}

// Builds the fragment hook's input for one pixel of a triangle with these vertices.
fn triangle_fragment(shape: Triangle, pixel: vec2<u32>, a: Surface, b: Surface, c: Surface) -> VfxFragment {
    let surface = interpolate(a, b, c, vertex_weights(shape, edge_functions(shape, pixel)));
    // Like a fragment shader's fine derivatives, these are the differences to the pixel's two neighbours within its square
    // of four pixels.
    let mappings = mat3x3(a.mapping, b.mapping, c.mapping);
    let uv = strip_uv(surface.mapping);
    let uv_beside = strip_uv(mappings * vertex_weights(shape, edge_functions(shape, pixel ^ vec2(1u, 0u))));
    let uv_above_or_below = strip_uv(mappings * vertex_weights(shape, edge_functions(shape, pixel ^ vec2(0u, 1u))));
    let step = 1.0 - 2.0 * vec2<f32>(pixel & vec2(1u));
    return strip_fragment(surface, (uv_beside - uv) * step.x, (uv_above_or_below - uv) * step.y);
}
