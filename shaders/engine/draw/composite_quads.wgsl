// Draws the touched patches of the accumulation buffer with the rasteriser, one quad for each. That is needed for
// cutouts, which write depth, and for a colour target that a compute shader cannot blend into.
#import emberscope::engine::accumulation::{
    PATCH_ROWS, RUN_WIDTH, decode_depth, decode_light, decode_transmittance, patch_list_word, patch_origin, pixel_words,
}
#import emberscope::engine::band::{band, load_band}

@group(1) @binding(0) var<storage, read> accumulators: array<u32>;

@vertex
fn patch_corner(@builtin(instance_index) list_index: u32, @builtin(vertex_index) vertex: u32) -> @builtin(position) vec4<f32> {
    load_band();
    // The vertices of the two triangles are the corners 0, 1, 2 and 1, 2, 3.
    let corner = vertex % 3u + vertex / 3u;
    let origin = patch_origin(accumulators[patch_list_word(arrayLength(&accumulators), list_index)]);
    let pixel = origin + vec2(corner & 1u, corner >> 1u) * vec2(RUN_WIDTH, PATCH_ROWS);
    return vec4((vec2<f32>(pixel) / vec2<f32>(band.picture_size) - 0.5) * vec2(2.0, -2.0), 0.5, 1.0);
}

fn load_pixel(position: vec4<f32>) -> vec4<u32> {
    load_band();
    let words = pixel_words(vec2<u32>(position.xy));
    return vec4(accumulators[words.r], accumulators[words.g], accumulators[words.b], accumulators[words.a]);
}

@fragment
fn blended_pixel(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let values = load_pixel(position);
    return vec4(decode_light(values), 1.0 - decode_transmittance(values.a));
}

struct CutoutPixel {
    @location(0) color: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn cutout_pixel(@builtin(position) position: vec4<f32>) -> CutoutPixel {
    let values = load_pixel(position);
    if values.a == 0u {
        discard;
    }
    return CutoutPixel(vec4(bitcast<vec3<f32>>(values.rgb), 1.0), decode_depth(values.a));
}
