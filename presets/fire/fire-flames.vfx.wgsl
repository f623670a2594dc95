// Tongues of flame: drawn inwards as they rise, and swayed by eddies. They light the stage.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::curve::{curve_through, fade_in_out, life_fraction}
#import emberscope::forces::{apply_wind}
#import emberscope::noise::{curl_noise}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, sample_disc}

const RADIUS = 0.36; // 0..2
const RISE = 2.1; // 0..5
const TURBULENCE = 0.55; // 0..3

struct VfxCustom {
    size: vec2<f32>,
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    let spot = sample_disc(random_vec2(ctx, 0u));
    (*p).position = spot * RADIUS + vec3(0.0, 0.12, 0.0);
    (*p).velocity = vec3(0.0, 0.3, 0.0) - spot * 0.5;
    // The middle of the fire burns highest.
    (*p).lifetime = random_range(ctx, 2u, 0.85, 1.3) * (1.0 - 0.5 * length(spot));
    // Half of them are mirrored, so that the one texture does not repeat.
    let mirror = select(1.0, -1.0, ctx.particleId % 2u == 0u);
    (*custom).size = vec2(0.32 * mirror, 0.46) * random_range(ctx, 3u, 0.7, 1.2);
    (*p).sprite_rotation = random_range(ctx, 4u, -0.2, 0.2);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    let life = life_fraction(p);
    let eddies = curl_noise((*p).position * 2.0 - vec3(0.0, f32(ctx.tick) * ctx.delta * 3.0, 0.0));
    apply_wind(ctx, p, vec3(0.0, RISE, 0.0) + eddies * TURBULENCE, 2.2);
    vfx_integrate(ctx, p);
    (*p).sprite_size = (*custom).size * curve_through(life, 0.6, 1.0, 0.65, 0.3);
    (*p).sub_image = life * 15.0;
    // The hook colours the flame; this is the colour of the light that it casts.
    (*p).color = vec4(3.0, 1.15, 0.3, 0.7 * fade_in_out(life, 0.15, 0.45));
}
