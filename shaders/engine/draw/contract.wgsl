// Gives a pack material's own shader the vertex inputs that ForgeaX would, by their locations.
#define_import_path emberscope::engine::contract

#import emberscope::engine::listed::{item_count, listed}
#import emberscope::engine::look::{COLOR, INPUTS, field, look, world_position}
#import emberscope::engine::view::view
#ifdef BILLBOARD
#import emberscope::engine::billboard::{frame_of, project}
#else ifdef MESH
#import emberscope::engine::mesh::{Vertex, mesh_axes, passes_dither}
#import emberscope::engine::surface::{ADDITIVE, CUTOUT}
#else
#import emberscope::engine::strip::{joint_of, tapered}
#endif

var<private> given: array<vec4<f32>, 16>;
// Of the instance, and of the vertex in it.
var<private> numbers: vec2<u32>;

fn input(at: u32) -> vec4<f32> {
    return given[at];
}

fn instance_number() -> u32 {
    return numbers.x;
}

fn vertex_number() -> u32 {
    return numbers.y;
}

fn give_lanes(particle: u32, first: u32) {
    given[first] = field(particle, INPUTS);
    given[first + 1u] = field(particle, INPUTS + 1u);
    given[first + 2u] = field(particle, INPUTS + 2u);
    given[first + 3u] = field(particle, INPUTS + 3u);
}

// Each `fetch` returns whether there is anything to draw.
#ifdef MESH
fn fetch(instance: u32, index: u32, own: Vertex) -> bool {
    numbers = vec2(instance, index);
    let particle = listed(instance).particle;
    let axes = mesh_axes(particle);
    given[0] = vec4(own.point, 1.0);
    given[1] = vec4(own.normal, 1.0);
    given[2] = vec4(own.uv, 0.0, 1.0);
    given[3] = own.tangent;
    given[4] = vec4(world_position(particle), 1.0);
    given[5] = vec4(axes[0], 1.0);
    given[6] = vec4(axes[1], 1.0);
    given[7] = vec4(axes[2], 1.0);
    given[8] = field(particle, COLOR);
    given[9] = vec4(f32(look.is_shaded), f32(look.takes_shadow), 0.0, 1.0);
    give_lanes(particle, 10u);
    given[14] = own.color;
    given[15] = given[2];
    return true;
}

// In the shadow pass, the shader still projects its vertices for the camera. This carries one over to the sun's view.
fn seen_from_sun(clip: vec4<f32>) -> vec4<f32> {
    let off_center = (view.center - view.pixels * 0.5) * vec2(1.0, -1.0);
    let sideways = (clip.xy * view.pixels * 0.5 - off_center * clip.w) / view.zoom;
    let point = view.eye + view.rightward * sideways.x + view.upward * sideways.y + view.ahead * clip.w;
    return view.clip_from_world * vec4(point, 1.0);
}

// Whether a pixel of the shadow map is shaded where the shader returns this colour.
fn output_blocks_sun(color: vec4<f32>, pixel: vec2<f32>) -> bool {
    let coverage = select(color.a, max(color.r, max(color.g, color.b)), look.blend == ADDITIVE);
    return look.blend == CUTOUT || passes_dither(coverage, pixel);
}
#else ifdef BILLBOARD
fn fetch(instance: u32, index: u32) -> bool {
    numbers = vec2(instance * 256u + index / 6u, index % 6u);
    if numbers.x >= item_count() {
        return false;
    }
    let particle = listed(numbers.x).particle;
    let sprite = project(particle);
    let scale = vec2(2.0, -2.0) / view.pixels;
    // The shader applies the pivot itself.
    let center = sprite.center - 2.0 * (look.pivot.x * sprite.to_right + look.pivot.y * sprite.to_top);
    given[0] = vec4((center - view.pixels * 0.5) * scale, emberscope::engine::view::depth_at(sprite.ahead), 1.0);
    given[1] = vec4(sprite.to_right * scale, 0.0, 1.0);
    given[2] = vec4(sprite.to_top * scale, 0.0, 1.0);
    given[3] = field(particle, COLOR);
    given[4] = look.pack_values[0];
    given[5] = look.pack_values[1];
    given[6] = look.pack_values[2];
    given[7] = vec4(look.pivot, floor(frame_of(particle)), look.frame_count);
    given[8] = vec4(look.sheet, look.fade_distance, 0.0);
    give_lanes(particle, 9u);
    return true;
}
#else
// An end of a quad in NDC. One that is behind the near plane moves towards the other, up to that plane.
fn clipped(own: vec4<f32>, other: vec4<f32>) -> vec4<f32> {
    let clip = select(own, mix(own, other, (view.near - own.w) / (other.w - own.w)), own.w < view.near);
    return vec4(clip.xy / clip.w, saturate(clip.z / clip.w), 1.0);
}

fn fetch(instance: u32, index: u32) -> bool {
    numbers = vec2(instance * 256u + index / 6u, index % 6u);
    let last = joint_of(numbers.x, 1u);
    let first = joint_of(numbers.x, 0u);
    let start = view.clip_from_world * vec4(first.here, 1.0);
    let end = view.clip_from_world * vec4(last.here, 1.0);
    given[0] = clipped(start, end);
    given[1] = clipped(end, start);
    given[2] = field(first.particle, COLOR);
#ifdef TRAIL
    given[3] = vec4(tapered(first.particle, first.along), first.along, 0.0, 1.0);
#else
    given[3] = vec4(first.half_width, 0.0, 0.0, 1.0);
#endif
    give_lanes(first.particle, 4u);
    return first.is_drawn && max(start.w, end.w) > view.near;
}
#endif
