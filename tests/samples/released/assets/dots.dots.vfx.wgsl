// Written by `emberscope export`.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import forgeax_vfx::data::force_fields

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).velocity = launch(ctx.particleId);
    (*p).lifetime = 1.0;
    (*p).sprite_size = vec2(0.3);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    vfx_apply_force_fields(ctx, p);
    vfx_integrate(ctx, p);
}

fn launch(id: u32) -> vec3<f32> { return vec3(f32(id % 5u) * 0.5 - 1.0, 2.0, 0.0); }
