// Chips of hot metal: thrown up in a cone, bouncing off the floor, and cooling from white to red.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate, vfx_random_spawn}
#import emberscope::blocks::collisions::{bounce_on_floor}
#import emberscope::blocks::forces::{drag, gravity}
#import emberscope::blocks::look::{color_over_life}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{launch_in_cone, set_lifetime, set_size}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, curve2, gradient4, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    // Most sparks are slow, and a few are fast.
    launch_in_cone(ctx, p, 0u, vec3(0.0, 1.0, 0.0), 60.0, curve2(
        vfx_random_spawn(ctx, 10u),
        smooth_key(0.0, 1.4, 0.0),
        smooth_key(1.0, 6.5, 10.2),
    ));
    set_lifetime(ctx, p, random_range(ctx, 20u, 0.45, 1.6));
    set_size(ctx, p, random_range(ctx, 30u, 0.003, 0.008));
    offset_position(ctx, p, vec3(0.0, 0.02, 0.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    gravity(ctx, p, 9.8);
    drag(ctx, p, 0.9);
    vfx_integrate(ctx, p);
    bounce_on_floor(ctx, p, 0.008, 0.42, 0.25);
    color_over_life(ctx, p, gradient4(
        life_fraction(p),
        color_key(0.0, vec4(1.0, 0.5, 0.15, 1.0)),
        color_key(0.35, vec4(0.56, 0.181, 0.026, 0.96)),
        color_key(0.7, vec4(0.25, 0.043, 0.002, 0.66)),
        color_key(1.0, vec4(0.08, 0.006, 0.0, 0.0)),
    ), 13.0);
}
