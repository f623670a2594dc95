// An index says which slots of a list are set, and turns a slot into its rank among those and back.
// It serves for the living particles of a pool, for raised events, and for the particles to draw.
//
// It is a header and then an entry for each block of 256 slots, plus one. Both are four cells long.
#define_import_path emberscope::engine::index

// Header. x: slots in use. y: slots set. The other cells are the owner's.
const TOTALS: u32 = 0u;
// Entry: a bit for each slot.
const LOW_BITS: u32 = 0u;
const HIGH_BITS: u32 = 1u;
// Entry. x: slots set in the block. y: slots set before it.
const COUNTS: u32 = 2u;
// Entry k. x: the block that holds rank 256 k.
const PAGE: u32 = 3u;

struct Standing {
    is_set: bool,
    rank: u32,
}

fn entry_of(start: u32, block: u32) -> u32 {
    return start + 4u + block * 4u;
}

fn sum_of(counts: vec4<u32>) -> u32 {
    return counts.x + counts.y + counts.z + counts.w;
}

// 128 bits, of which the lowest `count` are set.
fn first_bits(count: i32) -> vec4<u32> {
    let each = clamp(vec4(count) - vec4(0, 32, 64, 96), vec4(0), vec4(32));
    return select((vec4(1u) << vec4<u32>(each)) - 1u, vec4(0xffffffffu), each == vec4(32));
}

// `before` is the number of slots set before the block.
fn standing_in(low: vec4<u32>, high: vec4<u32>, before: u32, thread: u32) -> Standing {
    let below = countOneBits(low & first_bits(i32(thread))) + countOneBits(high & first_bits(i32(thread) - 128));
    let word = select(low, high, thread >= 128u)[(thread >> 5u) & 3u];
    return Standing(((word >> (thread & 31u)) & 1u) != 0u, before + sum_of(below));
}

// Whether a renderer that draws at most `capacity` of the `living` draws the one with this rank.
fn is_within(rank: u32, living: u32, capacity: u32, keeps_newest: bool) -> bool {
    return select(rank, living - 1u - rank, keeps_newest) < capacity;
}
