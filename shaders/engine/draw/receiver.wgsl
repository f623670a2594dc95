// Rebuilds, from the scene's depth, the opaque surface that a decal falls on at one pixel.
#define_import_path emberscope::engine::receiver

#import emberscope::engine::numbers::normalize_or
#import emberscope::engine::surface::scene_depth_at
#import emberscope::engine::view::{distance_at, point_at, towards_eye, view}

struct Receiver {
    // The centre of the pixel that this describes.
    pixel: vec2<f32>,
    // Whether there is a surface, and not the sky.
    exists: bool,
    position: vec3<f32>,
    // The change of the position from this pixel to the next along the screen's x and y.
    position_dx: vec3<f32>,
    position_dy: vec3<f32>,
    normal: vec3<f32>,
}

// All decals on a pixel share its receiver, so the last one is kept.
var<private> receiver: Receiver;

fn scene_position(pixel: vec2<f32>, depth: f32) -> vec3<f32> {
    return point_at(pixel, distance_at(depth));
}

// Returns the change of the position along `step`. Of the two neighbours it takes the one whose depth is closer, which
// is on the same surface even at an outline.
fn slope_along(pixel: vec2<f32>, step: vec2<f32>, depth: f32) -> vec3<f32> {
    let ahead = scene_depth_at(vec2<u32>(pixel + step)) - depth;
    let behind = depth - scene_depth_at(vec2<u32>(max(pixel - step, vec2(0.0))));
    let takes_ahead = any(pixel < step) || (all(pixel + step < view.size) && abs(ahead) < abs(behind));
    return scene_position(pixel + step, depth + select(behind, ahead, takes_ahead)) - scene_position(pixel, depth);
}

fn receiver_at(pixel: vec2<f32>) -> Receiver {
    if any(receiver.pixel != pixel) {
        let depth = scene_depth_at(vec2<u32>(pixel));
        let position = scene_position(pixel, depth);
        let across = slope_along(pixel, vec2(1.0, 0.0), depth);
        let down = slope_along(pixel, vec2(0.0, 1.0), depth);
        let normal = normalize_or(cross(normalize_or(down, -view.up), normalize_or(across, view.right)), -view.forward);
        receiver = Receiver(pixel, depth != view.far_depth, position, across, down,
            faceForward(normal, -towards_eye(position), normal));
    }
    return receiver;
}
