// The blocks that bounce particles off things. They belong after `vfx_integrate`.
#define_import_path emberscope::blocks::collisions

#import forgeax_vfx::prelude::{VfxParticle, VfxUpdateContext}
#import emberscope::collide::{collide_plane, collide_scene, collide_sphere, hit_speed}
#import emberscope::forces::rotate
#import emberscope::space::{from_player_point, player_frame, player_size, player_unit}

// Bounces particles off the world's floor, wherever the player is.
// @block "Collide with floor" in Collisions
// @input radius 0..0.5 m = 0.01; How far the middle of a particle stays above the floor.
// @input bounce 0..1 = 0.4; The share of its speed that a particle gets back.
// @input friction 0..1 = 0.3
fn bounce_on_floor(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, radius: f32, bounce: f32, friction: f32) {
    let frame = player_frame(false);
    // A local point's height in the world is its dot product with this vector, plus the player's height.
    let local_up = rotate(frame.rotation * vec4(-1.0, -1.0, -1.0, 1.0), vec3(0.0, 1.0, 0.0)) * frame.scale;
    let up = select(vec3(0.0, 1.0, 0.0), local_up, frame.is_local);
    let height = radius * player_size() - select(0.0, frame.position.y, frame.is_local);
    collide_plane(p, up, height / max(length(up), 1e-20), bounce, friction);
}

// Bounces particles off the stage and the models of the level.
// @block "Collide with scene" in Collisions
// @input bounce 0..1 = 0.4; The share of its speed that a particle gets back.
// @input friction 0..1 = 0.3
fn bounce_on_scene(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, bounce: f32, friction: f32) {
    collide_scene(p, bounce, friction);
}

// Bounces particles off an endless wall that moves with the player.
// @block "Collide with plane" in Collisions
// @input point -5..5 m = vec3(0.0, 0.0, 0.0); Any point of the plane.
// @input normal "Facing" -1..1 = vec3(0.0, 1.0, 0.0); The side on which particles stay.
// @input bounce 0..1 = 0.4; The share of its speed that a particle gets back.
// @input friction 0..1 = 0.3
fn bounce_on_plane(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, point: vec3<f32>, normal: vec3<f32>, bounce: f32, friction: f32) {
    let frame = player_frame(false);
    // Under an uneven scale, a normal stays upright on its plane only if it is scaled the opposite way.
    let unscaled = select(normal / frame.scale, vec3(0.0), frame.scale == vec3(0.0));
    let facing = select(rotate(frame.rotation, unscaled), normal, frame.is_local);
    collide_plane(p, facing, dot(from_player_point(point), facing) / max(length(facing), 1e-20), bounce, friction);
}

// Bounces particles off the outside of a ball that moves with the player.
// @block "Collide with sphere" in Collisions
// @input center -5..5 m = vec3(0.0, 1.0, 0.0)
// @input radius 0..5 m = 0.5
// @input bounce 0..1 = 0.4; The share of its speed that a particle gets back.
// @input friction 0..1 = 0.3
fn bounce_on_sphere(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, center: vec3<f32>, radius: f32, bounce: f32, friction: f32) {
    collide_sphere(p, from_player_point(center), radius * player_unit(), bounce, friction);
}

// Removes a particle as soon as one of the collisions above has stopped it.
// @block "Kill on hit" in Kill
// @needs Collisions
fn kill_on_hit(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    (*p).alive = select((*p).alive, 0u, hit_speed() > 0.0);
}
