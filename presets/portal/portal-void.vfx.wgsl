// The dark opening, and the ring of bent air around it.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{fade, size_over_life}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{set_color, set_lifetime, set_mesh_size}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, key}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    offset_position(ctx, p, vec3(0.0, 1.35, 0.0));
    set_lifetime(ctx, p, 1.3);
    set_mesh_size(ctx, p, 1.1, vec3(1.0, 1.0, 0.01));
    set_color(ctx, p, vec4(0.008, 0.002, 0.035, 1.0), 1.0);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    size_over_life(ctx, p, 1.9, curve2(life_fraction(p), key(0.0, 1.0), key(1.0, 0.7)));
    fade(ctx, p, 0.95, 0.25, 0.25);
}
