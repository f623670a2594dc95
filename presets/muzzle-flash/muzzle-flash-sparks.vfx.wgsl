// Grains of powder that are still burning when they leave the barrel.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{drag, gravity}
#import emberscope::blocks::look::{color_over_life}
#import emberscope::blocks::start::{launch_in_cone, set_lifetime, set_size}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, gradient3}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    launch_in_cone(ctx, p, 200u, vec3(1.0, 0.0, 0.0), 15.0, random_range(ctx, 210u, 4.0, 14.0));
    set_lifetime(ctx, p, random_range(ctx, 220u, 0.1, 0.32));
    set_size(ctx, p, 0.0035);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    gravity(ctx, p, 4.0);
    drag(ctx, p, 6.0);
    vfx_integrate(ctx, p);
    color_over_life(ctx, p, gradient3(
        life_fraction(p),
        color_key(0.0, vec4(1.0, 0.5, 0.15, 1.0)),
        color_key(0.45, vec4(0.53, 0.166, 0.023, 1.0)),
        color_key(1.0, vec4(0.16, 0.02, 0.001, 1.0)),
    ), 12.0);
}
