#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{drag}
#import emberscope::blocks::look::{color_over_life, size_over_life}
#import emberscope::blocks::shapes::{spawn_in_sphere}
#import emberscope::blocks::start::{launch_in_cone, set_lifetime}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, curve3, gradient3, key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

// Runs once for each particle, at its birth.
fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_sphere(ctx, p, 0u, 0.05, 1.0);
    launch_in_cone(ctx, p, 10u, vec3(0.0, 1.0, 0.0), 20.0, random_range(ctx, 20u, 1.0, 2.5));
    set_lifetime(ctx, p, random_range(ctx, 30u, 0.7, 1.2));
    place_in_world(ctx, p);
}

// Runs for each particle on every tick.
fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    drag(ctx, p, 1.0);
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, 0.05, curve3(life_fraction(p), key(0.0, 0.6), key(0.2, 1.0), key(1.0, 0.2)));
    color_over_life(ctx, p, gradient3(
        life_fraction(p),
        color_key(0.0, vec4(1.0, 0.55, 0.15, 1.0)),
        color_key(0.35, vec4(0.55, 0.12, 0.02, 0.8)),
        color_key(1.0, vec4(0.15, 0.01, 0.0, 0.0)),
    ), 3.0);
}
