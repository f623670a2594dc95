// Converts between the player's frame, the world and the emitter's space, which is one of those two. With these, a
// block moves, turns and scales with its player, and works alike in local and in world space.
#define_import_path emberscope::space

#import emberscope::engine::job::{current_particle, job, player_pose}
#import emberscope::forces::rotate

// The player's transform, and whether the emitter is in local space.
struct PlayerFrame {
    position: vec3<f32>,
    rotation: vec4<f32>,
    scale: vec3<f32>,
    is_local: bool,
}

// The player's frame at the end of the tick, or, with `is_birth`, at the moment at which the particle is born.
fn player_frame(is_birth: bool) -> PlayerFrame {
    let pose = player_pose(select(1.0, current_particle.moment, is_birth));
    return PlayerFrame(pose.position, pose.rotation, pose.scale, job.is_local != 0u);
}

// Takes a vector of the world into the player's frame. An axis that the player has scaled to nothing gives 0.
fn frame_from_world(frame: PlayerFrame, vector: vec3<f32>) -> vec3<f32> {
    let unturned = rotate(frame.rotation * vec4(-1.0, -1.0, -1.0, 1.0), vector);
    return select(unturned / frame.scale, vec3(0.0), frame.scale == vec3(0.0));
}

// Takes a direction, a velocity or a force from the player's frame into the emitter's space.
fn from_player_vector(vector: vec3<f32>) -> vec3<f32> {
    let frame = player_frame(false);
    return select(rotate(frame.rotation, vector * frame.scale), vector, frame.is_local);
}

// Takes a point from the player's frame into the emitter's space.
fn from_player_point(point: vec3<f32>) -> vec3<f32> {
    let frame = player_frame(false);
    return from_player_vector(point) + select(frame.position, vec3(0.0), frame.is_local);
}

// Takes a direction, a velocity or a force from the emitter's space into the player's frame.
fn to_player_vector(vector: vec3<f32>) -> vec3<f32> {
    let frame = player_frame(false);
    return select(frame_from_world(frame, vector), vector, frame.is_local);
}

// Takes a point from the emitter's space into the player's frame.
fn to_player_point(point: vec3<f32>) -> vec3<f32> {
    let frame = player_frame(false);
    return to_player_vector(point - select(frame.position, vec3(0.0), frame.is_local));
}

// The player's scale as one number, which is that of its largest axis.
fn player_size() -> f32 {
    let scale = abs(player_frame(false).scale);
    return max(scale.x, max(scale.y, scale.z));
}

// How long one unit of the player's frame is in the emitter's space.
fn player_unit() -> f32 {
    return select(player_size(), 1.0, player_frame(false).is_local);
}

// Takes a vector that scales with the player and never turns with it, such as gravity, into the emitter's space.
fn from_world_axes(vector: vec3<f32>) -> vec3<f32> {
    let frame = player_frame(false);
    let scaled = vector * player_size();
    return select(scaled, frame_from_world(frame, scaled), frame.is_local);
}
