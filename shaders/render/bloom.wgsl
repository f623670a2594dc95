// Blurs the picture by halving it again and again, and then adding the halves back up.
// One thread writes one pixel of one level.

#import emberscope::engine::numbers::sane

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var written: texture_storage_2d<rgba16float, write>;
@group(0) @binding(2) var bilinear: sampler;
@group(0) @binding(3) var same_level: texture_2d<f32>;

// The share that each level takes from the blurrier ones, which sets how far light spreads.
const SPREAD = 0.62;

fn texel(pixel: vec2<u32>) -> vec4<f32> {
    return sane(textureLoad(source, min(pixel, textureDimensions(source) - 1u), 0));
}

// Each texel is made finite before it is mixed with any other, so a NaN stays in its own pixel.
@compute @workgroup_size(8, 8)
fn start(@builtin(global_invocation_id) thread: vec3<u32>) {
    let first = thread.xy * 2u;
    let sum = texel(first) + texel(first + vec2(1u, 0u)) + texel(first + vec2(0u, 1u)) + texel(first + 1u);
    if all(thread.xy < textureDimensions(written)) {
        textureStore(written, thread.xy, sum * 0.25);
    }
}

// The mean of four bilinear taps, each `reach` source texels from the pixel along both axes.
fn blurred(pixel: vec2<u32>, reach: f32) -> vec4<f32> {
    let uv = (vec2<f32>(pixel) + 0.5) / vec2<f32>(textureDimensions(written));
    let offset = reach / vec2<f32>(textureDimensions(source));
    let crossed = vec2(offset.x, -offset.y);
    let one_way = textureSampleLevel(source, bilinear, uv + offset, 0.0) + textureSampleLevel(source, bilinear, uv - offset, 0.0);
    let other_way = textureSampleLevel(source, bilinear, uv + crossed, 0.0) + textureSampleLevel(source, bilinear, uv - crossed, 0.0);
    return (one_way + other_way) * 0.25;
}

@compute @workgroup_size(8, 8)
fn shrink(@builtin(global_invocation_id) thread: vec3<u32>) {
    if all(thread.xy < textureDimensions(written)) {
        textureStore(written, thread.xy, blurred(thread.xy, 0.8));
    }
}

@compute @workgroup_size(8, 8)
fn grow(@builtin(global_invocation_id) thread: vec3<u32>) {
    if all(thread.xy < textureDimensions(written)) {
        textureStore(written, thread.xy, mix(textureLoad(same_level, thread.xy, 0), blurred(thread.xy, 0.6), SPREAD));
    }
}
