// The fireball: puffs that burst outwards, cool into black smoke, and rise.
// `heat` goes to the material's hook, which draws the fire.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate, vfx_random_words}
#import emberscope::curve::{ease_out, fade_in_out, life_fraction}
#import emberscope::forces::{apply_wind}
#import emberscope::noise::{curl_noise}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec3, sample_ball, sample_cone}

const SPEED = 10.0; // 0..20
const LOBES = 11u; // 1..24
const BUOYANCY = 1.15; // 0..4
const BURN_SECONDS = 0.85; // 0.1..2

struct VfxCustom {
    heat: f32,
    size: f32,
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    // Puffs leave in a few lobes, each with its own direction and reach, which makes the ball lumpy.
    let lobe = ctx.particleId % LOBES;
    let luck = vec2(vfx_random_words(ctx.seed, lobe, 0u, 0u), vfx_random_words(ctx.seed, lobe, 0u, 1u));
    let way = sample_cone(vec3(0.0, 1.0, 0.0), 1.45, vec2((f32(lobe) + 0.5) / f32(LOBES), f32(lobe) * 0.618 + luck.x * 0.2));
    let burst = way * mix(0.6, 1.15, luck.y) * random_range(ctx, 6u, 0.25, 1.0) + sample_ball(random_vec3(ctx, 0u)) * 0.14;
    (*p).position = vec3(0.0, 0.4, 0.0) + burst * 0.25;
    (*p).velocity = burst * SPEED * vec3(0.95, 1.3, 0.95);
    (*p).lifetime = random_range(ctx, 3u, 1.7, 3.0);
    (*p).sprite_rotation = random_range(ctx, 4u, -0.9, 0.9);
    (*custom).size = random_range(ctx, 5u, 0.6, 1.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    let life = life_fraction(p);
    let air = vec3(0.0, BUOYANCY * (*custom).size, 0.0) + curl_noise((*p).position * 0.7) * 0.45;
    apply_wind(ctx, p, air, 5.5);
    vfx_integrate(ctx, p);
    (*p).sprite_size = vec2((*custom).size * (0.15 + 0.6 * ease_out((*p).age / 0.35) + 0.5 * life));
    (*p).sprite_rotation += ((*p).material_random - 0.5) * 0.7 * ctx.delta;
    (*p).sub_image = life * 15.0;
    (*p).color = vec4(0.2, 0.19, 0.185, 0.92 * fade_in_out(life, 0.005, 0.7));
    (*custom).heat = 1.5 * exp(-pow((*p).age * mix(0.8, 2.2, (*p).material_random) / BURN_SECONDS + 1e-4, 1.4));
}
