// Shapes what a ribbon renderer draws through an emitter's particles.
#define_import_path emberscope::ribbon

#import emberscope::engine::ribbon_lanes::{store_half_span, store_ribbon_id}
#import forgeax_vfx::prelude::VfxParticle

// Puts particles on one of several ribbons. Each ribbon runs through its own particles in birth order.
// @block "Ribbon number" in Shape
// @only spawn
// @input id "Number" 0..16 = u32(random_range(ctx, 0u, 0.0, 3.0))
fn join_ribbon(id: u32) {
    store_ribbon_id(id);
}

// Makes a ribbon's two edges pass through two points, as a sword's trail spans the blade. In `vfx_spawn` it belongs
// above `place_in_world`.
// @block "Ribbon between two points" in Shape
// @only spawn
// @input base -2..2 m = vec3(0.0, 0.15, 0.0)
// @input tip -2..2 m = vec3(0.0, 0.9, 0.0)
fn span_ribbon(particle: ptr<function, VfxParticle>, base: vec3<f32>, tip: vec3<f32>) {
    (*particle).position = 0.5 * (base + tip);
    store_half_span(0.5 * (tip - base));
}
