// Soot, which appears where the flames end.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::curve::{fade_in_out, life_fraction}
#import emberscope::forces::{apply_wind}
#import emberscope::noise::{curl_noise}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, sample_disc}

const OPACITY = 0.3; // 0..1

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position = sample_disc(random_vec2(ctx, 30u)) * 0.15 + vec3(0.0, 0.8, 0.0);
    (*p).velocity.y = 1.0;
    (*p).lifetime = random_range(ctx, 32u, 1.4, 2.2);
    (*p).sprite_rotation = random_range(ctx, 33u, -3.1, 3.1);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    apply_wind(ctx, p, vec3(0.15, 0.8, 0.0) + curl_noise((*p).position * 1.3) * 0.3, 2.0);
    vfx_integrate(ctx, p);
    (*p).sprite_size = vec2(mix(0.25, 0.65, life));
    (*p).sub_image = mix(5.0, 15.0, life);
    (*p).color = vec4(0.12, 0.115, 0.11, OPACITY * fade_in_out(life, 0.25, 0.7));
}
