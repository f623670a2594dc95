#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}

struct VfxCustom {
    heat: f32,
}

// One particle at the origin. As a beam, it reaches one unit to the right.
fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    (*p).lifetime = 100.0;
    (*p).velocity = vec3<f32>(0.01, 0.0, 0.0);
    (*custom).heat = 0.5;
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {}
