// Arranges a selection that has no part in the splatted sums.
#import emberscope::engine::arrange::arrange

@compute @workgroup_size(256)
fn arrange_share(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    arrange(workgroup.x, thread);
}
