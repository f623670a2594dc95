// Turns what the engine has drawn into the layers of one frame. Every layer is multiplied by its weight or its
// coverage, so layers can be filtered and cross-faded as light can.

#import emberscope::engine::bake_image::{is_outside, output}
#import emberscope::engine::numbers::clamp_to_f16_range

// The Rust side, which explains each field, is `tools::capture::bake::layers::Downsampling`.
struct Downsampling {
    feather: vec2<f32>,
    padding: f32,
    scale: f32,
}

@group(0) @binding(1) var<uniform> downsampling: Downsampling;
@group(0) @binding(1) var<uniform> second_share: f32;
// How far the camera moves until the next frame, in picture sizes to the right and upwards.
@group(0) @binding(1) var<uniform> camera_drift: vec2<f32>;
@group(0) @binding(2) var first: texture_2d<f32>;
@group(0) @binding(3) var second: texture_2d<f32>;

// Averages the samples of each pixel, and fades the picture out towards its padding.
@compute @workgroup_size(8, 8)
fn downsample(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    let size = textureDimensions(output);
    let samples = textureDimensions(first).x / size.x;
    var sum = vec4(0.0);
    for (var index = 0u; index < samples * samples; index++) {
        let sample = clamp_to_f16_range(textureLoad(first, thread.xy * samples + vec2(index % samples, index / samples), 0));
        sum += vec4(sample.rgb * downsampling.scale, min(sample.a, 1.0));
    }
    let inside = vec2<f32>(min(thread.xy + 1u, size - thread.xy)) - downsampling.padding;
    let fade = saturate(inside / (downsampling.feather + 1.0));
    textureStore(output, thread.xy, sum / f32(samples * samples) * fade.x * fade.y);
}

@compute @workgroup_size(8, 8)
fn cross_fade(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    textureStore(output, thread.xy, mix(textureLoad(first, thread.xy, 0), textureLoad(second, thread.xy, 0), second_share));
}

// Turns a motion pass into the way that each pixel takes in the frame's uv, which runs downwards.
@compute @workgroup_size(8, 8)
fn decode_motion(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    let drawn = textureLoad(first, thread.xy, 0);
    let way = drawn.xy * 2.0 - drawn.z * (1.0 + camera_drift);
    textureStore(output, thread.xy, vec4(way * vec2(1.0, -1.0), drawn.zw));
}
