// Long arrays that are kept in textures, because the tick kernel has no storage buffer to spare. The Rust side is
// `engine::sim::bodies::cell_texture`.
#define_import_path emberscope::engine::cells

#import emberscope::engine::batch::load_floats

const ROW_LENGTH: u32 = 8192u;
const BAND_HEIGHT: u32 = 4u;

// Returns the texel that holds the element with this index.
fn texel_of(index: u32) -> vec2<u32> {
    let column = index / BAND_HEIGHT;
    return vec2(column % ROW_LENGTH, column / ROW_LENGTH * BAND_HEIGHT + index % BAND_HEIGHT);
}

// Reads an affine matrix whose rows are three cells of the job data. `vec4(point, 1.0) * rows` applies it.
fn load_rows(cell: u32) -> mat3x4<f32> {
    return mat3x4(load_floats(cell), load_floats(cell + 1u), load_floats(cell + 2u));
}
