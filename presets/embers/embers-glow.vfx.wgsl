// The glow over the coals, which lights the stage.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{fade, set_aspect}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{set_color, set_lifetime, set_size}
#import emberscope::player::{place_in_world}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    set_lifetime(ctx, p, 1.4);
    set_size(ctx, p, 0.6);
    set_color(ctx, p, vec4(1.0, 0.28, 0.05, 1.0), 1.0);
    offset_position(ctx, p, vec3(0.0, 0.4, 0.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    set_aspect(ctx, p, 1.5);
    fade(ctx, p, 0.13, 0.4, 0.6);
}
