#define_import_path game::band

@vertex
fn vs_main(
    @builtin(vertex_index) index: u32,
    @location(0) start: vec3<f32>,
    @location(1) end: vec3<f32>,
    @location(3) shape: vec2<f32>,
) -> @builtin(position) vec4<f32> {
    let along = f32((0x16u >> index) & 1u);
    let side = f32((0x34u >> index) & 1u) * 2.0 - 1.0;
    return vec4(mix(start, end, along) + vec3(0.0, side * shape.x, 0.0), 1.0);
}

@fragment
fn fs_main() -> @location(0) vec4<f32> {
    var sum = 0.0;
    // The budget ends this.
    loop {
        sum = 1.0;
        if sum < 0.0 {
            break;
        }
    }
    return vec4(sum, 0.0, sum, 1.0);
}
