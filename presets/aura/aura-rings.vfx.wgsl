// Pulses that spread over the ground.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{fade, size_over_life, spin}
#import emberscope::blocks::start::{set_color, set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    set_lifetime(ctx, p, 1.3);
    set_rotation(ctx, p, random_range(ctx, 0u, -180.0, 180.0));
    set_color(ctx, p, vec4(1.0, 0.5, 0.08, 1.0), 2.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    size_over_life(ctx, p, 1.25, curve2(life_fraction(p), smooth_key(0.0, 0.35, 1.3), smooth_key(1.0, 1.0, 0.0)));
    spin(ctx, p, 80.0);
    fade(ctx, p, 1.0, 0.15, 0.75);
}
