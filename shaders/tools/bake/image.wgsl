// What the kernels of a bake share: the image that they write, and ways to read the others. The Rust side is
// `tools::capture::bake::kernels`. A kernel's parameters are at binding 1, and its inputs follow from binding 2 on.
#define_import_path emberscope::engine::bake_image

@group(0) @binding(0) var output: texture_storage_2d<rgba32float, write>;

// Returns whether a thread has no pixel of the output.
fn is_outside(pixel: vec2<u32>) -> bool {
    return any(pixel >= textureDimensions(output));
}

fn output_uv(pixel: vec2<u32>) -> vec2<f32> {
    return (vec2<f32>(pixel) + 0.5) / vec2<f32>(textureDimensions(output));
}

// Reads a texel. Beyond the image's edge, the edge repeats.
fn load_clamped(image: texture_2d<f32>, pixel: vec2<i32>) -> vec4<f32> {
    return textureLoad(image, clamp(pixel, vec2(0), vec2<i32>(textureDimensions(image)) - 1), 0);
}

// Filters an image bilinearly. Not every device can do that for 32-bit floats with a sampler.
fn load_bilinear(image: texture_2d<f32>, uv: vec2<f32>) -> vec4<f32> {
    let position = uv * vec2<f32>(textureDimensions(image)) - 0.5;
    let corner = vec2<i32>(floor(position));
    let weight = position - floor(position);
    let top = mix(load_clamped(image, corner), load_clamped(image, corner + vec2(1, 0)), weight.x);
    let bottom = mix(load_clamped(image, corner + vec2(0, 1)), load_clamped(image, corner + 1), weight.x);
    return mix(top, bottom, weight.y);
}
