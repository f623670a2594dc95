// The first flash. It shrinks away at once, but its light stays on the stage while the fireball burns.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{color_over_life, size_over_life}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{set_lifetime}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, curve3, gradient4, key}
#import emberscope::player::{place_in_world}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    offset_position(ctx, p, vec3(0.0, 1.0, 0.0));
    set_lifetime(ctx, p, 1.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    size_over_life(ctx, p, 4.5, curve3(life_fraction(p), key(0.0, 0.7), key(0.03, 1.0), key(0.13, 0.0)));
    color_over_life(ctx, p, gradient4(
        life_fraction(p),
        color_key(0.0, vec4(1.0, 0.65, 0.3, 1.0)),
        color_key(0.12, vec4(1.0, 0.42, 0.12, 0.5)),
        color_key(0.5, vec4(1.0, 0.25, 0.04, 0.25)),
        color_key(1.0, vec4(1.0, 0.15, 0.02, 0.0)),
    ), 8.0);
}
