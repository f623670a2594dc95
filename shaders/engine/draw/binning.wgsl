// Projects the sprites of one piece, and sets their bits in the masks that `tile_bins.wgsl` describes. A workgroup takes
// one block. Tiny additive sprites are not binned, because it is quicker for their own thread to draw them.
#define_import_path emberscope::engine::binning

#import emberscope::engine::arguments::tile_arguments
#import emberscope::engine::band::{Rect, band, band_origin, is_empty}
#import emberscope::engine::batch::{BLOCK_SIZE, batch}
#import emberscope::engine::billboard::{Sprite, bounding_pixels, fits_within, project_sprite}
#import emberscope::engine::draw_items::DrawItem
#import emberscope::engine::renderer_params::is_slot_eligible
#import emberscope::engine::tile_bins::{
    BIN_TILES, TILE_SIZE, bin_list_word, bin_stamp_word, block_count, block_rect_cell, column_mask_cell, is_in_piece,
    is_sorted, item_at, row_mask_cell,
}

@group(2) @binding(2) var<storage, read_write> bins: array<atomic<u32>>;

// A piece of additive sprites gets one more slice for each of this many blocks. See `tile.wgsl`.
const BLOCKS_PER_SLICE: u32 = 32u;

// The tiles that the block touches. The first column and row are inverted, so that all four start at 0 and only grow.
var<workgroup> block_bounds: array<atomic<u32>, 4>;
// The number of tiles that each sprite touches, summed over the block.
var<workgroup> block_tiles: atomic<u32>;

// A sprite that its own thread must splat. If there is none, the sprite is not visible.
struct SplattedSprite {
    item: DrawItem,
    sprite: Sprite,
}

fn clear_masks(block: u32, thread: u32, bounds: Rect) {
    let size = bounds.end - bounds.first;
    for (var word = thread; word < (size.x + size.y) * 8u; word += BLOCK_SIZE) {
        let line = word / 8u;
        let cell = select(row_mask_cell(block, bounds.first.y + line - size.x),
            column_mask_cell(block, bounds.first.x + line), line < size.x);
        atomicStore(&bins[cell * 4u + word % 8u], 0u);
    }
}

fn set_mask_bits(block: u32, thread: u32, tiles: Rect) {
    for (var column = tiles.first.x; column < tiles.end.x; column++) {
        atomicOr(&bins[column_mask_cell(block, column) * 4u + thread / 32u], 1u << (thread % 32u));
    }
    for (var row = tiles.first.y; row < tiles.end.y; row++) {
        atomicOr(&bins[row_mask_cell(block, row) * 4u + thread / 32u], 1u << (thread % 32u));
    }
}

// Lists the bins under a block that no other block of the piece has listed. The order of the list changes no pixel.
fn list_bins(thread: u32, bounds: Rect) {
    let piece = tile_arguments().piece;
    let first = bounds.first / BIN_TILES;
    let size = (bounds.end + BIN_TILES - 1u) / BIN_TILES - first;
    for (var index = thread; index < size.x * size.y; index += BLOCK_SIZE) {
        let bin = first + vec2(index % size.x, index / size.x);
        let stamp = bin_stamp_word(bin);
        if atomicLoad(&bins[stamp]) <= piece && atomicMax(&bins[stamp], piece + 1u) <= piece {
            atomicStore(&bins[bin_list_word(atomicAdd(&bins[piece * 4u + 1u], 1u))], bin.x | (bin.y << 16u));
        }
    }
    if thread == 0u {
        var slices = 1u;
#ifdef BLEND_ADD
        slices = clamp(block_count() / BLOCKS_PER_SLICE, 1u, band.max_slices);
#endif
        atomicStore(&bins[piece * 4u], BIN_TILES * BIN_TILES);
        atomicStore(&bins[piece * 4u + 2u], slices);
        atomicMax(&bins[piece * 4u + 3u], atomicLoad(&block_tiles));
    }
}

// Bins this thread's pixels, which may be none. Every thread of the workgroup must call this function.
fn bin_pixels(block: u32, thread: u32, pixels: Rect) {
    var tiles: Rect;
    if !is_empty(pixels) {
        tiles = Rect((pixels.first - band_origin()) / TILE_SIZE, (pixels.end - band_origin() + TILE_SIZE - 1u) / TILE_SIZE);
        atomicMax(&block_bounds[0], ~tiles.first.x);
        atomicMax(&block_bounds[1], ~tiles.first.y);
        atomicMax(&block_bounds[2], tiles.end.x);
        atomicMax(&block_bounds[3], tiles.end.y);
        atomicAdd(&block_tiles, (tiles.end.x - tiles.first.x) * (tiles.end.y - tiles.first.y));
    }
    workgroupBarrier();
    if thread < 4u {
        atomicStore(&bins[block_rect_cell(block) * 4u + thread], atomicLoad(&block_bounds[thread]));
    }
    if atomicLoad(&block_tiles) == 0u {
        return;
    }
    let bounds = Rect(~vec2(atomicLoad(&block_bounds[0]), atomicLoad(&block_bounds[1])),
        vec2(atomicLoad(&block_bounds[2]), atomicLoad(&block_bounds[3])));
    clear_masks(block, thread, bounds);
    storageBarrier();
    set_mask_bits(block, thread, tiles);
    list_bins(thread, bounds);
}

// Bins this thread's sprite, or returns it if it is to be splatted. Every thread of the workgroup must call this.
fn bin_sprite(block: u32, thread: u32) -> SplattedSprite {
    var result: SplattedSprite;
    if block >= block_count() {
        return result;
    }
    let position = (batch.first_group + block) * BLOCK_SIZE + thread;
    if is_in_piece(position) {
        result.item = item_at(position);
        if is_sorted() || is_slot_eligible(result.item.slot) {
            result.sprite = project_sprite(result.item.particle);
        }
    }
    var is_splatted = false;
#ifdef BLEND_ADD
    is_splatted = fits_within(result.sprite, band.max_splat_size);
#endif
    var binned = result.sprite;
    binned.is_visible &= !is_splatted;
    result.sprite.is_visible &= is_splatted;
    bin_pixels(block, thread, bounding_pixels(binned));
    return result;
}
