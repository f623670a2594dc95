// Forks: chains of beams that leave the bolt and thin out.
// A beam runs from its position to position + velocity * lifetime.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_random_words}
#import emberscope::blocks::start::{set_lifetime}
#import emberscope::noise::{vector_noise}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{sample_circle}
#import lightning::path::{bolt_point, flash_color}

const LINKS = 20u; // 2..40 The beams in one fork.

struct VfxCustom {
    width: f32,
}

fn fork_point(ctx: VfxSpawnContext, link: u32, longest: f32) -> vec3<f32> {
    let fork = ctx.particleId / LINKS;
    let start = vfx_random_words(ctx.seed, fork, ctx.tick, 1u) * 0.7;
    let way = sample_circle(vfx_random_words(ctx.seed, fork, ctx.tick, 2u)) * 0.7 - vec3(0.0, 0.85, 0.0);
    let reach = f32(link) / f32(LINKS) * mix(longest, 0.8, start);
    let place = vec3(f32(link), f32(fork % 1000u) * 7.0, 0.0);
    let jitter = vector_noise(place) * 0.045 + vector_noise(place * 0.25) * 0.16;
    return bolt_point(ctx.seed, ctx.tick, start) + way * reach + jitter * min(f32(link) * 0.4, 1.0);
}

// Makes each particle one link of a fork. It belongs below Lifetime.
// @block "Forks" in Placement
// @input reach 0..4 m = 1.9
// @input width 0..0.08 m = 0.016
fn spawn_on_forks(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>, reach: f32, width: f32) {
    let link = ctx.particleId % LINKS;
    (*p).position = fork_point(ctx, link, reach);
    (*p).velocity = (fork_point(ctx, link + 1u, reach) - (*p).position) / (*p).lifetime;
    (*custom).width = mix(width, 0.002, f32(link) / f32(LINKS));
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    set_lifetime(ctx, p, 0.55);
    spawn_on_forks(ctx, p, custom, 1.9, 0.016);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    flash_color(ctx, p, vec3(0.325, 0.4, 1.0), 8.0, 3.0);
}
