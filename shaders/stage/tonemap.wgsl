// One thread turns one pixel of linear light, and its bloom, into 8-bit sRGB.

#import emberscope::engine::numbers::sane
#import emberscope::engine::tone_curve::tone_mapped

@group(0) @binding(0) var light: texture_2d<f32>;
@group(0) @binding(1) var picture: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(2) var bilinear: sampler;
@group(0) @binding(3) var bloom: texture_2d<f32>;
@group(0) @binding(4) var<uniform> bloom_share: f32;

fn srgb_from_linear(color: vec3<f32>) -> vec3<f32> {
    return select(1.055 * pow(max(color, vec3(1e-6)), vec3(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3(0.0031308));
}

@compute @workgroup_size(8, 8)
fn map_pixel(@builtin(global_invocation_id) thread: vec3<u32>) {
    let size = textureDimensions(picture);
    if any(thread.xy >= size) {
        return;
    }
    var color = sane(textureLoad(light, thread.xy, 0)).rgb;
    if bloom_share > 0.0 {
        let glow = textureSampleLevel(bloom, bilinear, (vec2<f32>(thread.xy) + 0.5) / vec2<f32>(size), 0.0);
        color = mix(color, glow.rgb, bloom_share);
    }
    textureStore(picture, thread.xy, vec4(srgb_from_linear(tone_mapped(color)), 1.0));
}
