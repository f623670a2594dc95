// Samples a material's texture at an explicit mip level, so that compute and fragment shaders agree.
#define_import_path emberscope::engine::texture

#import emberscope::engine::look::look

#ifdef TEXTURED
@group(1) @binding(2) var image: texture_2d<f32>;
@group(1) @binding(3) var image_sampler: sampler;

// The frame, with its fraction towards the next, and the mip level.
var<private> sampling: vec2<f32>;

// `across` and `down` are the change in uv from one pixel to the next.
fn choose_sampling(frame: f32, across: vec2<f32>, down: vec2<f32>) {
    let texels = vec2<f32>(textureDimensions(image)) / look.sheet;
    let footprint = max(length(across * texels), length(down * texels));
    // Coarser levels of a sheet would mix its frames.
    let coarsest = select(16.0, max(log2(min(texels.x, texels.y)) - 2.0, 0.0), look.sheet.x * look.sheet.y > 1.0);
    sampling = vec2(frame, min(log2(max(footprint, 1.0)), coarsest));
}

fn frame_texel(uv: vec2<f32>, frame: f32) -> vec4<f32> {
    let row = floor((frame + 0.5) / look.sheet.x);
    let margin = min(exp2(ceil(sampling.y)) * 0.5 * look.sheet / vec2<f32>(textureDimensions(image)), vec2(0.5));
    let inside = select(uv, clamp(uv, margin, 1.0 - margin), look.sheet > vec2(1.0));
    return textureSampleLevel(image, image_sampler, (inside + vec2(frame - row * look.sheet.x, row)) / look.sheet, sampling.y);
}
#endif

// With alpha not premultiplied.
fn texel_at(uv: vec2<f32>) -> vec4<f32> {
#ifdef TEXTURED
    var texel = frame_texel(uv, floor(sampling.x));
#ifdef FRAME_BLEND
    let next = floor(sampling.x) + 1.0;
    texel = mix(texel, frame_texel(uv, select(next, 0.0, next >= look.frame_count)), fract(sampling.x));
#endif
    // The floor on alpha lets premultiplied light without coverage through when it is multiplied again.
    let alpha = max(texel.a, 1e-3);
    return vec4(texel.rgb / alpha, select(texel.a, alpha, any(texel.rgb > vec3(0.0))));
#else
    return vec4(1.0);
#endif
}
