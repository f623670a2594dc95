// The flash of a bursting shell.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::events::{inherit_parent_color}
#import emberscope::blocks::look::{opacity_over_life, size_over_life}
#import emberscope::blocks::start::{set_lifetime}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, key, smooth_key}
#import emberscope::player::{place_in_world}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    set_lifetime(ctx, p, 0.22);
    inherit_parent_color(ctx, p, 2.0);
    // The white keeps every hue as bright as a flash.
    (*p).color += vec4(1.5, 1.5, 1.5, 0.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    size_over_life(ctx, p, 1.0, curve2(life_fraction(p), key(0.0, 0.8), key(1.0, 1.8)));
    opacity_over_life(ctx, p, curve2(life_fraction(p), smooth_key(0.0, 1.0, -3.0), smooth_key(1.0, 0.0, 0.0)));
}
