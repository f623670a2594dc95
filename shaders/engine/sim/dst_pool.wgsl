// Binds the destination pool, which is the buffer of indexes and particle records that a kernel writes, and builds
// indexes in it. First one workgroup for each block writes that block's bits. In a later dispatch, a single workgroup
// runs a prefix sum over all blocks. No workgroup waits on another, and no result depends on the order in which threads
// run.
#define_import_path emberscope::engine::dst_pool

#import emberscope::engine::batch::{BLOCK_SIZE, blocks_for}
#import emberscope::engine::index::{COUNTS, HIGH_BITS, LOW_BITS, SEARCH_HINT, TOTALS, block_entry, low_bits_mask, sum_components}
#import emberscope::engine::prefix::prefix_sum

@group(2) @binding(0) var<storage, read_write> dst_pool: array<vec4<u32>>;

// Thread 0 scans up to this many blocks alone.
const MAX_SERIAL_BLOCKS: u32 = 4u;

var<workgroup> flipped: array<atomic<u32>, 8>;

fn flipped_bits(first: u32) -> vec4<u32> {
    return vec4(
        atomicLoad(&flipped[first]),
        atomicLoad(&flipped[first + 1u]),
        atomicLoad(&flipped[first + 2u]),
        atomicLoad(&flipped[first + 3u]),
    );
}

// Writes the bits and the count of a block's entry. Every thread of the workgroup must call this. The first `preset`
// slots start out set and the rest clear, and each thread for which `flips` is true inverts the bit of its slot.
// Callers choose `preset` so that few threads flip, because each flip is an atomic operation.
fn write_block_bits(index_offset: u32, block: u32, thread: u32, preset: u32, flips: bool) {
    if flips {
        atomicOr(&flipped[thread >> 5u], 1u << (thread & 31u));
    }
    workgroupBarrier();
    if thread == 0u {
        let low = low_bits_mask(i32(preset)) ^ flipped_bits(0u);
        let high = low_bits_mask(i32(preset) - 128) ^ flipped_bits(4u);
        let entry = block_entry(index_offset, block);
        dst_pool[entry + LOW_BITS] = low;
        dst_pool[entry + HIGH_BITS] = high;
        dst_pool[entry + COUNTS] = vec4(sum_components(countOneBits(low) + countOneBits(high)), 0u, 0u, 0u);
    }
}

// Writes the prefix sum and the search hints for the blocks from `first` up to `end`. `before_first` is the number of
// slots set before them. Returns the number of slots set up to their end.
fn rank_blocks(index_offset: u32, first: u32, end: u32, before_first: u32) -> u32 {
    var before = before_first;
    for (var block = first; block < end; block++) {
        let count = dst_pool[block_entry(index_offset, block) + COUNTS].x;
        dst_pool[block_entry(index_offset, block) + COUNTS] = vec4(count, before, 0u, 0u);
        let hint = blocks_for(before);
        before += count;
        if hint * BLOCK_SIZE < before {
            dst_pool[block_entry(index_offset, hint) + SEARCH_HINT] = vec4(block);
        }
    }
    return before;
}

// Finishes an index over `slots` slots. Every thread of the workgroup must call this. The result is the number of set
// slots, and is valid in thread 0.
fn scan(index_offset: u32, slots: u32, thread: u32) -> u32 {
    let blocks = blocks_for(slots);
    // With few blocks, thread 0 takes them all and needs no sums from the other threads.
    let blocks_per_thread = max(blocks_for(blocks), select(0u, blocks, blocks <= MAX_SERIAL_BLOCKS));
    let first = min(thread * blocks_per_thread, blocks);
    let end = min(first + blocks_per_thread, blocks);
    var sums = vec2(0u);
    if blocks > MAX_SERIAL_BLOCKS {
        var thread_sum = 0u;
        for (var block = first; block < end; block++) {
            thread_sum += dst_pool[block_entry(index_offset, block) + COUNTS].x;
        }
        storageBarrier();
        sums = prefix_sum(thread, thread_sum);
    }
    let total = max(rank_blocks(index_offset, first, end, sums.x), sums.y);
    if thread == 0u {
        write_totals(index_offset, slots, total);
    }
    return total;
}

// Does the work of `scan` in a single thread.
fn scan_alone(index_offset: u32, slots: u32) -> u32 {
    let total = rank_blocks(index_offset, 0u, blocks_for(slots), 0u);
    write_totals(index_offset, slots, total);
    return total;
}

// Writes the header and the sentinel entry of an index in which `total` of `slots` slots are set.
fn write_totals(index_offset: u32, slots: u32, total: u32) {
    let blocks = blocks_for(slots);
    // The sentinel entry ends every search, and holds the total as the count before the block after the last.
    dst_pool[block_entry(index_offset, blocks_for(total)) + SEARCH_HINT] = vec4(max(blocks, 1u) - 1u);
    dst_pool[block_entry(index_offset, blocks) + COUNTS] = vec4(0u, total, 0u, 0u);
    dst_pool[index_offset + TOTALS] = vec4(slots, total, 0u, 0u);
}
