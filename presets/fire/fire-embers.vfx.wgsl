// Embers that ride the hot air, wander and wink out.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{turbulence, wind}
#import emberscope::blocks::look::{color_over_life, twinkle}
#import emberscope::blocks::shapes::{offset_position, spawn_in_circle}
#import emberscope::blocks::start::{launch_in_cone, set_lifetime, set_size}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, curve2, gradient2, key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 1000u, 0.3, 1.0);
    launch_in_cone(ctx, p, 1010u, vec3(0.0, 1.0, 0.0), 29.0, random_range(ctx, 1020u, 1.0, 2.6));
    offset_position(ctx, p, vec3(0.0, 0.2, 0.0));
    set_lifetime(ctx, p, random_range(ctx, 1030u, 0.7, 1.8));
    set_size(ctx, p, random_range(ctx, 1040u, 0.003, 0.007));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    wind(ctx, p, vec3(0.0, 1.3, 0.0), 2.5);
    turbulence(ctx, p, 3.0, 0.45, 0.8);
    vfx_integrate(ctx, p);
    color_over_life(ctx, p, gradient2(
        life_fraction(p),
        color_key(0.0, vec4(1.0, 0.42, 0.08, 1.0)),
        color_key(1.0, vec4(0.3, 0.04, 0.003, 1.0)),
    ), 11.0);
    twinkle(ctx, p, 1050u, curve2(life_fraction(p), key(0.6, 1.0), key(1.0, 0.0)), 4.0, 0.6);
}
