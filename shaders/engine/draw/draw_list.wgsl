// Compacts the selected particles into a draw list, in order of job and then of birth, and writes the indirect
// arguments of every draw.
//
// The blocks of slots are divided between at most 256 workgroups. Every workgroup computes the prefix sum over all
// blocks for itself, which costs less than an extra dispatch that would compute it once.
#import emberscope::engine::arguments::draw_list_arguments
#import emberscope::engine::batch::{BLOCK_SIZE, batch, blocks_for, data}
#import emberscope::engine::index::{COUNTS, SEARCH_HINT, block_entry}
#import emberscope::engine::prefix::prefix_sum
#import emberscope::engine::src_pool::{src_pool, rank_of_slot}

@group(1) @binding(1) var<storage, read> keys: array<u32>;
// The draw records, of two cells each. The first record is a header: x is the number of particles to sort,
// and y is 1 if the draws cost too much for one submission and were therefore left empty. Every other record holds the
// arguments of an indexed indirect draw, followed by the draw's offset in the list and its number of items.
@group(2) @binding(0) var<storage, read_write> draws: array<vec4<u32>>;
@group(2) @binding(1) var<storage, read_write> list: array<vec2<u32>>;

// For each workgroup, the number of selected particles in the blocks of all earlier workgroups.
var<workgroup> workgroup_offsets: array<u32, 256>;

// The cost of all selected particles, in the units of `cost.wgsl`. Each thread adds at most MAX_COST_UNITS, so that the
// sum fits 32 bits.
var<workgroup> total_units: atomic<u32>;
const MAX_COST_UNITS = 0xffffffu;

// Returns the number of blocks that each workgroup compacts.
fn blocks_per_workgroup() -> u32 {
    return max(blocks_for(batch.end_group), 4u);
}

// Returns the number of workgroups that build the list. `Selection::new` in Rust must compute the same number.
fn list_workgroup_count() -> u32 {
    return (batch.end_group + blocks_per_workgroup() - 1u) / blocks_per_workgroup();
}

// Counts the selected particles in a range of blocks.
fn selected_in(first: u32, end: u32) -> u32 {
    var sum = 0u;
    for (var block = first; block < min(end, batch.end_group); block++) {
        sum += src_pool[block_entry(0u, block) + COUNTS].x;
    }
    return sum;
}

// Adds up the cost of the selected particles in a range of blocks.
fn cost_units_in(first: u32, end: u32) -> u32 {
    var sum = 0u;
    for (var block = first; block < min(end, batch.end_group); block++) {
        sum = min(sum + min(src_pool[block_entry(0u, block) + SEARCH_HINT].x, MAX_COST_UNITS),
            MAX_COST_UNITS);
    }
    return sum;
}

// Counts the selected particles in all blocks before this one.
fn selected_before(block: u32) -> u32 {
    let workgroup_index = min(block / blocks_per_workgroup(), BLOCK_SIZE - 1u);
    return workgroup_offsets[workgroup_index] + selected_in(workgroup_index * blocks_per_workgroup(), block);
}

// Describes one draw to this kernel. The Rust side is `engine::draw::arguments::DrawDescription`.
struct DrawDescription {
    first_block: u32,
    end_block: u32,
    // The number of triangles of each entry or, for a whole mesh, the mesh's first index.
    triangles_or_first_index: u32,
    // The number of a mesh's indices, or 0 if an instance is 512 triangles.
    index_count: u32,
}

fn load_description(cell: u32) -> DrawDescription {
    return DrawDescription(data[cell].x, data[cell].y, data[cell].z, data[cell].w);
}

// Writes the selection's header record, and one record for each of its draws.
fn write_draws(thread: u32) {
    let args = draw_list_arguments();
    let is_too_heavy = atomicLoad(&total_units) > data[args.cost_limit_cell].x;
    if thread == 0u {
        draws[0] = vec4(selected_before(args.sorted_blocks), u32(is_too_heavy), 0u, 0u);
    }
    for (var draw = thread; draw < args.draw_count; draw += BLOCK_SIZE) {
        let description = load_description(args.cost_limit_cell + 1u + draw);
        let first = selected_before(description.first_block);
        let items = selected_before(description.end_block) - first;
        let triangles = items * description.triangles_or_first_index;
        let record = (1u + draw) * 2u;
        let batched_draw = vec4(min(triangles, 512u) * 3u, (triangles + 511u) / 512u, 0u, 0u);
        let mesh_draw = vec4(description.index_count, items, description.triangles_or_first_index, 0u);
        let indirect = select(mesh_draw, batched_draw, description.index_count == 0u);
        draws[record] = select(indirect, vec4(0u), is_too_heavy);
        draws[record + 1u] = vec4(0u, first, items, 0u);
    }
}

// Each workgroup writes its own part of the list.
@compute @workgroup_size(256)
fn compact_selection(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let workgroup_index = workgroup.x;
    let args = draw_list_arguments();
    let first = workgroup_index * blocks_per_workgroup();
    if workgroup_index != 0u && selected_in(first, first + blocks_per_workgroup()) == 0u {
        return;
    }
    if workgroup_index == 0u && thread < list_workgroup_count() {
        atomicAdd(&total_units, cost_units_in(thread * blocks_per_workgroup(), (thread + 1u) * blocks_per_workgroup()));
    }
    workgroup_offsets[thread] =
        prefix_sum(thread, selected_in(thread * blocks_per_workgroup(), (thread + 1u) * blocks_per_workgroup())).x;
    workgroupBarrier();
    var list_offset = workgroup_offsets[workgroup_index];
    for (var block = first; block < min(first + blocks_per_workgroup(), batch.end_group); block++) {
        let slot = block * BLOCK_SIZE + thread;
        // The selection's index is never scanned, so a rank counts from the start of its block.
        let standing = rank_of_slot(0u, slot);
        if standing.is_set && block < args.sorted_blocks {
            list[args.sort_input_start + list_offset + standing.rank] = vec2(slot, keys[slot]);
        } else if standing.is_set {
            list[list_offset + standing.rank] = vec2(slot, 0u);
        }
        list_offset += src_pool[block_entry(0u, block) + COUNTS].x;
    }
    if workgroup_index == 0u {
        write_draws(thread);
    }
}
