// The repair: this block draws the angle's cosine evenly, which gives equal areas equal shares.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{drag}
#import emberscope::blocks::look::{fade}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{launch_all_around, set_color, set_lifetime, set_size}
#import emberscope::player::{place_in_world}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    launch_all_around(ctx, p, 0u, 3.6);
    set_lifetime(ctx, p, 2.4);
    set_size(ctx, p, 0.016);
    set_color(ctx, p, vec4(0.115, 0.42, 1.0, 1.0), 2.6);
    offset_position(ctx, p, vec3(1.5, 1.5, 0.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    drag(ctx, p, 3.0);
    vfx_integrate(ctx, p);
    fade(ctx, p, 1.0, 0.05, 0.25);
}
