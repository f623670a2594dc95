// Streaks of wind that climb around the funnel.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{orbit}
#import emberscope::blocks::look::{fade}
#import emberscope::blocks::shapes::{offset_position, spawn_in_circle}
#import emberscope::blocks::start::{add_velocity, launch_outward, set_color, set_lifetime}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 1200u, random_range(ctx, 1210u, 0.7, 1.0), 0.0);
    launch_outward(ctx, p, 0.35);
    add_velocity(ctx, p, vec3(0.0, 1.4, 0.0));
    offset_position(ctx, p, vec3(0.0, random_range(ctx, 1220u, 0.1, 2.6), 0.0));
    set_lifetime(ctx, p, random_range(ctx, 1230u, 1.2, 1.7));
    set_color(ctx, p, vec4(0.8, 0.75, 0.68, 1.0), 1.0);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    orbit(ctx, p, vec3(0.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), 480.0);
    vfx_integrate(ctx, p);
    fade(ctx, p, 1.0, 0.3, 0.4);
}
