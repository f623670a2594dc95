// Finds the view depth of the farthest particle that distorts. The billboards beyond it are drawn before the picture is
// bent, and all others afterwards.

#import emberscope::engine::batch::{BLOCK_SIZE, batch, batch_group_index, find_job_block}
#import emberscope::engine::numbers::is_finite
#import emberscope::engine::renderer_params::{is_slot_eligible, load_job, particle_cell, world_position}
#import emberscope::engine::view::view

// The bits of the depth, which sort as non-negative floats do.
@group(2) @binding(0) var<storage, read_write> farthest: atomic<u32>;

@compute @workgroup_size(256)
fn find_farthest(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let group = batch_group_index(workgroup);
    if group >= batch.end_group {
        return;
    }
    let work = find_job_block(group);
    load_job(work.job_index);
    let slot = work.block * BLOCK_SIZE + thread;
    if is_slot_eligible(slot) {
        let depth = dot(world_position(particle_cell(slot)) - view.eye, view.forward);
        if is_finite(vec4(depth)) && depth > 0.0 {
            atomicMax(&farthest, bitcast<u32>(depth));
        }
    }
}
