// Binds the source pool, which is the buffer of indexes and particle records that a kernel only reads, and answers rank
// and select queries on its finished indexes.
#define_import_path emberscope::engine::src_pool

#import emberscope::engine::index::{COUNTS, HIGH_BITS, LOW_BITS, SEARCH_HINT, SlotRank, bit_with_rank, block_entry, rank_in_block}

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
    return (low << 8u) + bit_with_rank(src_pool[entry + LOW_BITS], src_pool[entry + HIGH_BITS], rank - src_pool[entry + COUNTS].y);
}
