// Sparks that the blade flings off.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{drag, gravity}
#import emberscope::blocks::look::{color_over_life}
#import emberscope::blocks::shapes::{spawn_on_line}
#import emberscope::blocks::start::{launch_all_around, set_lifetime, set_size}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, gradient3}
#import emberscope::player::{inherit_velocity, place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_on_line(ctx, p, 200u, vec3(0.0, 0.5, 0.0), vec3(0.0, 1.05, 0.0));
    launch_all_around(ctx, p, 210u, random_range(ctx, 220u, 0.2, 1.0));
    inherit_velocity(ctx, p, random_range(ctx, 230u, 0.05, 0.3));
    set_lifetime(ctx, p, random_range(ctx, 240u, 0.25, 0.65));
    set_size(ctx, p, random_range(ctx, 250u, 0.004, 0.011));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    gravity(ctx, p, 2.0);
    drag(ctx, p, 5.0);
    vfx_integrate(ctx, p);
    color_over_life(ctx, p, gradient3(
        life_fraction(p),
        color_key(0.0, vec4(0.6, 0.85, 1.0, 1.0)),
        color_key(0.4, vec4(0.1, 0.4, 1.0, 1.0)),
        color_key(1.0, vec4(0.02, 0.1, 0.8, 0.0)),
    ), 8.0);
}
