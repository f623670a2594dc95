// Rocks that tumble, bounce and settle. A hard landing raises an event, which makes dust.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::collisions::{bounce_on_floor}
#import emberscope::blocks::events::{event_on_hit}
#import emberscope::blocks::forces::{gravity}
#import emberscope::blocks::look::{mesh_size_over_life, tumble}
#import emberscope::blocks::shapes::{offset_position, spawn_in_circle}
#import emberscope::blocks::start::{launch_in_cone, orient_randomly, set_color, set_lifetime}
#import emberscope::curve::{life_fraction, speed_fraction}
#import emberscope::keys::{curve2, key, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{particle_random, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 0u, 0.3, 1.0);
    launch_in_cone(ctx, p, 10u, vec3(0.0, 1.0, 0.0), 29.0, random_range(ctx, 20u, 2.9, 6.5));
    set_lifetime(ctx, p, random_range(ctx, 30u, 2.8, 3.6));
    orient_randomly(ctx, p, 40u);
    set_color(ctx, p, vec4(0.46, 0.38, 0.31, 1.0), random_range(ctx, 50u, 0.55, 1.15));
    offset_position(ctx, p, vec3(0.0, 0.144, 0.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    gravity(ctx, p, 9.8);
    vfx_integrate(ctx, p);
    // Most are small, and a few are large.
    mesh_size_over_life(ctx, p, curve2(particle_random(ctx, 60u), smooth_key(0.0, 0.06, 0.0), smooth_key(1.0, 0.24, 0.45)), curve2(
        life_fraction(p),
        smooth_key(0.85, 1.0, 0.0),
        smooth_key(1.0, 0.0, -20.0),
    ), vec3(1.0, 1.0, 1.0));
    bounce_on_floor(ctx, p, (*p).mesh_scale.x * 0.6, 0.3, 0.55);
    // They tumble as fast as they move, and so come to rest.
    tumble(ctx, p, 70u, curve2(speed_fraction(p, 0.0, 2.5), key(0.0, 0.0), key(1.0, 700.0)));
    event_on_hit(ctx, p, 0u, 2.0);
}
