// Rings that run outwards, and bend the picture of the ground under them.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{fade, size_over_life}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{set_color, set_lifetime, set_orientation, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    offset_position(ctx, p, vec3(0.0, 0.02, 0.0));
    set_lifetime(ctx, p, 1.6);
    set_rotation(ctx, p, random_range(ctx, 400u, -180.0, 180.0));
    set_orientation(ctx, p, vec3(1.0, 0.0, 0.0), -90.0);
    set_color(ctx, p, vec4(0.6, 0.82, 1.0, 1.0), 1.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    size_over_life(ctx, p, 2.5, curve2(life_fraction(p), smooth_key(0.0, 0.2, 1.44), smooth_key(1.0, 1.0, 0.0)));
    fade(ctx, p, 1.0, 0.05, 0.8);
}
