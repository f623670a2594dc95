// Describes the band of rows that the compute passes are drawing, and the limits that they work within. A picture is
// one band, unless its accumulation buffer would be too large for that.
#define_import_path emberscope::engine::band

#import emberscope::engine::arguments::tile_arguments
#import emberscope::engine::batch::data

// The Rust side, which explains each field, is `engine::draw::arguments::Band`.
struct Band {
    picture_size: vec2<u32>,
    first_row: u32,
    end_row: u32,
    bins_start: u32,
    max_splat_size: u32,
    max_slices: u32,
    work_limit: u32,
}

// A rectangle of pixels or of tiles. `end` is just outside it.
struct Rect {
    first: vec2<u32>,
    end: vec2<u32>,
}

var<private> band: Band;

// Sets `band`. Every entry point must call this first.
fn load_band() {
    let rows = data[tile_arguments().band_cell];
    let limits = data[tile_arguments().band_cell + 1u];
    band = Band(rows.xy, rows.z, rows.w, limits.x, limits.y, limits.z, limits.w);
}

// Returns the position in the picture of the band's first pixel.
fn band_origin() -> vec2<u32> {
    return vec2(0u, band.first_row);
}

fn is_empty(rect: Rect) -> bool {
    return any(rect.first >= rect.end);
}

// Returns the pixels of `bounds` whose centres lie between two points of the picture. As in a rasteriser, a centre on the
// top or the left edge is inside, and one on the bottom or the right edge is not.
fn pixels_within(bounds: Rect, top_left: vec2<f32>, bottom_right: vec2<f32>) -> Rect {
    let corners = clamp(ceil(vec4(top_left, bottom_right) - 0.5), vec2<f32>(bounds.first).xyxy, vec2<f32>(bounds.end).xyxy);
    return Rect(vec2<u32>(corners.xy), vec2<u32>(corners.zw));
}

// Returns the band's pixels between two points of the picture.
fn pixels_between(top_left: vec2<f32>, bottom_right: vec2<f32>) -> Rect {
    return pixels_within(Rect(band_origin(), vec2(band.picture_size.x, band.end_row)), top_left, bottom_right);
}

// Steps through a rectangle row by row. After its last pixel, the result's y is `rect.end.y`.
fn next_pixel(rect: Rect, pixel: vec2<u32>) -> vec2<u32> {
    return select(vec2(pixel.x + 1u, pixel.y), vec2(rect.first.x, pixel.y + 1u), pixel.x + 1u >= rect.end.x);
}
