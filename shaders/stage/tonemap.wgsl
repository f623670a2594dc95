// Mixes bloom into the picture's linear light, exposes it, tone-maps it and encodes it as 8-bit sRGB. One thread
// writes one pixel.

#import emberscope::engine::numbers::clamp_to_f16_range
#import emberscope::engine::tone_curve::{aces_curve, agx_curve, soft_curve}

// These constants are the indices of variants of `source::ToneMap`.
const SOFT = 0u;
const ACES = 2u;
const AGX = 3u;

// The Rust side, which explains each field, is `stage::post::PostParams`.
struct PostParams {
    bloom_strength: f32,
    gain: f32,
    tone_map: u32,
}

@group(0) @binding(0) var hdr: texture_2d<f32>;
@group(0) @binding(1) var picture: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(2) var bilinear: sampler;
@group(0) @binding(3) var bloom: texture_2d<f32>;
@group(0) @binding(4) var<uniform> params: PostParams;

fn tone_mapped(light: vec3<f32>) -> vec3<f32> {
    switch params.tone_map {
        case SOFT: { return soft_curve(light); }
        case ACES: { return aces_curve(light); }
        case AGX: { return agx_curve(light); }
        default: { return saturate(light); }
    }
}

fn srgb_from_linear(color: vec3<f32>) -> vec3<f32> {
    return select(1.055 * pow(max(color, vec3(1e-6)), vec3(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3(0.0031308));
}

@compute @workgroup_size(8, 8)
fn tonemap_pixel(@builtin(global_invocation_id) thread: vec3<u32>) {
    let size = textureDimensions(picture);
    if any(thread.xy >= size) {
        return;
    }
    var color = clamp_to_f16_range(textureLoad(hdr, thread.xy, 0)).rgb;
    if params.bloom_strength > 0.0 {
        let blurred = textureSampleLevel(bloom, bilinear, (vec2<f32>(thread.xy) + 0.5) / vec2<f32>(size), 0.0);
        color = mix(color, blurred.rgb, params.bloom_strength);
    }
    textureStore(picture, thread.xy, vec4(srgb_from_linear(tone_mapped(color * params.gain)), 1.0));
}
