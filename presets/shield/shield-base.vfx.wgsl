// The line where the shield meets the ground, and the light that the shield casts.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{fade}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{set_color, set_lifetime, set_size}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    offset_position(ctx, p, vec3(0.0, 0.9, 0.0));
    set_lifetime(ctx, p, 1.25);
    set_size(ctx, p, 1.36);
    set_color(ctx, p, vec4(0.06, 0.5, 1.0, 1.0), 3.0);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    fade(ctx, p, 1.0, 0.2, 0.2);
}
