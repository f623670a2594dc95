// Draws small additive billboards, through the same functions as `quads_entry.wgsl`.

fn forgeax_vfx_cover(forgeax_vfx_share: emberscope::engine::splat::Share) {
    // One loop over both axes keeps threads with boxes of different shapes in step.
    var forgeax_vfx_pixel = forgeax_vfx_share.first;
    while forgeax_vfx_pixel.y < forgeax_vfx_share.end.y {
        if emberscope::engine::splat::covers(forgeax_vfx_pixel) {
            let forgeax_vfx_s = emberscope::engine::splat::splatted;
            let forgeax_vfx_center = vec2<f32>(forgeax_vfx_pixel) + 0.5;
            let forgeax_vfx_given = emberscope::engine::billboard::sprite_fragment(forgeax_vfx_s, forgeax_vfx_center);
            let forgeax_vfx_fade = emberscope::engine::surface::soft_fade(forgeax_vfx_center, forgeax_vfx_s.center.z);
            let forgeax_vfx_made = emberscope::engine::surface::blended(forgeax_vfx_color(forgeax_vfx_given), forgeax_vfx_fade);
            emberscope::engine::splat::add(forgeax_vfx_pixel, forgeax_vfx_made.rgb);
        }
        forgeax_vfx_pixel.x += forgeax_vfx_share.step.x;
        if forgeax_vfx_pixel.x >= forgeax_vfx_share.end.x {
            forgeax_vfx_pixel = vec2(forgeax_vfx_share.first.x, forgeax_vfx_pixel.y + forgeax_vfx_share.step.y);
        }
    }
}

@compute @workgroup_size(256)
fn forgeax_vfx_splat(
    @builtin(workgroup_id) forgeax_vfx_workgroup: vec3<u32>,
    @builtin(local_invocation_index) forgeax_vfx_thread: u32,
) {
    forgeax_vfx_cover(emberscope::engine::splat::begin(forgeax_vfx_workgroup, forgeax_vfx_thread));
    while emberscope::engine::splat::has_more() {
        forgeax_vfx_cover(emberscope::engine::splat::next(forgeax_vfx_thread));
    }
}
