// The spell itself: a column of light that shoots up and narrows away.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{fade, mesh_height_over_life, mesh_size_over_life}
#import emberscope::blocks::start::{set_lifetime, set_orientation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, curve3, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    set_lifetime(ctx, p, 1.0);
    set_orientation(ctx, p, vec3(0.0, 1.0, 0.0), random_range(ctx, 800u, -180.0, 180.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    mesh_size_over_life(ctx, p, particle_range(ctx, 810u, 0.35, 0.85), curve3(
        life_fraction(p),
        smooth_key(0.0, 0.5, 6.0),
        smooth_key(0.15, 1.0, 0.0),
        smooth_key(1.0, 0.2, -1.6),
    ), vec3(1.0, 1.0, 1.0));
    mesh_height_over_life(ctx, p, 3.6, curve2(life_fraction(p), smooth_key(0.0, 0.1, 7.0), smooth_key(0.25, 1.0, 0.0)));
    fade(ctx, p, 0.52, 0.05, 0.8);
}
