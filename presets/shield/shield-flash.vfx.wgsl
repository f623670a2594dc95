// The flash of a hit.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{color_over_life, size_over_life}
#import emberscope::blocks::start::{set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, curve3, gradient3, key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    set_lifetime(ctx, p, 0.22);
    set_rotation(ctx, p, random_range(ctx, 800u, -180.0, 180.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    size_over_life(ctx, p, 0.65, curve3(life_fraction(p), key(0.0, 0.6), key(0.2, 1.0), key(1.0, 0.3)));
    color_over_life(ctx, p, gradient3(
        life_fraction(p),
        color_key(0.0, vec4(1.0, 0.8, 0.6, 1.0)),
        color_key(0.4, vec4(0.3, 0.7, 1.0, 0.6)),
        color_key(1.0, vec4(0.1, 0.4, 1.0, 0.0)),
    ), 6.0);
}
