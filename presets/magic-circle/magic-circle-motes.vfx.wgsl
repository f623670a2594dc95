// Sparks that drift up while the spell gathers, and rush up as it is cast.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{drag, gravity, turbulence}
#import emberscope::blocks::look::{fade}
#import emberscope::blocks::shapes::{spawn_in_circle}
#import emberscope::blocks::start::{add_velocity, set_color, set_lifetime, set_size}
#import emberscope::keys::{curve2, key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 1200u, 1.35, 1.0);
    add_velocity(ctx, p, vec3(0.0, curve2(ctx.time, key(1.85, 0.2), key(1.9, 3.5)), 0.0));
    set_lifetime(ctx, p, random_range(ctx, 1210u, 0.8, 1.7));
    set_size(ctx, p, random_range(ctx, 1220u, 0.006, 0.014));
    set_color(ctx, p, vec4(0.45, 1.0, 0.45, 1.0), 6.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    gravity(ctx, p, particle_range(ctx, 1230u, -2.0, -0.5));
    drag(ctx, p, particle_range(ctx, 1240u, 1.0, 3.0));
    turbulence(ctx, p, 1.0, 0.7, 0.5);
    vfx_integrate(ctx, p);
    fade(ctx, p, 1.0, 0.1, 0.6);
}
