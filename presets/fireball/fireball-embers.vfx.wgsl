// Embers that are shed in flight.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{drag, turbulence}
#import emberscope::blocks::look::{color_over_life}
#import emberscope::blocks::shapes::{spawn_in_sphere}
#import emberscope::blocks::start::{launch_all_around, set_lifetime, set_size}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, gradient3}
#import emberscope::player::{inherit_velocity, place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_sphere(ctx, p, 800u, 0.18, 1.0);
    launch_all_around(ctx, p, 810u, random_range(ctx, 820u, 0.3, 1.4));
    inherit_velocity(ctx, p, 0.35);
    set_lifetime(ctx, p, random_range(ctx, 830u, 0.4, 1.0));
    set_size(ctx, p, random_range(ctx, 840u, 0.006, 0.014));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    drag(ctx, p, 2.5);
    turbulence(ctx, p, 4.0, 0.5, 0.5);
    vfx_integrate(ctx, p);
    color_over_life(ctx, p, gradient3(
        life_fraction(p),
        color_key(0.0, vec4(1.0, 0.45, 0.1, 1.0)),
        color_key(0.6, vec4(0.6, 0.1, 0.01, 1.0)),
        color_key(1.0, vec4(0.3, 0.02, 0.0, 0.0)),
    ), 8.0);
}
