// The glow that the portal draws across the ground.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{fade, size_over_life, spin}
#import emberscope::blocks::start::{set_color, set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    set_lifetime(ctx, p, 1.9);
    set_rotation(ctx, p, random_range(ctx, 0u, -180.0, 180.0));
    set_color(ctx, p, vec4(0.3, 0.06, 1.0, 1.0), 0.8);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    size_over_life(ctx, p, 2.0, curve2(life_fraction(p), key(0.0, 1.0), key(1.0, 0.6)));
    spin(ctx, p, 50.0);
    fade(ctx, p, 0.6, 0.4, 0.5);
}
