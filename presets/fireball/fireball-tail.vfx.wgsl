// Burning puffs that are left along the way, and cool into smoke.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{wind}
#import emberscope::blocks::look::{frame_over_life, opacity_over_life, size_over_life, spin}
#import emberscope::blocks::shapes::{spawn_in_sphere}
#import emberscope::blocks::start::{launch_all_around, set_color, set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve3, curve4, key}
#import emberscope::player::{inherit_velocity, place_in_world}
#import emberscope::sample::{particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_sphere(ctx, p, 200u, 0.07, 1.0);
    launch_all_around(ctx, p, 210u, random_range(ctx, 220u, 0.1, 0.6));
    inherit_velocity(ctx, p, 0.2);
    set_lifetime(ctx, p, random_range(ctx, 230u, 0.5, 1.0));
    set_rotation(ctx, p, random_range(ctx, 240u, -180.0, 180.0));
    set_color(ctx, p, vec4(0.09, 0.08, 0.075, 1.0), 1.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    wind(ctx, p, vec3(0.0, 0.6, 0.0), 3.5);
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, particle_range(ctx, 250u, 0.26, 0.4), curve3(
        life_fraction(p),
        key(0.0, 0.85),
        key(0.25, 0.75),
        key(1.0, 1.25),
    ));
    spin(ctx, p, particle_range(ctx, 260u, -90.0, 90.0));
    opacity_over_life(ctx, p, curve4(life_fraction(p), key(0.0, 1.0), key(0.3, 0.6), key(0.55, 0.25), key(1.0, 0.0)));
    frame_over_life(ctx, p, curve3(life_fraction(p), key(0.0, 1.0), key(0.45, 11.0), key(1.0, 24.0)));
}
