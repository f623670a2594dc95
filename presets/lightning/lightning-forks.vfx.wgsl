// Forks: chains of beams that leave the bolt and thin out.
// A beam runs from its position to position + velocity * lifetime.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_random_words}
#import emberscope::curve::{life_fraction}
#import emberscope::noise::{vector_noise}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{sample_circle}
#import lightning::path::{bolt_brightness, bolt_point}

const LINKS = 20u;
const LIFETIME = 0.55;
const REACH = 1.9; // 0..4
const WIDTH = 0.016; // 0..0.08

struct VfxCustom {
    width: f32,
}

fn fork_point(ctx: VfxSpawnContext, link: u32) -> vec3<f32> {
    let fork = ctx.particleId / LINKS;
    let start = vfx_random_words(ctx.seed, fork, ctx.tick, 1u) * 0.7;
    let way = sample_circle(vfx_random_words(ctx.seed, fork, ctx.tick, 2u)) * 0.7 - vec3(0.0, 0.85, 0.0);
    let reach = f32(link) / f32(LINKS) * mix(REACH, 0.8, start);
    let place = vec3(f32(link), f32(fork % 1000u) * 7.0, 0.0);
    let jitter = vector_noise(place) * 0.045 + vector_noise(place * 0.25) * 0.16;
    return bolt_point(ctx.seed, ctx.tick, start) + way * reach + jitter * min(f32(link) * 0.4, 1.0);
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    let link = ctx.particleId % LINKS;
    (*p).position = fork_point(ctx, link);
    (*p).velocity = (fork_point(ctx, link + 1u) - (*p).position) / LIFETIME;
    (*p).lifetime = LIFETIME;
    (*custom).width = mix(WIDTH, 0.002, f32(link) / f32(LINKS));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    (*p).color = vec4(vec3(2.6, 3.2, 8.0) * bolt_brightness(life_fraction(p)), 1.0);
}
