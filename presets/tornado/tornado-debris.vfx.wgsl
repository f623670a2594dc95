// Stones that are picked up and carried aloft in widening circles.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{orbit}
#import emberscope::blocks::look::{mesh_size_over_life, tumble}
#import emberscope::blocks::shapes::{spawn_in_circle}
#import emberscope::blocks::start::{add_velocity, launch_outward, orient_randomly, set_color, set_lifetime}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, curve4, key, smooth_key}
#import emberscope::sample::{particle_random, particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 1400u, 0.9, 0.5);
    launch_outward(ctx, p, 0.35);
    add_velocity(ctx, p, vec3(0.0, random_range(ctx, 1410u, 0.5, 1.8), 0.0));
    set_lifetime(ctx, p, random_range(ctx, 1420u, 1.8, 2.6));
    orient_randomly(ctx, p, 1430u);
    set_color(ctx, p, vec4(0.2, 0.15, 0.1, 1.0), random_range(ctx, 1440u, 0.5, 1.3));
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    orbit(ctx, p, vec3(0.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), curve2(life_fraction(p), key(0.0, 400.0), key(1.0, 170.0)));
    vfx_integrate(ctx, p);
    // Most are small, and a few are large.
    mesh_size_over_life(ctx, p, curve2(
        particle_random(ctx, 1450u),
        smooth_key(0.0, 0.02, 0.0),
        smooth_key(1.0, 0.1, 0.24),
    ), curve4(life_fraction(p), key(0.0, 0.0), key(0.08, 1.0), key(0.85, 1.0), key(1.0, 0.0)), vec3(1.0, 1.0, 1.0));
    tumble(ctx, p, 1460u, particle_range(ctx, 1470u, 200.0, 600.0));
}
