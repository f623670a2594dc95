// The water around the splash: a dark patch with light that plays on it.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{fade, size_over_life}
#import emberscope::blocks::start::{set_color, set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    set_lifetime(ctx, p, 2.9);
    set_rotation(ctx, p, random_range(ctx, 0u, -180.0, 180.0));
    set_color(ctx, p, vec4(0.85, 0.95, 1.0, 1.0), 1.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    size_over_life(ctx, p, 2.6, curve2(life_fraction(p), smooth_key(0.0, 0.6, 1.2), smooth_key(1.0, 1.0, 0.0)));
    fade(ctx, p, 1.0, 0.02, 0.35);
}
