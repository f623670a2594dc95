// Burning flakes. Their Custom fields feed the material's hook, and sort the hottest to the top.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate, vfx_random_spawn}
#import emberscope::curve::{fade_in_out, life_fraction}
#import emberscope::forces::{apply_wind}
#import emberscope::noise::{curl_noise}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, sample_cone, sample_disc}

const LIFT = 0.65; // 0..3 How fast the warm air rises.
const COOLING = 0.55; // 0..1

// forgeax-vfx-default wind = vec3<f32>(0.35, 0, 0)
// forgeax-vfx-default turbulence = 0.8
struct VfxParameters {
    wind: vec3<f32>,
    turbulence: f32,
}

struct VfxCustom {
    heat: f32,
    burnt: f32,
    size: f32,
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    (*p).position = sample_disc(random_vec2(ctx, 0u)) * 0.45 + vec3(0.0, 0.15, 0.0);
    (*p).velocity = sample_cone(vec3(0.0, 1.0, 0.0), 0.5, random_vec2(ctx, 2u)) * random_range(ctx, 4u, 0.5, 1.8);
    (*p).lifetime = random_range(ctx, 5u, 2.0, 4.0);
    (*custom).size = mix(0.014, 0.06, pow(vfx_random_spawn(ctx, 6u), 3.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    let life = life_fraction(p);
    let eddies = curl_noise((*p).position * 1.2 - vec3(0.0, f32(ctx.tick) * ctx.delta * 0.5, 0.0));
    let air = vec3(0.0, LIFT, 0.0) + forgeax_vfx_parameters.wind * life + eddies * forgeax_vfx_parameters.turbulence;
    apply_wind(ctx, p, air, 1.6);
    vfx_integrate(ctx, p);
    // A flake that flips over looks narrow for a moment.
    let flip = (*p).age * mix(3.0, 8.0, (*p).material_random);
    (*p).sprite_size = (*custom).size * vec2(1.0, 0.3 + 0.7 * abs(cos(flip)));
    (*p).sprite_rotation = flip * 0.4 + (*p).material_random * 20.0;
    (*p).color = vec4(0.08, 0.075, 0.07, fade_in_out(life, 0.03, 0.2));
    (*custom).heat = (1.0 - COOLING * life) * (0.88 + 0.12 * sin(flip * 2.3));
    (*custom).burnt = life;
}
