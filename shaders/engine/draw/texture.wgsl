// Samples a material's texture. This module, and not the hardware, chooses the mip level and the anisotropic taps. That
// makes compute and fragment shaders agree, and keeps every tap inside its cell of a sprite sheet.
#define_import_path emberscope::engine::texture

#import emberscope::engine::flipbook::{first_cell, flipbook, second_cell, use_frame}
#import emberscope::engine::numbers::unpremultiplied
#import emberscope::engine::renderer_params::renderer
#ifdef TONE_MAPPED
#import emberscope::engine::tone_curve::inverse_tone_map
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

// The largest number of taps along a pixel's footprint. Taps may be two texels apart before a coarser level is used.
const MAX_TAPS = 32.0;

// How the current pixel samples the texture.
struct Sampling {
    level: f32,
    taps: f32,
    // The long axis of the pixel's footprint in uv, along which the taps are spread.
    major_axis: vec2<f32>,
}

var<private> sampling: Sampling;

// Sets how the current pixel samples the texture, from a result of `choose_sampling`.
fn use_sampling(chosen: vec4<f32>) {
    sampling = Sampling(chosen.x, chosen.y, chosen.zw);
}

// Chooses the mip level (x), the number of taps (y) and their axis (zw), from the derivatives of uv along the screen's x
// and y.
fn choose_sampling(uv_dx: vec2<f32>, uv_dy: vec2<f32>) -> vec4<f32> {
    let texels = vec2<f32>(textureDimensions(base_image)) / renderer.sheet;
    let a = clamp(uv_dx * renderer.texture_uv.xy * texels, vec2(-1e6), vec2(1e6));
    let b = clamp(uv_dy * renderer.texture_uv.xy * texels, vec2(-1e6), vec2(1e6));
    // The footprint is an ellipse. Its axes follow from the eigenvalues of this symmetric matrix.
    let diagonal = a * a + b * b;
    let skew = a.x * a.y + b.x * b.y;
    let half_difference = (diagonal.x - diagonal.y) * 0.5;
    let radius = length(vec2(half_difference, skew));
    let major = sqrt((diagonal.x + diagonal.y) * 0.5 + radius);
    let minor = abs(a.x * b.y - a.y * b.x) / max(major, 1e-6);
    let direction =
        select(vec2(skew, radius - half_difference), vec2(radius + half_difference, skew), half_difference > 0.0);

    let coarsest = f32(textureNumLevels(image) - 1u + FIRST_LEVEL_OF_IMAGE);
    let tap_size = max(max(minor, major / (2.0 * MAX_TAPS)), 1.0);
    return vec4(min(log2(tap_size), coarsest), clamp(round(major / tap_size), 1.0, MAX_TAPS),
        direction / max(length(direction), 1e-12) * major / texels);
}

// Maps a uv within one cell of a sprite sheet to a uv in one mip level, such that the bilinear filter reads only the
// texels that lie wholly inside the cell. `source::texture::mips` assigns texels to cells by the same rule.
fn cell_to_sheet_uv(uv: vec2<f32>, cell: vec2<u32>, level: u32) -> vec2<f32> {
#ifdef SHEET
    let grid = vec2<u32>(renderer.sheet);
    let size = max(textureDimensions(base_image) >> vec2(level), vec2(1u));
    let first = vec2<f32>((cell * size + grid - 1u) / grid);
    let end = vec2<f32>((cell + 1u) * size / grid);
    // The base level is read exactly where the artist drew it. In the other levels, a cell's picture is stretched to
    // fill the cell's whole texels.
    let exact = (vec2<f32>(cell) + uv) * vec2<f32>(size) / renderer.sheet;
    let unclamped = select(mix(first, end, uv), exact, level == 0u);
    let middle = (first + end) * 0.5;
    let max_offset = max((end - first) * 0.5 - 0.505, vec2(0.0));
    // A cell too small to hold a whole texel shows the one at its centre.
    let center_texel = floor((vec2<f32>(cell) + 0.5) * vec2<f32>(size) / renderer.sheet) + 0.5;
    let inside = select(center_texel, clamp(unclamped, middle - max_offset, middle + max_offset), end > first);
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
    // Each texel is multiplied by its alpha before filtering, so that a transparent texel does not bleed its colour.
    let texel_position = uv * vec2<f32>(textureDimensions(base_image)) - 0.5;
    let corner = floor(texel_position) + 0.5;
    let weight = fract(texel_position);
    let top = mix(premultiplied_base_texel(corner), premultiplied_base_texel(corner + vec2(1.0, 0.0)), weight.x);
    let bottom =
        mix(premultiplied_base_texel(corner + vec2(0.0, 1.0)), premultiplied_base_texel(corner + 1.0), weight.x);
    return mix(top, bottom, weight.y);
#else
    return textureSampleLevel(base_image, image_sampler, uv, 0.0);
#endif
}

fn sample_level(uv: vec2<f32>, cell: vec2<u32>, level: u32) -> vec4<f32> {
    var cell_uv = uv;
#ifdef MOVED_UV
    // The sampler repeats only a whole image, so a frame of a sheet is repeated here.
    cell_uv = select(uv, fract(uv), (renderer.repeats != vec2(0u)) & (renderer.sheet > vec2(1.0)));
#endif
    let sheet_uv = cell_to_sheet_uv(cell_uv, cell, level);
#ifdef SEPARATE_BASE
    if level == 0u {
        return sample_base(sheet_uv);
    }
#endif
    return textureSampleLevel(image, image_sampler, sheet_uv, f32(level - FIRST_LEVEL_OF_IMAGE));
}

fn sample_two_levels(uv: vec2<f32>, cell: vec2<u32>) -> vec4<f32> {
    let finer = sample_level(uv, cell, u32(sampling.level));
    if fract(sampling.level) == 0.0 {
        return finer;
    }
    return mix(finer, sample_level(uv, cell, u32(sampling.level) + 1u), fract(sampling.level));
}

// Takes one trilinear tap. The hardware blends the two levels, unless they have different cell bounds or formats.
fn sample_tap(uv: vec2<f32>, cell: vec2<u32>) -> vec4<f32> {
#ifdef SHEET
    return sample_two_levels(uv, cell);
#else ifdef SEPARATE_BASE
    return sample_two_levels(uv, cell);
#else
    return textureSampleLevel(image, image_sampler, uv, sampling.level);
#endif
}

// Returns the average of the anisotropic taps in one frame of the sprite sheet.
fn frame_texel(uv: vec2<f32>, cell: vec2<u32>) -> vec4<f32> {
    if sampling.taps == 1.0 {
        return sample_tap(uv, cell);
    }
    var sum = vec4(0.0);
    for (var tap = 0.5; tap < sampling.taps; tap += 1.0) {
        sum += sample_tap(uv + sampling.major_axis * (tap / sampling.taps - 0.5), cell);
    }
    return sum / sampling.taps;
}
#endif

// Sets the frame of the sheet, and the derivatives of uv along the screen's x and y, for all of the material's images.
fn begin_sampling(frame: f32, uv_dx: vec2<f32>, uv_dy: vec2<f32>) {
    use_frame(frame, uv_dx, uv_dy);
#ifdef TEXTURED
    use_sampling(choose_sampling(uv_dx, uv_dy));
#endif
}

// Returns the material's filtered texture colour at a uv, with straight alpha. Without a texture, the colour is white.
fn texel_at(uv: vec2<f32>) -> vec4<f32> {
#ifdef TEXTURED
    var texel = frame_texel(uv + flipbook.first_shift, vec2<u32>(first_cell()));
#ifdef FRAME_BLEND
    texel = mix(texel, frame_texel(uv + flipbook.second_shift, vec2<u32>(second_cell())), fract(flipbook.frame));
#endif
#ifdef TONE_MAPPED
    texel = vec4(inverse_tone_map(texel.rgb), texel.a);
#endif
    return unpremultiplied(texel);
#else
    return vec4(1.0);
#endif
}
