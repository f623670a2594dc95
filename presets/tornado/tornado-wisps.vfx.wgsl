// Thin dust that spirals up the funnel and softens its outline.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{orbit, vortex}
#import emberscope::blocks::look::{fade, frame_over_life, set_aspect, size_over_life}
#import emberscope::blocks::shapes::{spawn_in_circle}
#import emberscope::blocks::start::{add_velocity, launch_outward, set_color, set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, key}
#import emberscope::sample::{particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 1000u, 0.2, 0.0);
    launch_outward(ctx, p, random_range(ctx, 1010u, 0.08, 0.2));
    add_velocity(ctx, p, vec3(0.0, random_range(ctx, 1020u, 1.8, 2.2), 0.0));
    set_lifetime(ctx, p, random_range(ctx, 1030u, 1.9, 2.3));
    set_rotation(ctx, p, random_range(ctx, 1040u, -25.0, 5.0));
    set_color(ctx, p, vec4(0.3, 0.29, 0.28, 1.0), random_range(ctx, 1050u, 0.6, 1.2));
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    orbit(ctx, p, vec3(0.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), curve2(life_fraction(p), key(0.0, 520.0), key(1.0, 220.0)));
    // A pull below 0 widens their circles with the funnel.
    vortex(ctx, p, vec3(0.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), 0.0, curve2(
        life_fraction(p),
        key(0.4, 0.0),
        key(1.0, -2.4),
    ));
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, particle_range(ctx, 1060u, 0.35, 0.5), curve2(
        life_fraction(p),
        key(0.0, 0.3),
        key(1.0, 1.25),
    ));
    set_aspect(ctx, p, 1.7);
    fade(ctx, p, 0.3, 0.3, 0.25);
    frame_over_life(ctx, p, curve2(life_fraction(p), key(0.0, 20.0), key(1.0, 24.0)));
}
