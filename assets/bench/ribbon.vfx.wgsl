// The particle of the ribbon workload: it stays where the circle's point was on its tick.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    let angle = 2.0 * f32(ctx.tick) * ctx.delta;
    (*p).position = vec3(6.0 * cos(angle), 4.0 + 6.0 * sin(angle), 0.0);
    (*p).lifetime = 2.0;
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    (*p).color = mix(vec4(4.0, 2.0, 0.5, 1.0), vec4(1.0, 0.1, 0.0, 0.0), ((*p).age + ctx.delta) / (*p).lifetime);
}
