// Threads of energy that run around the opening.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{fade, mesh_size_over_life}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{set_lifetime, set_orientation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, key}
#import emberscope::sample::{particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    offset_position(ctx, p, vec3(0.0, 1.35, 0.0));
    set_lifetime(ctx, p, random_range(ctx, 800u, 1.0, 1.4));
    set_orientation(ctx, p, vec3(1.0, 0.0, 0.0), 90.0);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    mesh_size_over_life(ctx, p, particle_range(ctx, 810u, 1.42, 1.55), curve2(
        life_fraction(p),
        key(0.0, 1.04),
        key(1.0, 0.96),
    ), vec3(1.0, 1.0, 1.0));
    fade(ctx, p, 1.0, 0.3, 0.4);
}
