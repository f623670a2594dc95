// Places a billboard that does not simply face the camera: a rectangle at any angle, or the box of a decal.
#define_import_path emberscope::engine::sprite_box

#import emberscope::engine::numbers::normalize_or
#import emberscope::engine::renderer_params::{
    ORIENTATION, ROTATION, VELOCITY, read_field, renderer, world_direction, world_position,
}
#import emberscope::engine::view::{towards_eye, view}
#import emberscope::forces::rotate

// The centre, and the vectors from it to the right side, the top and the front, in world space. Only a decal has depth.
struct SpriteBox {
    center: vec3<f32>,
    to_right: vec3<f32>,
    to_top: vec3<f32>,
    to_front: vec3<f32>,
}

// Returns the direction in the world of one of the particle's own axes.
fn oriented_axis(particle: u32, axis: vec3<f32>) -> vec3<f32> {
    return normalize_or(world_direction(rotate(normalize(read_field(particle, ORIENTATION)), axis)), axis);
}

fn place_sprite(particle: u32, size: vec2<f32>) -> SpriteBox {
    let position = world_position(particle);
    var front = vec3(0.0);
#ifdef DECAL
    let right = oriented_axis(particle, vec3(1.0, 0.0, 0.0));
    let top = oriented_axis(particle, vec3(0.0, 0.0, -1.0));
    front = oriented_axis(particle, vec3(0.0, 1.0, 0.0)) * max(abs(size.x), abs(size.y));
#else ifdef FACING_FIXED
    let right = oriented_axis(particle, vec3(1.0, 0.0, 0.0));
    let top = oriented_axis(particle, vec3(0.0, 1.0, 0.0));
#else
#ifdef FACING_VELOCITY
    let top = normalize_or(world_direction(read_field(particle, VELOCITY).xyz), view.up);
#else
    let top = renderer.axis;
#endif
    // This sign keeps the picture from being mirrored in a left-handed host.
    let handedness = dot(cross(view.up, view.right), view.forward);
    let right = normalize_or(cross(top, towards_eye(position)) * handedness, view.right);
#endif
    let angle = read_field(particle, ROTATION).x;
    let to_right = (right * cos(angle) + top * sin(angle)) * size.x;
    let to_top = (top * cos(angle) - right * sin(angle)) * size.y;
    return SpriteBox(position + 2.0 * (renderer.pivot.x * to_right + renderer.pivot.y * to_top), to_right, to_top, front);
}

// The part of the picture that a box may cover, in pixels. It is empty if the box is out of view.
struct ScreenBounds {
    low: vec2<f32>,
    high: vec2<f32>,
}

fn screen_bounds(box: SpriteBox) -> ScreenBounds {
    let center = view.clip_from_world * vec4(box.center, 1.0);
    let right = view.clip_from_world * vec4(box.to_right, 0.0);
    let top = view.clip_from_world * vec4(box.to_top, 0.0);
    let front = view.clip_from_world * vec4(box.to_front, 0.0);
    // Each column is one edge of the picture, as a plane in clip space whose positive side is the inside.
    let edges = mat4x4(vec4(1.0, 0.0, 0.0, 1.0), vec4(-1.0, 0.0, 0.0, 1.0), vec4(0.0, 1.0, 0.0, 1.0), vec4(0.0, -1.0, 0.0, 1.0));
    let deepest_inside = center * edges + abs(right * edges) + abs(top * edges) + abs(front * edges);
    let distance = dot(box.center - view.eye, view.forward);
    let thickness = dot(abs(view.forward * mat3x3(box.to_right, box.to_top, box.to_front)), vec3(1.0));
    if any(deepest_inside < vec4(0.0)) || distance + thickness < view.near {
        return ScreenBounds();
    }
    if distance - thickness < view.near {
        return ScreenBounds(vec2(0.0), view.size);
    }
    var bounds = face_bounds(center + front, right, top);
#ifdef DECAL
    let back = face_bounds(center - front, right, top);
    bounds = ScreenBounds(min(bounds.low, back.low), max(bounds.high, back.high));
#endif
    return bounds;
}

// Returns the bounds of a rectangle in clip space that lies wholly in front of the camera.
fn face_bounds(center: vec4<f32>, right: vec4<f32>, top: vec4<f32>) -> ScreenBounds {
    let signs = mat2x4(vec4(-1.0, 1.0, -1.0, 1.0), vec4(-1.0, -1.0, 1.0, 1.0));
    let w = center.w + signs * vec2(right.w, top.w);
    let x = saturate((center.x + signs * vec2(right.x, top.x)) / w * 0.5 + 0.5) * view.size.x;
    let y = saturate(0.5 - (center.y + signs * vec2(right.y, top.y)) / w * 0.5) * view.size.y;
    let low = min(vec4(x.xy, y.xy), vec4(x.zw, y.zw));
    let high = max(vec4(x.xy, y.xy), vec4(x.zw, y.zw));
    return ScreenBounds(min(low.xz, low.yw), max(high.xz, high.yw));
}

// Returns the rows of the inverse of the matrix with these columns.
fn inverse_rows(a: vec3<f32>, b: vec3<f32>, c: vec3<f32>) -> mat3x3<f32> {
    return mat3x3(cross(b, c), cross(c, a), cross(a, b)) * (1.0 / dot(a, cross(b, c)));
}

#ifdef DECAL
// Returns the matrix that takes a point of the world to the box, in which each coordinate runs from -1 to 1.
fn sprite_from_outside(box: SpriteBox, origin: vec2<f32>) -> mat3x4<f32> {
    let rows = inverse_rows(box.to_right, box.to_top, box.to_front);
    let offset = -box.center * rows;
    return mat3x4(vec4(rows[0], offset.x), vec4(rows[1], offset.y), vec4(rows[2], offset.z));
}
#else
// Returns the homography that takes (x, y, 1), where x and y are a pixel's offset from `origin`, to the rectangle. Of
// the result, xy / z is the position within the rectangle, from -1 to 1, and w is the depth.
fn sprite_from_outside(box: SpriteBox, origin: vec2<f32>) -> mat3x4<f32> {
    let clip = view.clip_from_world * mat3x4(vec4(box.to_right, 0.0), vec4(box.to_top, 0.0), vec4(box.center, 1.0));
    let half_size = view.size * 0.5;
    let pixel_from_clip = mat4x3(vec3(half_size.x, 0.0, 0.0), vec3(0.0, -half_size.y, 0.0), vec3(0.0), vec3(half_size - origin, 1.0));
    let columns = pixel_from_clip * clip;
    let rows = inverse_rows(columns[0], columns[1], columns[2]);
    let depth_row = rows * vec3(clip[0].z, clip[1].z, clip[2].z);
    return transpose(mat4x3(rows[0], rows[1], rows[2], depth_row));
}
#endif
