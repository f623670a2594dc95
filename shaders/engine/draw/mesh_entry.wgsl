// Draws a mesh for each listed particle: into the G-buffer if it is opaque, and else lit in place.

@vertex
fn forgeax_vfx_vertex(
    @builtin(instance_index) forgeax_vfx_instance: u32,
    forgeax_vfx_v: emberscope::engine::mesh::Vertex,
) -> emberscope::engine::surface::Surface {
    return emberscope::engine::mesh::mesh_surface(emberscope::engine::listed::listed(forgeax_vfx_instance).particle, forgeax_vfx_v);
}

// What the material discards or makes clear casts no shadow.
@fragment
fn forgeax_vfx_shadow(forgeax_vfx_s: emberscope::engine::surface::Surface) {
    let forgeax_vfx_made = emberscope::engine::numbers::sane(forgeax_vfx_color(emberscope::engine::mesh::mesh_fragment(forgeax_vfx_s)));
    if !emberscope::engine::mesh::blocks_sun(forgeax_vfx_made, forgeax_vfx_s.clip.xy) {
        discard;
    }
}

@fragment
#ifdef DEFERRED
fn forgeax_vfx_pixel(forgeax_vfx_s: emberscope::engine::surface::Surface) -> emberscope::engine::gbuffer::GBuffer {
#else
fn forgeax_vfx_pixel(forgeax_vfx_s: emberscope::engine::surface::Surface) -> @location(0) vec4<f32> {
#endif
    let forgeax_vfx_given = emberscope::engine::mesh::mesh_fragment(forgeax_vfx_s);
    let forgeax_vfx_made = emberscope::engine::numbers::sane(forgeax_vfx_color(forgeax_vfx_given));
#ifdef SHADED
    let forgeax_vfx_shading = emberscope::engine::mesh::mesh_shading(forgeax_vfx_s, forgeax_vfx_made.rgb);
    var forgeax_vfx_light = emberscope::engine::mesh::mesh_glow(forgeax_vfx_given, forgeax_vfx_made.rgb);
#else
    // With no normal, the lighting pass shows only the glow.
    let forgeax_vfx_shading = emberscope::engine::light::Shading();
    var forgeax_vfx_light = forgeax_vfx_made.rgb;
#endif
#ifdef CUTS_OUT
    if forgeax_vfx_made.a < 0.5 {
        discard;
    }
#endif
#ifdef DEFERRED
    return emberscope::engine::gbuffer::packed_surface(forgeax_vfx_shading, forgeax_vfx_light);
#else
#ifdef SHADED
    let forgeax_vfx_to_eye = normalize(emberscope::engine::view::view.eye - forgeax_vfx_s.point);
    forgeax_vfx_light += emberscope::engine::light::light_surface(forgeax_vfx_shading, forgeax_vfx_s.point, forgeax_vfx_to_eye);
#endif
    return emberscope::engine::surface::blended(vec4(forgeax_vfx_light, forgeax_vfx_made.a), 1.0);
#endif
}
