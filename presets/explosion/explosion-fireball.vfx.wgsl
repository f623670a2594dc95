// The fireball: puffs that burst outwards, cool into dark smoke, and rise.
// The fire is in the first half of the sheet, so the curve of the frames says how long it burns.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{drag, gravity, turbulence}
#import emberscope::blocks::look::{color_over_life, fade, frame_over_life, size_over_life, spin}
#import emberscope::blocks::shapes::{offset_position, spawn_in_hemisphere}
#import emberscope::blocks::start::{add_velocity, launch_outward, set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, curve2, curve3, gradient3, key, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{particle_random, particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_hemisphere(ctx, p, 800u, 0.3, 1.0);
    launch_outward(ctx, p, random_range(ctx, 810u, 2.0, 8.0));
    add_velocity(ctx, p, vec3(0.0, random_range(ctx, 820u, 0.0, 6.0), 0.0));
    offset_position(ctx, p, vec3(0.0, 0.4, 0.0));
    set_lifetime(ctx, p, random_range(ctx, 830u, 2.0, 3.6));
    set_rotation(ctx, p, random_range(ctx, 840u, -180.0, 180.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    gravity(ctx, p, curve2(particle_random(ctx, 850u), key(0.0, -1.5), key(1.0, -6.0)));
    drag(ctx, p, 5.5);
    turbulence(ctx, p, 1.2, 1.4, 0.5);
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, particle_range(ctx, 860u, 0.65, 1.35), curve3(
        life_fraction(p),
        smooth_key(0.0, 0.25, 12.0),
        smooth_key(0.09, 0.75, 1.0),
        smooth_key(1.0, 1.25, 0.3),
    ));
    spin(ctx, p, particle_range(ctx, 870u, -25.0, 25.0));
    color_over_life(ctx, p, gradient3(
        life_fraction(p),
        color_key(0.0, vec4(0.05, 0.04, 0.035, 1.0)),
        color_key(0.35, vec4(0.07, 0.066, 0.062, 1.0)),
        color_key(1.0, vec4(0.18, 0.175, 0.17, 1.0)),
    ), 1.0);
    fade(ctx, p, 1.0, 0.0, 0.5);
    frame_over_life(ctx, p, curve3(
        life_fraction(p),
        smooth_key(0.0, 0.0, 42.0),
        smooth_key(0.27, 10.0, 30.0),
        smooth_key(1.0, 24.0, 13.0),
    ));
}
