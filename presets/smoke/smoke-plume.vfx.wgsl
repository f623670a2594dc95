// A plume that rises fast and dark, then slows, curls, pales and leans with the wind.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{drag, gravity, turbulence, wind}
#import emberscope::blocks::look::{color_over_life, fade, frame_over_life, size_over_life, spin}
#import emberscope::blocks::shapes::{offset_position, spawn_in_circle}
#import emberscope::blocks::start::{launch_in_cone, set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, curve2, gradient4, key, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{particle_range, random_range}

// forgeax-vfx-default wind = vec3<f32>(0.8, 0, 0)
struct VfxParameters {
    wind: vec3<f32>,
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 0u, 0.12, 1.0);
    launch_in_cone(ctx, p, 10u, vec3(0.0, 1.0, 0.0), 17.0, random_range(ctx, 20u, 1.2, 2.0));
    set_lifetime(ctx, p, random_range(ctx, 30u, 3.2, 5.0));
    set_rotation(ctx, p, random_range(ctx, 40u, -40.0, 40.0));
    offset_position(ctx, p, vec3(0.0, 0.08, 0.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    gravity(ctx, p, curve2(life_fraction(p), key(0.0, -2.25), key(1.0, -1.0)));
    // The wind takes over from the still air as the smoke rises.
    drag(ctx, p, curve2(life_fraction(p), key(0.0, 1.8), key(1.0, 0.0)));
    wind(ctx, p, forgeax_vfx_parameters.wind, curve2(life_fraction(p), key(0.0, 0.0), key(1.0, 1.8)));
    turbulence(ctx, p, 0.76, 0.9, 0.55);
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, particle_range(ctx, 50u, 0.8, 1.25), curve2(
        life_fraction(p),
        smooth_key(0.0, 0.15, 1.5),
        smooth_key(1.0, 1.0, 0.64),
    ));
    spin(ctx, p, particle_range(ctx, 60u, -17.0, 17.0));
    color_over_life(ctx, p, gradient4(
        life_fraction(p),
        color_key(0.0, vec4(0.42, 0.42, 0.42, 1.0)),
        color_key(0.25, vec4(0.73, 0.73, 0.73, 1.0)),
        color_key(0.55, vec4(0.9, 0.9, 0.9, 1.0)),
        color_key(1.0, vec4(0.95, 0.95, 0.95, 1.0)),
    ), particle_range(ctx, 70u, 0.8, 1.1));
    fade(ctx, p, 0.62, 0.03, 0.8);
    frame_over_life(ctx, p, curve2(life_fraction(p), key(0.0, 0.0), key(1.0, 15.0)));
}
