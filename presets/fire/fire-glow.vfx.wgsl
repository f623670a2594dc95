// The glow of the air around the fire.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{fade}
#import emberscope::blocks::shapes::{offset_position, spawn_in_sphere}
#import emberscope::blocks::start::{set_color, set_lifetime, set_size}
#import emberscope::player::{place_in_world}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_sphere(ctx, p, 800u, 0.1, 1.0);
    offset_position(ctx, p, vec3(0.0, 0.4, 0.0));
    set_lifetime(ctx, p, 0.9);
    set_size(ctx, p, 1.0);
    set_color(ctx, p, vec4(1.0, 0.3, 0.05, 1.0), 1.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    fade(ctx, p, 0.16, 0.4, 0.6);
}
