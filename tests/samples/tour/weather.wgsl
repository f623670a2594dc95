#define_import_path team::weather
#import forgeax_vfx::prelude::{VfxParticle, VfxUpdateContext}

// Lifts particles, most strongly near the floor.
// @block "Updraft" in Forces
// @input strength 0..20 m/s² = 6.0
// @input height "Reach" 0..5 m = random_range(ctx, 0u, 1.0, 2.0); Above this, it has no effect.
// @input tint color = vec3(1.0, 1.0, 1.0)
// @sets color
// @needs Motion
// @only update
fn updraft(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, strength: f32, height: f32, tint: vec3<f32>) {
    (*p).velocity.y += strength * saturate(1.0 - (*p).position.y / height) * ctx.delta;
    (*p).color = vec4(tint, 1.0);
}
