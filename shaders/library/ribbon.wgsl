// Shapes what a ribbon renderer draws through an emitter's particles.
#define_import_path emberscope::ribbon

#import emberscope::engine::ribbon_lanes::{store_half_span, store_ribbon_id}
#import forgeax_vfx::prelude::VfxParticle

// For `vfx_spawn`: puts the particle on the ribbon with this id. Each ribbon runs through its own particles in birth
// order.
fn join_ribbon(id: u32) {
    store_ribbon_id(id);
}

// Makes the ribbon's two edges pass through these points, as a sword's trail spans the blade, and puts the particle
// between them. In `vfx_spawn`, call it before `place_in_world`.
fn span_ribbon(particle: ptr<function, VfxParticle>, base: vec3<f32>, tip: vec3<f32>) {
    (*particle).position = 0.5 * (base + tip);
    store_half_span(0.5 * (tip - base));
}
