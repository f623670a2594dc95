// The seal, which burns itself into the ground, flares as the spell is cast, and burns away.
// A dark patch under it keeps its lines clear by day.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{color_over_life, fade, size_over_life, spin}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{set_lifetime}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, curve2, curve3, gradient5, key, smooth_key}
#import emberscope::player::{place_in_world}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    offset_position(ctx, p, vec3(0.0, 0.7, 0.0));
    set_lifetime(ctx, p, 4.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    size_over_life(ctx, p, 1.42, curve2(life_fraction(p), smooth_key(0.0, 0.75, 3.0), smooth_key(0.15, 1.0, 0.0)));
    spin(ctx, p, curve3(life_fraction(p), key(0.0, 90.0), key(0.2, 14.0), key(1.0, 14.0)));
    color_over_life(ctx, p, gradient5(
        life_fraction(p),
        color_key(0.0, vec4(0.1, 1.0, 0.45, 1.0)),
        color_key(0.42, vec4(0.05, 0.8, 0.35, 1.0)),
        color_key(0.5, vec4(0.3, 1.6, 0.8, 1.0)),
        color_key(0.65, vec4(0.05, 0.8, 0.4, 1.0)),
        color_key(1.0, vec4(0.01, 0.4, 0.35, 1.0)),
    ), 2.6);
    fade(ctx, p, 1.0, 0.18, 0.25);
}
