// Sparks that the strike throws off the floor.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::collisions::{bounce_on_floor}
#import emberscope::blocks::forces::{gravity}
#import emberscope::blocks::look::{color_over_life}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{launch_in_cone, set_lifetime, set_size}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, gradient3}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    launch_in_cone(ctx, p, 300u, vec3(0.0, 1.0, 0.0), 69.0, random_range(ctx, 310u, 1.0, 4.5));
    set_lifetime(ctx, p, random_range(ctx, 320u, 0.4, 1.1));
    set_size(ctx, p, 0.006);
    offset_position(ctx, p, vec3(0.0, 0.03, 0.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    gravity(ctx, p, 9.8);
    vfx_integrate(ctx, p);
    bounce_on_floor(ctx, p, 0.01, 0.4, 0.4);
    color_over_life(ctx, p, gradient3(
        life_fraction(p),
        color_key(0.0, vec4(0.5, 0.6, 1.0, 1.0)),
        color_key(0.4, vec4(0.5, 0.25, 0.08, 1.0)),
        color_key(1.0, vec4(0.1, 0.02, 0.0, 0.0)),
    ), 10.0);
}
