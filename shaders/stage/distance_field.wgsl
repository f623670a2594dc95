// Draws the debug view of the distance field: the surfaces that particles collide with, and a slice through the distance
// to them, which faces the camera and passes through its target. One thread writes one pixel.

#import emberscope::engine::colliders::{cast_line, find_nearest}
#import emberscope::engine::ramp::ramp

// The layout matches `SliceView` in `src/stage/distance_field.rs`.
struct SliceView {
    eye: vec3<f32>,
    // The distance between two contour lines.
    contour_spacing: f32,
    // The ways from the eye to the middle of the slice, and from there to its right and top edges.
    to_middle: vec3<f32>,
    to_right: vec3<f32>,
    to_top: vec3<f32>,
}

@group(0) @binding(0) var<uniform> view: SliceView;
@group(0) @binding(2) var picture: texture_storage_2d<rgba8unorm, write>;

// Surfaces are drawn up to this many times as far away as the slice.
const DEPTH_OF_VIEW: f32 = 40.0;
// The slice fades out over this many contour lines.
const CONTOURS: f32 = 12.0;
const BACKGROUND: vec3<f32> = vec3(0.05, 0.06, 0.08);

fn slice_color(pixel: vec2<u32>) -> vec3<f32> {
    let size = vec2<f32>(textureDimensions(picture));
    let ndc = (vec2<f32>(pixel) + 0.5) / size * vec2(2.0, -2.0) + vec2(-1.0, 1.0);
    let ray = view.to_middle + view.to_right * ndc.x + view.to_top * ndc.y;
    let surface = cast_line(0u, view.eye, view.eye + ray * DEPTH_OF_VIEW, 0.0, false);
    var color = BACKGROUND;
    var opacity = 0.85;
    if surface.is_found {
        let depth = distance(surface.point, view.eye) / length(ray);
        let light = 0.2 + 0.3 * abs(dot(surface.normal, normalize(ray))) + 0.12 * surface.normal.y;
        color = mix(vec3(0.9, 0.95, 1.0) * light, BACKGROUND, saturate(depth / 8.0));
        opacity *= f32(depth > 1.0);
    }
    let contour = abs(find_nearest(0u, view.eye + ray, view.contour_spacing * CONTOURS).distance) / view.contour_spacing;
    let pixel_width = 2.0 * length(view.to_top) / size.y / view.contour_spacing;
    let on_line = saturate(1.2 - abs(contour - round(contour)) / pixel_width);
    let nearness = saturate(1.0 - contour / CONTOURS);
    return mix(color, ramp(nearness), opacity * sqrt(nearness) * (0.45 + 0.55 * on_line));
}

@compute @workgroup_size(8, 8)
fn slice_pixel(@builtin(global_invocation_id) thread: vec3<u32>) {
    if all(thread.xy < textureDimensions(picture)) {
        textureStore(picture, thread.xy, vec4(slice_color(thread.xy), 1.0));
    }
}
