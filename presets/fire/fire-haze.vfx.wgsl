// Hot air, which makes what is behind it waver.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::look::{fade}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{add_velocity, set_lifetime, set_size}
#import emberscope::player::{place_in_world}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    offset_position(ctx, p, vec3(0.0, 0.6, 0.0));
    add_velocity(ctx, p, vec3(0.0, 1.0, 0.0));
    set_lifetime(ctx, p, 1.3);
    set_size(ctx, p, 0.6);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    vfx_integrate(ctx, p);
    fade(ctx, p, 1.0, 0.25, 0.5);
}
