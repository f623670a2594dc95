// A plume that rises fast and dark, then slows, curls, pales and leans with the wind.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::curve::{ease_out, fade_in_out, life_fraction}
#import emberscope::forces::{apply_wind}
#import emberscope::noise::{curl_noise}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, sample_cone, sample_disc}

const RISE = 1.25; // 0..5
const TURBULENCE = 0.42; // 0..3
const OPACITY = 0.62; // 0..1

// forgeax-vfx-default wind = vec3<f32>(0.5, 0, 0)
struct VfxParameters {
    wind: vec3<f32>,
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position = sample_disc(random_vec2(ctx, 0u)) * 0.12 + vec3(0.0, 0.08, 0.0);
    (*p).velocity = sample_cone(vec3(0.0, 1.0, 0.0), 0.3, random_vec2(ctx, 2u)) * random_range(ctx, 4u, 1.2, 2.0);
    (*p).lifetime = random_range(ctx, 5u, 3.2, 5.0);
    (*p).sprite_rotation = random_range(ctx, 6u, -0.7, 0.7);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    // The noise scrolls upwards, so that eddies travel with the smoke.
    let eddies = curl_noise((*p).position * 1.1 - vec3(0.0, f32(ctx.tick) * ctx.delta * 0.6, 0.0));
    let air = vec3(0.0, RISE * (1.0 - 0.55 * life), 0.0) + forgeax_vfx_parameters.wind * life * 1.6 + eddies * TURBULENCE;
    apply_wind(ctx, p, air, 1.8);
    vfx_integrate(ctx, p);
    (*p).sprite_size = vec2(mix(0.16, 1.05, pow(life + 1e-4, 0.75)) * mix(0.75, 1.2, (*p).material_random));
    (*p).sprite_rotation += ((*p).material_random - 0.5) * 0.6 * ctx.delta;
    (*p).sub_image = life * 15.0;
    let shade = mix(0.42, 0.95, ease_out(life)) * mix(0.8, 1.1, fract((*p).material_random * 7.0));
    (*p).color = vec4(vec3(shade), OPACITY * fade_in_out(life, 0.03, 0.8));
}
