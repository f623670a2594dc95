// Chunks that are thrown clear. They glow at first, and draw a line of smoke.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::collisions::{bounce_on_floor}
#import emberscope::blocks::forces::{drag, gravity}
#import emberscope::blocks::look::{color_over_life, mesh_size_over_life, tumble}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{launch_in_cone, orient_randomly, set_lifetime}
#import emberscope::curve::{life_fraction, speed_fraction}
#import emberscope::keys::{color_key, curve2, gradient3, key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    launch_in_cone(ctx, p, 600u, vec3(0.0, 1.0, 0.0), 65.0, random_range(ctx, 610u, 6.0, 11.0));
    offset_position(ctx, p, vec3(0.0, 0.4, 0.0));
    set_lifetime(ctx, p, random_range(ctx, 620u, 1.4, 2.2));
    orient_randomly(ctx, p, 630u);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    gravity(ctx, p, 9.8);
    drag(ctx, p, 1.0);
    vfx_integrate(ctx, p);
    bounce_on_floor(ctx, p, 0.04, 0.3, 0.6);
    mesh_size_over_life(ctx, p, particle_range(ctx, 640u, 0.04, 0.09), curve2(
        life_fraction(p),
        key(0.8, 1.0),
        key(1.0, 0.0),
    ), vec3(1.0, 1.0, 1.0));
    tumble(ctx, p, 650u, curve2(speed_fraction(p, 0.0, 3.0), key(0.0, 0.0), key(1.0, 700.0)));
    color_over_life(ctx, p, gradient3(
        life_fraction(p),
        color_key(0.0, vec4(1.0, 0.3, 0.04, 1.0)),
        color_key(0.12, vec4(0.4, 0.09, 0.015, 1.0)),
        color_key(0.24, vec4(0.02, 0.018, 0.016, 1.0)),
    ), 4.0);
}
