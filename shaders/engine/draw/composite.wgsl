// Ends a splat batch. The first workgroups build the draw list of the sprites that were too large to splat, which saves
// a dispatch. The other workgroups stride through the list of touched tiles, add each tile of the accumulation buffer
// to the colour target, and clear the tile.
//
// The Rust side appends the constant `COMPOSITE_WORKGROUPS`, which is the number of those other workgroups.
#import emberscope::engine::draw_list::{build_draw_list, list_workgroup_count}
#import emberscope::engine::numbers::{HALF_MAX, clamp_to_f16_range}
#import emberscope::engine::accumulation::{
    RUN_WIDTH, FIXED_POINT_SCALE, TILE_ROWS, tile_columns, red_word, tile_flag_word, tile_list_word,
}

@group(3) @binding(0) var<storage, read_write> accumulators: array<u32>;
@group(3) @binding(1) var<storage, read_write> touched_tiles: array<u32>;
@group(3) @binding(2) var color_target: texture_storage_2d<rgba16float, read_write>;

// Adds one pixel's accumulated light to the colour target, and clears the pixel's accumulators. A channel that has
// overflowed adds the largest value that the target can hold.
fn composite_pixel(pixel: vec2<u32>) {
    let words = red_word(pixel, textureDimensions(color_target).x) + vec4(0u, 1u, 2u, 3u) * RUN_WIDTH;
    let total = vec4(accumulators[words.r], accumulators[words.g], accumulators[words.b], accumulators[words.a]);
    let background = textureLoad(color_target, pixel);
    if any(total != vec4(0u)) {
        accumulators[words.r] = 0u;
        accumulators[words.g] = 0u;
        accumulators[words.b] = 0u;
        accumulators[words.a] = 0u;
        let light = select(vec3<f32>(total.rgb) / FIXED_POINT_SCALE, vec3(HALF_MAX),
            (vec3(total.a) & vec3(1u, 2u, 4u)) != vec3(0u));
        textureStore(color_target, pixel, clamp_to_f16_range(background + vec4(light, 0.0)));
    }
}

@compute @workgroup_size(256)
fn composite(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if workgroup.x < list_workgroup_count() {
        build_draw_list(workgroup.x, thread);
        return;
    }
    let columns = tile_columns(textureDimensions(color_target).x);
    let tile_pixels = RUN_WIDTH * TILE_ROWS;
    for (var index = (workgroup.x - list_workgroup_count()) * 256u + thread; index < touched_tiles[0] * tile_pixels;
        index += COMPOSITE_WORKGROUPS * 256u) {
        let tile = touched_tiles[tile_list_word(index / tile_pixels)];
        composite_pixel(vec2(tile % columns * RUN_WIDTH + index % RUN_WIDTH,
            tile / columns * TILE_ROWS + index % tile_pixels / RUN_WIDTH));
        if index % tile_pixels == 0u {
            touched_tiles[tile_flag_word(tile)] = 0u;
        }
    }
}
