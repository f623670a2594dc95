// Emits from a model as it is posed. The player's `surface` says which model.
#define_import_path emberscope::surface

#import emberscope::engine::surface_sampling::pick_point

// A point of the model, in world space.
struct SurfacePoint {
    position: vec3<f32>,
    normal: vec3<f32>,
    // How fast the animation moves the point.
    velocity: vec3<f32>,
    uv: vec2<f32>,
    // The material's base colour there, with its texture and the vertex colours.
    color: vec4<f32>,
}

// Gives a point for three uniform randoms. Every part of the surface gets points in proportion to its area.
fn sample_surface(u: vec3<f32>) -> SurfacePoint {
    let point = pick_point(u);
    return SurfacePoint(point.position, point.normal, point.velocity, point.uv, point.color);
}
