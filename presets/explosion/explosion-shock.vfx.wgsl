// The shock wave, which bends the air and races along the ground as a ring.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{color_over_life, size_over_life}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{set_lifetime}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, curve2, gradient3, smooth_key}
#import emberscope::player::{place_in_world}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    offset_position(ctx, p, vec3(0.0, 0.4, 0.0));
    set_lifetime(ctx, p, 0.5);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    size_over_life(ctx, p, 4.6, curve2(life_fraction(p), smooth_key(0.0, 0.08, 2.024), smooth_key(1.0, 1.0, 0.0)));
    color_over_life(ctx, p, gradient3(
        life_fraction(p),
        color_key(0.0, vec4(1.0, 0.6, 0.3, 1.0)),
        color_key(0.4, vec4(0.6, 0.3, 0.15, 0.35)),
        color_key(1.0, vec4(0.2, 0.15, 0.1, 0.0)),
    ), 2.5);
}
