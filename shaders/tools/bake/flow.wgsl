// Corrects the motion that the particles' velocities predict, so that frames which are moved along it match the true
// pictures half way between them.
// That catches what velocity does not say: growth, spin, drag, animated textures and particles that a hook places.
//
// It is the optical flow of Horn and Schunck, from coarse to fine, in which only the correction is kept smooth. All
// motion is in the frame's uv.

#import emberscope::engine::bake_image::{is_outside, load_bilinear, load_clamped, output, output_uv}

// A pixel's correction follows its neighbours' unless the picture's squared slope there is well above this.
const SMOOTHNESS: f32 = 0.00003;
// The share of a pixel's squared slope that holds its step back in every direction.
const DAMPING: f32 = 0.2;
// Motion is wholly known from this much light or coverage on.
const KNOWN_LEVEL: f32 = 0.02;
// An edge is hard if the picture changes by this much within two pixels, and aliasing moves up to this share of that.
const HARD_EDGE: f32 = 0.5;
const ALIASING: f32 = 0.35;
// The share of a frame at each edge that holds its usual padding and fade.
const BORDER: f32 = 0.02;
// The error of a halved picture, as a share of how much it bends.
const BEND_ERROR: f32 = 0.2;

// 1 if there is a frame before this one, and otherwise 0.
@group(0) @binding(1) var<uniform> has_previous: f32;
@group(0) @binding(2) var source: texture_2d<f32>;
@group(0) @binding(2) var correction: texture_2d<f32>;
@group(0) @binding(3) var prediction: texture_2d<f32>;
@group(0) @binding(4) var this_frame: texture_2d<f32>;
@group(0) @binding(5) var next_frame: texture_2d<f32>;
@group(0) @binding(6) var half_a_frame_later: texture_2d<f32>;
@group(0) @binding(7) var half_a_frame_earlier: texture_2d<f32>;

// Turns linear light and coverage into three values whose differences are about as large as they look.
fn look_at(pixel: vec2<i32>) -> vec3<f32> {
    let light = load_clamped(source, pixel);
    let color = vec2(light.r, (light.g + light.b) * 0.5);
    return vec3(sqrt(color / (1.0 + color) + 0.002), light.a);
}

// Writes how a pixel looks, and to alpha by how much aliasing may have changed that. A hard edge moves in steps of one
// sample, and those steps must not be taken for motion.
@compute @workgroup_size(8, 8)
fn appearance(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    let pixel = vec2<i32>(thread.xy);
    let across = abs(look_at(pixel + vec2(1, 0)) - look_at(pixel - vec2(1, 0)));
    let down = abs(look_at(pixel + vec2(0, 1)) - look_at(pixel - vec2(0, 1)));
    let contrasts = max(across, down);
    let contrast = max(contrasts.x, max(contrasts.y, contrasts.z));
    let hard_contrast = contrast * smoothstep(0.5 * HARD_EDGE, HARD_EDGE, contrast);
    // Where the frame's border cuts the effect off, it makes a hard edge that does not move with it.
    let size = vec2<f32>(textureDimensions(output));
    let is_border = any((0.5 - abs(output_uv(thread.xy) - 0.5)) * size < 2.0 + size * BORDER);
    textureStore(output, thread.xy, vec4(look_at(pixel), hard_contrast * select(ALIASING, 2.0, is_border)));
}

// Returns the mean of the source at the four corners of a square, which reaches `reach` texels from `uv`.
fn mean_around(uv: vec2<f32>, reach: f32) -> vec4<f32> {
    let offset = reach / vec2<f32>(textureDimensions(source));
    return (load_bilinear(source, uv + offset) + load_bilinear(source, uv - offset)
        + load_bilinear(source, uv + offset * vec2(1.0, -1.0)) + load_bilinear(source, uv - offset * vec2(1.0, -1.0))) * 0.25;
}

// Halves an image, with a filter of four by four texels. The smaller image is less exact wherever it bends sharply, so
// that adds to the error in alpha, and leaves small corrections to the finer levels.
@compute @workgroup_size(8, 8)
fn halve(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    let mean = mean_around(output_uv(thread.xy), 0.75);
    let bend = length(mean_around(output_uv(thread.xy), 2.0).rgb - mean.rgb);
    textureStore(output, thread.xy, vec4(mean.rgb, mean.a + bend * BEND_ERROR));
}

// The normal equations of the least-squares step of one pixel's motion.
struct Equations {
    diagonal: vec2<f32>,
    skew: f32,
    pull: vec2<f32>,
}

// Adds the demand that `frame`, read `share` of the motion away from a pixel, shows what `truth` has at that pixel.
fn demand(sum: ptr<function, Equations>, frame: texture_2d<f32>, truth: texture_2d<f32>, pixel: vec2<i32>, motion: vec2<f32>, share: f32) {
    let position = vec2<f32>(pixel) + motion * share * vec2<f32>(textureDimensions(frame));
    let corner = vec2<i32>(floor(position));
    let weight = position - floor(position);
    let top_left = load_clamped(frame, corner);
    let top_right = load_clamped(frame, corner + vec2(1, 0));
    let bottom_left = load_clamped(frame, corner + vec2(0, 1));
    let bottom_right = load_clamped(frame, corner + 1);
    let top = mix(top_left, top_right, weight.x);
    let bottom = mix(bottom_left, bottom_right, weight.x);
    let moved = mix(top, bottom, weight.y);
    let wanted = textureLoad(truth, pixel, 0);
    let aliasing = vec3(max(moved.a, wanted.a));
    let difference = moved.rgb - wanted.rgb - clamp(moved.rgb - wanted.rgb, -aliasing, aliasing);
    // The mean of the two pictures' slopes leads to the solution from further away than either does.
    let true_x = (load_clamped(truth, pixel + vec2(1, 0)) - load_clamped(truth, pixel - vec2(1, 0))) * 0.5;
    let true_y = (load_clamped(truth, pixel + vec2(0, 1)) - load_clamped(truth, pixel - vec2(0, 1))) * 0.5;
    let slope_x = (mix(top_right - top_left, bottom_right - bottom_left, weight.y) + true_x).rgb * 0.5 * share;
    let slope_y = (bottom - top + true_y).rgb * 0.5 * share;
    // A large difference is one that no small step explains, such as a particle's birth, so it damps the step.
    (*sum).diagonal += vec2(dot(slope_x, slope_x), dot(slope_y, slope_y)) + dot(difference, difference) * 0.1;
    (*sum).skew += dot(slope_x, slope_y);
    (*sum).pull -= vec2(dot(slope_x, difference), dot(slope_y, difference));
}

// Improves the correction by one step. A pixel of it may stand for a block of the pictures' pixels, and the last
// correction may have fewer pixels.
@compute @workgroup_size(8, 8)
fn refine(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    let last = vec2<i32>(output_uv(thread.xy) * vec2<f32>(textureDimensions(correction)));
    var smoothed = vec2(0.0);
    for (var index = 0; index < 9; index++) {
        smoothed += load_clamped(correction, last + vec2(index % 3, index / 3) - 1).xy / 9.0;
    }
    let size = textureDimensions(this_frame);
    let start = thread.xy * size / textureDimensions(output);
    let block = (thread.xy + 1u) * size / textureDimensions(output) - start;
    var sum = Equations(vec2(SMOOTHNESS), 0.0, vec2(0.0));
    for (var index = 0u; index < block.x * block.y; index++) {
        let pixel = vec2<i32>(start + vec2(index % block.x, index / block.x));
        let motion = textureLoad(prediction, pixel, 0).xy + smoothed;
        demand(&sum, this_frame, half_a_frame_later, pixel, motion, -0.5);
        demand(&sum, next_frame, half_a_frame_later, pixel, motion, 0.5);
        // Most players also move a frame back along its own vectors while they fade it in.
        if has_previous != 0.0 {
            demand(&sum, this_frame, half_a_frame_earlier, pixel, motion, 0.5);
        }
    }
    // Without this damping, a small error across an edge could become a long step along it.
    sum.diagonal += (sum.diagonal.x + sum.diagonal.y) * DAMPING;
    let step = (sum.diagonal.yx * sum.pull - sum.skew * sum.pull.yx) / (sum.diagonal.x * sum.diagonal.y - sum.skew * sum.skew);
    textureStore(output, thread.xy, vec4(smoothed + step / vec2<f32>(size), 0.0, 0.0));
}

// Adds the correction to the prediction, which may have more pixels. Alpha says how far the motion is known, which it is
// wherever this frame or the next shows something.
@compute @workgroup_size(8, 8)
fn apply_correction(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    let motion = textureLoad(prediction, thread.xy, 0).xy + load_bilinear(correction, output_uv(thread.xy)).xy;
    let shown = max(textureLoad(this_frame, thread.xy, 0), textureLoad(next_frame, thread.xy, 0));
    let level = max(max(shown.r, shown.g), max(shown.b, shown.a));
    textureStore(output, thread.xy, vec4(motion, 0.0, saturate(level / KNOWN_LEVEL)));
}
