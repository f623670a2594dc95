#define_import_path sample::launch
fn launch(id: u32) -> vec3<f32> { return vec3(f32(id % 5u) * 0.5 - 1.0, 2.0, 0.0); }
