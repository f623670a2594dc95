// Declares the camera of a pass, and converts between world space, pixels and depth. The Rust side is
// `engine::draw::view::GpuView`.
#define_import_path emberscope::engine::view

struct View {
    clip_from_world: mat4x4<f32>,
    eye: vec3<f32>,
    // The distance of the near plane.
    near: f32,
    right: vec3<f32>,
    // The depth buffer holds `depth_offset + depth_scale / distance`, where the distance is measured along `forward`.
    // In an orthographic view it holds `depth_offset + depth_scale * distance`.
    depth_offset: f32,
    up: vec3<f32>,
    depth_scale: f32,
    forward: vec3<f32>,
    // The depth of an empty pixel, which is 0 with reversed depth and 1 otherwise.
    far_depth: f32,
    // The size of the target in pixels.
    size: vec2<f32>,
    // The focal length in pixels, which is the number of pixels that one world unit covers at a distance of one unit.
    focal_length: vec2<f32>,
    // The principal point, which is the pixel that lies straight ahead of the camera.
    center: vec2<f32>,
    // 1 if things are as large at any distance as at a distance of one unit, and 0 for a perspective view.
    is_orthographic: u32,
    // Only `map_pass.wgsl` reads these two.
    map: u32,
    map_range: vec2<f32>,
    // What `distortion_depth.wgsl` has found, in a frame that distorts.
    distortion_depth: f32,
}

@group(3) @binding(0) var<uniform> view: View;

// Returns a world-space vector's components along the camera's right, up and forward axes.
fn to_view_space(vector: vec3<f32>) -> vec3<f32> {
    return vec3(dot(vector, view.right), dot(vector, view.up), dot(vector, view.forward));
}

// Returns the number by which sizes are divided at this distance along the view direction.
fn perspective_divisor(distance: f32) -> f32 {
    return select(distance, 1.0, view.is_orthographic != 0u);
}

// Returns a vector from a point in the world towards the viewer. Its length is of no meaning.
fn towards_eye(position: vec3<f32>) -> vec3<f32> {
    return select(view.eye - position, -view.forward, view.is_orthographic != 0u);
}

// Returns the point in the world that a pixel shows at this distance along the view direction.
fn point_at(pixel: vec2<f32>, distance: f32) -> vec3<f32> {
    let sideways = (pixel - view.center) / view.focal_length * perspective_divisor(distance);
    return view.eye + view.forward * distance + view.right * sideways.x - view.up * sideways.y;
}

// Returns the vector from the eye of a perspective view through a pixel, scaled so that its forward component is 1.
fn ray_through(pixel: vec2<f32>) -> vec3<f32> {
    let slope = (pixel - view.center) / view.focal_length;
    return view.forward + view.right * slope.x - view.up * slope.y;
}

// Returns the depth buffer's value for a point at this distance along the view direction.
fn depth_at(distance: f32) -> f32 {
    return view.depth_offset + select(view.depth_scale / distance, view.depth_scale * distance, view.is_orthographic != 0u);
}

// Returns the distance along the view direction that a value of the depth buffer stands for.
fn distance_at(depth: f32) -> f32 {
    let scaled = depth - view.depth_offset;
    return select(view.depth_scale / scaled, scaled / view.depth_scale, view.is_orthographic != 0u);
}

// Returns the distance along the view direction of a point in clip space.
fn clip_distance(clip: vec4<f32>) -> f32 {
    return select(clip.w, distance_at(clip.z), view.is_orthographic != 0u);
}

// Performs the depth test, for standard and for reversed depth.
fn is_nearer_or_equal(depth: f32, stored: f32) -> bool {
    return (depth - stored) * (1.0 - 2.0 * view.far_depth) >= 0.0;
}
