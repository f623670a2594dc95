// The burst of fire where the ball lands.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{wind}
#import emberscope::blocks::look::{fade, frame_over_life, size_over_life, spin}
#import emberscope::blocks::shapes::{offset_position, spawn_in_hemisphere}
#import emberscope::blocks::start::{launch_outward, set_color, set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve3, key, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_hemisphere(ctx, p, 1000u, 0.15, 1.0);
    launch_outward(ctx, p, random_range(ctx, 1010u, 1.5, 5.0));
    offset_position(ctx, p, vec3(0.0, 0.2, 0.0));
    set_lifetime(ctx, p, random_range(ctx, 1020u, 0.9, 1.45));
    set_rotation(ctx, p, random_range(ctx, 1030u, -180.0, 180.0));
    set_color(ctx, p, vec4(0.06, 0.055, 0.052, 1.0), 1.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    wind(ctx, p, vec3(0.0, 0.8, 0.0), 6.0);
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, particle_range(ctx, 1040u, 0.45, 0.7), curve3(
        life_fraction(p),
        smooth_key(0.0, 0.35, 8.0),
        smooth_key(0.12, 0.8, 1.0),
        smooth_key(1.0, 1.2, 0.3),
    ));
    spin(ctx, p, particle_range(ctx, 1050u, -40.0, 40.0));
    fade(ctx, p, 1.0, 0.0, 0.65);
    frame_over_life(ctx, p, curve3(life_fraction(p), key(0.0, 0.0), key(0.4, 11.0), key(1.0, 24.0)));
}
