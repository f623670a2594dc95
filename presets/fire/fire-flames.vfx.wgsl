// Tongues of flame: drawn inwards as they rise, and swayed by eddies. They light the stage.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{turbulence, wind}
#import emberscope::blocks::look::{color_over_life, fade, frame_over_life, mirror_randomly, set_aspect, size_over_life}
#import emberscope::blocks::shapes::{offset_position, spawn_in_circle}
#import emberscope::blocks::start::{add_velocity, launch_outward, set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, curve2, curve3, gradient3, key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 600u, 0.33, 1.0);
    launch_outward(ctx, p, -0.36);
    add_velocity(ctx, p, vec3(0.0, 0.25, 0.0));
    offset_position(ctx, p, vec3(0.0, 0.14, 0.0));
    set_lifetime(ctx, p, random_range(ctx, 610u, 0.55, 1.1));
    set_rotation(ctx, p, random_range(ctx, 620u, -12.0, 12.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    wind(ctx, p, vec3(0.0, 2.1, 0.0), 2.2);
    turbulence(ctx, p, 1.3, 0.5, 1.5);
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, particle_range(ctx, 630u, 0.32, 0.55), curve3(
        life_fraction(p),
        key(0.0, 0.55),
        key(0.3, 1.0),
        key(1.0, 0.65),
    ));
    set_aspect(ctx, p, 0.68);
    mirror_randomly(ctx, p, 640u);
    color_over_life(ctx, p, gradient3(
        life_fraction(p),
        color_key(0.0, vec4(1.0, 0.55, 0.3, 1.0)),
        color_key(0.4, vec4(1.0, 0.42, 0.18, 1.0)),
        color_key(1.0, vec4(0.55, 0.12, 0.04, 1.0)),
    ), 1.0);
    fade(ctx, p, 0.75, 0.15, 0.45);
    frame_over_life(ctx, p, curve2(life_fraction(p), key(0.0, 0.0), key(1.0, 15.0)));
}
