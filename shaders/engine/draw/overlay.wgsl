// Passes that write a whole texture of the picture's size: one that clears it, and two that put back the pixels which
// `warp.wgsl` has bent. A kernel does that faster than the rasteriser, where the target allows one.

@group(0) @binding(0) var bent: texture_2d<f32>;
#ifdef FLOAT32_TARGET
@group(0) @binding(1) var written: texture_storage_2d<rgba32float, write>;
#else
@group(0) @binding(1) var written: texture_storage_2d<rgba16float, write>;
#endif

@compute @workgroup_size(8, 8)
fn clear_pixel(@builtin(global_invocation_id) thread: vec3<u32>) {
    if all(thread.xy < textureDimensions(written)) {
        textureStore(written, thread.xy, vec4(0.0));
    }
}

@compute @workgroup_size(8, 8)
fn put_back_pixel(@builtin(global_invocation_id) thread: vec3<u32>) {
    if all(thread.xy < textureDimensions(written)) {
        let color = textureLoad(bent, thread.xy, 0);
        if color.a >= 0.0 {
            textureStore(written, thread.xy, color);
        }
    }
}

@vertex
fn cover_picture(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4<f32> {
    return vec4(vec2<f32>(vec2(vertex & 1u, vertex >> 1u)) * 4.0 - 1.0, 0.5, 1.0);
}

@fragment
fn put_back_fragment(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let color = textureLoad(bent, vec2<u32>(position.xy), 0);
    if color.a < 0.0 {
        discard;
    }
    return color;
}
