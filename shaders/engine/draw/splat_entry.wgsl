// The compute entry point that splats small additive billboards. It shades their pixels with the same functions as
// `quads_entry.wgsl`, so that both paths give the same picture.

// Shades some pixels of the current sprite, and adds them to the accumulation buffer.
fn forgeax_vfx_draw_pixels(forgeax_vfx_range: emberscope::engine::splat::PixelRange) {
    // A single loop over both axes keeps threads from diverging when their boxes have different shapes.
    var forgeax_vfx_pixel = forgeax_vfx_range.first;
    while forgeax_vfx_pixel.y < forgeax_vfx_range.end.y {
        if emberscope::engine::splat::covers_pixel(forgeax_vfx_pixel) {
            let forgeax_vfx_surface = emberscope::engine::splat::current_surface;
            let forgeax_vfx_center = vec2<f32>(forgeax_vfx_pixel) + 0.5;
            let forgeax_vfx_fragment =
                emberscope::engine::billboard::sprite_fragment(forgeax_vfx_surface, forgeax_vfx_center);
            let forgeax_vfx_fade =
                emberscope::engine::surface::soft_fade(forgeax_vfx_center, forgeax_vfx_surface.center.z);
            let forgeax_vfx_result =
                emberscope::engine::surface::blend_source(forgeax_vfx_color(forgeax_vfx_fragment), forgeax_vfx_fade);
            emberscope::engine::splat::accumulate(forgeax_vfx_pixel, forgeax_vfx_result.rgb);
        }
        forgeax_vfx_pixel.x += forgeax_vfx_range.step.x;
        if forgeax_vfx_pixel.x >= forgeax_vfx_range.end.x {
            forgeax_vfx_pixel = vec2(forgeax_vfx_range.first.x, forgeax_vfx_pixel.y + forgeax_vfx_range.step.y);
        }
    }
}

@compute @workgroup_size(256)
fn forgeax_vfx_splat(
    @builtin(workgroup_id) forgeax_vfx_workgroup: vec3<u32>,
    @builtin(local_invocation_index) forgeax_vfx_thread: u32,
) {
    forgeax_vfx_draw_pixels(emberscope::engine::splat::begin_sprite(forgeax_vfx_workgroup, forgeax_vfx_thread));
    while emberscope::engine::splat::has_team_sprite() {
        forgeax_vfx_draw_pixels(emberscope::engine::splat::next_team_sprite(forgeax_vfx_thread));
    }
}
