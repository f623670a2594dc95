#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate, vfx_random_spawn}

// The disc is uneven on purpose, so that the Lab has something to repair.
fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    let angle = vfx_random_spawn(ctx, 0u) * 6.2832;
    (*p).position = vec3(cos(angle), 0.0, sin(angle)) * vfx_random_spawn(ctx, 1u);
    (*p).lifetime = 0.3;
    (*p).mesh_scale = vec3(0.1);
    (*p).sprite_size = vec2(0.5);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    vfx_integrate(ctx, p);
}
