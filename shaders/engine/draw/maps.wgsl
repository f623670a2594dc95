// Declares and samples a material's images besides its texture. `effect::cook::maps` numbers the bindings. A pipeline
// binds only the images that its material has, and its shader reads no others.
#define_import_path emberscope::engine::maps

#import emberscope::engine::flipbook::{first_cell, flipbook, second_cell}
#import emberscope::engine::renderer_params::renderer

// This sampler repeats.
@group(1) @binding(6) var map_sampler: sampler;
@group(1) @binding(7) var mask_image: texture_2d<f32>;
@group(1) @binding(8) var erosion_image: texture_2d<f32>;
@group(1) @binding(9) var normal_map_image: texture_2d<f32>;
@group(1) @binding(10) var motion_vectors_image: texture_2d<f32>;
@group(1) @binding(11) var six_way_a_image: texture_2d<f32>;
@group(1) @binding(12) var six_way_b_image: texture_2d<f32>;
@group(1) @binding(13) var emissive_map_image: texture_2d<f32>;
@group(1) @binding(14) var depth_map_image: texture_2d<f32>;

// Returns the mip level for an image that has this many texels for each unit of uv. A long footprint gets one level
// less than its length asks for, which keeps a slanted surface sharper.
fn mip_level(texels: vec2<f32>) -> f32 {
    let across = flipbook.uv_dx * texels;
    let down = flipbook.uv_dy * texels;
    let longer = max(dot(across, across), dot(down, down));
    let shorter = min(dot(across, across), dot(down, down));
    return 0.5 * log2(clamp(max(shorter, longer * 0.25), 1.0, 1e12));
}

// Samples an image that repeats `repeats` times across the particle, at a uv that has been scaled by that already.
fn sample_repeating(map: texture_2d<f32>, uv: vec2<f32>, repeats: vec2<f32>) -> vec4<f32> {
    return textureSampleLevel(map, map_sampler, uv, mip_level(vec2<f32>(textureDimensions(map)) * repeats));
}

// Returns how far a tap must stay from the edge of such an image, so that it reads nothing of the opposite edge.
fn edge_margin(map: texture_2d<f32>, repeats: vec2<f32>) -> vec2<f32> {
    let texels = vec2<f32>(textureDimensions(map));
    return min(0.5 * exp2(ceil(mip_level(texels * repeats))) / texels, vec2(0.5));
}

// How an image that is laid out like the texture is sampled at the current pixel.
struct SheetSampling {
    level: f32,
    // A tap stays this far inside its frame, in the frame's uv, so that it never reads a neighbour.
    margin: vec2<f32>,
}

fn sheet_sampling(map: texture_2d<f32>) -> SheetSampling {
    let texels = vec2<f32>(textureDimensions(map)) / renderer.sheet;
    let level = min(mip_level(texels * renderer.texture_uv.xy), f32(textureNumLevels(map) - 1u));
    let coarser_texels = texels * exp2(-ceil(level));
    // Where frames do not start on whole texels, the texel across their border is empty.
    let margin = select(vec2(1.505), vec2(0.505), fract(coarser_texels) == vec2(0.0)) / coarser_texels;
    return SheetSampling(level, min(margin, vec2(0.5)));
}

fn sample_cell(map: texture_2d<f32>, sampling: SheetSampling, uv: vec2<f32>, cell: vec2<f32>) -> vec4<f32> {
    let repeats = renderer.repeats != vec2(0u);
    let within = select(uv, fract(uv), repeats);
    let inside = (cell + clamp(within, sampling.margin, 1.0 - sampling.margin)) / renderer.sheet;
    // Along an axis with one frame there is no neighbour, so a repeating image is filtered across its edge.
    let is_seamless = repeats & (renderer.sheet == vec2(1.0));
    return textureSampleLevel(map, map_sampler, select(inside, uv, is_seamless), sampling.level);
}

// Samples an image that is laid out like the texture, in the frames that the pixel shows.
fn sample_frames(map: texture_2d<f32>, uv: vec2<f32>) -> vec4<f32> {
    let sampling = sheet_sampling(map);
    let first = sample_cell(map, sampling, uv + flipbook.first_shift, first_cell());
#ifdef FRAME_BLEND
    return mix(first, sample_cell(map, sampling, uv + flipbook.second_shift, second_cell()), fract(flipbook.frame));
#else
    return first;
#endif
}

// Decodes the red and green of a normal map or of motion vectors to a vector along u and v, so that y points down.
fn decode_direction(texel: vec4<f32>) -> vec2<f32> {
    return (texel.rg * 2.0 - 1.0) * vec2(1.0, renderer.green_along_v);
}

// Shifts where the two frames are read, so that both show the picture as it is between them.
fn follow_motion_vectors(uv: vec2<f32>) {
    let sampling = sheet_sampling(motion_vectors_image);
    let progress = fract(flipbook.frame);
    let first = decode_direction(sample_cell(motion_vectors_image, sampling, uv, first_cell()));
    let second = decode_direction(sample_cell(motion_vectors_image, sampling, uv, second_cell()));
    flipbook.first_shift = -first * renderer.motion_scale * progress;
    flipbook.second_shift = second * renderer.motion_scale * (1.0 - progress);
}

// Returns the normal map's direction, with x to the right, y up and z out of the surface.
fn mapped_normal(uv: vec2<f32>) -> vec3<f32> {
    let tilt = decode_direction(sample_frames(normal_map_image, uv)) * vec2(1.0, -1.0);
    // Blue is worked out, because maps with two channels have none.
    return normalize(vec3(tilt, sqrt(max(1.0 - dot(tilt, tilt), 1e-4))));
}
