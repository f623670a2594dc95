// Blends the sprites of one pixel of a tile, from near to far, in the thread's own registers. One of BLEND_ADD,
// BLEND_OVER and ALPHA_TEST says how.
#define_import_path emberscope::engine::tile_pixel

#import emberscope::engine::accumulate::{accumulate, cover_at, replace_pixel, to_fixed_point}
#import emberscope::engine::accumulation::{decode_depth, decode_transmittance, encode_depth, encode_transmittance}
#import emberscope::engine::band::band
#import emberscope::engine::surface::scene_depth_at
#import emberscope::engine::view::is_nearer_or_equal

// A pixel counts as opaque below this transmittance, which is 2^-18. Even a light a hundred times as bright as white
// would add about one level of 255 to a black pixel through it.
const MIN_TRANSMITTANCE: f32 = 1.0 / 262144.0;

struct TilePixel {
    scene_depth: f32,
    // The pixel's cover word as it was before this dispatch, and, for cutouts, as it is now.
    first_cover: u32,
    cover: u32,
    // The share of a sprite's light that gets through all nearer sprites. It is 0 outside the picture.
    transmittance: f32,
    // The fixed-point light that this dispatch has found or, for cutouts, the bits of the nearest colour.
    light: vec3<u32>,
}

var<private> state: TilePixel;

fn begin_pixel(pixel: vec2<u32>) {
    if pixel.x < band.picture_size.x && pixel.y < band.end_row {
        state.scene_depth = scene_depth_at(pixel);
        state.first_cover = cover_at(pixel);
        state.cover = state.first_cover;
#ifdef ALPHA_TEST
        state.transmittance = 1.0;
#else
        state.transmittance = decode_transmittance(state.first_cover);
#endif
    }
}

// Returns whether further sprites can change the pixel.
fn is_open() -> bool {
    return state.transmittance > 0.0;
}

fn passes_depth_test(depth: f32) -> bool {
#ifdef ALPHA_TEST
    // Of two cutouts at one depth the later one shows, and that one has been visited first.
    if state.cover != 0u && is_nearer_or_equal(decode_depth(state.cover), depth) {
        return false;
    }
#endif
    return is_nearer_or_equal(depth, state.scene_depth);
}

// Blends a fragment under those that the pixel has. `source` is the result of `blend_source`.
fn blend_under(source: vec4<f32>, depth: f32, rounding_offset: f32) {
#ifdef ALPHA_TEST
    if source.a >= 0.5 {
        state.light = bitcast<vec3<u32>>(source.rgb);
        state.cover = encode_depth(depth);
    }
#else
    // Each fragment is rounded by itself, so the sum is the same however the sprites are divided between dispatches.
    let amount = to_fixed_point(source.rgb * state.transmittance, rounding_offset);
    state.light = min(state.light, ~amount) + amount;
#endif
#ifdef BLEND_OVER
    let remaining = state.transmittance * (1.0 - source.a);
    state.transmittance = select(remaining, 0.0, remaining < MIN_TRANSMITTANCE);
#endif
}

// Writes the pixel to the accumulation buffer, if it has changed.
fn end_pixel(pixel: vec2<u32>) {
    if pixel.x >= band.picture_size.x || pixel.y >= band.end_row {
        return;
    }
#ifdef ALPHA_TEST
    if state.cover != state.first_cover {
        replace_pixel(pixel, vec4(state.light, state.cover));
    }
#else
    let first_code = encode_transmittance(decode_transmittance(state.first_cover));
    accumulate(pixel, state.light, encode_transmittance(state.transmittance) - first_code);
#endif
}
