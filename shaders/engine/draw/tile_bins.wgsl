// Defines the buffer that says which sprites touch which screen tiles. The Rust side is `engine::draw::tile_plan`.
//
// Sprites are drawn a piece at a time, and a piece is some blocks of 256 sprites in drawing order. For each block, every
// column and every row of tiles has a mask with one bit for each sprite. A sprite's bounding box touches a tile if its
// bit is set both in the tile's column and in the tile's row. So a tile finds its sprites in drawing order without any
// sort, and a sprite takes the same memory whether it covers one pixel or the whole screen.
//
// Tiles are dispatched in square bins, and only the bins that a piece reaches are listed. The tiles of a bin start
// together, and so share their masks and sprites in the caches. In cells of four words, the buffer holds:
// - A header for each piece of the frame: the arguments of its indirect dispatch, which are the tiles in a bin, the
//   number of listed bins and the number of slices; and the most tiles that the sprites of one block cover together.
// - From `band.bins_start`, two words for each bin: 1 + the last piece that listed it, and one entry of the list.
// - For each block, the rectangle of tiles that it touches. Only the masks of those columns and rows are valid.
// - The masks, of two cells each.
#define_import_path emberscope::engine::tile_bins

#import emberscope::engine::arguments::tile_arguments
#import emberscope::engine::band::band
#import emberscope::engine::batch::{BLOCK_SIZE, batch, data}
#import emberscope::engine::draw_items::{DrawItem, item_count, item_of_thread, load_item}

// The side of a tile in pixels, and the side of a bin in tiles.
const TILE_SIZE: u32 = 16u;
const BIN_TILES: u32 = 4u;

// Returns the number of columns and rows of tiles in the band.
fn tile_counts() -> vec2<u32> {
    return (vec2(band.picture_size.x, band.end_row - band.first_row) + TILE_SIZE - 1u) / TILE_SIZE;
}

fn bin_counts() -> vec2<u32> {
    return (tile_counts() + BIN_TILES - 1u) / BIN_TILES;
}

fn block_count() -> u32 {
    return batch.end_group - batch.first_group;
}

fn bin_stamp_word(bin: vec2<u32>) -> u32 {
    return band.bins_start * 4u + (bin.y * bin_counts().x + bin.x) * 2u;
}

fn bin_list_word(list_index: u32) -> u32 {
    return band.bins_start * 4u + list_index * 2u + 1u;
}

fn block_rect_cell(block: u32) -> u32 {
    return band.bins_start + (bin_counts().x * bin_counts().y + 1u) / 2u + block;
}

// Returns the first cell of a block's mask for one column of tiles. The masks of all blocks for that column are adjacent,
// because that is how a tile reads them.
fn column_mask_cell(block: u32, column: u32) -> u32 {
    return block_rect_cell(block_count()) + (column * block_count() + block) * 2u;
}

fn row_mask_cell(block: u32, row: u32) -> u32 {
    return column_mask_cell(block, tile_counts().x + row);
}

// Sorted sprites are taken from the draw list. All others are drawn in the order of their slots, and need no list.
fn is_sorted() -> bool {
    return tile_arguments().record != 0u;
}

// Converts a position, which counts threads in the job table's numbering, to an index in the run's draw list.
fn list_index_at(position: u32) -> u32 {
    return position - data[batch.first_groups_cell + batch.first_job].x * BLOCK_SIZE;
}

fn is_in_piece(position: u32) -> bool {
    return position >= tile_arguments().first_position && position < tile_arguments().end_position
        && (!is_sorted() || list_index_at(position) < item_count());
}

// Returns the particle at a position in the piece, and makes that particle's job the current job.
fn item_at(position: u32) -> DrawItem {
    if is_sorted() {
        return load_item(list_index_at(position));
    }
    return item_of_thread(position);
}
