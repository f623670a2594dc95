#define_import_path game::shell

struct Camera {
    matrix: mat4x4<f32>,
    padding: vec4<f32>,
    cameraPos: vec3<f32>,
}

struct Values {
    tint: vec4<f32>,
}

@group(0) @binding(0) var<uniform> camera: Camera;
@group(1) @binding(3) var<uniform> values: Values;

@vertex
fn vs_main(
    @location(0) point: vec3<f32>,
    @location(3) tangent: vec4<f32>,
    @location(4) center: vec3<f32>,
    @location(5) x: vec3<f32>,
    @location(6) y: vec3<f32>,
    @location(7) z: vec3<f32>,
) -> @builtin(position) vec4<f32> {
    return camera.matrix * vec4(center + mat3x3(x, y, z) * point + tangent.xyz, 1.0);
}

@fragment
fn fs_main() -> @location(0) vec4<f32> {
    return vec4(values.tint.rgb * camera.cameraPos.z, 1.0);
}
