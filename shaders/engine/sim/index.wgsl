// The layout of an index: a bit set over the slots of a list, with prefix sums that support rank and select queries. A
// slot's rank is the number of set slots before it. Indexes track the live particles of a pool, the particles that have
// raised an event, and the particles to draw.
//
// An index is a header, an entry for each block of 256 slots, and one sentinel entry. The header and the entries are
// four cells long.
#define_import_path emberscope::engine::index

// The first cell of the header. x: slots in use. y: slots set. The index's owner may use the header's other cells.
const TOTALS: u32 = 0u;
// The two cells of an entry that hold one bit for each slot of the block.
const LOW_BITS: u32 = 0u;
const HIGH_BITS: u32 = 1u;
// The cell of an entry that holds its counts. x: slots set in the block. y: slots set before the block.
const COUNTS: u32 = 2u;
// The cell of an entry that narrows the search for a rank. In entry k, x is the block that contains rank 256 * k.
const SEARCH_HINT: u32 = 3u;

// Whether a slot is set, and the number of set slots before it.
struct SlotRank {
    is_set: bool,
    rank: u32,
}

// Returns the first cell of a block's entry, in the index that begins at cell `index_offset`.
fn block_entry(index_offset: u32, block: u32) -> u32 {
    return index_offset + 4u + block * 4u;
}

fn sum_components(counts: vec4<u32>) -> u32 {
    return counts.x + counts.y + counts.z + counts.w;
}

// Returns a 128-bit mask in which the lowest `count` bits are set.
fn low_bits_mask(count: i32) -> vec4<u32> {
    let bits_per_word = clamp(vec4(count) - vec4(0, 32, 64, 96), vec4(0), vec4(32));
    return select((vec4(1u) << vec4<u32>(bits_per_word)) - 1u, vec4(0xffffffffu), bits_per_word == vec4(32));
}

// Computes the rank of slot `thread` of a block from the block's bits. `before` is the number of slots set before the
// block.
fn rank_in_block(low: vec4<u32>, high: vec4<u32>, before: u32, thread: u32) -> SlotRank {
    let below = countOneBits(low & low_bits_mask(i32(thread))) + countOneBits(high & low_bits_mask(i32(thread) - 128));
    let word = select(low, high, thread >= 128u)[(thread >> 5u) & 3u];
    return SlotRank(((word >> (thread & 31u)) & 1u) != 0u, before + sum_components(below));
}

// Returns the position of the set bit with this rank among the 256 bits of a block. It halves the bits eight times, and
// keeps the half that holds the wanted one.
fn bit_with_rank(low: vec4<u32>, high: vec4<u32>, rank: u32) -> u32 {
    var cursor = vec2(0u, rank);
    let quad = select(low, high, skip_slots(&cursor, sum_components(countOneBits(low)), 128u));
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

// Returns whether a renderer that draws at most `capacity` of `alive_count` particles draws the one with this rank.
fn is_within_capacity(rank: u32, alive_count: u32, capacity: u32, keeps_newest: bool) -> bool {
    return select(rank, alive_count - 1u - rank, keeps_newest) < capacity;
}
