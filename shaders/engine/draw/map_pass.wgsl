// Replaces a particle's colour with data about it, in the shaders that are built with MAP_PASS. The Rust side, which says
// what each map holds, is `engine::draw::map_pass::MapPass`.
//
// The data is blended as light is, so it is never negative, and it is multiplied by the fragment's weight.
#define_import_path emberscope::engine::map_pass

#import emberscope::engine::numbers::{clamp_to_f16_range, normalize_or}
#import emberscope::engine::renderer_params::{SIZE, VELOCITY, WIDTH, read_field, world_direction}
#import emberscope::engine::view::{perspective_divisor, to_view_space, view}
#ifdef LIGHT_CUBE
#import emberscope::engine::flipbook::flipbook
#import emberscope::engine::maps::{mapped_normal, sample_frames, six_way_a_image, six_way_b_image}
#endif

// These constants are the values of `view.map`.
const NORMAL_MAP: u32 = 0u;
const DEPTH_MAP: u32 = 1u;
const MOTION_MAP: u32 = 2u;

// This must equal `MapPass::GAIN`.
const GAIN: f32 = 16.0;
// The optical depth of a fragment would be infinite at full opacity, so its opacity is limited to this.
const MAX_OPACITY: f32 = 0.98;
// No light falls on a glow, so its normal counts only where there is nothing else.
const WEIGHT_OF_ADDITIVE_NORMALS: f32 = 0.05;

// What is known of the pixel that is being shaded.
struct MapFragment {
    // The velocity on screen, in picture sizes a second, with y up.
    velocity: vec2<f32>,
    view_depth: f32,
    // The particle is taken for a ball, which reaches this far in front of the pixel and behind it.
    half_thickness: f32,
    // The normal's components to the right and upwards.
    normal: vec2<f32>,
}

var<private> current: MapFragment;

// Returns a vertex's velocity on screen (xy), its view depth (z) and its particle's radius (w).
fn map_vertex(particle: u32, position: vec3<f32>) -> vec4<f32> {
    let view_position = to_view_space(position - view.eye);
    let velocity = to_view_space(world_direction(read_field(particle, VELOCITY).xyz));
    let divisor = perspective_divisor(max(view_position.z, view.near));
    let approach = select(view_position.xy * velocity.z / divisor, vec2(0.0), view.is_orthographic != 0u);
#ifdef BILLBOARD
    let size = abs(read_field(particle, SIZE).xy);
    let radius = min(size.x, size.y);
#else ifdef MESH
    let radius = 0.0;
#else
    let radius = abs(read_field(particle, WIDTH).x);
#endif
    return vec4((velocity.xy - approach) / divisor * view.focal_length / view.size, view_position.z,
        radius * length(world_direction(vec3(1.0, 0.0, 0.0))));
}

// Takes note of the pixel that is being shaded. `vertex` is the interpolated result of `map_vertex`.
fn begin_map_fragment(vertex: vec4<f32>, edge_distance: f32, world_normal: vec3<f32>) {
    let normal = normalize_or(to_view_space(world_normal), vec3(0.0, 0.0, -1.0));
    let bulge = sqrt(saturate(1.0 - edge_distance * edge_distance));
    // Both sides of a surface are lit as its front.
    current = MapFragment(vertex.xy, vertex.z, vertex.w * mix(0.4, 1.0, bulge), normal.xy * select(1.0, -1.0, normal.z > 0.0));
}

#ifdef LIGHT_CUBE
// Replaces the normal of a ball with the one that the sprite's own normal map or six-way maps give.
fn use_sprite_relief(uv: vec2<f32>) {
#ifdef NORMAL_MAP
    let tilt = mapped_normal(uv).xy;
#else
    // A surface faces the side from which more light reaches it.
    let tilt = sample_frames(six_way_a_image, uv).rg - sample_frames(six_way_b_image, uv).rg;
#endif
    // These are the directions in which u and v grow, on a screen whose y points up.
    let along_u = normalize_or(vec3(flipbook.uv_dx.x, -flipbook.uv_dy.x, 0.0), vec3(0.0)).xy;
    let along_v = normalize_or(vec3(flipbook.uv_dx.y, -flipbook.uv_dy.y, 0.0), vec3(0.0)).xy;
    current.normal = clamp(along_u * tilt.x - along_v * tilt.y, vec2(-1.0), vec2(1.0));
}
#endif

// Returns the share of the fragment's matter that lies in each of the three slabs of a density pass.
fn slab_shares() -> vec3<f32> {
    let slab = view.map_range.y;
    // Matter that is spread over more than one slab passes smoothly into the next as it moves.
    let reach = max(current.half_thickness, slab);
    let boundaries = view.map_range.x + slab * vec4(0.0, 1.0, 2.0, 3.0);
    let before = smoothstep(vec4(-reach), vec4(reach), boundaries - current.view_depth);
    return before.yzw - before.xyz;
}

// Returns what is blended into the target in place of the premultiplied colour `source`.
fn map_source(source: vec4<f32>, is_additive: bool, is_opaque: bool) -> vec4<f32> {
    let opacity = select(source.a, 0.0, is_additive);
    let weight = select(opacity, saturate(max(source.r, max(source.g, source.b))), is_additive);
    var result: vec4<f32>;
    if view.map == NORMAL_MAP {
        result = vec4(vec3(current.normal * 0.5 + 0.5, 1.0) * weight * select(1.0, WEIGHT_OF_ADDITIVE_NORMALS, is_additive), opacity);
    } else if view.map == DEPTH_MAP {
        var solidity = 0.0;
#ifdef MESH
        solidity = 1.0;
#endif
        result = vec4(vec3(saturate((current.view_depth - view.map_range.x) / view.map_range.y), solidity, 1.0) * weight, opacity);
    } else if view.map == MOTION_MAP {
        result = vec4(vec3(saturate(current.velocity * view.map_range.y * 0.5 + 0.5), 1.0) * weight, opacity);
    } else {
        // Optical depths add up, so the fragment covers nothing. An opaque one keeps its alpha for the alpha test.
        result = vec4(-log(1.0 - min(opacity, MAX_OPACITY)) * slab_shares(), select(0.0, opacity, is_opaque));
    }
    return clamp_to_f16_range(vec4(result.rgb * GAIN, result.a));
}
