// Splats small additive billboards: a compute thread adds their pixels to the accumulation buffer, which bypasses the
// rasteriser. A billboard that is too large for that is selected for the rasteriser instead.
#define_import_path emberscope::engine::splat

#import emberscope::engine::arguments::select_arguments
#import emberscope::engine::batch::{BLOCK_SIZE, batch, find_job_block, batch_group_index}
#import emberscope::engine::billboard::{Sprite, corner_at, half_extent, project_sprite, sprite_surface}
#import emberscope::engine::cost::{add_cost, sprite_pixels, store_cost}
#import emberscope::engine::renderer_params::{is_slot_eligible, particle_cell, load_job}
#import emberscope::engine::dst_pool::write_block_bits
#import emberscope::engine::accumulation::{
    RUN_WIDTH, FIXED_POINT_SCALE, red_word, tile_flag_word, tile_list_word, tile_index,
}
#import emberscope::engine::surface::{Surface, scene_depth_texture}
#import emberscope::engine::view::{depth_at, is_nearer_or_equal, view}

@group(2) @binding(2) var<storage, read_write> accumulators: array<atomic<u32>>;
@group(2) @binding(3) var<storage, read_write> touched_tiles: array<atomic<u32>>;

// The sprite that this thread is drawing.
var<private> current_surface: Surface;
// A pseudo-random offset that is added before rounding down, so that many faint particles add up to their true sum.
var<private> rounding_offset: f32;
// The `tile_flag_word` of the tile that this thread marked last, which saves marking the same tile again.
var<private> last_marked_tile: u32;

// A sprite with more pixels than this is drawn by a team of threads, which covers `RUN_WIDTH` by 2 pixels at a time.
const MAX_PIXELS_PER_THREAD: u32 = 64u;
const TEAM_SIZE: u32 = 16u;

// The slots of the sprites that teams must draw, and their number.
var<workgroup> team_slots: array<u32, 256>;
var<workgroup> team_sprite_count: atomic<u32>;
// The index in `team_slots` of the next sprite for this thread's team.
var<private> next_team_index: u32;

// The pixels of one sprite that one thread draws.
struct PixelRange {
    first: vec2<u32>,
    end: vec2<u32>,
    step: vec2<u32>,
}

// Returns the pixels whose centres lie in the sprite's bounding box and on screen.
fn bounding_pixels(sprite: Sprite) -> PixelRange {
    let corners = clamp(ceil(sprite.center.xyxy + half_extent(sprite).xyxy * vec4(-1.0, -1.0, 1.0, 1.0) - 0.5),
        vec4(0.0), view.size.xyxy);
    return PixelRange(vec2<u32>(corners.xy), vec2<u32>(corners.zw), vec2(1u));
}

// Makes a sprite the one that this thread is drawing.
fn set_current_sprite(slot: u32, sprite: Sprite) {
    current_surface = sprite_surface(particle_cell(slot), sprite);
    rounding_offset = f32((slot * 0x9e3779b9u) >> 16u) / 65536.0;
}

// Decides whether this thread's particle is splatted by this thread, splatted by a team, or rasterised. Returns the
// pixels that this thread must draw by itself. Every thread of the workgroup must call this function.
fn begin_sprite(workgroup: vec3<u32>, thread: u32) -> PixelRange {
    let group = batch_group_index(workgroup);
    if group >= batch.end_group {
        return PixelRange();
    }
    let work = find_job_block(group);
    load_job(work.job_index);
    let slot = work.block * BLOCK_SIZE + thread;
    var sprite: Sprite;
    if is_slot_eligible(slot) {
        sprite = project_sprite(particle_cell(slot));
    }
    let box = bounding_pixels(sprite);
    let is_large = any(half_extent(sprite) > vec2(f32(select_arguments().max_splat_half_size)));
    let is_splatted = sprite.is_visible && !is_large && all(box.first < box.end);
    let needs_team = is_splatted && (box.end.x - box.first.x) * (box.end.y - box.first.y) > MAX_PIXELS_PER_THREAD;
    if needs_team {
        team_slots[atomicAdd(&team_sprite_count, 1u)] = slot;
    }
    if sprite.is_visible && is_large {
        add_cost(thread, sprite_pixels(sprite));
    }
    // The next call contains the workgroup barrier after which `team_slots` and the block's cost are complete.
    write_block_bits(select_arguments().index_start, group, thread, 0u, sprite.is_visible && is_large);
    store_cost(select_arguments().index_start, group, thread);
    next_team_index = thread / TEAM_SIZE;
    if !is_splatted || needs_team {
        return PixelRange();
    }
    set_current_sprite(slot, sprite);
    return box;
}

fn has_team_sprite() -> bool {
    return next_team_index < atomicLoad(&team_sprite_count);
}

// Moves on to the team's next sprite, and returns the pixels of it that this thread must draw.
fn next_team_sprite(thread: u32) -> PixelRange {
    let slot = team_slots[next_team_index];
    let sprite = project_sprite(particle_cell(slot));
    let box = bounding_pixels(sprite);
    next_team_index += BLOCK_SIZE / TEAM_SIZE;
    set_current_sprite(slot, sprite);
    // Each thread always draws the same column of a run of pixels.
    let first = box.first + vec2((thread - box.first.x) % RUN_WIDTH, thread % TEAM_SIZE / RUN_WIDTH);
    return PixelRange(first, select(vec2(0u), box.end, first.x < box.end.x), vec2(RUN_WIDTH, TEAM_SIZE / RUN_WIDTH));
}

// Returns whether the current sprite covers a pixel's centre and passes the depth test there.
fn covers_pixel(pixel: vec2<u32>) -> bool {
    let is_inside = all(abs(corner_at(current_surface, vec2<f32>(pixel) + 0.5)) <= vec2(1.0));
    return is_inside
        && is_nearer_or_equal(depth_at(current_surface.center.z), textureLoad(scene_depth_texture, pixel, 0));
}

// Adds to one accumulator and returns its previous value. If there is nothing to add, it returns 1, so that the caller
// does not take this for the first write to the pixel.
fn add_channel(word: u32, amount: u32) -> u32 {
    if amount == 0u {
        return 1u;
    }
    return atomicAdd(&accumulators[word], amount);
}

// Adds light to one pixel of the accumulation buffer, lists the pixel's tile as touched, and records any overflow.
fn accumulate(pixel: vec2<u32>, light: vec3<f32>) {
    let width = u32(view.size.x);
    let amounts = vec3<u32>(light * FIXED_POINT_SCALE + rounding_offset);
    let first = red_word(pixel, width);
    // All three atomic additions are issued before the thread waits for any of their results.
    let previous = vec3(add_channel(first, amounts.r), add_channel(first + RUN_WIDTH, amounts.g),
        add_channel(first + 2u * RUN_WIDTH, amounts.b));
    let tile = tile_index(pixel, width);
    if any(previous == vec3(0u)) && tile_flag_word(tile) != last_marked_tile {
        last_marked_tile = tile_flag_word(tile);
        if atomicExchange(&touched_tiles[last_marked_tile], 1u) == 0u {
            atomicStore(&touched_tiles[tile_list_word(atomicAdd(&touched_tiles[0], 1u))], tile);
        }
    }
    if any(previous > ~amounts) {
        atomicOr(&accumulators[first + 3u * RUN_WIDTH], dot(vec3<u32>(previous > ~amounts), vec3(1u, 2u, 4u)));
    }
}
