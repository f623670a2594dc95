// Draws a small additive billboard from a compute thread, and selects a large one for the rasteriser.
// The batch's arguments are where the index of the selected starts, and the largest half size to splat.
#define_import_path emberscope::engine::splat

#import emberscope::engine::batch::{BLOCK, batch, find_work, group_of}
#import emberscope::engine::billboard::{Sprite, corner_at, extent, project, sprite_surface}
#import emberscope::engine::look::{is_offered, particle_at, take_job}
#import emberscope::engine::ranking::publish
#import emberscope::engine::sums::{SUM_UNIT, TILE, pixel_of, tile_of}
#import emberscope::engine::surface::{Surface, depths}
#import emberscope::engine::view::view

@group(2) @binding(2) var<storage, read_write> totals: array<atomic<u32>>;
// Not zero for each tile that has been added to.
@group(2) @binding(3) var<storage, read_write> touched: array<u32>;

var<private> splatted: Surface;
// Rounds up or down by chance, so that many faint particles add up to their true sum.
var<private> rounding: f32;

// Returns the first pixel that this thread covers and the one after its last; an empty range if
// it has nothing to splat. Every thread of the workgroup must call it.
fn begin(workgroup: vec3<u32>, thread: u32) -> vec4<u32> {
    let group = group_of(workgroup);
    if group >= batch.end_group {
        return vec4(0u);
    }
    let work = find_work(group);
    take_job(work.number);
    let slot = work.block * BLOCK + thread;
    var sprite: Sprite;
    if is_offered(slot) {
        sprite = project(particle_at(slot));
    }
    let reach = extent(sprite);
    let is_large = max(reach.x, reach.y) > f32(batch.arguments.y);
    publish(batch.arguments.x, group, thread, 0u, sprite.is_visible && is_large);

    let first = vec2<u32>(clamp(ceil(sprite.center - reach - 0.5), vec2(0.0), view.pixels));
    let end = vec2<u32>(clamp(ceil(sprite.center + reach - 0.5), vec2(0.0), view.pixels));
    if !sprite.is_visible || is_large || any(first >= end) {
        return vec4(0u);
    }
    splatted = sprite_surface(particle_at(slot), sprite);
    rounding = f32((slot * 0x9e3779b9u) >> 16u) / 65536.0;
    for (var y = first.y / TILE; y * TILE < end.y; y++) {
        for (var x = first.x / TILE; x * TILE < end.x; x++) {
            let tile = tile_of(vec2(x, y) * TILE, u32(view.pixels.x));
            // Many threads may store the same 1. Reading first spares the busy tiles.
            if touched[tile] == 0u {
                touched[tile] = 1u;
            }
        }
    }
    return vec4(first, end);
}

// Whether the sprite covers a pixel's centre, and nothing is in front of it there.
fn covers(pixel: vec2<u32>) -> bool {
    let is_inside = all(abs(corner_at(splatted, vec2<f32>(pixel) + 0.5)) <= vec2(1.0));
    return is_inside && view.near / splatted.center.z >= textureLoad(depths, pixel, 0);
}

fn add_channel(first: u32, channel: u32, amount: u32) -> u32 {
    if amount == 0u {
        return 0u;
    }
    return u32(atomicAdd(&totals[first + channel], amount) > ~amount) << channel;
}

fn add(pixel: vec2<u32>, light: vec3<f32>) {
    let amounts = vec3<u32>(light * SUM_UNIT + rounding);
    let first = pixel_of(pixel, u32(view.pixels.x)) * 4u;
    let overflowed = add_channel(first, 0u, amounts.r) | add_channel(first, 1u, amounts.g) | add_channel(first, 2u, amounts.b);
    if overflowed != 0u {
        atomicOr(&totals[first + 3u], overflowed);
    }
}
