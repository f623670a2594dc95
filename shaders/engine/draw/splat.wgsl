// Draws a small additive billboard from a compute thread, and selects a large one for the rasteriser.
// The batch's arguments are where the index of the selected starts, and the largest half size to splat.
// `cost.wgsl` reads the others.
#define_import_path emberscope::engine::splat

#import emberscope::engine::batch::{BLOCK, batch, find_work, group_of}
#import emberscope::engine::billboard::{Sprite, corner_at, extent, project, sprite_surface}
#import emberscope::engine::cost::{add_cost, sprite_pixels, store_cost}
#import emberscope::engine::look::{is_offered, particle_at, take_job}
#import emberscope::engine::ranking::publish
#import emberscope::engine::sums::{RUN, SUM_UNIT, first_word, listed_word, place_word, tile_of}
#import emberscope::engine::surface::{Surface, depths}
#import emberscope::engine::view::{depth_at, is_nearer_or_equal, view}

@group(2) @binding(2) var<storage, read_write> totals: array<atomic<u32>>;
@group(2) @binding(3) var<storage, read_write> touched: array<atomic<u32>>;

var<private> splatted: Surface;
// Rounds up or down by chance, so that many faint particles add up to their true sum.
var<private> rounding: f32;
// The `listed_word` of the last tile that this thread has seen to.
var<private> last_listed: u32;

// A sprite with more pixels than this is drawn by a team of threads, which cover `RUN` by 2 at a time.
const MOST_ALONE: u32 = 64u;
const TEAM: u32 = 16u;

var<workgroup> team_slots: array<u32, 256>;
var<workgroup> team_count: atomic<u32>;
// The next of `team_slots` for this thread's team.
var<private> next_shared: u32;

// The pixels of one sprite that one thread covers.
struct Share {
    first: vec2<u32>,
    end: vec2<u32>,
    step: vec2<u32>,
}

fn box_of(sprite: Sprite) -> Share {
    let corners = clamp(ceil(sprite.center.xyxy + extent(sprite).xyxy * vec4(-1.0, -1.0, 1.0, 1.0) - 0.5), vec4(0.0), view.pixels.xyxy);
    return Share(vec2<u32>(corners.xy), vec2<u32>(corners.zw), vec2(1u));
}

fn hold(slot: u32, sprite: Sprite) {
    splatted = sprite_surface(particle_at(slot), sprite);
    rounding = f32((slot * 0x9e3779b9u) >> 16u) / 65536.0;
}

// Returns what this thread covers of its own particle. Every thread of the workgroup must call it.
fn begin(workgroup: vec3<u32>, thread: u32) -> Share {
    let group = group_of(workgroup);
    if group >= batch.end_group {
        return Share();
    }
    let work = find_work(group);
    take_job(work.number);
    let slot = work.block * BLOCK + thread;
    var sprite: Sprite;
    if is_offered(slot) {
        sprite = project(particle_at(slot));
    }
    let box = box_of(sprite);
    let is_large = any(extent(sprite) > vec2(f32(batch.arguments.y)));
    let is_splatted = sprite.is_visible && !is_large && all(box.first < box.end);
    let is_shared = is_splatted && (box.end.x - box.first.x) * (box.end.y - box.first.y) > MOST_ALONE;
    if is_shared {
        team_slots[atomicAdd(&team_count, 1u)] = slot;
    }
    if sprite.is_visible && is_large {
        add_cost(thread, sprite_pixels(sprite));
    }
    // This holds the barrier after which the teams' slots and the block's cost are whole.
    publish(batch.arguments.x, group, thread, 0u, sprite.is_visible && is_large);
    store_cost(batch.arguments.x, group, thread);
    next_shared = thread / TEAM;
    if !is_splatted || is_shared {
        return Share();
    }
    hold(slot, sprite);
    return box;
}

fn has_more() -> bool {
    return next_shared < atomicLoad(&team_count);
}

// Returns what this thread covers of its team's next sprite.
fn next(thread: u32) -> Share {
    let slot = team_slots[next_shared];
    let sprite = project(particle_at(slot));
    let box = box_of(sprite);
    next_shared += BLOCK / TEAM;
    hold(slot, sprite);
    // Each thread keeps to one column of every run.
    let first = box.first + vec2((thread - box.first.x) % RUN, thread % TEAM / RUN);
    return Share(first, select(vec2(0u), box.end, first.x < box.end.x), vec2(RUN, TEAM / RUN));
}

// Whether the sprite covers a pixel's centre, and nothing is in front of it there.
fn covers(pixel: vec2<u32>) -> bool {
    let is_inside = all(abs(corner_at(splatted, vec2<f32>(pixel) + 0.5)) <= vec2(1.0));
    return is_inside && is_nearer_or_equal(depth_at(splatted.center.z), textureLoad(depths, pixel, 0));
}

// Returns the sum before, or 1 if there is nothing to add.
fn add_channel(word: u32, amount: u32) -> u32 {
    if amount == 0u {
        return 1u;
    }
    return atomicAdd(&totals[word], amount);
}

fn add(pixel: vec2<u32>, light: vec3<f32>) {
    let width = u32(view.pixels.x);
    let amounts = vec3<u32>(light * SUM_UNIT + rounding);
    let first = first_word(pixel, width);
    // All three are under way before any result is waited for.
    let before = vec3(add_channel(first, amounts.r), add_channel(first + RUN, amounts.g), add_channel(first + 2u * RUN, amounts.b));
    let tile = tile_of(pixel, width);
    if any(before == vec3(0u)) && listed_word(tile) != last_listed {
        last_listed = listed_word(tile);
        if atomicExchange(&touched[last_listed], 1u) == 0u {
            atomicStore(&touched[place_word(atomicAdd(&touched[0], 1u))], tile);
        }
    }
    if any(before > ~amounts) {
        atomicOr(&totals[first + 3u * RUN], dot(vec3<u32>(before > ~amounts), vec3(1u, 2u, 4u)));
    }
}
