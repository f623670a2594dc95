// Binds the source pool, which is the buffer of indexes and particle records that a kernel only reads, and answers rank
// and select queries on its finished indexes.
#define_import_path emberscope::engine::src_pool

#import emberscope::engine::index::{COUNTS, HIGH_BITS, LOW_BITS, SEARCH_HINT, SlotRank, block_entry, rank_in_block, sum_components}

@group(1) @binding(0) var<storage, read> src_pool: array<vec4<u32>>;

// Returns whether a slot is set, and its rank. The slot must be in use.
fn rank_of_slot(index_offset: u32, slot: u32) -> SlotRank {
    let entry = block_entry(index_offset, slot >> 8u);
    return rank_in_block(src_pool[entry + LOW_BITS], src_pool[entry + HIGH_BITS], src_pool[entry + COUNTS].y, slot & 255u);
}

// Returns the set slot that has this rank. A binary search over the blocks is followed by one over the block's bits.
fn slot_with_rank(index_offset: u32, rank: u32) -> u32 {
    var low = src_pool[block_entry(index_offset, rank >> 8u) + SEARCH_HINT].x;
    var high = src_pool[block_entry(index_offset, (rank >> 8u) + 1u) + SEARCH_HINT].x;
    while low < high {
        let middle = (low + high + 1u) / 2u;
        if src_pool[block_entry(index_offset, middle) + COUNTS].y <= rank {
            low = middle;
        } else {
            high = middle - 1u;
        }
    }
    let entry = block_entry(index_offset, low);
    var cursor = vec2(low << 8u, rank - src_pool[entry + COUNTS].y);

    // Halve the block's 256 bits eight times, keeping the half that holds the wanted one.
    var quad = src_pool[entry + LOW_BITS];
    if skip_slots(&cursor, sum_components(countOneBits(quad)), 128u) {
        quad = src_pool[entry + HIGH_BITS];
    }
    let pair = select(quad.xy, quad.zw, skip_slots(&cursor, countOneBits(quad.x) + countOneBits(quad.y), 64u));
    var word = select(pair.x, pair.y, skip_slots(&cursor, countOneBits(pair.x), 32u));
    word = select_half(&cursor, word, 16u);
    word = select_half(&cursor, word, 8u);
    word = select_half(&cursor, word, 4u);
    word = select_half(&cursor, word, 2u);
    word = select_half(&cursor, word, 1u);
    return cursor.x;
}

// `cursor` holds a slot in x, and in y the number of set bits still to skip from there. This moves it past `width`
// slots, of which `count` are set, unless the wanted slot is among them. Returns whether the cursor has moved.
fn skip_slots(cursor: ptr<function, vec2<u32>>, count: u32, width: u32) -> bool {
    let is_beyond = (*cursor).y >= count;
    *cursor = select(*cursor, vec2((*cursor).x + width, (*cursor).y - count), is_beyond);
    return is_beyond;
}

// Runs one step of the search within a word, and returns the word shifted so that the wanted half is lowest.
fn select_half(cursor: ptr<function, vec2<u32>>, word: u32, width: u32) -> u32 {
    return select(word, word >> width, skip_slots(cursor, countOneBits(word & ((1u << width) - 1u)), width));
}
