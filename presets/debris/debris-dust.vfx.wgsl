// The column of dust that is thrown up with the rocks.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::curve::{ease_out, fade_in_out, life_fraction}
#import emberscope::forces::{apply_wind}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, sample_cone, sample_disc}

const OPACITY = 0.3; // 0..1

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position = sample_disc(random_vec2(ctx, 40u)) * 0.3 + vec3(0.0, 0.15, 0.0);
    (*p).velocity = sample_cone(vec3(0.0, 1.0, 0.0), 0.75, random_vec2(ctx, 42u)) * random_range(ctx, 44u, 0.5, 6.5);
    (*p).lifetime = random_range(ctx, 45u, 1.4, 2.8);
    (*p).sprite_rotation = random_range(ctx, 46u, -0.8, 0.8);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    apply_wind(ctx, p, vec3(0.15, -0.05, 0.0), 4.2);
    vfx_integrate(ctx, p);
    (*p).sprite_size = vec2(mix(0.22, 0.75, ease_out(life)));
    (*p).sub_image = mix(2.0, 15.0, life);
    (*p).color = vec4(0.72, 0.6, 0.48, OPACITY * fade_in_out(life, 0.02, 0.95));
}
