// What is left of a shot, which glances off the shield.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::collisions::{bounce_on_floor}
#import emberscope::blocks::events::{aim_along_parent}
#import emberscope::blocks::forces::{drag, gravity}
#import emberscope::blocks::look::{color_over_life}
#import emberscope::blocks::start::{launch_in_cone, set_lifetime, set_size}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, gradient2}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    launch_in_cone(ctx, p, 1000u, vec3(0.0, 1.0, 0.0), 80.0, random_range(ctx, 1010u, 1.5, 4.5));
    aim_along_parent(ctx, p);
    set_lifetime(ctx, p, random_range(ctx, 1020u, 0.3, 0.7));
    set_size(ctx, p, random_range(ctx, 1030u, 0.006, 0.013));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    gravity(ctx, p, 6.0);
    drag(ctx, p, 2.0);
    vfx_integrate(ctx, p);
    bounce_on_floor(ctx, p, 0.01, 0.4, 0.3);
    color_over_life(ctx, p, gradient2(
        life_fraction(p),
        color_key(0.0, vec4(1.0, 0.55, 0.2, 1.0)),
        color_key(1.0, vec4(0.8, 0.08, 0.01, 0.0)),
    ), 8.0);
}
