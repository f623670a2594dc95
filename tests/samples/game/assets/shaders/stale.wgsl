#define_import_path game::stale

// As written for v2, where location 10 was the emissive colour.
@vertex
fn vs_main(@location(4) center: vec3<f32>, @location(10) emissive: vec4<f32>) -> @builtin(position) vec4<f32> {
    return vec4(center, emissive.w);
}

@fragment
fn fs_main() -> @location(0) vec4<f32> {
    return vec4(1.0);
}
