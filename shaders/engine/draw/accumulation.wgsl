// Defines the layout of the fixed-point accumulation buffer into which small additive particles are splatted. Integer
// addition gives the same total in any order, so the picture does not depend on the timing of threads.
#define_import_path emberscope::engine::accumulation

// The fixed-point value of one unit of light. With this scale, 32 bits reach as far as the target's half floats do.
const FIXED_POINT_SCALE: f32 = 65536.0;
// Pixels are stored in horizontal runs of this many. A run holds all its red words, then its green and its blue words,
// and then for each pixel a word with one overflow bit per channel. Keeping one channel of neighbouring pixels together
// lets the threads that draw one sprite coalesce their memory accesses.
const RUN_WIDTH: u32 = 8u;
// A tile is a stack of this many runs. A CPU pays for each pixel that it visits, so its tiles are small. A GPU pays for
// each tile that it lists, so its tiles are larger.
#ifdef ON_CPU
const TILE_ROWS: u32 = 1u;
#else
const TILE_ROWS: u32 = 8u;
#endif

// Returns the number of runs, and therefore of tiles, across a picture of this width.
fn tile_columns(width: u32) -> u32 {
    return (width + RUN_WIDTH - 1u) / RUN_WIDTH;
}

// Returns the index of a pixel's red word. Its other three words follow at intervals of `RUN_WIDTH`.
fn red_word(pixel: vec2<u32>, width: u32) -> u32 {
    return (pixel.y * tile_columns(width) + pixel.x / RUN_WIDTH) * RUN_WIDTH * 4u + pixel.x % RUN_WIDTH;
}

fn tile_index(pixel: vec2<u32>, width: u32) -> u32 {
    return pixel.y / TILE_ROWS * tile_columns(width) + pixel.x / RUN_WIDTH;
}

// The buffer of touched tiles starts with the length of the list. Two arrays follow, interleaved: a flag for each tile
// that says whether the tile is in the list, and the list itself. This function returns the index of a tile's flag.
fn tile_flag_word(tile: u32) -> u32 {
    return 1u + tile * 2u;
}

// Returns the index of one entry of the list of touched tiles.
fn tile_list_word(list_index: u32) -> u32 {
    return 2u + list_index * 2u;
}
