// Thin smoke that spills out along the floor.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate, vfx_random_spawn}
#import emberscope::curve::{fade_in_out, life_fraction}
#import emberscope::forces::{apply_wind}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, sample_circle}

const OPACITY = 0.16; // 0..1

// forgeax-vfx-default wind = vec3<f32>(0.5, 0, 0)
struct VfxParameters {
    wind: vec3<f32>,
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    let way = sample_circle(vfx_random_spawn(ctx, 10u));
    (*p).position = way * 0.12 + vec3(0.0, 0.14, 0.0);
    (*p).velocity = way * random_range(ctx, 11u, 0.3, 0.7);
    (*p).lifetime = random_range(ctx, 12u, 2.2, 3.6);
    (*p).sprite_rotation = random_range(ctx, 13u, -0.5, 0.5);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    apply_wind(ctx, p, forgeax_vfx_parameters.wind * 0.3 + vec3(0.0, 0.04, 0.0), 0.7);
    vfx_integrate(ctx, p);
    (*p).sprite_size = vec2(1.3, 0.8) * mix(0.16, 0.5, life);
    (*p).sub_image = mix(6.0, 15.0, life);
    (*p).color = vec4(0.7, 0.7, 0.72, OPACITY * fade_in_out(life, 0.15, 0.7));
}
