// The layout of the G-buffer, which the stage and opaque mesh particles write and the lighting pass reads.
#define_import_path emberscope::engine::gbuffer

#import emberscope::engine::light::SurfaceMaterial

struct GBuffer {
    // Alpha is over a half if the surface receives the sun's shadow. It is then 1 unless ambient light is occluded.
    @location(0) albedo: vec4<f32>,
    // The normal is zero for an unlit surface. Alpha is roughness.
    @location(1) normal: vec4<f32>,
    // Alpha is metallic.
    @location(2) emissive: vec4<f32>,
}

fn packed_surface(shading: SurfaceMaterial, emissive: vec3<f32>) -> GBuffer {
    return GBuffer(
        vec4(shading.albedo, f32(shading.receives_shadows)),
        vec4(shading.normal, shading.roughness),
        vec4(emissive, shading.metallic),
    );
}

fn unpacked_surface(gbuffer: GBuffer) -> SurfaceMaterial {
    return SurfaceMaterial(gbuffer.albedo.rgb, gbuffer.normal.xyz, gbuffer.normal.a, gbuffer.emissive.a, gbuffer.albedo.a > 0.5);
}

// Returns the G-buffer of a surface that receives shadows, and only the share `occlusion` of the ambient light.
fn with_occlusion(gbuffer: GBuffer, occlusion: f32) -> GBuffer {
    return GBuffer(vec4(gbuffer.albedo.rgb, mix(0.51, 1.0, occlusion)), gbuffer.normal, gbuffer.emissive);
}

fn unpacked_occlusion(gbuffer: GBuffer) -> f32 {
    return select(1.0, saturate((gbuffer.albedo.a - 0.51) / 0.49), gbuffer.albedo.a > 0.5);
}
