// One thread writes one pixel of a debug view, in place of the tone map.

#import emberscope::engine::ramp::ramp

// These number the variants of `render::DebugView`.
const OVERDRAW: u32 = 1u;
const WIREFRAME: u32 = 2u;
const ALBEDO: u32 = 5u;
const NORMAL: u32 = 6u;
const ROUGHNESS: u32 = 7u;
const METALLIC: u32 = 8u;
const EMISSIVE: u32 = 9u;
const DEPTH: u32 = 10u;

struct Choice {
    view: u32,
    near: f32,
    // The distance that is shown as mid grey.
    middle: f32,
    // The layers at which overdraw is hottest, as a power of two.
    doublings: f32,
}

@group(0) @binding(0) var<uniform> choice: Choice;
// How many layers cover a pixel, or a mark's colour and coverage.
@group(0) @binding(1) var drawn: texture_2d<f32>;
@group(0) @binding(2) var stage: texture_2d<f32>;
@group(0) @binding(3) var albedos: texture_2d<f32>;
@group(0) @binding(4) var normals: texture_2d<f32>;
@group(0) @binding(5) var emissives: texture_2d<f32>;
@group(0) @binding(6) var depths: texture_depth_2d;
@group(0) @binding(7) var picture: texture_storage_2d<rgba8unorm, write>;

fn encoded(light: vec3<f32>) -> vec3<f32> {
    return pow(clamp(light, vec3(1e-6), vec3(1.0)), vec3(1.0 / 2.2));
}

fn shown(pixel: vec2<u32>) -> vec3<f32> {
    let own = textureLoad(drawn, pixel, 0);
    let normal = textureLoad(normals, pixel, 0);
    let emissive = textureLoad(emissives, pixel, 0);
    let depth = textureLoad(depths, pixel, 0);
    let backdrop = encoded(vec3(dot(textureLoad(stage, pixel, 0).rgb, vec3(0.3, 0.6, 0.1)))) * 0.45;
    switch choice.view {
        case OVERDRAW: { return select(backdrop, ramp(log2(max(own.r, 1.0)) / choice.doublings), own.r > 0.0); }
        case WIREFRAME: { return mix(backdrop, vec3(0.55, 0.85, 1.0), 1.0 - exp2(-own.r)); }
        case ALBEDO: { return encoded(textureLoad(albedos, pixel, 0).rgb); }
        case NORMAL: { return (normal.xyz * 0.5 + 0.5) * f32(depth > 0.0); }
        case ROUGHNESS: { return vec3(normal.a); }
        case METALLIC: { return vec3(emissive.a); }
        case EMISSIVE: { return encoded(emissive.rgb); }
        case DEPTH: { return vec3(depth * choice.middle / (depth * choice.middle + choice.near)); }
        default: { return mix(backdrop, own.rgb, own.a); }
    }
}

@compute @workgroup_size(8, 8)
fn show_pixel(@builtin(global_invocation_id) thread: vec3<u32>) {
    if all(thread.xy < textureDimensions(picture)) {
        textureStore(picture, thread.xy, vec4(shown(thread.xy), 1.0));
    }
}
