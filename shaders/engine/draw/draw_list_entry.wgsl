// The entry point that builds the draw list of the particles that are only rasterised. For a splat batch,
// `composite.wgsl` builds the list instead.
#import emberscope::engine::draw_list::build_draw_list

@compute @workgroup_size(256)
fn compact_selection(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    build_draw_list(workgroup.x, thread);
}
