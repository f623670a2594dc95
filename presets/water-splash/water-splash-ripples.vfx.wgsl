// The small ring that a drop makes.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{fade, size_over_life}
#import emberscope::blocks::start::{set_color, set_lifetime}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    set_lifetime(ctx, p, random_range(ctx, 1600u, 0.5, 0.8));
    set_color(ctx, p, vec4(0.6, 0.82, 1.0, 1.0), 1.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    size_over_life(ctx, p, particle_range(ctx, 1610u, 0.14, 0.3), curve2(
        life_fraction(p),
        smooth_key(0.0, 0.15, 1.7),
        smooth_key(1.0, 1.0, 0.0),
    ));
    fade(ctx, p, 0.8, 0.0, 0.8);
}
