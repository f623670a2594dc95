// The flash of the impact. It shrinks away at once, but its light stays while the fire burns.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{color_over_life, size_over_life}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{set_lifetime}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, curve2, gradient3, key}
#import emberscope::player::{place_in_world}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    offset_position(ctx, p, vec3(0.0, 0.5, 0.0));
    set_lifetime(ctx, p, 0.55);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    size_over_life(ctx, p, 2.0, curve2(life_fraction(p), key(0.0, 1.0), key(0.22, 0.0)));
    color_over_life(ctx, p, gradient3(
        life_fraction(p),
        color_key(0.0, vec4(1.0, 0.55, 0.2, 1.0)),
        color_key(0.3, vec4(1.0, 0.35, 0.08, 0.4)),
        color_key(1.0, vec4(1.0, 0.2, 0.03, 0.0)),
    ), 6.0);
}
