// Sorts the head of the list, which holds the jobs that ask for it. It is a stable radix sort, eight
// bits a pass: four passes over the key, and then over the job's number, which brings each job's
// particles together again.
//
// The batch's arguments are where in the list a pass reads and where it writes, the record that
// `arrange.wgsl` wrote, the number of the pass, and how many tiles there are.
#import emberscope::engine::batch::{BLOCK, batch, dispatch_index, find_work}
#import emberscope::engine::prefix::prefix_sum

// The items that one workgroup moves in a pass.
const TILE = 2048u;

@group(1) @binding(0) var<storage, read> draws: array<vec4<u32>>;
@group(2) @binding(0) var<storage, read_write> list: array<vec2<u32>>;
// For each digit, its count in each tile and then its count in all.
@group(2) @binding(1) var<storage, read_write> counts: array<u32>;

fn sorted_count() -> u32 {
    return draws[batch.arguments.z * 2u].x;
}

fn taken(number: u32) -> vec2<u32> {
    return list[batch.arguments.x + number];
}

fn digit_of(item: vec2<u32>) -> u32 {
    var word = item.y;
    if batch.arguments.w >= 4u {
        word = find_work(item.x / BLOCK).number - batch.first_job;
    }
    return (word >> (batch.arguments.w % 4u * 8u)) & 255u;
}

fn count_at(digit: u32, tile: u32) -> u32 {
    return digit * (batch.more_arguments.x + 1u) + tile;
}

var<workgroup> tally: array<atomic<u32>, 256>;

@compute @workgroup_size(256)
fn count_digits(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = dispatch_index(workgroup);
    if tile * TILE >= sorted_count() {
        return;
    }
    for (var number = tile * TILE + thread; number < min((tile + 1u) * TILE, sorted_count()); number += BLOCK) {
        atomicAdd(&tally[digit_of(taken(number))], 1u);
    }
    workgroupBarrier();
    counts[count_at(thread, tile)] = atomicLoad(&tally[thread]);
}

// One workgroup for each digit turns its counts into the number in all earlier tiles.
@compute @workgroup_size(256)
fn sum_digits(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tiles = (sorted_count() + TILE - 1u) / TILE;
    // A lone tile needs no sums over others, and small effects should not pay for them.
    if tiles <= 1u {
        return;
    }
    let share = (tiles + BLOCK - 1u) / BLOCK;
    let first = count_at(workgroup.x, min(thread * share, tiles));
    let end = count_at(workgroup.x, min(thread * share + share, tiles));
    var own = 0u;
    for (var at = first; at < end; at++) {
        own += counts[at];
    }
    let sums = prefix_sum(thread, own);
    var before = sums.x;
    for (var at = first; at < end; at++) {
        let count = counts[at];
        counts[at] = before;
        before += count;
    }
    if thread == 0u {
        counts[count_at(workgroup.x, batch.more_arguments.x)] = sums.y;
    }
}

// Where the next item with each digit goes.
var<workgroup> next_place: array<u32, 256>;
// For each of eight words and each digit, a bit for each thread whose item has that digit.
var<workgroup> holders: array<atomic<u32>, 2048>;

@compute @workgroup_size(256)
fn move_items(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let tile = dispatch_index(workgroup);
    let count = sorted_count();
    if tile * TILE >= count {
        return;
    }
    let is_alone = count <= TILE;
    let in_all = counts[count_at(thread, select(batch.more_arguments.x, 0u, is_alone))];
    next_place[thread] = prefix_sum(thread, in_all).x + select(counts[count_at(thread, tile)], 0u, is_alone);

    for (var first = tile * TILE; first < min((tile + 1u) * TILE, count); first += BLOCK) {
        let has_item = first + thread < count;
        let item = taken(min(first + thread, count - 1u));
        let digit = digit_of(item);
        if has_item {
            atomicOr(&holders[thread / 32u * 256u + digit], 1u << (thread % 32u));
        }
        workgroupBarrier();
        // Items with one digit keep the order of their threads, which makes the sort stable.
        var place = next_place[digit] + countOneBits(atomicLoad(&holders[thread / 32u * 256u + digit]) & ((1u << (thread % 32u)) - 1u));
        for (var word = 0u; word < thread / 32u; word++) {
            place += countOneBits(atomicLoad(&holders[word * 256u + digit]));
        }
        if has_item {
            list[batch.arguments.y + place] = item;
        }
        workgroupBarrier();
        var placed = 0u;
        for (var word = 0u; word < 8u; word++) {
            placed += countOneBits(atomicLoad(&holders[word * 256u + thread]));
            atomicStore(&holders[word * 256u + thread], 0u);
        }
        next_place[thread] += placed;
        workgroupBarrier();
    }
}
