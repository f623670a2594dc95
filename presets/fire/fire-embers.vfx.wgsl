// Embers that ride the hot air, wander and wink out.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::curve::{ease_in, heat_color, life_fraction}
#import emberscope::forces::{apply_wind}
#import emberscope::noise::{curl_noise}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, sample_cone, sample_disc}

const LIFT = 1.3; // 0..5

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position = sample_disc(random_vec2(ctx, 20u)) * 0.3 + vec3(0.0, 0.2, 0.0);
    (*p).velocity = sample_cone(vec3(0.0, 1.0, 0.0), 0.5, random_vec2(ctx, 22u)) * random_range(ctx, 24u, 1.0, 2.6);
    (*p).lifetime = random_range(ctx, 25u, 0.7, 1.8);
    (*p).sprite_size = vec2(random_range(ctx, 26u, 0.003, 0.007));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    apply_wind(ctx, p, vec3(0.0, LIFT, 0.0) + curl_noise((*p).position * 2.2 + (*p).material_random * 3.0) * 1.1, 2.5);
    vfx_integrate(ctx, p);
    let wink = 0.7 + 0.3 * sin((*p).age * 25.0 + (*p).material_random * 40.0);
    (*p).color = vec4(heat_color(0.9 - 0.45 * life) * 2.5, wink * (1.0 - ease_in(life)));
}
