// Lets a world-space emitter follow its player. Importing this makes its bounds follow too.
#define_import_path emberscope::player

#import emberscope::engine::job::{current_particle, job, player_pose}
#import emberscope::forces::rotate
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext}

// For the end of `vfx_spawn`: moves position and velocity from the player's frame to the world's,
// as it stands at the particle's own moment within the tick. A child is only turned and scaled,
// because its event's position is added to it. A local-space emitter is left as it is.
fn place_in_world(ctx: VfxSpawnContext, particle: ptr<function, VfxParticle>) {
    if job.is_local == 0u {
        let pose = player_pose(current_particle.moment);
        let origin = select(pose.position, vec3(0.0), current_particle.generation != 0u);
        (*particle).position = origin + rotate(pose.rotation, (*particle).position * pose.scale);
        (*particle).velocity = rotate(pose.rotation, (*particle).velocity * pose.scale);
    }
}

// Where the player stands in the world when the tick ends.
fn player_position() -> vec3<f32> {
    return player_pose(1.0).position;
}

// How fast the player moves during the tick.
fn player_velocity() -> vec3<f32> {
    return select(vec3(0.0), (player_pose(1.0).position - player_pose(0.0).position) / job.delta, job.delta > 0.0);
}
