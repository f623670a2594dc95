// The entry points that rasterise billboards, ribbons, trails and beams. Each instance is 256 quads of four vertices.

@vertex
fn forgeax_vfx_vertex(
    @builtin(instance_index) forgeax_vfx_instance: u32,
    @builtin(vertex_index) forgeax_vfx_index: u32,
) -> emberscope::engine::surface::Surface {
    let forgeax_vfx_quad = forgeax_vfx_instance * 256u + forgeax_vfx_index / 4u;
    let forgeax_vfx_end = forgeax_vfx_index & 1u;
    let forgeax_vfx_side = f32(forgeax_vfx_index & 2u) - 1.0;
#ifdef BILLBOARD
    return emberscope::engine::billboard_quad::sprite_vertex(forgeax_vfx_quad,
        vec2(f32(forgeax_vfx_end) * 2.0 - 1.0, forgeax_vfx_side));
#else
    return emberscope::engine::strip::strip_surface(forgeax_vfx_quad, forgeax_vfx_end, forgeax_vfx_side);
#endif
}

@fragment
fn forgeax_vfx_pixel(forgeax_vfx_surface: emberscope::engine::surface::Surface) -> @location(0) vec4<f32> {
#ifdef BILLBOARD
    let forgeax_vfx_point = emberscope::engine::sprite_pixel::sprite_point(forgeax_vfx_surface, forgeax_vfx_surface.clip.xy);
#ifdef DECAL
    if !forgeax_vfx_point.is_covered {
        discard;
    }
#endif
    let forgeax_vfx_result = forgeax_vfx_shade_sprite(forgeax_vfx_surface, forgeax_vfx_surface.clip.xy, forgeax_vfx_point,
        emberscope::engine::surface::scene_depth_at(vec2<u32>(forgeax_vfx_surface.clip.xy)));
#else
    let forgeax_vfx_uv = emberscope::engine::strip::strip_uv(forgeax_vfx_surface.mapping);
    let forgeax_vfx_fragment =
        emberscope::engine::strip::strip_fragment(forgeax_vfx_surface, dpdxFine(forgeax_vfx_uv), dpdyFine(forgeax_vfx_uv));
    let forgeax_vfx_result =
        forgeax_vfx_source_at(forgeax_vfx_color(forgeax_vfx_fragment), vec2<u32>(forgeax_vfx_surface.clip.xy), forgeax_vfx_surface.clip.z);
#endif
#ifdef ALPHA_TEST
    if forgeax_vfx_result.a < 0.5 {
        discard;
    }
#endif
    return forgeax_vfx_result;
}
