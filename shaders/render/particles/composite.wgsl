// One workgroup adds one tile of the splatted sums to the picture and clears it, if it was touched.

#import emberscope::engine::numbers::{HALF_MAX, sane}
#import emberscope::engine::sums::{RUN, SUM_UNIT, TILE, first_word, tile_of}

@group(0) @binding(0) var<storage, read_write> totals: array<u32>;
@group(0) @binding(1) var<storage, read_write> touched: array<u32>;
@group(0) @binding(2) var picture: texture_storage_2d<rgba16float, read_write>;

@compute @workgroup_size(16, 4)
fn composite_tile(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_id) thread: vec3<u32>) {
    let size = textureDimensions(picture);
    let tile = tile_of(workgroup.xy * TILE, size.x);
    if touched[tile] == 0u {
        return;
    }
    for (var row = thread.y; row < TILE; row += 4u) {
        let pixel = workgroup.xy * TILE + vec2(thread.x, row);
        let words = first_word(pixel, size.x) + vec4(0u, 1u, 2u, 3u) * RUN;
        let total = vec4(totals[words.r], totals[words.g], totals[words.b], totals[words.a]);
        if any(total != vec4(0u)) {
            totals[words.r] = 0u;
            totals[words.g] = 0u;
            totals[words.b] = 0u;
            totals[words.a] = 0u;
            let light = select(vec3<f32>(total.rgb) / SUM_UNIT, vec3(HALF_MAX), (vec3(total.a) & vec3(1u, 2u, 4u)) != vec3(0u));
            textureStore(picture, pixel, sane(textureLoad(picture, pixel) + vec4(light, 0.0)));
        }
    }
    storageBarrier();
    if all(thread == vec3(0u)) {
        touched[tile] = 0u;
    }
}
