// The entry point that bins billboards into screen tiles, and splats the additive ones that are tiny. With SPLAT_ONLY it
// bins nothing, because the rasteriser draws the larger ones.

#ifdef BLEND_ADD
fn forgeax_vfx_splat(forgeax_vfx_item: emberscope::engine::draw_items::DrawItem, forgeax_vfx_sprite: emberscope::engine::billboard::Sprite) {
    let forgeax_vfx_box = emberscope::engine::billboard::bounding_pixels(forgeax_vfx_sprite);
    if emberscope::engine::band::is_empty(forgeax_vfx_box) {
        return;
    }
    var forgeax_vfx_surface = emberscope::engine::billboard::sprite_surface(forgeax_vfx_item.particle, forgeax_vfx_sprite);
    forgeax_vfx_surface.clip.z = emberscope::engine::sprite_pixel::facing_depth(forgeax_vfx_surface);
    // A single loop over both axes keeps threads from diverging when their boxes have different shapes.
    var forgeax_vfx_pixel = forgeax_vfx_box.first;
    while forgeax_vfx_pixel.y < forgeax_vfx_box.end.y {
        let forgeax_vfx_center = vec2<f32>(forgeax_vfx_pixel) + 0.5;
        let forgeax_vfx_scene_depth = emberscope::engine::surface::scene_depth_at(forgeax_vfx_pixel);
        let forgeax_vfx_point = emberscope::engine::sprite_pixel::sprite_point(forgeax_vfx_surface, forgeax_vfx_center);
        if forgeax_vfx_point.is_covered && emberscope::engine::view::is_nearer_or_equal(forgeax_vfx_point.depth, forgeax_vfx_scene_depth) {
            let forgeax_vfx_source =
                forgeax_vfx_shade_sprite(forgeax_vfx_surface, forgeax_vfx_center, forgeax_vfx_point, forgeax_vfx_scene_depth);
            emberscope::engine::accumulate::splat(forgeax_vfx_pixel, forgeax_vfx_source.rgb, forgeax_vfx_item.slot);
        }
        forgeax_vfx_pixel = emberscope::engine::band::next_pixel(forgeax_vfx_box, forgeax_vfx_pixel);
    }
}
#endif

@compute @workgroup_size(256)
fn forgeax_vfx_bin(
    @builtin(workgroup_id) forgeax_vfx_workgroup: vec3<u32>,
    @builtin(local_invocation_index) forgeax_vfx_thread: u32,
) {
    emberscope::engine::band::load_band();
    let forgeax_vfx_block = emberscope::engine::batch::dispatch_index(forgeax_vfx_workgroup);
#ifdef SPLAT_ONLY
    let forgeax_vfx_tiny = emberscope::engine::unlisted::unlisted_particle(forgeax_vfx_block, forgeax_vfx_thread);
    if forgeax_vfx_tiny.exists {
        forgeax_vfx_splat(forgeax_vfx_tiny.item, emberscope::engine::billboard::project_sprite(forgeax_vfx_tiny.item.particle));
    }
#else
    let forgeax_vfx_tiny = emberscope::engine::binning::bin_sprite(forgeax_vfx_block, forgeax_vfx_thread);
#ifdef BLEND_ADD
    forgeax_vfx_splat(forgeax_vfx_tiny.item, forgeax_vfx_tiny.sprite);
#endif
#endif
}
