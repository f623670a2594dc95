// Finds the particles that `select.wgsl` has left off the draw list, because they are small enough to be splatted. The
// rasteriser draws the others.
#define_import_path emberscope::engine::unlisted

#import emberscope::engine::batch::{BLOCK_SIZE, batch}
#import emberscope::engine::draw_items::{DrawItem, item_of_thread}
#import emberscope::engine::index::{HIGH_BITS, LOW_BITS, block_entry, rank_in_block}
#import emberscope::engine::renderer_params::is_slot_eligible

// The index of the particles that have been selected for the rasteriser.
@group(2) @binding(2) var<storage, read> selected: array<vec4<u32>>;

struct Unlisted {
    exists: bool,
    item: DrawItem,
}

// Returns the particle in one slot of one of the piece's blocks, if it is alive and the rasteriser will not draw it.
fn unlisted_particle(block: u32, slot_in_block: u32) -> Unlisted {
    let group = batch.first_group + block;
    if group >= batch.end_group {
        return Unlisted();
    }
    let item = item_of_thread(group * BLOCK_SIZE + slot_in_block);
    let entry = block_entry(0u, group);
    let is_listed = rank_in_block(selected[entry + LOW_BITS], selected[entry + HIGH_BITS], 0u, slot_in_block).is_set;
    return Unlisted(!is_listed && is_slot_eligible(item.slot), item);
}
