// The entry point that shades and blends the billboards of one screen tile.

@compute @workgroup_size(256)
fn forgeax_vfx_tile(
    @builtin(workgroup_id) forgeax_vfx_workgroup: vec3<u32>,
    @builtin(local_invocation_index) forgeax_vfx_thread: u32,
) {
    emberscope::engine::band::load_band();
    let forgeax_vfx_pixel = emberscope::engine::tile::begin_tile(forgeax_vfx_workgroup, forgeax_vfx_thread);
    let forgeax_vfx_center = vec2<f32>(forgeax_vfx_pixel) + 0.5;
    emberscope::engine::tile_pixel::begin_pixel(forgeax_vfx_pixel);
    var forgeax_vfx_visited = 0u;
    loop {
        let forgeax_vfx_groups = emberscope::engine::tile::load_batch(forgeax_vfx_thread,
            emberscope::engine::tile_pixel::is_open(), forgeax_vfx_visited);
        if forgeax_vfx_groups == 0u {
            break;
        }
        forgeax_vfx_visited = 0u;
        for (var forgeax_vfx_group = 0u; forgeax_vfx_group < forgeax_vfx_groups; forgeax_vfx_group++) {
            var forgeax_vfx_sprites = emberscope::engine::tile::sprites_at(forgeax_vfx_pixel, forgeax_vfx_group);
            while forgeax_vfx_sprites != 0u && emberscope::engine::tile_pixel::is_open() {
                let forgeax_vfx_surface =
                    emberscope::engine::tile::surfaces[forgeax_vfx_group * 32u + firstTrailingBit(forgeax_vfx_sprites)];
                forgeax_vfx_sprites &= forgeax_vfx_sprites - 1u;
                forgeax_vfx_visited++;
                let forgeax_vfx_point = emberscope::engine::sprite_pixel::sprite_point(forgeax_vfx_surface, forgeax_vfx_center);
                if forgeax_vfx_point.is_covered && emberscope::engine::tile_pixel::passes_depth_test(forgeax_vfx_point.depth) {
                    let forgeax_vfx_source = forgeax_vfx_shade_sprite(forgeax_vfx_surface, forgeax_vfx_center,
                        forgeax_vfx_point, emberscope::engine::tile_pixel::state.scene_depth);
                    emberscope::engine::tile_pixel::blend_under(forgeax_vfx_source, forgeax_vfx_point.depth, forgeax_vfx_surface.clip.y);
                }
            }
        }
    }
    emberscope::engine::tile_pixel::end_pixel(forgeax_vfx_pixel);
}
