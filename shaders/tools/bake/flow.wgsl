// Corrects the motion that the particles' velocities predict, so that frames which are moved along it match the true
// pictures half way between them.
// That catches what velocity does not say: growth, spin, drag, animated textures and particles that a hook places.
//
// It is the optical flow of Horn and Schunck, from coarse to fine, in which only the correction is kept smooth. All
// motion is in the frame's uv.

#import emberscope::engine::bake_image::{is_outside, load_bilinear, load_clamped, output, output_uv}

// A pixel's correction follows its neighbours' unless the picture's squared slope there is well above this.
const SMOOTHNESS: f32 = 0.0002;
// Corrections of up to about this many pixels come from the aliasing of edges, and are left out.
const NOISE_PIXELS: f32 = 0.3;

// 1 if there is a frame before this one, and otherwise 0.
@group(0) @binding(1) var<uniform> has_previous: f32;
@group(0) @binding(2) var source: texture_2d<f32>;
@group(0) @binding(2) var correction: texture_2d<f32>;
@group(0) @binding(3) var prediction: texture_2d<f32>;
@group(0) @binding(4) var this_frame: texture_2d<f32>;
@group(0) @binding(5) var next_frame: texture_2d<f32>;
@group(0) @binding(6) var half_a_frame_later: texture_2d<f32>;
@group(0) @binding(7) var half_a_frame_earlier: texture_2d<f32>;

// Turns linear light and coverage into values whose differences are about as large as they look.
@compute @workgroup_size(8, 8)
fn appearance(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    let light = textureLoad(source, thread.xy, 0);
    textureStore(output, thread.xy, vec4(sqrt(light.rgb / (1.0 + light.rgb) + 0.002), light.a));
}

// Halves an image, with a filter of four by four texels that keeps fine detail from aliasing.
@compute @workgroup_size(8, 8)
fn halve(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    let uv = output_uv(thread.xy);
    let offset = 0.75 / vec2<f32>(textureDimensions(source));
    let sum = load_bilinear(source, uv + offset) + load_bilinear(source, uv - offset)
        + load_bilinear(source, uv + offset * vec2(1.0, -1.0)) + load_bilinear(source, uv - offset * vec2(1.0, -1.0));
    textureStore(output, thread.xy, sum * 0.25);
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
    let difference = mix(top, bottom, weight.y) - textureLoad(truth, pixel, 0);
    // The mean of the two pictures' slopes leads to the solution from further away than either does.
    let true_x = (load_clamped(truth, pixel + vec2(1, 0)) - load_clamped(truth, pixel - vec2(1, 0))) * 0.5;
    let true_y = (load_clamped(truth, pixel + vec2(0, 1)) - load_clamped(truth, pixel - vec2(0, 1))) * 0.5;
    let slope_x = (mix(top_right - top_left, bottom_right - bottom_left, weight.y) + true_x) * 0.5 * share;
    let slope_y = (bottom - top + true_y) * 0.5 * share;
    // A large difference is one that no small step explains, such as a particle's birth, so it damps the step.
    (*sum).diagonal += vec2(dot(slope_x, slope_x), dot(slope_y, slope_y)) + dot(difference, difference) * 0.1;
    (*sum).skew += dot(slope_x, slope_y);
    (*sum).pull -= vec2(dot(slope_x, difference), dot(slope_y, difference));
}

// Improves the correction by one step. The last correction may be that of the coarser level.
@compute @workgroup_size(8, 8)
fn refine(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    let size = vec2<f32>(textureDimensions(output));
    let uv = output_uv(thread.xy);
    let last = vec2<i32>(uv * vec2<f32>(textureDimensions(correction)));
    var smoothed = vec2(0.0);
    for (var index = 0; index < 9; index++) {
        smoothed += load_clamped(correction, last + vec2(index % 3, index / 3) - 1).xy / 9.0;
    }
    let pixel = vec2<i32>(thread.xy);
    let motion = textureLoad(prediction, pixel, 0).xy + smoothed;
    var sum = Equations(vec2(SMOOTHNESS), 0.0, vec2(0.0));
    demand(&sum, this_frame, half_a_frame_later, pixel, motion, -0.5);
    demand(&sum, next_frame, half_a_frame_later, pixel, motion, 0.5);
    // Most players also move a frame back along its own vectors while they fade it in.
    if has_previous != 0.0 {
        demand(&sum, this_frame, half_a_frame_earlier, pixel, motion, 0.5);
    }
    let step = (sum.diagonal.yx * sum.pull - sum.skew * sum.pull.yx) / (sum.diagonal.x * sum.diagonal.y - sum.skew * sum.skew);
    textureStore(output, thread.xy, vec4(smoothed + step / size, 0.0, 0.0));
}

// Adds the correction to the prediction, which may have more pixels.
@compute @workgroup_size(8, 8)
fn apply_correction(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    let found = load_bilinear(correction, output_uv(thread.xy)).xy;
    let pixels = length(found * vec2<f32>(textureDimensions(correction)));
    let kept = found * smoothstep(0.5 * NOISE_PIXELS, 1.5 * NOISE_PIXELS, pixels);
    textureStore(output, thread.xy, vec4(textureLoad(prediction, thread.xy, 0).xy + kept, 0.0, 1.0));
}
