// Sorts the start of the draw list, which holds the particles of the jobs that ask for sorting.
//
// This is a stable radix sort that handles eight bits in each pass. Four passes sort by the key. Further passes sort by
// the job's index, which brings each job's particles together again. Each pass is three dispatches: `count_digits`,
// `scan_digits` and `scatter_items`.
#import emberscope::engine::arguments::sort_arguments
#import emberscope::engine::batch::{BLOCK_SIZE, batch, dispatch_index, find_job_block}
#import emberscope::engine::prefix::prefix_sum

// The number of items that one workgroup handles in a pass.
const TILE_SIZE = 2048u;

@group(1) @binding(0) var<storage, read> draws: array<vec4<u32>>;
@group(2) @binding(0) var<storage, read_write> list: array<vec2<u32>>;
// For each digit, this buffer holds the digit's count in each tile, followed by its total over all tiles.
@group(2) @binding(1) var<storage, read_write> counts: array<u32>;

// Returns the number of items to sort, which `draw_list.wgsl` has written to the selection's header record.
fn sorted_count() -> u32 {
    return draws[0].x;
}

fn load_input(index: u32) -> vec2<u32> {
    return list[sort_arguments().source_start + index];
}

// Returns the eight bits by which the current pass sorts an item.
fn digit_of(item: vec2<u32>) -> u32 {
    var word = item.y;
    if sort_arguments().pass_index >= 4u {
        word = find_job_block(item.x / BLOCK_SIZE).job_index - batch.first_job;
    }
    return (word >> (sort_arguments().pass_index % 4u * 8u)) & 255u;
}

fn count_index(digit: u32, tile: u32) -> u32 {
    return digit * (sort_arguments().tile_count + 1u) + tile;
}

var<workgroup> histogram: array<atomic<u32>, 256>;

// Each workgroup builds the histogram of the digits in one tile.
@compute @workgroup_size(256)
fn count_digits(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = dispatch_index(workgroup);
    if tile * TILE_SIZE >= sorted_count() {
        return;
    }
    for (var index = tile * TILE_SIZE + thread; index < min((tile + 1u) * TILE_SIZE, sorted_count()); index += BLOCK_SIZE) {
        atomicAdd(&histogram[digit_of(load_input(index))], 1u);
    }
    workgroupBarrier();
    counts[count_index(thread, tile)] = atomicLoad(&histogram[thread]);
}

// Each workgroup replaces one digit's counts by their exclusive prefix sum over the tiles, and stores the total.
@compute @workgroup_size(256)
fn scan_digits(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tiles = (sorted_count() + TILE_SIZE - 1u) / TILE_SIZE;
    // A single tile needs no prefix sum, and small effects should not pay for one.
    if tiles <= 1u {
        return;
    }
    let tiles_per_thread = (tiles + BLOCK_SIZE - 1u) / BLOCK_SIZE;
    let first = count_index(workgroup.x, min(thread * tiles_per_thread, tiles));
    let end = count_index(workgroup.x, min(thread * tiles_per_thread + tiles_per_thread, tiles));
    var thread_total = 0u;
    for (var index = first; index < end; index++) {
        thread_total += counts[index];
    }
    let sums = prefix_sum(thread, thread_total);
    var running_total = sums.x;
    for (var index = first; index < end; index++) {
        let count = counts[index];
        counts[index] = running_total;
        running_total += count;
    }
    if thread == 0u {
        counts[count_index(workgroup.x, sort_arguments().tile_count)] = sums.y;
    }
}

// For each digit, the position in the output of the next item with that digit.
var<workgroup> next_position: array<u32, 256>;
// For each digit, a mask of 256 bits that says which threads hold an item with that digit. Word w of digit d is at
// index 256 w + d.
var<workgroup> digit_masks: array<atomic<u32>, 2048>;

// Each workgroup moves the items of one tile to their sorted positions.
@compute @workgroup_size(256)
fn scatter_items(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = dispatch_index(workgroup);
    let count = sorted_count();
    if tile * TILE_SIZE >= count {
        return;
    }
    let is_single_tile = count <= TILE_SIZE;
    let digit_total = counts[count_index(thread, select(sort_arguments().tile_count, 0u, is_single_tile))];
    next_position[thread] = prefix_sum(thread, digit_total).x
        + select(counts[count_index(thread, tile)], 0u, is_single_tile);

    for (var first = tile * TILE_SIZE; first < min((tile + 1u) * TILE_SIZE, count); first += BLOCK_SIZE) {
        let has_item = first + thread < count;
        let item = load_input(min(first + thread, count - 1u));
        let digit = digit_of(item);
        if has_item {
            atomicOr(&digit_masks[thread / 32u * 256u + digit], 1u << (thread % 32u));
        }
        workgroupBarrier();
        // Items with the same digit keep the order of their threads, which makes the sort stable.
        var position = next_position[digit]
            + countOneBits(atomicLoad(&digit_masks[thread / 32u * 256u + digit]) & ((1u << (thread % 32u)) - 1u));
        for (var word = 0u; word < thread / 32u; word++) {
            position += countOneBits(atomicLoad(&digit_masks[word * 256u + digit]));
        }
        if has_item {
            list[sort_arguments().destination_start + position] = item;
        }
        workgroupBarrier();
        var digit_count = 0u;
        for (var word = 0u; word < 8u; word++) {
            digit_count += countOneBits(atomicLoad(&digit_masks[word * 256u + thread]));
            atomicStore(&digit_masks[word * 256u + thread], 0u);
        }
        next_position[thread] += digit_count;
        workgroupBarrier();
    }
}
