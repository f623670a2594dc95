// Builds an index: one workgroup publishes each block, and later one workgroup scans them all.
// No workgroup waits on another, and no result depends on the order in which threads run.
#define_import_path emberscope::engine::ranking

#import emberscope::engine::batch::{BLOCK, blocks_for}
#import emberscope::engine::index::{COUNTS, HIGH_BITS, LOW_BITS, PAGE, TOTALS, entry_of, first_bits, sum_of}
#import emberscope::engine::prefix::prefix_sum

@group(2) @binding(0) var<storage, read_write> ranking: array<vec4<u32>>;

const FEW_BLOCKS: u32 = 4u;

var<workgroup> flipped: array<atomic<u32>, 8>;

fn flipped_bits(first: u32) -> vec4<u32> {
    return vec4(
        atomicLoad(&flipped[first]),
        atomicLoad(&flipped[first + 1u]),
        atomicLoad(&flipped[first + 2u]),
        atomicLoad(&flipped[first + 3u]),
    );
}

// Writes a block's entry; every thread of the workgroup must call it. The first `preset` slots
// start out set and the rest clear, and each thread that `flips` changes its own. Callers choose
// `preset` so that few threads flip.
fn publish(start: u32, block: u32, thread: u32, preset: u32, flips: bool) {
    if flips {
        atomicOr(&flipped[thread >> 5u], 1u << (thread & 31u));
    }
    workgroupBarrier();
    if thread == 0u {
        let low = first_bits(i32(preset)) ^ flipped_bits(0u);
        let high = first_bits(i32(preset) - 128) ^ flipped_bits(4u);
        let entry = entry_of(start, block);
        ranking[entry + LOW_BITS] = low;
        ranking[entry + HIGH_BITS] = high;
        ranking[entry + COUNTS] = vec4(sum_of(countOneBits(low) + countOneBits(high)), 0u, 0u, 0u);
    }
}

// Gives each of some blocks the count before it, and returns the count after them.
fn rank_blocks(start: u32, first: u32, end: u32, before_first: u32) -> u32 {
    var before = before_first;
    for (var block = first; block < end; block++) {
        let count = ranking[entry_of(start, block) + COUNTS].x;
        ranking[entry_of(start, block) + COUNTS] = vec4(count, before, 0u, 0u);
        let page = blocks_for(before);
        before += count;
        if page * BLOCK < before {
            ranking[entry_of(start, page) + PAGE] = vec4(block);
        }
    }
    return before;
}

// Finishes the index of `slots` slots; every thread must call it. Thread 0 learns how many are set.
fn scan(start: u32, slots: u32, thread: u32) -> u32 {
    let blocks = blocks_for(slots);
    // A few blocks are left to thread 0, which then needs no sum from the others.
    let share = max(blocks_for(blocks), select(0u, blocks, blocks <= FEW_BLOCKS));
    let first = min(thread * share, blocks);
    let end = min(first + share, blocks);
    var sums = vec2(0u);
    if blocks > FEW_BLOCKS {
        var own = 0u;
        for (var block = first; block < end; block++) {
            own += ranking[entry_of(start, block) + COUNTS].x;
        }
        storageBarrier();
        sums = prefix_sum(thread, own);
    }
    let total = max(rank_blocks(start, first, end, sums.x), sums.y);
    if thread == 0u {
        // The spare entry ends every search, and gives the count before the block after the last.
        ranking[entry_of(start, blocks_for(total)) + PAGE] = vec4(max(blocks, 1u) - 1u);
        ranking[entry_of(start, blocks) + COUNTS] = vec4(0u, total, 0u, 0u);
        ranking[start + TOTALS] = vec4(slots, total, 0u, 0u);
    }
    return total;
}
