// Blurs the picture by halving it again and again, and then adding the halves back up.
// One thread writes one pixel of one level.

#import emberscope::engine::numbers::sane

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var written: texture_storage_2d<rgba16float, write>;
@group(0) @binding(2) var bilinear: sampler;
@group(0) @binding(3) var same_level: texture_2d<f32>;
// Takes the place of the sampler in `spread_tail`, which needs only its size.
@group(0) @binding(2) var picture: texture_2d<f32>;

// The share that each level takes from the blurrier ones, which sets how far light spreads.
const SPREAD = 0.62;
// Taps on the diagonals make a glow square, and taps on the axes make it a diamond. These two cancel, which leaves
// its outline within 3% of a circle.
const SHRINK_TAP = vec2(0.8, 0.8);
const GROW_TAP = vec2(0.7, 0.0);
// In texels of the smallest level: the distance over which its glow falls by a factor of e, and where it ends.
const TAIL_FALLOFF = 0.6;
const TAIL_RADIUS = 9;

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

// The mean of four bilinear taps: one at `offset` source texels from the pixel, and that turned by each quarter.
fn blurred(pixel: vec2<u32>, offset: vec2<f32>) -> vec4<f32> {
    let uv = (vec2<f32>(pixel) + 0.5) / vec2<f32>(textureDimensions(written));
    let along = offset / vec2<f32>(textureDimensions(source));
    let across = vec2(offset.y, -offset.x) / vec2<f32>(textureDimensions(source));
    let one_way = textureSampleLevel(source, bilinear, uv + along, 0.0) + textureSampleLevel(source, bilinear, uv - along, 0.0);
    let other_way = textureSampleLevel(source, bilinear, uv + across, 0.0) + textureSampleLevel(source, bilinear, uv - across, 0.0);
    return (one_way + other_way) * 0.25;
}

@compute @workgroup_size(8, 8)
fn shrink(@builtin(global_invocation_id) thread: vec3<u32>) {
    if all(thread.xy < textureDimensions(written)) {
        textureStore(written, thread.xy, blurred(thread.xy, SHRINK_TAP));
    }
}

// Every level's blur ends at the edge of a square. A bright enough light would show that edge, were it not drowned
// by the next level. The smallest level has no next, so it is blurred with a round kernel that fades for so long that
// even the brightest light is black where it ends.
@compute @workgroup_size(8, 8)
fn spread_tail(@builtin(global_invocation_id) thread: vec3<u32>) {
    let size = textureDimensions(written);
    if any(thread.xy >= size) {
        return;
    }
    let texel_size = vec2<f32>(textureDimensions(picture)) / vec2<f32>(size);
    let shape = texel_size / min(texel_size.x, texel_size.y);
    var sum = vec4(0.0);
    for (var y = -TAIL_RADIUS; y <= TAIL_RADIUS; y++) {
        for (var x = -TAIL_RADIUS; x <= TAIL_RADIUS; x++) {
            let weight = exp(-length(vec2<f32>(vec2(x, y)) * shape) / TAIL_FALLOFF);
            let at = clamp(vec2<i32>(thread.xy) + vec2(x, y), vec2(0), vec2<i32>(size) - 1);
            sum += vec4(textureLoad(source, at, 0).rgb, 1.0) * weight;
        }
    }
    textureStore(written, thread.xy, sum / sum.a);
}

@compute @workgroup_size(8, 8)
fn grow(@builtin(global_invocation_id) thread: vec3<u32>) {
    if all(thread.xy < textureDimensions(written)) {
        textureStore(written, thread.xy, mix(textureLoad(same_level, thread.xy, 0), blurred(thread.xy, GROW_TAP), SPREAD));
    }
}
