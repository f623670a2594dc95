// Packs the pixels of one map of one frame for the CPU, row by row.

#import emberscope::engine::tone_curve::srgb_from_linear

// These constants are the indices of variants of `tools::capture::bake::sheet::Encoding`.
const SRGB_BYTES = 0u;
const LINEAR_BYTES = 1u;
const HALF_FLOATS = 2u;

// The Rust side, which explains each field, is `tools::capture::bake::kernels::Packing`.
struct Packing {
    scale: vec4<f32>,
    offset: vec4<f32>,
    encoding: u32,
}

@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@group(0) @binding(1) var<uniform> packing: Packing;
@group(0) @binding(2) var values: texture_2d<f32>;
@group(0) @binding(3) var alphas: texture_2d<f32>;

@compute @workgroup_size(8, 8)
fn pack_pixel(@builtin(global_invocation_id) thread: vec3<u32>) {
    let size = textureDimensions(values);
    if any(thread.xy >= size) {
        return;
    }
    let index = thread.y * size.x + thread.x;
    let pixel = vec4(textureLoad(values, thread.xy, 0).rgb, textureLoad(alphas, thread.xy, 0).a) * packing.scale + packing.offset;
    if packing.encoding == SRGB_BYTES {
        words[index] = pack4x8unorm(vec4(srgb_from_linear(saturate(pixel.rgb)), pixel.a));
    } else if packing.encoding == LINEAR_BYTES {
        words[index] = pack4x8unorm(pixel);
    } else if packing.encoding == HALF_FLOATS {
        words[index * 2u] = pack2x16float(pixel.rg);
        words[index * 2u + 1u] = pack2x16float(pixel.ba);
    } else {
        words[index] = bitcast<u32>(pixel.r);
    }
}
