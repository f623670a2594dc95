// Thin smoke that spills out along the floor.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{drag, gravity, wind}
#import emberscope::blocks::look::{fade, frame_over_life, set_aspect, size_over_life}
#import emberscope::blocks::shapes::{offset_position, spawn_in_circle}
#import emberscope::blocks::start::{launch_outward, set_color, set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

// forgeax-vfx-default wind = vec3<f32>(0.8, 0, 0)
struct VfxParameters {
    wind: vec3<f32>,
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 100u, 0.12, 0.0);
    launch_outward(ctx, p, random_range(ctx, 110u, 0.3, 0.7));
    set_lifetime(ctx, p, random_range(ctx, 120u, 2.2, 3.6));
    set_rotation(ctx, p, random_range(ctx, 130u, -29.0, 29.0));
    set_color(ctx, p, vec4(0.7, 0.7, 0.72, 1.0), 1.0);
    offset_position(ctx, p, vec3(0.0, 0.14, 0.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    gravity(ctx, p, -0.03);
    drag(ctx, p, 0.57);
    wind(ctx, p, forgeax_vfx_parameters.wind, 0.13);
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, 0.4, curve2(life_fraction(p), key(0.0, 0.32), key(1.0, 1.0)));
    set_aspect(ctx, p, 1.6);
    fade(ctx, p, 0.16, 0.15, 0.7);
    frame_over_life(ctx, p, curve2(life_fraction(p), key(0.0, 6.0), key(1.0, 15.0)));
}
