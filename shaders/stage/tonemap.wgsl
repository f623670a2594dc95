// Mixes bloom into the picture's linear light, exposes it, tone-maps it and encodes it as 8-bit sRGB. One thread
// writes one pixel.

#import emberscope::engine::numbers::clamp_to_f16_range
#import emberscope::engine::tone_curve::{apply_tone_map, srgb_from_linear}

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
    textureStore(picture, thread.xy, vec4(srgb_from_linear(apply_tone_map(color * params.gain, params.tone_map)), 1.0));
}
