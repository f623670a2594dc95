// Rain that hits whatever the camera sees of the stage, and the floor where it sees none.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import forgeax_vfx::data::camera
#import forgeax_vfx::data::scene_depth
#import emberscope::blocks::collisions::{bounce_on_floor, kill_on_hit}
#import emberscope::blocks::events::{event_on_hit}
#import emberscope::blocks::look::{fade}
#import emberscope::blocks::shapes::{offset_position, spawn_in_box}
#import emberscope::blocks::start::{launch_in_cone, set_color, set_lifetime, set_size}
#import emberscope::collide::{collide_scene_depth}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

// Bounces particles off what the camera sees of the stage.
// @block "Collide with the picture" in Collisions
// @input thickness 0..1 m = 0.22; How deep a surface counts as solid.
// @input bounce 0..1 = 0.4
// @input friction 0..1 = 0.3
fn bounce_on_visible(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, thickness: f32, bounce: f32, friction: f32) {
    collide_scene_depth(p, forgeax_vfx_scene_depth, forgeax_vfx_camera, thickness, bounce, friction);
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_box(ctx, p, 0u, vec3(10.4, 0.3, 7.6));
    launch_in_cone(ctx, p, 10u, vec3(0.1, -1.0, 0.0), 0.0, random_range(ctx, 20u, 7.7, 10.4));
    set_lifetime(ctx, p, 1.0);
    set_size(ctx, p, 0.0028);
    set_color(ctx, p, vec4(0.8, 0.9, 1.0, 1.0), 1.0);
    offset_position(ctx, p, vec3(0.0, 4.65, -1.6));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    vfx_integrate(ctx, p);
    // Full friction leaves only the bounce, which points along the surface's normal.
    bounce_on_visible(ctx, p, 0.22, 0.2, 1000.0);
    bounce_on_floor(ctx, p, 0.0, 0.2, 1000.0);
    kill_on_hit(ctx, p);
    fade(ctx, p, 0.6, 0.12, 0.0);
    event_on_hit(ctx, p, 0u, 0.0);
}
