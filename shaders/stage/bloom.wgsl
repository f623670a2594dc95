// Bloom: downsamples the picture into a pyramid of ever smaller levels, and then upsamples and blends the levels
// back together. One thread writes one pixel of one level.

#import emberscope::engine::numbers::clamp_to_f16_range

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var destination: texture_storage_2d<rgba16float, write>;
@group(0) @binding(2) var bilinear: sampler;
@group(0) @binding(3) var same_level: texture_2d<f32>;
// `blur_smallest` binds the full picture in place of the sampler, and reads only its size.
@group(0) @binding(2) var picture: texture_2d<f32>;

// The fraction that each level takes from the blurrier levels, which sets how far light spreads.
const SPREAD = 0.62;
// Taps on the diagonals make a glow square, and taps on the axes make it a diamond. Using one kind for downsampling
// and the other for upsampling leaves the glow's outline within 3% of a circle.
const DOWNSAMPLE_TAP = vec2(0.8, 0.8);
const UPSAMPLE_TAP = vec2(0.7, 0.0);
// The distance over which the smallest level's blur falls by a factor of e, in texels of that level.
const TAIL_FALLOFF = 0.6;
// The distance at which that blur is cut off, in the same texels.
const TAIL_RADIUS = 9;

fn load_finite(pixel: vec2<u32>) -> vec4<f32> {
    return clamp_to_f16_range(textureLoad(source, min(pixel, textureDimensions(source) - 1u), 0));
}

// Halves the picture. Each texel is made finite before it is mixed with any other, so a NaN cannot spread.
@compute @workgroup_size(8, 8)
fn prefilter(@builtin(global_invocation_id) thread: vec3<u32>) {
    let top_left = thread.xy * 2u;
    let sum = load_finite(top_left) + load_finite(top_left + vec2(1u, 0u)) + load_finite(top_left + vec2(0u, 1u)) + load_finite(top_left + 1u);
    if all(thread.xy < textureDimensions(destination)) {
        textureStore(destination, thread.xy, sum * 0.25);
    }
}

// Averages four bilinear taps: one at `offset` source texels from the pixel, and its three rotations by 90 degrees.
fn four_tap_blur(pixel: vec2<u32>, offset: vec2<f32>) -> vec4<f32> {
    let uv = (vec2<f32>(pixel) + 0.5) / vec2<f32>(textureDimensions(destination));
    let along = offset / vec2<f32>(textureDimensions(source));
    let across = vec2(offset.y, -offset.x) / vec2<f32>(textureDimensions(source));
    let along_sum = textureSampleLevel(source, bilinear, uv + along, 0.0) + textureSampleLevel(source, bilinear, uv - along, 0.0);
    let across_sum = textureSampleLevel(source, bilinear, uv + across, 0.0) + textureSampleLevel(source, bilinear, uv - across, 0.0);
    return (along_sum + across_sum) * 0.25;
}

@compute @workgroup_size(8, 8)
fn downsample(@builtin(global_invocation_id) thread: vec3<u32>) {
    if all(thread.xy < textureDimensions(destination)) {
        textureStore(destination, thread.xy, four_tap_blur(thread.xy, DOWNSAMPLE_TAP));
    }
}

// Every level's blur ends at the edge of a square, which a very bright light would reveal if the next smaller level
// did not hide it. Nothing hides the edge of the smallest level, so that level is blurred with a round kernel that is
// wide enough for even the brightest light to fade to black within it.
@compute @workgroup_size(8, 8)
fn blur_smallest(@builtin(global_invocation_id) thread: vec3<u32>) {
    let size = textureDimensions(destination);
    if any(thread.xy >= size) {
        return;
    }
    let texel_size = vec2<f32>(textureDimensions(picture)) / vec2<f32>(size);
    let aspect = texel_size / min(texel_size.x, texel_size.y);
    var sum = vec4(0.0);
    for (var y = -TAIL_RADIUS; y <= TAIL_RADIUS; y++) {
        for (var x = -TAIL_RADIUS; x <= TAIL_RADIUS; x++) {
            let weight = exp(-length(vec2<f32>(vec2(x, y)) * aspect) / TAIL_FALLOFF);
            let tap = clamp(vec2<i32>(thread.xy) + vec2(x, y), vec2(0), vec2<i32>(size) - 1);
            sum += vec4(textureLoad(source, tap, 0).rgb, 1.0) * weight;
        }
    }
    textureStore(destination, thread.xy, sum / sum.a);
}

@compute @workgroup_size(8, 8)
fn upsample(@builtin(global_invocation_id) thread: vec3<u32>) {
    if all(thread.xy < textureDimensions(destination)) {
        textureStore(destination, thread.xy, mix(textureLoad(same_level, thread.xy, 0), four_tap_blur(thread.xy, UPSAMPLE_TAP), SPREAD));
    }
}
