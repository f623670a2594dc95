// The mark of the impact. The particle's colour is that of the glowing cracks, and the soot's material tints it black.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{color_over_life, fade, size_over_life}
#import emberscope::blocks::start::{set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, curve2, gradient3, key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    set_lifetime(ctx, p, 1.45);
    set_rotation(ctx, p, random_range(ctx, 0u, -180.0, 180.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    size_over_life(ctx, p, 1.6, curve2(life_fraction(p), key(0.0, 0.3), key(0.07, 1.0)));
    color_over_life(ctx, p, gradient3(
        life_fraction(p),
        color_key(0.0, vec4(1.0, 0.35, 0.06, 1.0)),
        color_key(0.35, vec4(0.5, 0.06, 0.004, 1.0)),
        color_key(0.8, vec4(0.03, 0.0, 0.0, 1.0)),
    ), 4.0);
    fade(ctx, p, 1.0, 0.0, 0.3);
}
