// Ends a splatted run. The first workgroups arrange what was too large to splat, which saves a dispatch.
// The others take turns down the list of touched tiles, add each to the picture, and clear it.
// Their number, `CREW`, follows this text.
#import emberscope::engine::arrange::{arrange, parts}
#import emberscope::engine::numbers::{HALF_MAX, sane}
#import emberscope::engine::sums::{RUN, SUM_UNIT, TILE_ROWS, columns_of, first_word, listed_word, place_word}

@group(3) @binding(0) var<storage, read_write> totals: array<u32>;
@group(3) @binding(1) var<storage, read_write> touched: array<u32>;
@group(3) @binding(2) var picture: texture_storage_2d<rgba16float, read_write>;

fn add_pixel(pixel: vec2<u32>) {
    let words = first_word(pixel, textureDimensions(picture).x) + vec4(0u, 1u, 2u, 3u) * RUN;
    let total = vec4(totals[words.r], totals[words.g], totals[words.b], totals[words.a]);
    let under = textureLoad(picture, pixel);
    if any(total != vec4(0u)) {
        totals[words.r] = 0u;
        totals[words.g] = 0u;
        totals[words.b] = 0u;
        totals[words.a] = 0u;
        let light = select(vec3<f32>(total.rgb) / SUM_UNIT, vec3(HALF_MAX), (vec3(total.a) & vec3(1u, 2u, 4u)) != vec3(0u));
        textureStore(picture, pixel, sane(under + vec4(light, 0.0)));
    }
}

@compute @workgroup_size(256)
fn composite(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if workgroup.x < parts() {
        arrange(workgroup.x, thread);
        return;
    }
    let columns = columns_of(textureDimensions(picture).x);
    let area = RUN * TILE_ROWS;
    for (var at = (workgroup.x - parts()) * 256u + thread; at < touched[0] * area; at += CREW * 256u) {
        let tile = touched[place_word(at / area)];
        add_pixel(vec2(tile % columns * RUN + at % RUN, tile / columns * TILE_ROWS + at % area / RUN));
        if at % area == 0u {
            touched[listed_word(tile)] = 0u;
        }
    }
}
