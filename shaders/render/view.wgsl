// The camera of a pass. Its Rust twin is `render::frame::View`.
#define_import_path emberscope::engine::view

struct View {
    clip_from_world: mat4x4<f32>,
    eye: vec3<f32>,
    // Stored depth is this over the distance along `ahead`.
    near: f32,
    rightward: vec3<f32>,
    upward: vec3<f32>,
    ahead: vec3<f32>,
    pixels: vec2<f32>,
    // The pixels that one world unit covers, one unit ahead.
    zoom: vec2<f32>,
}

@group(3) @binding(0) var<uniform> view: View;

// A vector as its parts right, up and ahead.
fn in_view(vector: vec3<f32>) -> vec3<f32> {
    return vec3(dot(vector, view.rightward), dot(vector, view.upward), dot(vector, view.ahead));
}

// The way from the eye through a pixel, long enough to reach one unit ahead.
fn ray_through(pixel: vec2<f32>) -> vec3<f32> {
    let slope = (pixel - view.pixels * 0.5) / view.zoom;
    return view.ahead + view.rightward * slope.x - view.upward * slope.y;
}
