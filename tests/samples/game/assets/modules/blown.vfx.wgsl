#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import forgeax_vfx::data::force_fields

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position.x = 1.0;
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    (*p).velocity = vfx_force_field_acceleration((*p).position);
}
