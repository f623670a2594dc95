// Finds the sprites of one screen tile, from near to far, and loads them into workgroup memory a batch at a time. A
// workgroup is one tile, and a thread is one pixel.
//
// Additive sprites may be drawn in any order, so a crowded tile is shared by several workgroups. Each of them takes one
// slice of the piece, which is every n-th block.
#define_import_path emberscope::engine::tile

#import emberscope::engine::accumulate::{accumulators, rounding_offset}
#import emberscope::engine::accumulation::WORK_WORD
#import emberscope::engine::arguments::tile_arguments
#import emberscope::engine::band::{band, band_origin}
#import emberscope::engine::batch::{BLOCK_SIZE, batch}
#import emberscope::engine::billboard::{bounding_pixels, project_sprite, sprite_surface}
#import emberscope::engine::index::{bit_with_rank, sum_components}
#import emberscope::engine::prefix::prefix_sum
#import emberscope::engine::sprite_pixel::{facing_depth, may_touch_square}
#import emberscope::engine::surface::Surface
#import emberscope::engine::tile_bins::{
    BIN_TILES, TILE_SIZE, bin_list_word, block_count, block_rect_cell, column_mask_cell, item_at, row_mask_cell,
}

@group(2) @binding(2) var<storage, read> bins: array<vec4<u32>>;

// Small batches take little workgroup memory, so that more tiles run at once. Plain blended sprites get as many as fit
// into the 16 KiB that every device has, because they are cheap to shade and one workgroup must walk all of a tile's.
#ifdef LARGE_SURFACE
const BATCH_SIZE: u32 = 32u;
#else ifdef PLAIN_BLENDED
const BATCH_SIZE: u32 = 160u;
#else
const BATCH_SIZE: u32 = 64u;
#endif
// One scan counts the tile's sprites in this many blocks, four for each thread.
const SCAN_BLOCKS: u32 = 1024u;
// The value of `band.work_limit` for a frame whose work need not be counted.
const NO_WORK_LIMIT: u32 = 0xffffffffu;
// The bit of `progress` that says that some pixel of the tile can still change.
const IS_OPEN: u32 = 0x10000u;

// The sprites of the batch. `clip` is not needed here, so its y holds the rounding offset and its z the sprite's depth.
var<workgroup> surfaces: array<Surface, BATCH_SIZE>;
// For each sprite, a bit for each of the tile's 16 columns of pixels that it touches, and then one for each row.
var<workgroup> sprite_lines: array<u32, BATCH_SIZE>;
// The transpose of `sprite_lines`: for each group of 32 sprites, a mask of them for each column and each row. A pixel
// thereby visits only the sprites whose bounding box it is in, however small they are.
var<workgroup> line_sprites: array<u32, BATCH_SIZE>;
// For each thread of the last scan, x is the number of sprites in its blocks and in those of the threads before it. y holds
// the number of sprites in its last block, its last two and its last three, in ten bits each.
var<workgroup> found_through: array<vec2<u32>, 256>;
// `IS_OPEN`, and in the low bits at least the number of sprites that the busiest pixel visited in the last batch.
var<workgroup> progress: atomic<u32>;
var<workgroup> must_stop: bool;

// How far the workgroup has come. All its threads hold the same values.
struct Walk {
    tile: vec2<u32>,
    slice: u32,
    slice_count: u32,
    // The number of blocks in the slice, and the number that have been scanned.
    blocks: u32,
    scanned: u32,
    // The number of sprites that the last scan found, and the number of them that have been put into batches.
    found: u32,
    taken: u32,
}

var<private> walk: Walk;

struct BlockMask {
    low: vec4<u32>,
    high: vec4<u32>,
}

fn tile_origin() -> vec2<u32> {
    return band_origin() + walk.tile * TILE_SIZE;
}

// Finds the workgroup's tile, and returns this thread's pixel.
fn begin_tile(workgroup: vec3<u32>, thread: u32) -> vec2<u32> {
    let entry = bin_list_word(workgroup.y);
    let bin = bins[entry / 4u][entry % 4u];
    walk.tile = vec2(bin & 0xffffu, bin >> 16u) * BIN_TILES + vec2(workgroup.x % BIN_TILES, workgroup.x / BIN_TILES);
    walk.slice = workgroup.z;
    walk.slice_count = bins[tile_arguments().piece].z;
    walk.blocks = (block_count() - walk.slice + walk.slice_count - 1u) / walk.slice_count;
    // The barriers of the first scan come before any other use of `progress`.
    if thread == 0u {
        atomicStore(&progress, 0u);
    }
    // Each 32 threads cover 8 by 4 pixels, so that the threads which run together mostly meet the same sprites.
    return tile_origin() + vec2(thread % 8u + thread / 32u % 2u * 8u, thread / 8u % 4u + thread / 64u * 4u);
}

// Returns the block of the piece that is the slice's nearest but `index`.
fn block_of_slice(index: u32) -> u32 {
    return block_count() - 1u - (index * walk.slice_count + walk.slice);
}

// Returns the sprites of a block that touch the tile, provided that the tile is within the block's rectangle.
fn tile_mask(block: u32) -> BlockMask {
    let column = column_mask_cell(block, walk.tile.x);
    let row = row_mask_cell(block, walk.tile.y);
    return BlockMask(bins[column] & bins[row], bins[column + 1u] & bins[row + 1u]);
}

// Counts the tile's sprites in one of the slice's blocks.
fn count_sprites(index: u32) -> u32 {
    if index >= walk.blocks {
        return 0u;
    }
    let bounds = bins[block_rect_cell(block_of_slice(index))];
    if any(walk.tile < ~bounds.xy) || any(walk.tile >= bounds.zw) {
        return 0u;
    }
    let mask = tile_mask(block_of_slice(index));
    return sum_components(countOneBits(mask.low) + countOneBits(mask.high));
}

// Counts the tile's sprites in the slice's next blocks. Every thread of the workgroup must call this function.
fn scan_blocks(thread: u32) {
    let first = walk.scanned + thread * 4u;
    let counts = vec4(count_sprites(first), count_sprites(first + 1u), count_sprites(first + 2u), count_sprites(first + 3u));
    let sums = prefix_sum(thread, sum_components(counts));
    let tails = vec3(counts.w, counts.w + counts.z, counts.w + counts.z + counts.y);
    found_through[thread] = vec2(sums.x + sum_components(counts), tails.x | (tails.y << 10u) | (tails.z << 20u));
    workgroupBarrier();
    walk.scanned += SCAN_BLOCKS;
    walk.found = sums.y;
    walk.taken = 0u;
}

// Returns the position of one of the sprites that the last scan found. Rank 0 is the nearest, which is drawn last.
fn position_with_rank(rank: u32) -> u32 {
    let first_index = walk.scanned - SCAN_BLOCKS;
    var low = 0u;
    var high = (min(walk.blocks - first_index, SCAN_BLOCKS) - 1u) / 4u;
    while low < high {
        let middle = (low + high) / 2u;
        if found_through[middle].x > rank {
            high = middle;
        } else {
            low = middle + 1u;
        }
    }
    // Counted from the far end of the thread's blocks, the sprites are in the order of their bits.
    let from_end = found_through[low].x - 1u - rank;
    let tails = (vec3(found_through[low].y) >> vec3(0u, 10u, 20u)) & vec3(1023u);
    let is_skipped = tails <= vec3(from_end);
    let skipped = select(vec3(0u), tails, is_skipped);
    let block = block_of_slice(first_index + low * 4u + 3u - dot(vec3<u32>(is_skipped), vec3(1u)));
    let mask = tile_mask(block);
    return (batch.first_group + block) * BLOCK_SIZE + bit_with_rank(mask.low, mask.high, from_end - max(skipped.x, max(skipped.y, skipped.z)));
}

// Puts the sprite at a position into the batch.
fn load_sprite(index: u32, position: u32) {
    let item = item_at(position);
    var sprite = project_sprite(item.particle);
    // Only visible sprites are binned, and saying so lets the compiler drop all the tests for that.
    sprite.is_visible = true;
    var surface = sprite_surface(item.particle, sprite);
    surface.clip = vec4(0.0, rounding_offset(item.slot), facing_depth(surface), 0.0);
    surfaces[index] = surface;

    let pixels = bounding_pixels(sprite);
    let origin = tile_origin().xyxy;
    let before = (vec4(1u) << (clamp(vec4(pixels.first, pixels.end), origin, origin + TILE_SIZE) - origin)) - 1u;
    let lines = before.zw & ~before.xy;
    let half_tile = f32(TILE_SIZE) * 0.5;
    let touches_tile = may_touch_square(surface, vec2<f32>(origin.xy) + half_tile, half_tile);
    sprite_lines[index] = select(0u, lines.x | (lines.y << 16u), touches_tile);
}

// Counts the last batch as work of the frame, and returns whether the tile must go on. It need not once all its pixels
// are opaque, and it may not once the frame has done too much for one submission.
fn must_go_on(thread: u32, is_open: bool, visited: u32) -> bool {
    atomicOr(&progress, select(0u, IS_OPEN, is_open) | visited);
    workgroupBarrier();
    if thread == 0u {
        let tile_progress = atomicExchange(&progress, 0u);
        var is_over_limit = false;
        if band.work_limit != NO_WORK_LIMIT {
            let work = tile_progress % IS_OPEN * tile_arguments().pixel_cost;
            if work == 0u {
                is_over_limit = atomicLoad(&accumulators[WORK_WORD]) > band.work_limit;
            } else {
                is_over_limit = atomicAdd(&accumulators[WORK_WORD], work) > band.work_limit;
            }
        }
        must_stop = tile_progress < IS_OPEN || is_over_limit;
    }
    workgroupBarrier();
    return !must_stop;
}

// Loads the tile's next sprites, and returns how many groups of 32 they fill, or 0 if the tile is finished. `is_open`
// says whether this thread's pixel can still change, and `visited` how many sprites it took from the last batch. Every
// thread of the workgroup must call this function.
fn load_batch(thread: u32, is_open: bool, visited: u32) -> u32 {
    let is_first_batch = walk.scanned == 0u;
    var count = 0u;
    var position = 0u;
    while count < BATCH_SIZE && (walk.taken < walk.found || walk.scanned < walk.blocks) {
        if walk.taken == walk.found {
            scan_blocks(thread);
        }
        let more = min(BATCH_SIZE - count, walk.found - walk.taken);
        if thread >= count && thread < count + more {
            position = position_with_rank(walk.taken + thread - count);
        }
        count += more;
        walk.taken += more;
    }
    // Most tiles under a sparse effect have no sprite at all, and so no work to count.
    if is_first_batch && count == 0u {
        return 0u;
    }
    if !must_go_on(thread, is_open, visited) || count == 0u {
        return 0u;
    }
    if thread < count {
        load_sprite(thread, position);
    }
    workgroupBarrier();
    let first = thread / 32u * 32u;
    if first < count {
        var mask = 0u;
        for (var index = first; index < min(first + 32u, count); index++) {
            mask |= ((sprite_lines[index] >> (thread % 32u)) & 1u) << (index - first);
        }
        line_sprites[thread] = mask;
    }
    workgroupBarrier();
    return (count + 31u) / 32u;
}

// Returns a bit for each sprite, of one group of 32 in the batch, whose bounding box holds a pixel.
fn sprites_at(pixel: vec2<u32>, group: u32) -> u32 {
    return line_sprites[group * 32u + pixel.x % TILE_SIZE] & line_sprites[group * 32u + TILE_SIZE + pixel.y % TILE_SIZE];
}
