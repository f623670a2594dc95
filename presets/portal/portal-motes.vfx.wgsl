// Sparks that are caught, whirled around and swallowed.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{attract, drag, vortex}
#import emberscope::blocks::look::{color_over_life, fade}
#import emberscope::blocks::shapes::{aim_along, offset_position, spawn_in_circle}
#import emberscope::blocks::start::{launch_all_around, set_lifetime, set_size}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, gradient2}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 1200u, 1.9, 0.35);
    launch_all_around(ctx, p, 1210u, random_range(ctx, 1220u, 0.2, 0.9));
    aim_along(ctx, p, vec3(0.0, 0.0, 1.0));
    offset_position(ctx, p, vec3(0.0, 1.35, 0.0));
    set_lifetime(ctx, p, random_range(ctx, 1230u, 0.9, 1.5));
    set_size(ctx, p, random_range(ctx, 1240u, 0.005, 0.013));
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    vortex(ctx, p, vec3(0.0, 1.35, 0.0), vec3(0.0, 0.0, 1.0), 4.0, 2.0);
    attract(ctx, p, vec3(0.0, 1.35, 0.0), 4.0);
    drag(ctx, p, 2.2);
    vfx_integrate(ctx, p);
    color_over_life(ctx, p, gradient2(
        life_fraction(p),
        color_key(0.0, vec4(0.8, 0.2, 1.0, 1.0)),
        color_key(1.0, vec4(0.15, 0.6, 1.0, 1.0)),
    ), 4.0);
    fade(ctx, p, 1.0, 0.25, 0.3);
}
