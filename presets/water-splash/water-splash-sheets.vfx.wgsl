// Sheets of water that tear into threads and drops.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{gravity}
#import emberscope::blocks::kill::{kill_below}
#import emberscope::blocks::look::{fade, frame_over_life, size_over_life}
#import emberscope::blocks::shapes::{offset_position, spawn_in_circle}
#import emberscope::blocks::start::{launch_in_cone, set_color, set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, key, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 1000u, 0.2, 1.0);
    launch_in_cone(ctx, p, 1010u, vec3(0.0, 1.0, 0.0), 18.0, random_range(ctx, 1020u, 2.0, 4.2));
    offset_position(ctx, p, vec3(0.0, 0.1, 0.0));
    set_lifetime(ctx, p, random_range(ctx, 1030u, 0.55, 0.8));
    set_rotation(ctx, p, random_range(ctx, 1040u, -180.0, 180.0));
    set_color(ctx, p, vec4(0.8, 0.9, 1.0, 1.0), 1.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    gravity(ctx, p, 9.8);
    vfx_integrate(ctx, p);
    kill_below(ctx, p, -0.1);
    size_over_life(ctx, p, particle_range(ctx, 1050u, 0.28, 0.42), curve2(
        life_fraction(p),
        smooth_key(0.0, 0.3, 1.4),
        smooth_key(1.0, 1.0, 0.0),
    ));
    fade(ctx, p, 1.0, 0.0, 0.25);
    frame_over_life(ctx, p, curve2(life_fraction(p), key(0.0, 0.0), key(1.0, 15.0)));
}
