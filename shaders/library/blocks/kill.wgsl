// The blocks that remove particles by where they are. Their volumes move, turn and scale with the player.
#define_import_path emberscope::blocks::kill

#import forgeax_vfx::prelude::{VfxParticle, VfxUpdateContext}
#import emberscope::space::to_player_point

// Removes particles that enter a ball, or that leave it.
// @block "Kill in sphere" in Kill
// @input center -5..5 m = vec3(0.0, 1.0, 0.0)
// @input radius 0..5 m = 0.25
// @input outside = false; Removes those outside the ball instead.
fn kill_in_sphere(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, center: vec3<f32>, radius: f32, outside: bool) {
    let is_outside = distance(to_player_point((*p).position), center) > radius;
    (*p).alive = select((*p).alive, 0u, is_outside == outside);
}

// Removes particles that enter a box, or that leave it.
// @block "Kill in box" in Kill
// @input center -5..5 m = vec3(0.0, 2.0, 0.0)
// @input size 0..10 m = vec3(4.0, 1.0, 4.0); The whole width, height and depth.
// @input outside = false; Removes those outside the box instead.
fn kill_in_box(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, center: vec3<f32>, size: vec3<f32>, outside: bool) {
    let is_outside = any(abs(to_player_point((*p).position) - center) > size * 0.5);
    (*p).alive = select((*p).alive, 0u, is_outside == outside);
}

// Removes particles that sink below a height.
// @block "Kill below" in Kill
// @input height -5..5 m = 0.0; Measured from the player.
fn kill_below(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, height: f32) {
    (*p).alive = select((*p).alive, 0u, to_player_point((*p).position).y < height);
}
