// What a material's fragment hook is given.
#define_import_path emberscope::material

#import emberscope::engine::texture::texel_at

struct VfxFragment {
    // What would be drawn without a hook. Alpha is not premultiplied. For a lit mesh, its albedo.
    color: vec4<f32>,
    // The particle's colour times the material's tint.
    particle_color: vec4<f32>,
    // The texture here; white without one.
    texel: vec4<f32>,
    // From the top left of the frame. On a strip, u runs along it.
    uv: vec2<f32>,
    // From -1 to 1, with y up. On a strip, x runs along it.
    corner: vec2<f32>,
    world_position: vec3<f32>,
    age: f32,
    lifetime: f32,
    // The particle's `material_random`.
    random: f32,
    // The material's `particleInputs`, by lane.
    inputs: array<vec4<f32>, 4>,
}

// The material's texture at another place in the particle's current frame.
fn sample_texture(uv: vec2<f32>) -> vec4<f32> {
    return texel_at(uv);
}
