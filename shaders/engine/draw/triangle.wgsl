// Rasterises a small triangle in a compute shader, by the rules that the hardware follows: its vertices are snapped to
// 1/256 of a pixel, and a pixel centre on an edge belongs to the triangle only if that is a top or a left edge.
#define_import_path emberscope::engine::triangle

#import emberscope::engine::view::view

const SUBPIXELS: f32 = 256.0;

struct Triangle {
    // The corners of the bounding box, in pixels.
    top_left: vec2<f32>,
    bottom_right: vec2<f32>,
    // The vertices, in subpixels.
    xs: vec3<i32>,
    ys: vec3<i32>,
    // For the edge opposite each vertex, the change of its edge function from one subpixel to the next.
    step_x: vec3<i32>,
    step_y: vec3<i32>,
    // 1 for an edge whose own points are outside, and otherwise 0.
    edge_bias: vec3<i32>,
    depths: vec3<f32>,
    inverse_ws: vec3<f32>,
}

// Returns the position in the picture of a point in clip space.
fn clip_to_pixel(clip: vec4<f32>) -> vec2<f32> {
    return (clip.xy / clip.w * vec2(0.5, -0.5) + 0.5) * view.size;
}

// Returns whether a point in clip space is between the near and the far plane, so that it needs no clipping.
fn is_within_depth_range(clip: vec4<f32>) -> bool {
    return clip.w > 0.0 && clip.z >= 0.0 && clip.z <= clip.w;
}

// Sets up a triangle that needs no clipping, and that is at most 64 pixels across. Both of its sides are drawn.
fn set_up_triangle(a: vec4<f32>, b: vec4<f32>, c: vec4<f32>) -> Triangle {
    let snapped = transpose(mat3x2(clip_to_pixel(a), clip_to_pixel(b), clip_to_pixel(c))) * SUBPIXELS;
    let xs = vec3<i32>(round(snapped[0]));
    let ys = vec3<i32>(round(snapped[1]));
    let winding = sign((xs.y - xs.x) * (ys.z - ys.x) - (ys.y - ys.x) * (xs.z - xs.x));
    var result: Triangle;
    result.top_left = vec2<f32>(vec2(min(xs.x, min(xs.y, xs.z)), min(ys.x, min(ys.y, ys.z)))) / SUBPIXELS;
    result.bottom_right = vec2<f32>(vec2(max(xs.x, max(xs.y, xs.z)), max(ys.x, max(ys.y, ys.z)))) / SUBPIXELS;
    result.xs = xs;
    result.ys = ys;
    // Without an area, all steps are 0 and all biases 1, so no pixel is inside.
    result.step_x = (ys.yzx - ys.zxy) * winding;
    result.step_y = (xs.zxy - xs.yzx) * winding;
    result.edge_bias = vec3<i32>(select(result.step_x, result.step_y, result.step_x == vec3(0)) <= vec3(0));
    result.inverse_ws = 1.0 / vec3(a.w, b.w, c.w);
    result.depths = vec3(a.z, b.z, c.z) * result.inverse_ws;
    return result;
}

// Returns the three edge functions at a pixel's centre. Inside the triangle, they are its barycentric coordinates on
// screen times twice its area.
fn edge_functions(shape: Triangle, pixel: vec2<u32>) -> vec3<i32> {
    let center = vec2<i32>(pixel) * i32(SUBPIXELS) + i32(SUBPIXELS) / 2;
    return shape.step_x * (center.x - shape.xs.yzx) + shape.step_y * (center.y - shape.ys.yzx);
}

fn is_inside(shape: Triangle, edges: vec3<i32>) -> bool {
    return all(edges >= shape.edge_bias);
}

fn interpolated_depth(shape: Triangle, edges: vec3<i32>) -> f32 {
    return dot(shape.depths, vec3<f32>(edges)) / f32(edges.x + edges.y + edges.z);
}

// Returns the perspective-correct weights of the three vertices.
fn vertex_weights(shape: Triangle, edges: vec3<i32>) -> vec3<f32> {
    let weights = vec3<f32>(edges) * shape.inverse_ws;
    return weights / (weights.x + weights.y + weights.z);
}
