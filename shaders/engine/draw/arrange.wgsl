// Lists the selected particles in order of job and birth, and writes the arguments of every draw.
// The blocks are shared between at most 256 workgroups. Each sums the counts of all for itself,
// which costs less than a dispatch that would do it once.
//
// The batch's arguments are where the index starts, where the list starts, the number of the first
// record to write, how many draws there are, where the limit on their cost and then their descriptions
// are, the blocks that are to be sorted, and where in the list those wait for it.
#define_import_path emberscope::engine::arrange

#import emberscope::engine::batch::{BLOCK, batch, blocks_for, data}
#import emberscope::engine::index::{COUNTS, PAGE, entry_of}
#import emberscope::engine::prefix::prefix_sum
#import emberscope::engine::ranked::{ranked, standing_of}

@group(1) @binding(1) var<storage, read> keys: array<u32>;
// A record is two cells. The first record has in x how many particles are to be sorted, and in y
// whether the draws cost too much for one submission, in which case they are left empty.
// Each of the others is an indexed draw, then its first item and count.
@group(2) @binding(0) var<storage, read_write> draws: array<vec4<u32>>;
@group(2) @binding(1) var<storage, read_write> list: array<vec2<u32>>;

// For each workgroup, the particles that are selected before its share.
var<workgroup> before_share: array<u32, 256>;

// The cost of all that is selected, in the units of `cost.wgsl`. Each thread adds at most MOST_UNITS.
var<workgroup> total_units: atomic<u32>;
const MOST_UNITS = 0xffffffu;

// The blocks of one workgroup.
fn share() -> u32 {
    return max(blocks_for(batch.end_group), 4u);
}

// The workgroups, as `render::particles::arrange` counts them too.
fn parts() -> u32 {
    return (batch.end_group + share() - 1u) / share();
}

fn selected_in(first: u32, end: u32) -> u32 {
    var sum = 0u;
    for (var block = first; block < min(end, batch.end_group); block++) {
        sum += ranked[entry_of(batch.arguments.x, block) + COUNTS].x;
    }
    return sum;
}

fn units_in(first: u32, end: u32) -> u32 {
    var sum = 0u;
    for (var block = first; block < min(end, batch.end_group); block++) {
        sum = min(sum + min(ranked[entry_of(batch.arguments.x, block) + PAGE].x, MOST_UNITS), MOST_UNITS);
    }
    return sum;
}

fn selected_before(block: u32) -> u32 {
    let part = min(block / share(), BLOCK - 1u);
    return before_share[part] + selected_in(part * share(), block);
}

fn write_draws(thread: u32) {
    let is_too_heavy = atomicLoad(&total_units) > data[batch.more_arguments.x].x;
    if thread == 0u {
        draws[batch.arguments.z * 2u] = vec4(selected_before(batch.more_arguments.y), u32(is_too_heavy), 0u, 0u);
    }
    for (var number = thread; number < batch.arguments.w; number += BLOCK) {
        // The draw's first block and the one after its last. Then the quads of each item and zero,
        // or for a mesh its first index and how many it has.
        let described = data[batch.more_arguments.x + 1u + number];
        let first = selected_before(described.x);
        let items = selected_before(described.y) - first;
        let quads = items * described.z;
        let record = (batch.arguments.z + 1u + number) * 2u;
        let as_quads = vec4(min(quads, BLOCK) * 6u, blocks_for(quads), 0u, 0u);
        let arguments = select(vec4(described.w, items, described.z, 0u), as_quads, described.w == 0u);
        draws[record] = select(arguments, vec4(0u), is_too_heavy);
        draws[record + 1u] = vec4(0u, batch.arguments.y + first, items, 0u);
    }
}

// Every thread of workgroup number `part` must call this.
fn arrange(part: u32, thread: u32) {
    let first = part * share();
    if part != 0u && selected_in(first, first + share()) == 0u {
        return;
    }
    if part == 0u && thread < parts() {
        atomicAdd(&total_units, units_in(thread * share(), (thread + 1u) * share()));
    }
    before_share[thread] = prefix_sum(thread, selected_in(thread * share(), (thread + 1u) * share())).x;
    workgroupBarrier();
    var before = before_share[part];
    for (var block = first; block < min(first + share(), batch.end_group); block++) {
        let slot = block * BLOCK + thread;
        // This index is never scanned, so a rank counts from the start of its block.
        let standing = standing_of(batch.arguments.x, slot);
        if standing.is_set && block < batch.more_arguments.y {
            list[batch.more_arguments.z + before + standing.rank] = vec2(slot, keys[slot]);
        } else if standing.is_set {
            list[batch.arguments.y + before + standing.rank] = vec2(slot, 0u);
        }
        before += ranked[entry_of(batch.arguments.x, block) + COUNTS].x;
    }
    if part == 0u {
        write_draws(thread);
    }
}
