// Declarations that are appended to every fragment hook and custom shader: the counters of the loop budget, and the
// entry point of the overdraw and wireframe views.

var<private> forgeax_vfx_turns: u32;
var<private> forgeax_vfx_heaviest_loop: u32;

// Adds 1 to the red channel for each layer that covers a pixel.
@fragment
fn forgeax_vfx_count() -> @location(0) vec4<f32> {
    return vec4(1.0, 0.0, 0.0, 0.0);
}
