// What the library's forces need to know about the player's frame. The engine sets these variables before each tick.
// Nothing here needs a binding, so an exported pack can hold a copy, in which they keep their neutral values.
#define_import_path emberscope::engine::frames

// The factor by which the player's scale multiplies a wind or a pull, along each axis of the emitter's space.
var<private> force_scale: vec3<f32> = vec3(1.0);
// Takes an acceleration along the world's axes into the emitter's space, and applies the player's scale to it.
var<private> emitter_from_acceleration: mat3x3<f32> = mat3x3(vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), vec3(0.0, 0.0, 1.0));

fn set_force_frame(scale: vec3<f32>, acceleration_matrix: mat3x3<f32>) {
    force_scale = scale;
    emitter_from_acceleration = acceleration_matrix;
}

// Returns the quaternion that turns by `first` and then by `second`.
fn multiply_rotations(second: vec4<f32>, first: vec4<f32>) -> vec4<f32> {
    return vec4(second.w * first.xyz + first.w * second.xyz + cross(second.xyz, first.xyz), second.w * first.w - dot(second.xyz, first.xyz));
}
