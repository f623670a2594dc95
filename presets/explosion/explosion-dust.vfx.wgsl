// The skirt of dust that the blast pushes along the floor.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate, vfx_random_spawn}
#import emberscope::curve::{ease_out, fade_in_out, life_fraction}
#import emberscope::forces::{apply_wind}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, sample_circle}

const OPACITY = 0.34; // 0..1

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    let way = sample_circle(vfx_random_spawn(ctx, 30u));
    (*p).position = way * 0.5 + vec3(0.0, 0.2, 0.0);
    (*p).velocity = way * random_range(ctx, 31u, 4.0, 8.5);
    (*p).lifetime = random_range(ctx, 32u, 1.3, 2.4);
    (*p).sprite_rotation = random_range(ctx, 33u, -0.6, 0.6);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    apply_wind(ctx, p, vec3(0.0, 0.12, 0.0), 3.6);
    vfx_integrate(ctx, p);
    (*p).sprite_size = vec2(mix(0.25, 0.8, ease_out(life)));
    (*p).sub_image = mix(3.0, 15.0, life);
    (*p).color = vec4(0.55, 0.5, 0.45, OPACITY * fade_in_out(life, 0.05, 0.85));
}
