// Soot, which appears where the flames end.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{turbulence, wind}
#import emberscope::blocks::look::{fade, frame_over_life, size_over_life, spin}
#import emberscope::blocks::shapes::{offset_position, spawn_in_circle}
#import emberscope::blocks::start::{add_velocity, set_color, set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 200u, 0.15, 1.0);
    offset_position(ctx, p, vec3(0.0, 0.85, 0.0));
    add_velocity(ctx, p, vec3(0.0, 1.0, 0.0));
    set_lifetime(ctx, p, random_range(ctx, 210u, 1.5, 2.2));
    set_rotation(ctx, p, random_range(ctx, 220u, -180.0, 180.0));
    set_color(ctx, p, vec4(0.1, 0.095, 0.09, 1.0), 1.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    wind(ctx, p, vec3(0.15, 0.8, 0.0), 2.0);
    turbulence(ctx, p, 0.6, 0.8, 0.5);
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, 0.65, curve2(life_fraction(p), key(0.0, 0.4), key(1.0, 1.0)));
    spin(ctx, p, particle_range(ctx, 230u, -35.0, 35.0));
    fade(ctx, p, 0.3, 0.25, 0.7);
    frame_over_life(ctx, p, curve2(life_fraction(p), key(0.0, 17.0), key(1.0, 24.0)));
}
