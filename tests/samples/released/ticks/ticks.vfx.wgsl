#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_random_spawn, vfx_integrate}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position = vec3(vfx_random_spawn(ctx, 0u), f32(ctx.tick), 0.0);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    vfx_integrate(VfxUpdateContext(ctx.delta * 0.5, ctx.tick, ctx.seed, ctx.playCycle, ctx.particleId), p);
}
