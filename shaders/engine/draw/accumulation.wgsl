// Defines the layout of the accumulation buffer, in which compute passes add up the particles of one band before they
// are composited over the colour target. The Rust side is `engine::draw::accumulation`.
//
// Light is stored in fixed point. Integer addition gives the same total in any order and in any number of steps, so the
// picture depends neither on the timing of threads nor on how the work was divided. A buffer of zeros is empty.
#define_import_path emberscope::engine::accumulation

#import emberscope::engine::band::{band, band_origin}
#import emberscope::engine::numbers::HALF_MAX

// The buffer starts with the arguments of an indirect draw that has one instance for each touched patch.
const VERTEX_COUNT_WORD: u32 = 0u;
const TOUCHED_COUNT_WORD: u32 = 1u;
// The work that the frame's tiles have done so far, in the units of `cost.wgsl`.
const WORK_WORD: u32 = 4u;
const HEADER_WORDS: u32 = 32u;

// Pixels follow the header in horizontal runs of this many. A run holds all its red words, then its green and its blue
// words, and then its cover words. Keeping one channel of neighbouring pixels together lets the threads that draw them
// coalesce their memory accesses.
const RUN_WIDTH: u32 = 8u;
// A patch is a stack of this many runs, and only the patches that particles have touched are composited. A CPU pays for
// each pixel that it visits, so its patches are small. A GPU pays for each patch that it lists, so its are larger.
#ifdef SMALL_PATCHES
const PATCH_ROWS: u32 = 2u;
#else
const PATCH_ROWS: u32 = 8u;
#endif

// The fixed-point value of one unit of light. With this scale, 32 bits reach as far as the target's half floats do.
const FIXED_POINT_SCALE: f32 = 65536.0;
// For blended particles, the low bits of a cover word hold the pixel's transmittance, and the next three say which
// channels have overflowed.
const TRANSMITTANCE_MASK: u32 = 0x0fffffffu;
const OVERFLOW_BITS = vec3<u32>(0x10000000u, 0x20000000u, 0x40000000u);
const BITS_OF_ONE: u32 = 0x3f800000u;

// Returns the number of runs, and therefore of patches, across the picture.
fn patch_columns() -> u32 {
    return (band.picture_size.x + RUN_WIDTH - 1u) / RUN_WIDTH;
}

// Returns the indices of a pixel's red, green, blue and cover words.
fn pixel_words(pixel: vec2<u32>) -> vec4<u32> {
    let run = (pixel.y - band.first_row) * patch_columns() + pixel.x / RUN_WIDTH;
    return HEADER_WORDS + run * RUN_WIDTH * 4u + pixel.x % RUN_WIDTH + vec4(0u, 1u, 2u, 3u) * RUN_WIDTH;
}

fn patch_of(pixel: vec2<u32>) -> u32 {
    return (pixel.y - band.first_row) / PATCH_ROWS * patch_columns() + pixel.x / RUN_WIDTH;
}

// Returns the top left pixel of a patch.
fn patch_origin(patch_index: u32) -> vec2<u32> {
    return band_origin() + vec2(patch_index % patch_columns() * RUN_WIDTH, patch_index / patch_columns() * PATCH_ROWS);
}

// Two interleaved arrays run backwards from the end of the buffer: a flag for each patch that says whether it has been
// touched, and the list of the touched patches. These two functions take the length of the buffer in words.
fn patch_flag_word(buffer_words: u32, patch_index: u32) -> u32 {
    return buffer_words - 1u - patch_index * 2u;
}

fn patch_list_word(buffer_words: u32, list_index: u32) -> u32 {
    return buffer_words - 2u - list_index * 2u;
}

// Encodes a transmittance, which must be 0 or at least 2^-30, without any loss. The code is 0 where nothing covers the
// pixel, and grows as the pixel gets more opaque.
fn encode_transmittance(transmittance: f32) -> u32 {
    return min(BITS_OF_ONE - bitcast<u32>(transmittance), TRANSMITTANCE_MASK);
}

fn decode_transmittance(cover: u32) -> f32 {
    let code = cover & TRANSMITTANCE_MASK;
    return select(bitcast<f32>(BITS_OF_ONE - code), 0.0, code == TRANSMITTANCE_MASK);
}

// Returns the light in a pixel's four words. A channel that has overflowed is as bright as the target allows.
fn decode_light(words: vec4<u32>) -> vec3<f32> {
    let has_overflowed = (vec3(words.a) & OVERFLOW_BITS) != vec3(0u);
    return min(select(vec3<f32>(words.rgb) / FIXED_POINT_SCALE, vec3(HALF_MAX), has_overflowed), vec3(HALF_MAX));
}

// For cutouts, the colour words hold plain floats, and the cover word holds the depth in a form that is never 0.
fn encode_depth(depth: f32) -> u32 {
    return bitcast<u32>(abs(depth)) + 1u;
}

fn decode_depth(cover: u32) -> f32 {
    return bitcast<f32>(cover - 1u);
}
