// Collisions. Call them after `vfx_integrate`; each returns whether the particle hit.
// `bounce` is the share of the speed into the surface that comes back, and `friction` is how
// much sliding speed is lost for each unit of that impact.
#define_import_path emberscope::collide

#import emberscope::engine::job::{job, player_pose}
#import emberscope::forces::rotate
#import forgeax_vfx::prelude::VfxParticle

// The plane holds the points whose distance along the unit `normal` is `offset`.
fn collide_plane(particle: ptr<function, VfxParticle>, normal: vec3<f32>, offset: f32, bounce: f32, friction: f32) -> bool {
    let height = dot((*particle).position, normal) - offset;
    if !(height < 0.0) {
        return false;
    }
    (*particle).position -= normal * height;
    let impact = max(-dot((*particle).velocity, normal), 0.0);
    let slide = (*particle).velocity + normal * impact;
    // Friction in proportion to the impact slows a resting particle alike at any tick rate.
    let kept = max(1.0 - friction * impact * (1.0 + bounce) / max(length(slide), 1e-6), 0.0);
    (*particle).velocity = slide * kept + normal * impact * bounce;
    return true;
}

// Keeps a particle outside a sphere.
fn collide_sphere(particle: ptr<function, VfxParticle>, center: vec3<f32>, radius: f32, bounce: f32, friction: f32) -> bool {
    let offset = (*particle).position - center;
    let normal = select(vec3(0.0, 1.0, 0.0), offset / length(offset), length(offset) > 1e-6);
    return collide_plane(particle, normal, dot(center, normal) + radius, bounce, friction);
}

// The point of the stage that a texel of the depth texture shows; w is 0 where it shows nothing.
// `near` is the clip-space z of any point, since the camera has no far plane.
fn depth_point(depth: texture_depth_2d, camera: mat4x4<f32>, near: f32, texel: vec2<i32>) -> vec4<f32> {
    let size = vec2<i32>(textureDimensions(depth));
    let stored = textureLoad(depth, clamp(texel, vec2(0), size - 1), 0);
    let ndc = ((vec2<f32>(texel) + 0.5) / vec2<f32>(size) - 0.5) * vec2(2.0, -2.0);
    let clip = vec3(ndc, 1.0) * near / max(stored, 1e-9) - camera[3].xyw;
    // Solves the three rows that give clip x, y and w by Cramer's rule.
    let x = camera[0].xyw;
    let y = camera[1].xyw;
    let z = camera[2].xyw;
    let point = vec3(dot(clip, cross(y, z)), dot(clip, cross(z, x)), dot(clip, cross(x, y))) / dot(x, cross(y, z));
    return vec4(point, f32(stored > 0.0));
}

// The step to the nearer of two neighbours, which is the one on the same surface.
fn depth_slope(depth: texture_depth_2d, camera: mat4x4<f32>, near: f32, texel: vec2<i32>, way: vec2<i32>) -> vec3<f32> {
    let here = depth_point(depth, camera, near, texel).xyz;
    let ahead = depth_point(depth, camera, near, texel + way).xyz - here;
    let behind = here - depth_point(depth, camera, near, texel - way).xyz;
    return select(behind, ahead, dot(ahead, ahead) < dot(behind, behind));
}

// The camera's matrix for points in the emitter's own space.
fn clip_from_emitter(camera: mat4x4<f32>) -> mat4x4<f32> {
    if job.is_local == 0u {
        return camera;
    }
    let pose = player_pose(1.0);
    let x = rotate(pose.rotation, vec3(pose.scale.x, 0.0, 0.0));
    let y = rotate(pose.rotation, vec3(0.0, pose.scale.y, 0.0));
    let z = rotate(pose.rotation, vec3(0.0, 0.0, pose.scale.z));
    return camera * mat4x4(vec4(x, 0.0), vec4(y, 0.0), vec4(z, 0.0), vec4(pose.position, 1.0));
}

// Collides a particle with what the camera sees of the stage, which counts as solid to a depth
// of `thickness`. Pass `forgeax_vfx_scene_depth` and `forgeax_vfx_camera`.
fn collide_scene_depth(
    particle: ptr<function, VfxParticle>,
    depth: texture_depth_2d,
    clip_from_world: mat4x4<f32>,
    thickness: f32,
    bounce: f32,
    friction: f32,
) -> bool {
    let camera = clip_from_emitter(clip_from_world);
    let clip = camera * vec4((*particle).position, 1.0);
    if !(clip.w > clip.z && all(abs(clip.xy) < vec2(clip.w))) {
        return false;
    }
    let texel = vec2<i32>((clip.xy / clip.w * vec2(0.5, -0.5) + 0.5) * vec2<f32>(textureDimensions(depth)));
    if textureLoad(depth, texel, 0) < clip.z / clip.w {
        return false;
    }
    let surface = depth_point(depth, camera, clip.z, texel).xyz;
    let across = depth_slope(depth, camera, clip.z, texel, vec2(1, 0));
    let normal = normalize(cross(depth_slope(depth, camera, clip.z, texel, vec2(0, 1)), across));
    // A particle far behind what is seen has only passed behind it.
    let offset = surface - (*particle).position;
    if !(dot(offset, normal) < thickness && length(offset) < thickness * 16.0) {
        return false;
    }
    return collide_plane(particle, normal, dot(surface, normal), bounce, friction);
}
