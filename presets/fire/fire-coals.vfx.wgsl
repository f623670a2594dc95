// The ground under the fire. The particle's colour is that of the coals, and the soot's material tints it black.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{fade}
#import emberscope::blocks::start::{set_color, set_lifetime, set_size}
#import emberscope::player::{place_in_world}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    set_lifetime(ctx, p, 2.0);
    set_size(ctx, p, 0.85);
    set_color(ctx, p, vec4(1.0, 0.16, 0.015, 1.0), 5.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    fade(ctx, p, 1.0, 0.2, 0.4);
}
