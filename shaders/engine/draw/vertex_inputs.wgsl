// Supplies a pack material's custom shader with the vertex inputs that ForgeaX would give it, at the same locations.
// The entry points that `cook::pass` generates fetch one vertex's inputs, and then read them one at a time.
#define_import_path emberscope::engine::vertex_inputs

#import emberscope::engine::draw_items::{item_count, load_item}
#import emberscope::engine::renderer_params::{COLOR, INPUTS, read_field, renderer, world_position}
#import emberscope::engine::view::{clip_distance, view}
#ifdef BILLBOARD
#import emberscope::engine::billboard::{sheet_frame, project_sprite}
#else ifdef MESH
#import emberscope::engine::mesh::{Vertex, mesh_axes, passes_dither}
#import emberscope::engine::surface::{ADDITIVE, CUTOUT}
#else
#import emberscope::engine::joint::tapered_half_width
#import emberscope::engine::strip::{clip_to_near_plane, strip_joint}
#endif

// The inputs of the current vertex, indexed by `@location`.
var<private> locations: array<vec4<f32>, 16>;
// The instance index and the vertex index that the custom shader sees.
var<private> current_instance: u32;
var<private> current_vertex: u32;

fn input(location: u32) -> vec4<f32> {
    return locations[location];
}

fn custom_instance_index() -> u32 {
    return current_instance;
}

fn custom_vertex_index() -> u32 {
    return current_vertex;
}

// Stores the particle's four material inputs at consecutive locations.
fn store_material_inputs(particle: u32, first: u32) {
    locations[first] = read_field(particle, INPUTS);
    locations[first + 1u] = read_field(particle, INPUTS + 1u);
    locations[first + 2u] = read_field(particle, INPUTS + 2u);
    locations[first + 3u] = read_field(particle, INPUTS + 3u);
}

// Each kind of renderer has a version of the next function. The function fills `locations` for one vertex, and returns
// whether there is anything to draw.
#ifdef MESH
fn fetch(instance: u32, index: u32, vertex: Vertex) -> bool {
    current_instance = instance;
    current_vertex = index;
    let particle = load_item(instance).particle;
    let axes = mesh_axes(particle);
    locations[0] = vec4(vertex.position, 1.0);
    locations[1] = vec4(vertex.normal, 1.0);
    locations[2] = vec4(vertex.uv, 0.0, 1.0);
    locations[3] = vertex.tangent;
    locations[4] = vec4(world_position(particle), 1.0);
    locations[5] = vec4(axes[0], 1.0);
    locations[6] = vec4(axes[1], 1.0);
    locations[7] = vec4(axes[2], 1.0);
    locations[8] = read_field(particle, COLOR);
    locations[9] = vec4(f32(renderer.is_shaded), f32(renderer.receives_shadows), 0.0, 1.0);
    store_material_inputs(particle, 10u);
    locations[14] = vertex.color;
    locations[15] = vec4(vertex.second_uv, 0.0, 1.0);
    return true;
}

// In the shadow pass, the custom shader still projects its vertices for the camera. This function converts such a clip
// position to the sun's clip space.
fn camera_clip_to_shadow_clip(clip: vec4<f32>) -> vec4<f32> {
    let off_center = (view.center - view.size * 0.5) * vec2(1.0, -1.0);
    let sideways = (clip.xy * view.size * 0.5 - off_center * clip.w) / view.focal_length;
    let point = view.eye + view.right * sideways.x + view.up * sideways.y + view.forward * clip_distance(clip);
    return view.clip_from_world * vec4(point, 1.0);
}

// Returns whether a pixel of the shadow map is in shadow, given the colour that the custom shader returns there.
fn output_casts_shadow(color: vec4<f32>, pixel: vec2<f32>) -> bool {
    let coverage = select(color.a, max(color.r, max(color.g, color.b)), renderer.blend == ADDITIVE);
    return renderer.blend == CUTOUT || passes_dither(coverage, pixel);
}
#else ifdef BILLBOARD
fn fetch(instance: u32, index: u32) -> bool {
    current_instance = instance * 256u + index / 6u;
    current_vertex = index % 6u;
    if current_instance >= item_count() {
        return false;
    }
    let particle = load_item(current_instance).particle;
    let sprite = project_sprite(particle);
    let scale = vec2(2.0, -2.0) / view.size;
    // The shader applies the pivot itself.
    let center = sprite.center - 2.0 * (renderer.pivot.x * sprite.to_right + renderer.pivot.y * sprite.to_top);
    locations[0] = vec4((center - view.size * 0.5) * scale, emberscope::engine::view::depth_at(sprite.view_depth), 1.0);
    locations[1] = vec4(sprite.to_right * scale, 0.0, 1.0);
    locations[2] = vec4(sprite.to_top * scale, 0.0, 1.0);
    locations[3] = read_field(particle, COLOR);
    locations[4] = renderer.pack_values[0];
    locations[5] = renderer.pack_values[1];
    locations[6] = renderer.pack_values[2];
    locations[7] = vec4(renderer.pivot, floor(sheet_frame(particle)), renderer.frame_count);
    locations[8] = vec4(renderer.sheet, renderer.fade_distance, 0.0);
    store_material_inputs(particle, 9u);
    return true;
}
#else
fn fetch(instance: u32, index: u32) -> bool {
    current_instance = instance * 256u + index / 6u;
    current_vertex = index % 6u;
    let last = strip_joint(current_instance, 1u);
    let first = strip_joint(current_instance, 0u);
    let start = view.clip_from_world * vec4(first.position, 1.0);
    let end = view.clip_from_world * vec4(last.position, 1.0);
    locations[0] = clip_to_near_plane(start, end);
    locations[1] = clip_to_near_plane(end, start);
    locations[2] = read_field(first.particle, COLOR);
#ifdef TRAIL
    locations[3] = vec4(tapered_half_width(first.particle, first.along), first.along, 0.0, 1.0);
#else
    locations[3] = vec4(first.half_width, 0.0, 0.0, 1.0);
#endif
    store_material_inputs(first.particle, 4u);
    return first.is_drawn && max(clip_distance(start), clip_distance(end)) > view.near;
}
#endif
