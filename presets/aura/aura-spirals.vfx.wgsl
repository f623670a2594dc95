// Threads of light that wind up around the body.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{orbit}
#import emberscope::blocks::look::{fade}
#import emberscope::blocks::shapes::{offset_position, spawn_in_circle}
#import emberscope::blocks::start::{add_velocity, launch_outward, set_color, set_lifetime, set_size}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 600u, 0.7, 0.0);
    launch_outward(ctx, p, -0.12);
    add_velocity(ctx, p, vec3(0.0, 1.25, 0.0));
    offset_position(ctx, p, vec3(0.0, 0.05, 0.0));
    set_lifetime(ctx, p, 1.8);
    set_size(ctx, p, 0.11);
    set_color(ctx, p, vec4(1.0, 0.62, 0.16, 1.0), 5.0);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    orbit(ctx, p, vec3(0.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), 400.0);
    vfx_integrate(ctx, p);
    fade(ctx, p, 1.0, 0.15, 0.4);
}
