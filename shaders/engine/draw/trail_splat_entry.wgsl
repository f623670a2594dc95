// The entry point that splats small additive trails.

@compute @workgroup_size(256)
fn forgeax_vfx_splat_trails(
    @builtin(workgroup_id) forgeax_vfx_workgroup: vec3<u32>,
    @builtin(local_invocation_index) forgeax_vfx_thread: u32,
) {
    emberscope::engine::band::load_band();
    let forgeax_vfx_segment = emberscope::engine::trail_splat::load_segment(forgeax_vfx_workgroup, forgeax_vfx_thread);
    if !forgeax_vfx_segment.is_drawn {
        return;
    }
    // The two triangles share the segment's second and third vertices.
    var forgeax_vfx_apex = forgeax_vfx_segment.first;
    for (var forgeax_vfx_half = 0u; forgeax_vfx_half < 2u; forgeax_vfx_half++) {
        let forgeax_vfx_shape = emberscope::engine::triangle::set_up_triangle(forgeax_vfx_apex.clip,
            forgeax_vfx_segment.second.clip, forgeax_vfx_segment.third.clip);
        let forgeax_vfx_box = emberscope::engine::band::pixels_between(forgeax_vfx_shape.top_left, forgeax_vfx_shape.bottom_right);
        var forgeax_vfx_pixel = select(forgeax_vfx_box.first, forgeax_vfx_box.end, emberscope::engine::band::is_empty(forgeax_vfx_box));
        while forgeax_vfx_pixel.y < forgeax_vfx_box.end.y {
            let forgeax_vfx_edges = emberscope::engine::triangle::edge_functions(forgeax_vfx_shape, forgeax_vfx_pixel);
            let forgeax_vfx_depth = emberscope::engine::triangle::interpolated_depth(forgeax_vfx_shape, forgeax_vfx_edges);
            if emberscope::engine::triangle::is_inside(forgeax_vfx_shape, forgeax_vfx_edges)
                && emberscope::engine::view::is_nearer_or_equal(forgeax_vfx_depth, emberscope::engine::surface::scene_depth_at(forgeax_vfx_pixel)) {
                let forgeax_vfx_fragment = emberscope::engine::trail_splat::triangle_fragment(forgeax_vfx_shape, forgeax_vfx_pixel,
                    forgeax_vfx_apex, forgeax_vfx_segment.second, forgeax_vfx_segment.third);
                let forgeax_vfx_source = forgeax_vfx_source_at(forgeax_vfx_color(forgeax_vfx_fragment), forgeax_vfx_pixel, forgeax_vfx_depth);
                emberscope::engine::accumulate::splat(forgeax_vfx_pixel, forgeax_vfx_source.rgb, forgeax_vfx_segment.slot);
            }
            forgeax_vfx_pixel = emberscope::engine::band::next_pixel(forgeax_vfx_box, forgeax_vfx_pixel);
        }
        forgeax_vfx_apex = forgeax_vfx_segment.fourth;
    }
}
