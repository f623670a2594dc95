// The shield: a bubble with a bright outline, and its tiles. Each particle fades into the next,
// so that the shield fades away when the player stops emitting.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{fade}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{set_color, set_lifetime, set_mesh_size}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    offset_position(ctx, p, vec3(0.0, 0.8, 0.0));
    set_lifetime(ctx, p, 1.25);
    set_mesh_size(ctx, p, 1.35, vec3(1.0, 1.0, 1.0));
    set_color(ctx, p, vec4(0.08, 0.55, 1.0, 1.0), 2.2);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    fade(ctx, p, 1.0, 0.2, 0.2);
}
