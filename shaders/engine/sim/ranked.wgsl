// Reads a finished index.
#define_import_path emberscope::engine::ranked

#import emberscope::engine::index::{COUNTS, HIGH_BITS, LOW_BITS, PAGE, Standing, entry_of, standing_in, sum_of}

@group(1) @binding(0) var<storage, read> ranked: array<vec4<u32>>;

// Where a slot that is in use stands.
fn standing_of(start: u32, slot: u32) -> Standing {
    let entry = entry_of(start, slot >> 8u);
    return standing_in(ranked[entry + LOW_BITS], ranked[entry + HIGH_BITS], ranked[entry + COUNTS].y, slot & 255u);
}

// The slot with this rank among those that are set.
fn slot_of(start: u32, rank: u32) -> u32 {
    var low = ranked[entry_of(start, rank >> 8u) + PAGE].x;
    var high = ranked[entry_of(start, (rank >> 8u) + 1u) + PAGE].x;
    while low < high {
        let middle = (low + high + 1u) / 2u;
        if ranked[entry_of(start, middle) + COUNTS].y <= rank {
            low = middle;
        } else {
            high = middle - 1u;
        }
    }
    let entry = entry_of(start, low);
    var found = vec2(low << 8u, rank - ranked[entry + COUNTS].y);

    // Halve the block's 256 bits eight times, keeping the half that holds the wanted one.
    var quad = ranked[entry + LOW_BITS];
    if skips(&found, sum_of(countOneBits(quad)), 128u) {
        quad = ranked[entry + HIGH_BITS];
    }
    let pair = select(quad.xy, quad.zw, skips(&found, countOneBits(quad.x) + countOneBits(quad.y), 64u));
    var word = select(pair.x, pair.y, skips(&found, countOneBits(pair.x), 32u));
    word = halved(&found, word, 16u);
    word = halved(&found, word, 8u);
    word = halved(&found, word, 4u);
    word = halved(&found, word, 2u);
    word = halved(&found, word, 1u);
    return found.x;
}

// `found` is a slot and how many set bits from there on are to be passed. Moves it past `width`
// slots, of which `count` are set, unless the wanted one is among them.
fn skips(found: ptr<function, vec2<u32>>, count: u32, width: u32) -> bool {
    let is_beyond = (*found).y >= count;
    *found = select(*found, vec2((*found).x + width, (*found).y - count), is_beyond);
    return is_beyond;
}

fn halved(found: ptr<function, vec2<u32>>, word: u32, width: u32) -> u32 {
    return select(word, word >> width, skips(found, countOneBits(word & ((1u << width) - 1u)), width));
}
