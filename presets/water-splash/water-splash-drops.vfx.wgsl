// Drops that arc up and fall. Where one lands, it raises an event, which makes a ripple.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::collisions::{bounce_on_plane, kill_on_hit}
#import emberscope::blocks::events::{event_on_hit}
#import emberscope::blocks::forces::{gravity}
#import emberscope::blocks::look::{size_over_life}
#import emberscope::blocks::shapes::{offset_position, spawn_in_circle}
#import emberscope::blocks::start::{launch_in_cone, launch_outward, set_color, set_lifetime}
#import emberscope::keys::{curve2, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{particle_random, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 1200u, 0.3, 0.4);
    launch_outward(ctx, p, random_range(ctx, 1210u, 0.3, 1.6));
    launch_in_cone(ctx, p, 1220u, vec3(0.0, 1.0, 0.0), 10.0, random_range(ctx, 1230u, 2.2, 5.4));
    offset_position(ctx, p, vec3(0.0, 0.1, 0.0));
    set_lifetime(ctx, p, 2.0);
    set_color(ctx, p, vec4(0.8, 0.9, 1.0, 1.0), 1.2);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    gravity(ctx, p, 9.8);
    vfx_integrate(ctx, p);
    // Most are small, and a few are large.
    size_over_life(ctx, p, curve2(
        particle_random(ctx, 1240u),
        smooth_key(0.0, 0.01, 0.0),
        smooth_key(1.0, 0.036, 0.08),
    ), 1.0);
    bounce_on_plane(ctx, p, vec3(0.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), 0.0, 1.0);
    event_on_hit(ctx, p, 0u, 3.4);
    kill_on_hit(ctx, p);
}
