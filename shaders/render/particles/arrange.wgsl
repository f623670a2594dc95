// One workgroup ranks the selected particles, and writes the arguments of every draw from that.
// The batch's arguments are where the index starts, where the list starts, the number of the first
// record to write, how many draws there are, where they are described, and the groups that sort.

#import emberscope::engine::batch::{BLOCK, ROW, batch, blocks_for, data}
#import emberscope::engine::index::{COUNTS, entry_of}
#import emberscope::engine::ranking::{ranking, scan}

// A record is two cells. The first record is the dispatch that lists the selected, then their number
// and how many of them sort. Each of the others is an indexed draw, then its first item and count.
@group(2) @binding(1) var<storage, read_write> draws: array<vec4<u32>>;

fn selected_before(group: u32) -> u32 {
    return ranking[entry_of(batch.arguments.x, group) + COUNTS].y;
}

@compute @workgroup_size(256)
fn arrange(@builtin(local_invocation_index) thread: u32) {
    let total = scan(batch.arguments.x, batch.end_group * BLOCK, thread);
    storageBarrier();
    let first_record = batch.arguments.z;
    if thread == 0u {
        let groups = blocks_for(total);
        draws[first_record * 2u] = vec4(min(groups, ROW), (groups + ROW - 1u) / ROW, 1u, 0u);
        draws[first_record * 2u + 1u] = vec4(total, selected_before(batch.more_arguments.y), 0u, 0u);
    }
    for (var number = thread; number < batch.arguments.w; number += BLOCK) {
        // The draw's first group and the one after its last. Then the quads of each item and zero,
        // or for a mesh its first index and how many it has.
        let described = data[batch.more_arguments.x + number];
        let first = selected_before(described.x);
        let items = selected_before(described.y) - first;
        let quads = items * described.z;
        let record = (first_record + 1u + number) * 2u;
        let as_quads = vec4(min(quads, BLOCK) * 6u, blocks_for(quads), 0u, 0u);
        draws[record] = select(vec4(described.w, items, described.z, 0u), as_quads, described.w == 0u);
        draws[record + 1u] = vec4(0u, batch.arguments.y + first, items, 0u);
    }
}
