// Draws a debug view in place of the tone-mapped picture. One thread writes one pixel.

// These constants are the indices of the variants of `stage::DebugView`.
const OVERDRAW: u32 = 1u;
const WIREFRAME: u32 = 2u;
const ALBEDO: u32 = 5u;
const NORMAL: u32 = 6u;
const ROUGHNESS: u32 = 7u;
const METALLIC: u32 = 8u;
const EMISSIVE: u32 = 9u;
const DEPTH: u32 = 10u;

// The layout matches `stage::debug::DebugParams` in Rust.
struct DebugParams {
    view: u32,
    near: f32,
    // The distance that the depth view shows as mid grey.
    mid_grey_distance: f32,
    // The colours of the overdraw view, for 1, 2, 4 and so on up to 256 layers.
    overdraw_colors: array<vec4<f32>, 9>,
}

@group(0) @binding(0) var<uniform> params: DebugParams;
// What the particles drew: the number of layers on a pixel, or the colour and coverage of a dot or an arrow.
@group(0) @binding(1) var particle_layer: texture_2d<f32>;
@group(0) @binding(2) var lit_stage: texture_2d<f32>;
@group(0) @binding(3) var albedos: texture_2d<f32>;
@group(0) @binding(4) var normals: texture_2d<f32>;
@group(0) @binding(5) var emissives: texture_2d<f32>;
@group(0) @binding(6) var depths: texture_depth_2d;
@group(0) @binding(7) var picture: texture_storage_2d<rgba8unorm, write>;

fn gamma_encode(light: vec3<f32>) -> vec3<f32> {
    return pow(clamp(light, vec3(1e-6), vec3(1.0)), vec3(1.0 / 2.2));
}

fn debug_color(pixel: vec2<u32>) -> vec3<f32> {
    let particles = textureLoad(particle_layer, pixel, 0);
    let depth = textureLoad(depths, pixel, 0);
    // The G-buffer's colours are never cleared, so they mean something only where a surface has left its depth.
    let albedo = select(vec4(0.0), textureLoad(albedos, pixel, 0), depth > 0.0);
    let normal = select(vec4(0.0), textureLoad(normals, pixel, 0), depth > 0.0);
    let emissive = select(vec4(0.0), textureLoad(emissives, pixel, 0), depth > 0.0);
    let backdrop = gamma_encode(vec3(dot(textureLoad(lit_stage, pixel, 0).rgb, vec3(0.3, 0.6, 0.1)))) * 0.45;
    switch params.view {
        case OVERDRAW: {
            let band = min(firstLeadingBit(u32(max(particles.r, 1.0) + 0.5)), 8u);
            return select(backdrop * 0.4, params.overdraw_colors[band].rgb, particles.r > 0.0);
        }
        case WIREFRAME: { return mix(backdrop, vec3(0.55, 0.85, 1.0), 1.0 - exp2(-particles.r)); }
        case ALBEDO: { return gamma_encode(albedo.rgb); }
        case NORMAL: { return (normal.xyz * 0.5 + 0.5) * f32(depth > 0.0); }
        case ROUGHNESS: { return vec3(normal.a); }
        case METALLIC: { return vec3(emissive.a); }
        case EMISSIVE: { return gamma_encode(emissive.rgb); }
        case DEPTH: { return vec3(depth * params.mid_grey_distance / (depth * params.mid_grey_distance + params.near)); }
        default: { return mix(backdrop, particles.rgb, particles.a); }
    }
}

@compute @workgroup_size(8, 8)
fn debug_pixel(@builtin(global_invocation_id) thread: vec3<u32>) {
    if all(thread.xy < textureDimensions(picture)) {
        textureStore(picture, thread.xy, vec4(debug_color(thread.xy), 1.0));
    }
}
