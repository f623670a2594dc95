// Converts points and vectors between the frame of a `Pose` and the world.
#define_import_path emberscope::engine::poses

#import emberscope::engine::job::Pose
#import emberscope::forces::rotate

fn vector_to_world(pose: Pose, vector: vec3<f32>) -> vec3<f32> {
    return rotate(pose.rotation, vector * pose.scale);
}

fn point_to_world(pose: Pose, point: vec3<f32>) -> vec3<f32> {
    return pose.position + vector_to_world(pose, point);
}

fn unrotate(pose: Pose, vector: vec3<f32>) -> vec3<f32> {
    return rotate(pose.rotation * vec4(-1.0, -1.0, -1.0, 1.0), vector);
}

// The result is not finite along an axis whose scale is 0.
fn vector_from_world(pose: Pose, vector: vec3<f32>) -> vec3<f32> {
    return unrotate(pose, vector) / pose.scale;
}

fn point_from_world(pose: Pose, point: vec3<f32>) -> vec3<f32> {
    return vector_from_world(pose, point - pose.position);
}
