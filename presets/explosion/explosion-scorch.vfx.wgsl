// The mark on the ground. The particle's colour is that of the glowing cracks, and the soot's material tints it black.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{color_over_life, fade, size_over_life}
#import emberscope::blocks::start::{set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, curve2, gradient4, key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    set_lifetime(ctx, p, 4.5);
    set_rotation(ctx, p, random_range(ctx, 0u, -180.0, 180.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    size_over_life(ctx, p, 3.0, curve2(life_fraction(p), key(0.0, 0.3), key(0.03, 1.0)));
    color_over_life(ctx, p, gradient4(
        life_fraction(p),
        color_key(0.0, vec4(1.0, 0.3, 0.04, 1.0)),
        color_key(0.2, vec4(0.5, 0.06, 0.004, 1.0)),
        color_key(0.45, vec4(0.08, 0.004, 0.0, 1.0)),
        color_key(0.7, vec4(0.0, 0.0, 0.0, 1.0)),
    ), 4.0);
    fade(ctx, p, 1.0, 0.0, 0.3);
}
