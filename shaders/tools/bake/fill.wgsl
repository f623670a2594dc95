// Carries an image's values out under its clear pixels, by the pull-push algorithm (Gortler et al., "The Lumigraph",
// 1996). In every image here, rgb is a value and alpha says how far it is known, from 0 to 1.

#import emberscope::engine::bake_image::{is_outside, load_bilinear, load_clamped, output, output_uv}

// The value of an image in which nothing is known.
@group(0) @binding(1) var<uniform> blank: vec4<f32>;
@group(0) @binding(2) var fine: texture_2d<f32>;
@group(0) @binding(3) var coarse: texture_2d<f32>;

// Halves an image. A pixel is known if those that it is made of add up to a known one.
@compute @workgroup_size(8, 8)
fn pull(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    var sum = vec4(0.0);
    for (var index = 0; index < 4; index++) {
        let texel = load_clamped(fine, vec2<i32>(thread.xy) * 2 + vec2(index % 2, index / 2));
        sum += vec4(texel.rgb, 1.0) * texel.a;
    }
    textureStore(output, thread.xy, vec4(sum.rgb / max(sum.a, 1e-20), min(sum.a, 1.0)));
}

// Completes the last level, which is one pixel.
@compute @workgroup_size(1)
fn fill_last_level() {
    let texel = textureLoad(fine, vec2(0), 0);
    textureStore(output, vec2(0), select(blank, texel, texel.a > 0.0));
}

// Completes an image with the next level, which is complete already.
@compute @workgroup_size(8, 8)
fn push(@builtin(global_invocation_id) thread: vec3<u32>) {
    if is_outside(thread.xy) {
        return;
    }
    let texel = textureLoad(fine, thread.xy, 0);
    textureStore(output, thread.xy, vec4(mix(load_bilinear(coarse, output_uv(thread.xy)).rgb, texel.rgb, texel.a), 1.0));
}
