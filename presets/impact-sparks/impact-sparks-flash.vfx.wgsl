// The flash at the point of impact, which also lights the stage.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{opacity_over_life, size_over_life}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{set_color, set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    set_lifetime(ctx, p, 0.14);
    set_rotation(ctx, p, random_range(ctx, 100u, -180.0, 180.0));
    set_color(ctx, p, vec4(1.0, 0.55, 0.22, 1.0), 10.0);
    offset_position(ctx, p, vec3(0.0, 0.14, 0.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    size_over_life(ctx, p, 0.6, curve2(life_fraction(p), smooth_key(0.0, 0.6, 1.2), smooth_key(1.0, 1.0, 0.0)));
    opacity_over_life(ctx, p, curve2(life_fraction(p), smooth_key(0.0, 1.0, -3.0), smooth_key(1.0, 0.0, 0.0)));
}
