// The skirt of dust that the blast pushes along the floor.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{wind}
#import emberscope::blocks::look::{fade, frame_over_life, size_over_life}
#import emberscope::blocks::shapes::{offset_position, spawn_in_circle}
#import emberscope::blocks::start::{launch_outward, set_color, set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, key, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 400u, 0.6, 0.0);
    launch_outward(ctx, p, random_range(ctx, 410u, 5.0, 9.5));
    offset_position(ctx, p, vec3(0.0, 0.2, 0.0));
    set_lifetime(ctx, p, random_range(ctx, 420u, 1.4, 2.6));
    set_rotation(ctx, p, random_range(ctx, 430u, -180.0, 180.0));
    set_color(ctx, p, vec4(0.46, 0.39, 0.32, 1.0), 1.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    wind(ctx, p, vec3(0.0, 0.1, 0.0), 4.0);
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, particle_range(ctx, 440u, 0.6, 0.95), curve2(
        life_fraction(p),
        smooth_key(0.0, 0.3, 2.1),
        smooth_key(1.0, 1.0, 0.0),
    ));
    fade(ctx, p, 0.5, 0.04, 0.85);
    frame_over_life(ctx, p, curve2(life_fraction(p), key(0.0, 15.0), key(1.0, 24.0)));
}
