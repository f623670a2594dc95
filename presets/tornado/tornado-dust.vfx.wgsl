// The cloud of dust that the foot kicks up.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{orbit}
#import emberscope::blocks::look::{fade, frame_over_life, size_over_life, spin}
#import emberscope::blocks::shapes::{offset_position, spawn_in_circle}
#import emberscope::blocks::start::{launch_in_cone, set_color, set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, key, smooth_key}
#import emberscope::sample::{particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 800u, 0.65, 0.4);
    launch_in_cone(ctx, p, 810u, vec3(0.0, 1.0, 0.0), 80.0, random_range(ctx, 820u, 0.2, 0.9));
    offset_position(ctx, p, vec3(0.0, 0.15, 0.0));
    set_lifetime(ctx, p, random_range(ctx, 830u, 1.0, 1.7));
    set_rotation(ctx, p, random_range(ctx, 840u, -180.0, 180.0));
    set_color(ctx, p, vec4(0.45, 0.37, 0.29, 1.0), random_range(ctx, 850u, 0.7, 1.1));
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    orbit(ctx, p, vec3(0.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), curve2(life_fraction(p), key(0.0, 380.0), key(1.0, 130.0)));
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, particle_range(ctx, 860u, 0.4, 0.7), curve2(
        life_fraction(p),
        smooth_key(0.0, 0.4, 1.2),
        smooth_key(1.0, 1.0, 0.0),
    ));
    spin(ctx, p, 70.0);
    fade(ctx, p, 0.6, 0.15, 0.7);
    frame_over_life(ctx, p, curve2(life_fraction(p), key(0.0, 13.0), key(1.0, 24.0)));
}
