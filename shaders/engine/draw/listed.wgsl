// Gives a vertex shader the particles that were selected for its draw, in drawing order.
// The batch's first argument is the draw's number.
#define_import_path emberscope::engine::listed

#import emberscope::engine::batch::{BLOCK, batch, find_work}
#import emberscope::engine::look::{particle_at, take_job}

// Two cells for each draw; `arrange.wgsl` writes them.
@group(2) @binding(0) var<storage, read> draws: array<vec4<u32>>;
// x: the number of the thread that selected the particle. y: its sort key.
@group(2) @binding(1) var<storage, read> list: array<vec2<u32>>;

struct Item {
    job_number: u32,
    slot: u32,
    particle: u32,
}

fn item_count() -> u32 {
    return draws[batch.arguments.x * 2u + 1u].z;
}

// Also makes the item's job the current one.
fn listed(number: u32) -> Item {
    let thread = list[draws[batch.arguments.x * 2u + 1u].y + number].x;
    let work = find_work(thread / BLOCK);
    take_job(work.number);
    let slot = work.block * BLOCK + thread % BLOCK;
    return Item(work.number, slot, particle_at(slot));
}
