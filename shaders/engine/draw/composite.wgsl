// Empties the touched patches of the accumulation buffer. With IN_PLACE it first blends them over the colour target;
// without it, `composite_quads.wgsl` has done that.
//
// The Rust side appends the constant `COMPOSITE_WORKGROUPS`, which is the number of workgroups that share the patches.
#import emberscope::engine::accumulation::{
    PATCH_ROWS, RUN_WIDTH, TOUCHED_COUNT_WORD, decode_light, decode_transmittance, patch_flag_word, patch_list_word,
    patch_origin, pixel_words,
}
#import emberscope::engine::band::load_band
#import emberscope::engine::numbers::clamp_to_f16_range

@group(1) @binding(0) var<storage, read_write> accumulators: array<u32>;
#ifdef FLOAT32_TARGET
@group(1) @binding(1) var color_target: texture_storage_2d<rgba32float, read_write>;
#else ifdef IN_PLACE
@group(1) @binding(1) var color_target: texture_storage_2d<rgba16float, read_write>;
#endif

fn composite_pixel(pixel: vec2<u32>) {
    let words = pixel_words(pixel);
    let values = vec4(accumulators[words.r], accumulators[words.g], accumulators[words.b], accumulators[words.a]);
#ifdef IN_PLACE
    let background = clamp_to_f16_range(textureLoad(color_target, pixel));
#endif
    if any(values != vec4(0u)) {
        accumulators[words.r] = 0u;
        accumulators[words.g] = 0u;
        accumulators[words.b] = 0u;
        accumulators[words.a] = 0u;
#ifdef IN_PLACE
        let transmittance = decode_transmittance(values.a);
        let blended = vec4(decode_light(values), 1.0 - transmittance) + background * transmittance;
        textureStore(color_target, pixel, clamp_to_f16_range(blended));
#endif
    }
}

@compute @workgroup_size(256)
fn composite(@builtin(global_invocation_id) thread: vec3<u32>) {
    load_band();
    let patch_pixels = RUN_WIDTH * PATCH_ROWS;
    let pixel_count = accumulators[TOUCHED_COUNT_WORD] * patch_pixels;
    for (var index = thread.x; index < pixel_count; index += COMPOSITE_WORKGROUPS * 256u) {
        let patch_index = accumulators[patch_list_word(arrayLength(&accumulators), index / patch_pixels)];
        composite_pixel(patch_origin(patch_index) + vec2(index % RUN_WIDTH, index % patch_pixels / RUN_WIDTH));
        if index % patch_pixels == 0u {
            accumulators[patch_flag_word(arrayLength(&accumulators), patch_index)] = 0u;
        }
    }
}
