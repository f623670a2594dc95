// Calls the material's `vfx_fragment` hook, and returns magenta if the hook exceeds its loop budget.
//
// This file is appended to the author's module, and a file of entry points is appended after it. Both therefore use
// only reserved names and full import paths, which cannot collide with the author's names.

fn forgeax_vfx_color(forgeax_vfx_fragment: emberscope::material::VfxFragment) -> vec4<f32> {
    forgeax_vfx_turns = 0u;
    forgeax_vfx_heaviest_loop = 0u;
    let forgeax_vfx_result = vfx_fragment(forgeax_vfx_fragment);
    return select(forgeax_vfx_result, vec4(1.0, 0.0, 1.0, 1.0), forgeax_vfx_turns > forgeax_vfx_loop_budget);
}

#ifdef BILLBOARD
// Shades one pixel of a billboard. The rasteriser, the tiles and splatting all call this function, so that they give
// the same picture.
fn forgeax_vfx_shade_sprite(
    forgeax_vfx_surface: emberscope::engine::surface::Surface,
    forgeax_vfx_pixel_center: vec2<f32>,
    forgeax_vfx_point: emberscope::engine::sprite_pixel::SpritePoint,
    forgeax_vfx_scene_depth: f32,
) -> vec4<f32> {
    let forgeax_vfx_fragment =
        emberscope::engine::sprite_pixel::sprite_fragment(forgeax_vfx_surface, forgeax_vfx_pixel_center, forgeax_vfx_point);
    return emberscope::engine::sprite_pixel::sprite_source(forgeax_vfx_surface, forgeax_vfx_pixel_center, forgeax_vfx_point,
        forgeax_vfx_color(forgeax_vfx_fragment), forgeax_vfx_scene_depth);
}
#else
// Returns what is blended into the target for one pixel of a strip or a mesh.
fn forgeax_vfx_source_at(forgeax_vfx_shade: vec4<f32>, forgeax_vfx_texel: vec2<u32>, forgeax_vfx_depth: f32) -> vec4<f32> {
    let forgeax_vfx_source = emberscope::engine::surface::blend_source(forgeax_vfx_shade, 1.0);
#ifdef GLASS
    return emberscope::engine::glass::through_glass(forgeax_vfx_source, forgeax_vfx_texel, forgeax_vfx_depth);
#else
    return forgeax_vfx_source;
#endif
}
#endif
