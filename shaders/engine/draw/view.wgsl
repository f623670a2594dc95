// The camera of a pass. Its Rust twin is `engine::draw::view::GpuView`.
#define_import_path emberscope::engine::view

struct View {
    clip_from_world: mat4x4<f32>,
    eye: vec3<f32>,
    // The distance of the near plane.
    near: f32,
    rightward: vec3<f32>,
    // The depth buffer holds `depth_offset + depth_scale / distance`, where the distance is along `ahead`.
    depth_offset: f32,
    upward: vec3<f32>,
    depth_scale: f32,
    ahead: vec3<f32>,
    // What the depth buffer holds where it is empty: 0 if depth is reversed, and otherwise 1.
    far_depth: f32,
    pixels: vec2<f32>,
    // The pixels that one world unit covers, one unit ahead.
    zoom: vec2<f32>,
    // The pixel that lies straight ahead.
    center: vec2<f32>,
}

@group(3) @binding(0) var<uniform> view: View;

// A vector as its parts right, up and ahead.
fn in_view(vector: vec3<f32>) -> vec3<f32> {
    return vec3(dot(vector, view.rightward), dot(vector, view.upward), dot(vector, view.ahead));
}

// The vector from the eye through a pixel, long enough to reach one unit ahead.
fn ray_through(pixel: vec2<f32>) -> vec3<f32> {
    let slope = (pixel - view.center) / view.zoom;
    return view.ahead + view.rightward * slope.x - view.upward * slope.y;
}

// What the depth buffer holds for a point that is this far ahead of the eye.
fn depth_at(distance: f32) -> f32 {
    return view.depth_offset + view.depth_scale / distance;
}

// The inverse of `depth_at`.
fn distance_at(depth: f32) -> f32 {
    return view.depth_scale / (depth - view.depth_offset);
}

// The depth test, in either convention.
fn is_nearer_or_equal(depth: f32, stored: f32) -> bool {
    return (depth - stored) * (1.0 - 2.0 * view.far_depth) >= 0.0;
}
