// Copies one picture to another of the same size.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var destination: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn copy_pixel(@builtin(global_invocation_id) thread: vec3<u32>) {
    if all(thread.xy < textureDimensions(destination)) {
        textureStore(destination, thread.xy, textureLoad(source, thread.xy, 0));
    }
}
