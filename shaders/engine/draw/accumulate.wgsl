// Adds particles to the accumulation buffer. The passes of a frame run from near to far, so whatever the buffer holds
// already is in front of what is being added.
#define_import_path emberscope::engine::accumulate

#import emberscope::engine::accumulation::{
    FIXED_POINT_SCALE, OVERFLOW_BITS, TOUCHED_COUNT_WORD, VERTEX_COUNT_WORD, decode_transmittance, patch_flag_word,
    patch_list_word, patch_of, pixel_words,
}
#import emberscope::engine::arguments::tile_arguments

@group(2) @binding(3) var<storage, read_write> accumulators: array<atomic<u32>>;

// The flag of the patch that this thread marked last, which saves marking the same patch again.
var<private> last_marked_flag: u32;

// Returns a number from 0 to 1 that is added to a particle's light before it is rounded down. The numbers of
// neighbouring slots are spread evenly, so that many faint particles add up to their true sum.
fn rounding_offset(slot: u32) -> f32 {
    return f32((slot * 0x9e3779b9u) >> 16u) / 65536.0;
}

fn to_fixed_point(light: vec3<f32>, offset: f32) -> vec3<u32> {
    return vec3<u32>(light * FIXED_POINT_SCALE + offset);
}

// Returns the cover word that nearer particles have left at a pixel.
fn cover_at(pixel: vec2<u32>) -> u32 {
    if tile_arguments().is_behind_cover == 0u {
        return 0u;
    }
    return atomicLoad(&accumulators[pixel_words(pixel).a]);
}

// Puts a pixel's patch on the list of those that must be composited, unless it is there already.
fn mark_touched(pixel: vec2<u32>) {
    let flag = patch_flag_word(arrayLength(&accumulators), patch_of(pixel));
    if flag == last_marked_flag {
        return;
    }
    last_marked_flag = flag;
    if atomicExchange(&accumulators[flag], 1u) == 0u {
        let list_index = atomicAdd(&accumulators[TOUCHED_COUNT_WORD], 1u);
        atomicStore(&accumulators[patch_list_word(arrayLength(&accumulators), list_index)], patch_of(pixel));
        if list_index == 0u {
            atomicStore(&accumulators[VERTEX_COUNT_WORD], 6u);
        }
    }
}

// Adds to one word and returns its previous value. If there is nothing to add, it returns 1, so that the caller does
// not take this for the first write to the pixel.
fn add_to_word(word: u32, amount: u32) -> u32 {
    if amount == 0u {
        return 1u;
    }
    return atomicAdd(&accumulators[word], amount);
}

// Adds fixed-point light to a pixel, and raises the code of its transmittance by `more_cover`.
fn accumulate(pixel: vec2<u32>, light: vec3<u32>, more_cover: u32) {
    let words = pixel_words(pixel);
    // All atomic additions are issued before the thread waits for any of their results.
    let previous = vec4(add_to_word(words.r, light.r), add_to_word(words.g, light.g), add_to_word(words.b, light.b),
        add_to_word(words.a, more_cover));
    if any(previous == vec4(0u)) {
        mark_touched(pixel);
    }
    if any(previous.rgb > ~light) {
        atomicOr(&accumulators[words.a], dot(vec3<u32>(previous.rgb > ~light), OVERFLOW_BITS));
    }
}

// Adds one fragment of an additive particle, dimmed by whatever is in front of it.
fn splat(pixel: vec2<u32>, light: vec3<f32>, slot: u32) {
    accumulate(pixel, to_fixed_point(light * decode_transmittance(cover_at(pixel)), rounding_offset(slot)), 0u);
}

// Replaces all four words of a pixel, which no other thread may write in the same dispatch.
fn replace_pixel(pixel: vec2<u32>, values: vec4<u32>) {
    let words = pixel_words(pixel);
    atomicStore(&accumulators[words.r], values.r);
    atomicStore(&accumulators[words.g], values.g);
    atomicStore(&accumulators[words.b], values.b);
    atomicStore(&accumulators[words.a], values.a);
    mark_touched(pixel);
}
