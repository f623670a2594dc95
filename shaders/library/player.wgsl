// Lets a world-space emitter follow its player. Importing this makes its bounds follow too.
#define_import_path emberscope::player

#import emberscope::engine::frames::multiply_rotations
#import emberscope::engine::job::{current_particle, job, player_pose, pose_pieces, start_at_moment}
#import emberscope::engine::poses::{point_from_world, point_to_world, vector_from_world, vector_to_world}
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext}
#ifdef FORGEAX_VFX_RIBBON_SPAN
#import emberscope::engine::ribbon_lanes::{load_half_span, store_half_span}
#endif

// Makes all that the blocks above have set start from the player, and turn and scale with it.
// @block "Follow the player" in World
fn place_in_world(ctx: VfxSpawnContext, particle: ptr<function, VfxParticle>) {
    // The player is taken as it stands at the particle's own moment within the tick. The particle's first update then
    // lasts only for the rest of that tick, so a fast stream has no bands. A child is only turned and scaled, because its
    // event's position is added to it. In a local-space emitter nothing is moved.
    start_at_moment(current_particle.birth_delay);
    current_particle.is_placed = true;
    if job.is_local == 0u {
        let pose = player_pose(current_particle.moment);
        let origin = select(pose.position, vec3(0.0), current_particle.generation != 0u);
        (*particle).position = origin + vector_to_world(pose, (*particle).position);
        (*particle).velocity = vector_to_world(pose, (*particle).velocity);
        // The cook sets this define only where particles store an orientation, so that the others stay small.
#ifdef FORGEAX_VFX_ORIENTATION
        (*particle).mesh_orientation = multiply_rotations(pose.rotation, (*particle).mesh_orientation);
#endif
#ifdef FORGEAX_VFX_RIBBON_SPAN
        store_half_span(vector_to_world(pose, load_half_span()));
#endif
    }
}

// Throws particles along with a player that moves or turns. A local-space emitter carries its particles already.
// @block "Player's velocity" in Inherit
// @input share 0..1 = 0.5
fn inherit_velocity(ctx: VfxSpawnContext, particle: ptr<function, VfxParticle>, share: f32) {
    let pose = player_pose(current_particle.moment);
    if job.is_local != 0u || !(job.delta > 0.0) || any(pose.scale == vec3(0.0)) {
        return;
    }
    var point = select((*particle).position, point_from_world(pose, (*particle).position), current_particle.is_placed);
    // A child is born at its event and not on the player, so it takes the velocity of the player's origin.
    point = select(point, vec3(0.0), current_particle.generation != 0u);
    // The velocity is measured over one piece of the player's path, centred on the birth as far as the tick allows.
    let window = 1.0 / pose_pieces();
    let start = clamp(current_particle.moment - 0.5 * window, 0.0, 1.0 - window);
    let travel = point_to_world(player_pose(start + window), point) - point_to_world(player_pose(start), point);
    let velocity = travel * share / (window * job.delta);
    (*particle).velocity += select(vector_from_world(pose, velocity), velocity, current_particle.is_placed);
}

// For `vfx_spawn`: the seconds from the particle's own moment to the end of the tick. Subtract them from `ctx.time` to
// get the time of the birth.
fn time_left_in_tick(ctx: VfxSpawnContext) -> f32 {
    return (1.0 - current_particle.moment) * job.delta;
}

// Where the player stands in the world when the tick ends.
fn player_position() -> vec3<f32> {
    return player_pose(1.0).position;
}

// How fast the player moves during the tick.
fn player_velocity() -> vec3<f32> {
    return select(vec3(0.0), (player_pose(1.0).position - player_pose(0.0).position) / job.delta, job.delta > 0.0);
}
