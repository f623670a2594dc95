// The geometry of one triangle, for `colliders.wgsl`.
#define_import_path emberscope::engine::triangle_geometry

// Its sides are kept apart from its place, so that its normal is precise however far from the origin it is.
struct Triangle {
    corner: vec3<f32>,
    // The ways from that corner to the other two.
    to_second: vec3<f32>,
    to_third: vec3<f32>,
}

fn triangle_between(corners: mat3x3<f32>) -> Triangle {
    return Triangle(corners[0], corners[1] - corners[0], corners[2] - corners[0]);
}

fn transform_triangle(triangle: Triangle, rows: mat3x4<f32>) -> Triangle {
    return Triangle(vec4(triangle.corner, 1.0) * rows, vec4(triangle.to_second, 0.0) * rows, vec4(triangle.to_third, 0.0) * rows);
}

fn normal_of(triangle: Triangle) -> vec3<f32> {
    return normalize(cross(triangle.to_second, triangle.to_third));
}

// Returns the weights of the three corners at the point of a triangle's plane that is nearest to `point`.
fn corner_weights(triangle: Triangle, point: vec3<f32>) -> vec3<f32> {
    let area = cross(triangle.to_second, triangle.to_third);
    let offset = point - triangle.corner;
    let weights = vec2(dot(cross(offset, triangle.to_third), area), dot(cross(triangle.to_second, offset), area)) / dot(area, area);
    return vec3(1.0 - weights.x - weights.y, weights);
}

fn is_inside_edge(edge: vec3<f32>, from_edge: vec3<f32>, unit_normal: vec3<f32>, margin: f32) -> bool {
    return dot(cross(unit_normal, edge), from_edge) >= -margin * length(edge);
}

// Whether a point is straight above or below a triangle, or within `margin` of that.
fn is_over(triangle: Triangle, unit_normal: vec3<f32>, point: vec3<f32>, margin: f32) -> bool {
    let offset = point - triangle.corner;
    return all(vec3(
        is_inside_edge(triangle.to_second, offset, unit_normal, margin),
        is_inside_edge(triangle.to_third - triangle.to_second, offset - triangle.to_second, unit_normal, margin),
        is_inside_edge(-triangle.to_third, offset, unit_normal, margin),
    ));
}

// Returns the way from a point to the nearest point of an edge, given the way to the edge's start.
fn way_to_edge(edge: vec3<f32>, to_start: vec3<f32>) -> vec3<f32> {
    return to_start + edge * saturate(-dot(to_start, edge) / max(dot(edge, edge), 1e-30));
}

fn shorter(one: vec3<f32>, other: vec3<f32>) -> vec3<f32> {
    return select(other, one, dot(one, one) < dot(other, other));
}

// Returns the way from a point to the nearest point of a triangle.
fn way_to_triangle(triangle: Triangle, unit_normal: vec3<f32>, point: vec3<f32>) -> vec3<f32> {
    let to_corner = triangle.corner - point;
    if is_over(triangle, unit_normal, point, 0.0) {
        return unit_normal * dot(unit_normal, to_corner);
    }
    let to_far_edge = way_to_edge(triangle.to_third - triangle.to_second, to_corner + triangle.to_second);
    return shorter(to_far_edge, shorter(way_to_edge(triangle.to_second, to_corner), way_to_edge(triangle.to_third, to_corner)));
}
