// The fixed-point sums that small additive particles are added to. Integer addition gives the
// same total in any order.
#define_import_path emberscope::engine::sums

// A unit of light, so that 32 bits reach as far as the picture's half floats do.
const SUM_UNIT: f32 = 65536.0;
// A pixel has four words, this far apart: red, green, blue, and a bit for each of those that has
// overflowed. One channel of neighbours lies together, so that threads on one sprite share their requests.
const RUN: u32 = 8u;
// A tile is this many runs, one above the other. A CPU pays for each pixel that it visits, and a GPU
// for each tile that it lists.
#ifdef ON_CPU
const TILE_ROWS: u32 = 1u;
#else
const TILE_ROWS: u32 = 8u;
#endif

// The runs, and so the tiles, that lie side by side.
fn columns_of(width: u32) -> u32 {
    return (width + RUN - 1u) / RUN;
}

fn first_word(pixel: vec2<u32>, width: u32) -> u32 {
    return (pixel.y * columns_of(width) + pixel.x / RUN) * RUN * 4u + pixel.x % RUN;
}

fn tile_of(pixel: vec2<u32>, width: u32) -> u32 {
    return pixel.y / TILE_ROWS * columns_of(width) + pixel.x / RUN;
}

// The tiles that have been added to are listed. The list's buffer starts with its length. Then come two
// words for each tile: whether it is in the list, and the tile that has this place in the list.
fn listed_word(tile: u32) -> u32 {
    return 1u + tile * 2u;
}

fn place_word(place: u32) -> u32 {
    return 2u + place * 2u;
}
