// The main bolt: one ribbon through a burst of particles, with a halo on each.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::curve::{life_fraction}
#import emberscope::player::{place_in_world}
#import lightning::path::{bolt_brightness, bolt_point}

// The burst's count in the effect file.
const POINTS = 160u;
const HALO = 0.5; // 0..1.5

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position = bolt_point(ctx.seed, ctx.tick, f32(ctx.particleId % POINTS) / f32(POINTS - 1u));
    (*p).sprite_size = vec2(HALO);
    (*p).lifetime = 0.7;
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    (*p).color = vec4(vec3(4.5, 5.5, 10.0) * bolt_brightness(life_fraction(p)), 1.0);
}
