// Calls the material's `vfx_fragment`. This text follows the author's module, and an entry file
// follows it, so every name in them is reserved or a full path.

fn forgeax_vfx_color(forgeax_vfx_given: emberscope::material::VfxFragment) -> vec4<f32> {
    forgeax_vfx_turns = 0u;
    forgeax_vfx_heaviest_loop = 0u;
    let forgeax_vfx_made = vfx_fragment(forgeax_vfx_given);
    return select(forgeax_vfx_made, vec4(1.0, 0.0, 1.0, 1.0), forgeax_vfx_turns > forgeax_vfx_loop_budget);
}
