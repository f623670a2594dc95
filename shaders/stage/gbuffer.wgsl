// What the stage and opaque meshes write for the lighting pass to read.
#define_import_path emberscope::engine::gbuffer

#import emberscope::engine::light::Shading

struct GBuffer {
    // Alpha is 1 where the sun's shadow falls on it.
    @location(0) albedo: vec4<f32>,
    // Zero where it is unlit. Alpha is roughness.
    @location(1) normal: vec4<f32>,
    // Alpha is metallic.
    @location(2) emissive: vec4<f32>,
}

fn packed_surface(shading: Shading, emissive: vec3<f32>) -> GBuffer {
    return GBuffer(
        vec4(shading.albedo, f32(shading.takes_shadow)),
        vec4(shading.normal, shading.roughness),
        vec4(emissive, shading.metallic),
    );
}

fn unpacked_surface(stored: GBuffer) -> Shading {
    return Shading(stored.albedo.rgb, stored.normal.xyz, stored.normal.a, stored.emissive.a, stored.albedo.a > 0.5);
}
