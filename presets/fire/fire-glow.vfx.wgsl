// The glow of the air around the fire.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::curve::{fade_in_out, life_fraction}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_vec3, sample_ball}

const SIZE = 1.0; // 0..3

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position = sample_ball(random_vec3(ctx, 10u)) * 0.1 + vec3(0.0, 0.35, 0.0);
    (*p).sprite_size = vec2(SIZE);
    (*p).lifetime = 0.9;
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    (*p).color = vec4(1.0, 0.32, 0.06, 0.22 * fade_in_out(life_fraction(p), 0.4, 0.6));
}
