// Spirals that turn and sink into the opening. They light the stage.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{color_over_life, fade, size_over_life, spin}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, curve2, gradient3, key, smooth_key}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    offset_position(ctx, p, vec3(0.0, 1.35, 0.0));
    set_lifetime(ctx, p, 1.7);
    set_rotation(ctx, p, random_range(ctx, 400u, -180.0, 180.0));
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    size_over_life(ctx, p, 1.3, curve2(life_fraction(p), smooth_key(0.0, 1.0, -0.1), smooth_key(1.0, 0.35, -1.3)));
    spin(ctx, p, curve2(life_fraction(p), key(0.0, 70.0), key(1.0, 260.0)));
    color_over_life(ctx, p, gradient3(
        life_fraction(p),
        color_key(0.0, vec4(0.45, 0.06, 1.0, 1.0)),
        color_key(0.55, vec4(0.14, 0.15, 1.0, 1.0)),
        color_key(1.0, vec4(0.1, 0.7, 1.0, 1.0)),
    ), 1.5);
    fade(ctx, p, 0.5, 0.25, 0.35);
}
