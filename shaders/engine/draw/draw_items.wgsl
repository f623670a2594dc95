// Lets a shader read its draw's part of the draw list, which holds the selected particles in drawing order.
#define_import_path emberscope::engine::draw_items

#import emberscope::engine::arguments::draw_arguments
#import emberscope::engine::batch::{BLOCK_SIZE, find_job_block}
#import emberscope::engine::renderer_params::{particle_cell, load_job}

// The draw records that `draw_list.wgsl` writes, of two cells each.
@group(2) @binding(0) var<storage, read> draws: array<vec4<u32>>;
// In each entry, x is the global index of the thread that selected the particle, and y is the particle's sort key.
@group(2) @binding(1) var<storage, read> list: array<vec2<u32>>;

// One particle of a draw.
struct DrawItem {
    job_index: u32,
    slot: u32,
    particle: u32,
}

// Returns the number of particles in the current draw.
fn item_count() -> u32 {
    return draws[draw_arguments().record * 2u + 1u].z;
}

// Returns the particle of a thread in the job table's numbering, and makes that particle's job the current job.
fn item_of_thread(thread: u32) -> DrawItem {
    let work = find_job_block(thread / BLOCK_SIZE);
    load_job(work.job_index);
    let slot = work.block * BLOCK_SIZE + thread % BLOCK_SIZE;
    return DrawItem(work.job_index, slot, particle_cell(slot));
}

// Returns one particle of the current draw, and makes that particle's job the current job.
fn load_item(index: u32) -> DrawItem {
    return item_of_thread(list[draws[draw_arguments().record * 2u + 1u].y + index].x);
}
