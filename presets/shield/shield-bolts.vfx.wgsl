// Shots that show the shield off. In a game, take away their schedule and fire the channel `hit` yourself.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::collisions::{bounce_on_sphere, kill_on_hit}
#import emberscope::blocks::events::{event_on_hit}
#import emberscope::blocks::shapes::{offset_position, spawn_on_arc}
#import emberscope::blocks::start::{launch_outward, set_color, set_lifetime, set_size}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_on_arc(ctx, p, 3.6, random_range(ctx, 400u, -20.0, 200.0));
    offset_position(ctx, p, vec3(0.0, random_range(ctx, 410u, 0.2, 2.0), 0.0));
    launch_outward(ctx, p, -10.0);
    offset_position(ctx, p, vec3(0.0, 0.8, 0.0));
    set_lifetime(ctx, p, 1.0);
    set_size(ctx, p, 0.16);
    set_color(ctx, p, vec4(1.0, 0.25, 0.05, 1.0), 7.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    vfx_integrate(ctx, p);
    bounce_on_sphere(ctx, p, vec3(0.0, 0.8, 0.0), 1.35, 0.5, 0.0);
    event_on_hit(ctx, p, 0u, 0.5);
    kill_on_hit(ctx, p);
}
