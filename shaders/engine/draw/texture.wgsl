// Samples a material's texture. The mip level and the anisotropic taps are worked out here and not by the hardware,
// so that compute and fragment shaders agree, and so that no tap leaves its cell of a sprite sheet.
#define_import_path emberscope::engine::texture

#import emberscope::engine::look::look
#ifdef TONE_MAPPED
#import emberscope::engine::tone_curve::light_shown_as
#endif

#ifdef TEXTURED
// With SEPARATE_BASE, `image` starts at mip level 1, and `base_image` holds level 0 as its file has it.
// Otherwise the two are the same texture. See `source::MipLayout`.
@group(1) @binding(2) var image: texture_2d<f32>;
@group(1) @binding(3) var image_sampler: sampler;
@group(1) @binding(5) var base_image: texture_2d<f32>;

#ifdef SEPARATE_BASE
const FIRST_LEVEL_OF_IMAGE = 1u;
#else
const FIRST_LEVEL_OF_IMAGE = 0u;
#endif

// The most taps along a pixel's footprint. They may be two texels apart before a coarser level is used.
const MOST_TAPS = 32.0;

struct Sampling {
    // The frame of the sheet, with its fraction towards the next.
    frame: f32,
    level: f32,
    taps: f32,
    // The long axis of the pixel's footprint in uv, along which the taps are spread.
    span: vec2<f32>,
}

var<private> sampling: Sampling;

// `across` and `down` are the change in uv from one pixel to the next.
fn choose_sampling(frame: f32, across: vec2<f32>, down: vec2<f32>) {
    let texels = vec2<f32>(textureDimensions(base_image)) / look.sheet;
    let a = clamp(across * texels, vec2(-1e6), vec2(1e6));
    let b = clamp(down * texels, vec2(-1e6), vec2(1e6));
    // The footprint is an ellipse. Its axes follow from the eigenvalues of this symmetric matrix.
    let diagonal = a * a + b * b;
    let skew = a.x * a.y + b.x * b.y;
    let half_difference = (diagonal.x - diagonal.y) * 0.5;
    let radius = length(vec2(half_difference, skew));
    let major = sqrt((diagonal.x + diagonal.y) * 0.5 + radius);
    let minor = abs(a.x * b.y - a.y * b.x) / max(major, 1e-6);
    let direction = select(vec2(skew, radius - half_difference), vec2(radius + half_difference, skew), half_difference > 0.0);

    let coarsest = f32(textureNumLevels(image) - 1u + FIRST_LEVEL_OF_IMAGE);
    let tap_size = max(max(minor, major / (2.0 * MOST_TAPS)), 1.0);
    sampling.frame = frame;
    sampling.level = min(log2(tap_size), coarsest);
    sampling.taps = clamp(round(major / tap_size), 1.0, MOST_TAPS);
    sampling.span = direction / max(length(direction), 1e-12) * major / texels;
}

// Where to sample one mip level for a place in a cell, so that the filter reads only that cell's own texels.
// Those are the texels that lie wholly inside it, as in `cell_texels` of `source::texture::mips`.
fn place_in_sheet(uv: vec2<f32>, cell: vec2<u32>, level: u32) -> vec2<f32> {
#ifdef SHEET
    let grid = vec2<u32>(look.sheet);
    let size = max(textureDimensions(base_image) >> vec2(level), vec2(1u));
    let first = vec2<f32>((cell * size + grid - 1u) / grid);
    let end = vec2<f32>((cell + 1u) * size / grid);
    // The base level is read where the artist drew it. In the others, a cell's picture fills its own texels.
    let exact = (vec2<f32>(cell) + uv) * vec2<f32>(size) / look.sheet;
    let wanted = select(mix(first, end, uv), exact, level == 0u);
    let middle = (first + end) * 0.5;
    let reach = max((end - first) * 0.5 - 0.505, vec2(0.0));
    // A cell too small to hold a whole texel shows the one at its centre.
    let only = floor((vec2<f32>(cell) + 0.5) * vec2<f32>(size) / look.sheet) + 0.5;
    let inside = select(only, clamp(wanted, middle - reach, middle + reach), end > first);
    // Along an axis with one cell there is no neighbour, and the texture may repeat.
    return select(uv, inside / vec2<f32>(size), grid > vec2(1u));
#else
    return uv;
#endif
}

#ifdef STRAIGHT_BASE
fn premultiplied_base_texel(center: vec2<f32>) -> vec4<f32> {
    let texel = textureSampleLevel(base_image, image_sampler, center / vec2<f32>(textureDimensions(base_image)), 0.0);
    return vec4(texel.rgb * texel.a, texel.a);
}
#endif

fn sample_base(uv: vec2<f32>) -> vec4<f32> {
#ifdef STRAIGHT_BASE
    // Each texel is multiplied by its alpha before it is mixed, so that a clear one lends no colour.
    let place = uv * vec2<f32>(textureDimensions(base_image)) - 0.5;
    let corner = floor(place) + 0.5;
    let share = fract(place);
    let top = mix(premultiplied_base_texel(corner), premultiplied_base_texel(corner + vec2(1.0, 0.0)), share.x);
    let bottom = mix(premultiplied_base_texel(corner + vec2(0.0, 1.0)), premultiplied_base_texel(corner + 1.0), share.x);
    return mix(top, bottom, share.y);
#else
    return textureSampleLevel(base_image, image_sampler, uv, 0.0);
#endif
}

fn sample_level(uv: vec2<f32>, cell: vec2<u32>, level: u32) -> vec4<f32> {
    let place = place_in_sheet(uv, cell, level);
#ifdef SEPARATE_BASE
    if level == 0u {
        return sample_base(place);
    }
#endif
    return textureSampleLevel(image, image_sampler, place, f32(level - FIRST_LEVEL_OF_IMAGE));
}

fn sample_two_levels(uv: vec2<f32>, cell: vec2<u32>) -> vec4<f32> {
    let finer = sample_level(uv, cell, u32(sampling.level));
    if fract(sampling.level) == 0.0 {
        return finer;
    }
    return mix(finer, sample_level(uv, cell, u32(sampling.level) + 1u), fract(sampling.level));
}

// One trilinear tap. The hardware can mix the levels unless they are read in different ways.
fn sample_tap(uv: vec2<f32>, cell: vec2<u32>) -> vec4<f32> {
#ifdef SHEET
    return sample_two_levels(uv, cell);
#else ifdef SEPARATE_BASE
    return sample_two_levels(uv, cell);
#else
    return textureSampleLevel(image, image_sampler, uv, sampling.level);
#endif
}

fn frame_texel(uv: vec2<f32>, frame: f32) -> vec4<f32> {
    let columns = u32(look.sheet.x);
    let cell = vec2(u32(frame) % columns, u32(frame) / columns);
    var sum = vec4(0.0);
    for (var tap = 0.5; tap < sampling.taps; tap += 1.0) {
        sum += sample_tap(uv + sampling.span * (tap / sampling.taps - 0.5), cell);
    }
    return sum / sampling.taps;
}
#endif

// With alpha not premultiplied.
fn texel_at(uv: vec2<f32>) -> vec4<f32> {
#ifdef TEXTURED
    var texel = frame_texel(uv, floor(sampling.frame));
#ifdef FRAME_BLEND
    let next = floor(sampling.frame) + 1.0;
    texel = mix(texel, frame_texel(uv, select(next, 0.0, next >= look.frame_count)), fract(sampling.frame));
#endif
#ifdef TONE_MAPPED
    texel = vec4(light_shown_as(texel.rgb), texel.a);
#endif
    // The floor on alpha lets premultiplied light without coverage through when it is multiplied again.
    let alpha = max(texel.a, 1e-3);
    return vec4(texel.rgb / alpha, select(texel.a, alpha, any(texel.rgb > vec3(0.0))));
#else
    return vec4(1.0);
#endif
}
