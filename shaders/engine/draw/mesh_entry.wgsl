// The entry points that draw one mesh instance for each particle in the draw list. With DEFERRED, the mesh is written
// to the G-buffer. Otherwise the fragment shader lights it.

@vertex
fn forgeax_vfx_vertex(
    @builtin(instance_index) forgeax_vfx_instance: u32,
    forgeax_vfx_mesh_vertex: emberscope::engine::mesh::Vertex,
) -> emberscope::engine::surface::Surface {
    return emberscope::engine::mesh::mesh_surface(emberscope::engine::draw_items::load_item(forgeax_vfx_instance).particle, forgeax_vfx_mesh_vertex);
}

// Draws the triangles that `occlusion.wgsl` has selected, instead of whole meshes. Each instance is 512 of them.
@vertex
fn forgeax_vfx_triangle_vertex(
    @builtin(instance_index) forgeax_vfx_instance: u32,
    @builtin(vertex_index) forgeax_vfx_index: u32,
) -> emberscope::engine::surface::Surface {
    let forgeax_vfx_item = forgeax_vfx_instance * 512u + forgeax_vfx_index / 3u;
    if forgeax_vfx_item >= emberscope::engine::draw_items::item_count() {
        return emberscope::engine::surface::culled_vertex();
    }
    let forgeax_vfx_slot = emberscope::engine::draw_items::load_item(forgeax_vfx_item).slot;
    return emberscope::engine::mesh_triangles::corner_surface(forgeax_vfx_slot, forgeax_vfx_index % 3u);
}

// The fragment shader of the shadow pass. A pixel that the material discards or makes transparent casts no shadow.
@fragment
fn forgeax_vfx_shadow(forgeax_vfx_surface: emberscope::engine::surface::Surface) {
    let forgeax_vfx_result = emberscope::engine::numbers::clamp_to_f16_range(forgeax_vfx_color(emberscope::engine::mesh::mesh_fragment(forgeax_vfx_surface)));
    if !emberscope::engine::mesh::casts_shadow_at(forgeax_vfx_result, forgeax_vfx_surface.clip.xy) {
        discard;
    }
}

@fragment
#ifdef DEFERRED
fn forgeax_vfx_pixel(
    forgeax_vfx_surface: emberscope::engine::surface::Surface,
) -> emberscope::engine::gbuffer::GBuffer {
#else
fn forgeax_vfx_pixel(forgeax_vfx_surface: emberscope::engine::surface::Surface) -> @location(0) vec4<f32> {
#endif
    let forgeax_vfx_fragment = emberscope::engine::mesh::mesh_fragment(forgeax_vfx_surface);
    let forgeax_vfx_result = emberscope::engine::numbers::clamp_to_f16_range(forgeax_vfx_color(forgeax_vfx_fragment));
#ifdef SHADED
    let forgeax_vfx_shading = emberscope::engine::mesh::mesh_shading(forgeax_vfx_surface, forgeax_vfx_result.rgb);
    var forgeax_vfx_light = emberscope::engine::mesh::mesh_emissive(forgeax_vfx_result.rgb);
#else
    // The normal is zero, so the lighting pass shows only the emitted light.
    let forgeax_vfx_shading = emberscope::engine::light::SurfaceMaterial();
    var forgeax_vfx_light = forgeax_vfx_result.rgb;
#endif
#ifdef ALPHA_TEST
    if forgeax_vfx_result.a < 0.5 {
        discard;
    }
#endif
#ifdef DEFERRED
    return emberscope::engine::gbuffer::packed_surface(forgeax_vfx_shading, forgeax_vfx_light);
#else
#ifdef SHADED
    let forgeax_vfx_to_eye = normalize(emberscope::engine::view::towards_eye(forgeax_vfx_surface.position));
    forgeax_vfx_light +=
        emberscope::engine::light::shade_surface(forgeax_vfx_shading, forgeax_vfx_surface.position, forgeax_vfx_to_eye);
#ifdef CLEARCOAT
    let forgeax_vfx_coat = emberscope::engine::renderer_params::renderer.pack_values[2].zw;
    forgeax_vfx_light = emberscope::engine::light::add_clearcoat(forgeax_vfx_light, forgeax_vfx_shading,
        forgeax_vfx_coat.x, forgeax_vfx_coat.y, forgeax_vfx_surface.position, forgeax_vfx_to_eye);
#endif
#endif
    return forgeax_vfx_source_at(vec4(forgeax_vfx_light, forgeax_vfx_result.a), vec2<u32>(forgeax_vfx_surface.clip.xy), forgeax_vfx_surface.clip.z);
#endif
}
