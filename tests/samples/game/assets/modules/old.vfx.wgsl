#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).size_rotation = vec4<f32>(0.1, 0.1, 0.0, 0.0);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {}
