// `forgeax_vfx::default`: a blue mote that rises, slows and fades.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}

fn vfx_spawn(ctx: VfxSpawnContext, particle: ptr<function, VfxParticle>) {
    (*particle).velocity = vec3(0.0, 0.8, 0.0);
    (*particle).lifetime = 2.0;
}

fn vfx_update(ctx: VfxUpdateContext, particle: ptr<function, VfxParticle>) {
    (*particle).velocity.y -= 0.4 * ctx.delta;
    vfx_integrate(ctx, particle);
    let life = saturate((*particle).age / (*particle).lifetime);
    (*particle).sprite_size = vec2(mix(0.22, 0.04, life));
    (*particle).color = mix(vec4(0.2, 0.6, 1.0, 1.0), vec4(0.05, 0.2, 1.0, 0.0), life);
}
