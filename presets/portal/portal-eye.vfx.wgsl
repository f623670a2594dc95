// The light at the far end.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{fade}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{set_color, set_lifetime, set_size}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    offset_position(ctx, p, vec3(0.0, 1.35, 0.0));
    set_lifetime(ctx, p, 1.0);
    set_size(ctx, p, random_range(ctx, 600u, 0.4, 0.6));
    set_color(ctx, p, vec4(0.3, 0.65, 1.0, 1.0), 2.5);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    fade(ctx, p, 1.0, 0.4, 0.6);
}
