// Works out the values of each map from the layers of a frame. Unless a kernel says otherwise, it writes its values to
// rgb, and to alpha how far they are known, as `fill.wgsl` needs it.

#import emberscope::engine::bake_image::{is_outside, load_bilinear, output, output_uv}
#import emberscope::engine::tone_curve::apply_tone_map

// A value is wholly known from the least coverage on that 8 bits can hold.
const KNOWN_WEIGHT: f32 = 1.0 / 255.0;
// How much the roundness of single sprites counts in the six-way maps, beside the shadows of the whole cloud.
const SPRITE_RELIEF: f32 = 0.45;
// How much the shape of the whole cloud counts in the normal map, beside the normals of single sprites.
const CLOUD_RELIEF: f32 = 1.2;

// The Rust side, which explains each field, is `tools::capture::bake::maps::Grading`.
struct Grading {
    gain: f32,
    tone_map: u32,
}

@group(0) @binding(1) var<uniform> grading: Grading;
// The direction of the three lights along the picture's right and up, and along the way to the camera.
@group(0) @binding(1) var<uniform> light_signs: vec4<f32>;

@group(0) @binding(2) var source: texture_2d<f32>;
@group(0) @binding(3) var emitted: texture_2d<f32>;

@group(0) @binding(2) var normals: texture_2d<f32>;
@group(0) @binding(3) var depths: texture_2d<f32>;
@group(0) @binding(4) var side_light: texture_2d<f32>;
@group(0) @binding(5) var opposite_light: texture_2d<f32>;

fn divided_by_weight(weighted: vec3<f32>, weight: f32) -> vec4<f32> {
    return vec4(weighted / max(weight, 1e-9), saturate(weight / KNOWN_WEIGHT));
}

// Exposes and tone-maps the light, and keeps the coverage in alpha.
@compute @workgroup_size(8, 8)
fn grade(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    let light = textureLoad(source, thread.xy, 0);
    textureStore(output, thread.xy, vec4(apply_tone_map(light.rgb * grading.gain, grading.tone_map), light.a));
}

// Raises the alpha of premultiplied colours to the least that can carry their light, so that additive light survives the
// division by alpha.
@compute @workgroup_size(8, 8)
fn raise_alpha(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    let color = saturate(textureLoad(source, thread.xy, 0));
    textureStore(output, thread.xy, vec4(color.rgb, max(max(color.r, color.g), max(color.b, color.a))));
}

@compute @workgroup_size(8, 8)
fn divide_by_alpha(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    let color = textureLoad(source, thread.xy, 0);
    textureStore(output, thread.xy, divided_by_weight(color.rgb, color.a));
}

// Divides red and green by the weight in blue.
@compute @workgroup_size(8, 8)
fn divide_by_weight(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    let layer = textureLoad(source, thread.xy, 0);
    textureStore(output, thread.xy, divided_by_weight(layer.rgb, layer.b));
}

// Takes the light that the effect gives off out of its picture under white light, and keeps the coverage in alpha.
@compute @workgroup_size(8, 8)
fn subtract_emission(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    let lit = textureLoad(source, thread.xy, 0);
    textureStore(output, thread.xy, vec4(max(lit.rgb - textureLoad(emitted, thread.xy, 0).rgb, vec3(0.0)), lit.a));
}

// Returns the mean normal of the particles at a pixel, with z towards the camera.
fn particle_normal(pixel: vec2<u32>) -> vec3<f32> {
    let layer = textureLoad(normals, pixel, 0);
    let tilt = select(vec2(0.0), layer.xy / layer.z * 2.0 - 1.0, layer.z > 1e-6);
    return normalize(vec3(tilt, sqrt(max(1.0 - dot(tilt, tilt), 1e-4))));
}

// Returns the share of a pixel that shows meshes.
fn solidity(pixel: vec2<u32>) -> f32 {
    let layer = textureLoad(depths, pixel, 0);
    return saturate(layer.y / max(layer.z, 1e-6));
}

// Returns the light from three sides that the volume gives. Where there is no matter, nothing shades the pixel.
fn volume_light(layer: texture_2d<f32>, pixel: vec2<u32>) -> vec3<f32> {
    let light = load_bilinear(layer, output_uv(pixel));
    return (light.rgb + 1e-5) / (light.a + 1e-5);
}

@compute @workgroup_size(8, 8)
fn normal_map(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    // A cloud's surface faces the side from which more light reaches it.
    let brighter_side = volume_light(side_light, thread.xy).xy - volume_light(opposite_light, thread.xy).xy;
    let normal = particle_normal(thread.xy) + vec3(brighter_side, 0.0) * CLOUD_RELIEF * (1.0 - solidity(thread.xy));
    textureStore(output, thread.xy, vec4(normalize(normal), saturate(textureLoad(depths, thread.xy, 0).z / KNOWN_WEIGHT)));
}

// Gives the normals their length back, which they lose where they are mixed to fill clear pixels.
@compute @workgroup_size(8, 8)
fn normalize_vectors(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    textureStore(output, thread.xy, vec4(normalize(textureLoad(source, thread.xy, 0).xyz), 1.0));
}

@compute @workgroup_size(8, 8)
fn six_way_map(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    let facing = particle_normal(thread.xy) * light_signs.xyz;
    // The volume lets about half the light reach the surface of a solid.
    let relief = mix(1.0 + facing * vec3(SPRITE_RELIEF, SPRITE_RELIEF, 0.0), 2.0 * saturate(facing), solidity(thread.xy));
    let light = saturate(volume_light(side_light, thread.xy) * relief);
    textureStore(output, thread.xy, vec4(light, saturate(textureLoad(depths, thread.xy, 0).a / KNOWN_WEIGHT)));
}
