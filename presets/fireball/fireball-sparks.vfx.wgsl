// Sparks that the impact throws, which bounce.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::collisions::{bounce_on_floor}
#import emberscope::blocks::forces::{drag, gravity}
#import emberscope::blocks::look::{color_over_life}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{launch_in_cone, set_lifetime, set_size}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, gradient3}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    launch_in_cone(ctx, p, 1200u, vec3(0.0, 1.0, 0.0), 75.0, random_range(ctx, 1210u, 2.5, 8.0));
    offset_position(ctx, p, vec3(0.0, 0.1, 0.0));
    set_lifetime(ctx, p, random_range(ctx, 1220u, 0.5, 1.3));
    set_size(ctx, p, random_range(ctx, 1230u, 0.008, 0.018));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    gravity(ctx, p, 8.0);
    drag(ctx, p, 1.8);
    vfx_integrate(ctx, p);
    bounce_on_floor(ctx, p, 0.015, 0.4, 0.4);
    color_over_life(ctx, p, gradient3(
        life_fraction(p),
        color_key(0.0, vec4(1.0, 0.55, 0.18, 1.0)),
        color_key(0.5, vec4(0.7, 0.15, 0.015, 1.0)),
        color_key(1.0, vec4(0.3, 0.02, 0.0, 0.0)),
    ), 9.0);
}
