// Holds what all of a material's images share at the current pixel: the two frames of the sheet that are shown, and the
// pixel's footprint in uv.
#define_import_path emberscope::engine::flipbook

#import emberscope::engine::renderer_params::renderer

struct Flipbook {
    // The frame of the sheet. The fraction is the progress towards the next frame.
    frame: f32,
    // The change of uv from this pixel to the next along the screen's x and y.
    uv_dx: vec2<f32>,
    uv_dy: vec2<f32>,
    // What motion vectors add to the uv in this frame and in the next.
    first_shift: vec2<f32>,
    second_shift: vec2<f32>,
}

var<private> flipbook: Flipbook;

fn use_frame(frame: f32, uv_dx: vec2<f32>, uv_dy: vec2<f32>) {
    flipbook = Flipbook(frame, uv_dx, uv_dy, vec2(0.0), vec2(0.0));
}

// Returns the column and the row of a frame.
fn cell_of_frame(frame: f32) -> vec2<f32> {
    let row = floor((frame + 0.5) / renderer.sheet.x);
    return vec2(frame - row * renderer.sheet.x, row);
}

fn first_cell() -> vec2<f32> {
    return cell_of_frame(floor(flipbook.frame));
}

fn second_cell() -> vec2<f32> {
    let next = floor(flipbook.frame) + 1.0;
    return cell_of_frame(select(next, 0.0, next >= renderer.frame_count));
}
