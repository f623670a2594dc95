// Powder smoke: blown out of the barrel, stopped by the air, and left to drift up.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::curve::{ease_out, fade_in_out, life_fraction}
#import emberscope::forces::{apply_wind}
#import emberscope::noise::{curl_noise}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, sample_cone}

const DRAG = 7.0; // 0..12
const OPACITY = 0.2; // 0..1

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).velocity = sample_cone(vec3(1.0, 0.0, 0.0), 0.22, random_vec2(ctx, 30u)) * random_range(ctx, 32u, 0.4, 7.0);
    (*p).lifetime = random_range(ctx, 33u, 0.6, 1.2);
    (*p).sprite_rotation = random_range(ctx, 34u, -3.1, 3.1);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    apply_wind(ctx, p, vec3(0.1, 0.3, 0.0) + curl_noise((*p).position * 3.0) * 0.25, DRAG);
    vfx_integrate(ctx, p);
    (*p).sprite_size = vec2(mix(0.06, 0.3, ease_out(life)));
    (*p).sub_image = mix(5.0, 15.0, life);
    (*p).color = vec4(0.9, 0.9, 0.92, OPACITY * fade_in_out(life, 0.06, 0.85));
}
