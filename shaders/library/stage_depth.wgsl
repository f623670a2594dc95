// Finds where a line meets the surfaces that a depth texture shows. `camera` is always the matrix
// from the emitter's own space to clip space. It has no far plane, so all points have one clip z.
#define_import_path emberscope::engine::stage_depth

#import emberscope::engine::contact::{ContactPlane, crossing_point, height_above, presses_on}
#import emberscope::engine::job::{job, player_pose}
#import emberscope::forces::rotate

// The camera's matrix for points in the emitter's own space, at a moment of the tick from 0 to 1.
fn clip_from_emitter(camera: mat4x4<f32>, moment: f32) -> mat4x4<f32> {
    if job.is_local == 0u {
        return camera;
    }
    let pose = player_pose(moment);
    let x = rotate(pose.rotation, vec3(pose.scale.x, 0.0, 0.0));
    let y = rotate(pose.rotation, vec3(0.0, pose.scale.y, 0.0));
    let z = rotate(pose.rotation, vec3(0.0, 0.0, pose.scale.z));
    return camera * mat4x4(vec4(x, 0.0), vec4(y, 0.0), vec4(z, 0.0), vec4(pose.position, 1.0));
}

// False where a zero scale has flattened the emitter's space, so that no point can be found in it.
fn can_unproject(camera: mat4x4<f32>) -> bool {
    let volume = dot(camera[0].xyw, cross(camera[1].xyw, camera[2].xyw));
    return abs(volume) > 1e-6 * length(camera[0].xyw) * length(camera[1].xyw) * length(camera[2].xyw);
}

// The point that has this clip x, y and w, by Cramer's rule.
fn unproject(camera: mat4x4<f32>, clip: vec3<f32>) -> vec3<f32> {
    let offset = clip - camera[3].xyw;
    let x = camera[0].xyw;
    let y = camera[1].xyw;
    let z = camera[2].xyw;
    return vec3(dot(offset, cross(y, z)), dot(offset, cross(z, x)), dot(offset, cross(x, y))) / dot(x, cross(y, z));
}

// The point of the stage that a texel shows. `near` is the clip z of any point.
fn depth_point(depth: texture_depth_2d, camera: mat4x4<f32>, near: f32, texel: vec2<i32>) -> vec3<f32> {
    let size = vec2<i32>(textureDimensions(depth));
    let is_in_picture = all(texel >= vec2(0)) && all(texel < size);
    let stored = select(0.0, textureLoad(depth, clamp(texel, vec2(0), size - 1), 0), is_in_picture);
    let ndc = ((vec2<f32>(texel) + 0.5) / vec2<f32>(size) - 0.5) * vec2(2.0, -2.0);
    return unproject(camera, vec3(ndc, 1.0) * near / max(stored, 1e-9));
}

// The step to the nearer of two neighbours, which is the one on the same surface.
fn depth_slope(depth: texture_depth_2d, camera: mat4x4<f32>, near: f32, texel: vec2<i32>, way: vec2<i32>) -> vec3<f32> {
    let here = depth_point(depth, camera, near, texel);
    let ahead = depth_point(depth, camera, near, texel + way) - here;
    let behind = here - depth_point(depth, camera, near, texel - way);
    return select(behind, ahead, dot(ahead, ahead) < dot(behind, behind));
}

// The shares of a line in clip space at which it enters and leaves the view. It misses the view
// if the first is the greater.
fn visible_span(start: vec4<f32>, end: vec4<f32>) -> vec2<f32> {
    // How far each end is inside the four sides of the view, and beyond its near plane.
    let start_sides = start.w + vec4(start.xy, -start.xy);
    let end_sides = end.w + vec4(end.xy, -end.xy);
    let span = span_inside(start_sides, end_sides);
    let near_span = span_inside(vec4(start.w - start.z), vec4(end.w - end.z));
    return vec2(max(span.x, near_span.x), min(span.y, near_span.y));
}

// The same for four planes, given the distance of each end from each.
fn span_inside(start: vec4<f32>, end: vec4<f32>) -> vec2<f32> {
    let crossing = start / select(start - end, vec4(1.0), start == end);
    let enters = select(vec4(0.0), select(crossing, vec4(2.0), end < vec4(0.0)), start < vec4(0.0));
    let leaves = select(vec4(1.0), min(crossing, vec4(1.0)), end < vec4(0.0));
    return vec2(max(max(enters.x, enters.y), max(enters.z, enters.w)), min(min(leaves.x, leaves.y), min(leaves.z, leaves.w)));
}

struct DepthContact {
    is_found: bool,
    plane: ContactPlane,
    crossing: vec3<f32>,
}

// Walks a particle's path across the depth texture, a texel at a time, to the first surface on which it presses.
fn find_depth_contact(
    depth: texture_depth_2d,
    camera: mat4x4<f32>,
    start: vec3<f32>,
    end: vec3<f32>,
    velocity: vec3<f32>,
    thickness: f32,
) -> DepthContact {
    let span = visible_span(camera * vec4(start, 1.0), camera * vec4(end, 1.0));
    if !(span.x <= span.y) {
        return DepthContact();
    }
    let first = mix(start, end, span.x);
    let last = mix(start, end, span.y);
    let first_clip = camera * vec4(first, 1.0);
    let last_clip = camera * vec4(last, 1.0);
    let size = vec2<f32>(textureDimensions(depth));
    let texels = abs(last_clip.xy / last_clip.w - first_clip.xy / first_clip.w) * 0.5 * size;
    let steps = clamp(u32(ceil(max(texels.x, texels.y))), 1u, textureDimensions(depth).x);
    var point = first;
    for (var taken = 1u; taken <= steps; taken++) {
        // Equal steps across the picture are unequal steps along the path.
        let share = f32(taken) / f32(steps);
        let previous = point;
        point = mix(first, last, share * first_clip.w / mix(last_clip.w, first_clip.w, share));
        let clip = camera * vec4(point, 1.0);
        let texel = vec2<i32>(clamp((clip.xy / clip.w * vec2(0.5, -0.5) + 0.5) * size, vec2(0.0), size - 1.0));
        // A texel holds the depth of its middle. The margin covers the rest of a slanted surface.
        if textureLoad(depth, texel, 0) * 1.02 < clip.z / clip.w {
            continue;
        }
        let surface = depth_point(depth, camera, clip.z, texel);
        let to_eye = unproject(camera, vec3(0.0)) - surface;
        let across = depth_slope(depth, camera, clip.z, texel, vec2(1, 0));
        let either_normal = normalize(cross(depth_slope(depth, camera, clip.z, texel, vec2(0, 1)), across));
        let normal = select(-either_normal, either_normal, dot(either_normal, to_eye) > 0.0);
        let plane = ContactPlane(normal, dot(surface, normal), 1e-4 * length(to_eye));
        let crossing = crossing_point(plane, previous, point);
        // A particle far behind what is seen has only passed behind it. A surface has some
        // thickness whatever the author asks, because the texture knows it only to a texel.
        let solid = max(thickness, 2.0 * length(across));
        if presses_on(plane, point, velocity) && height_above(plane, crossing) > -solid && distance(crossing, surface) < solid * 16.0 {
            return DepthContact(true, plane, crossing);
        }
    }
    return DepthContact();
}
