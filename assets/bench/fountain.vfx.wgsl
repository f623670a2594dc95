// The particle of the fountain workloads. The benchmark puts GRAVITY and SIZE after this text.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::player::place_in_world
#import emberscope::sample::{random_range, random_vec2, random_vec3, sample_ball, sample_sphere}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position = sample_ball(random_vec3(ctx, 0u)) * 0.25;
    (*p).velocity = sample_sphere(random_vec2(ctx, 3u)) * random_range(ctx, 5u, 2.0, 6.0) + vec3(0.0, 6.0, 0.0);
    (*p).lifetime = random_range(ctx, 6u, 1.5, 2.5);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    (*p).velocity = ((*p).velocity + GRAVITY * ctx.delta) * max(0.0, 1.0 - 0.5 * ctx.delta);
    vfx_integrate(ctx, p);
    let life = ((*p).age + ctx.delta) / (*p).lifetime;
    (*p).color = mix(vec4(4.0, 2.0, 0.5, 1.0), vec4(1.0, 0.1, 0.0, 0.0), life);
    (*p).sprite_size = vec2(mix(0.015, 0.005, life) * SIZE);
}
