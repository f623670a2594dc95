// Tongues of flame that fall behind the core. They point along their velocity, and are turned over so that their tips trail.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::look::{color_over_life, fade, frame_over_life, set_aspect, size_over_life}
#import emberscope::blocks::shapes::{spawn_in_sphere}
#import emberscope::blocks::start::{set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, curve2, curve3, gradient2, key}
#import emberscope::player::{inherit_velocity, place_in_world}
#import emberscope::sample::{particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_sphere(ctx, p, 400u, 0.11, 1.0);
    inherit_velocity(ctx, p, random_range(ctx, 410u, 0.45, 0.8));
    set_lifetime(ctx, p, random_range(ctx, 420u, 0.16, 0.28));
    set_rotation(ctx, p, random_range(ctx, 430u, 170.0, 190.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, particle_range(ctx, 440u, 0.38, 0.55), curve3(
        life_fraction(p),
        key(0.0, 0.7),
        key(0.3, 1.0),
        key(1.0, 0.7),
    ));
    set_aspect(ctx, p, 0.55);
    color_over_life(ctx, p, gradient2(
        life_fraction(p),
        color_key(0.0, vec4(1.0, 0.9, 0.7, 1.0)),
        color_key(1.0, vec4(0.7, 0.25, 0.1, 1.0)),
    ), 1.0);
    fade(ctx, p, 0.85, 0.15, 0.5);
    frame_over_life(ctx, p, curve2(life_fraction(p), key(0.0, 2.0), key(1.0, 15.0)));
}
