// Tongues that lick off the rim, and give it depth from the side.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{orbit}
#import emberscope::blocks::look::{fade, frame_over_life, set_aspect, size_over_life}
#import emberscope::blocks::shapes::{aim_along, offset_position, spawn_in_torus}
#import emberscope::blocks::start::{launch_around, launch_outward, set_lifetime}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, curve3, key}
#import emberscope::sample::{particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_torus(ctx, p, 1000u, 1.14, 0.05);
    launch_outward(ctx, p, random_range(ctx, 1010u, 0.2, 0.5));
    launch_around(ctx, p, -0.7);
    aim_along(ctx, p, vec3(0.0, 0.0, 1.0));
    offset_position(ctx, p, vec3(0.0, 1.35, 0.0));
    set_lifetime(ctx, p, random_range(ctx, 1020u, 0.5, 0.9));
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    orbit(ctx, p, vec3(0.0, 1.35, 0.0), vec3(0.0, 0.0, 1.0), 40.0);
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, particle_range(ctx, 1030u, 0.25, 0.42), curve3(
        life_fraction(p),
        key(0.0, 0.6),
        key(0.4, 1.0),
        key(1.0, 0.8),
    ));
    set_aspect(ctx, p, 0.5);
    fade(ctx, p, 0.6, 0.25, 0.55);
    frame_over_life(ctx, p, curve2(life_fraction(p), key(0.0, 4.0), key(1.0, 15.0)));
}
