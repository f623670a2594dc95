// What follows every author's module that draws.

var<private> forgeax_vfx_turns: u32;
var<private> forgeax_vfx_heaviest_loop: u32;

// Counts layers, for the overdraw and wireframe views.
@fragment
fn forgeax_vfx_count() -> @location(0) vec4<f32> {
    return vec4(1.0, 0.0, 0.0, 0.0);
}
