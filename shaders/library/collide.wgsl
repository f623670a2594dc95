// Collisions. Call them after `vfx_integrate`. Each tests the whole path that the particle has taken
// in the tick, and returns whether it has just hit; one that rests or slides on the surface has not.
// `bounce` is the share of the speed into the surface that comes back, and `friction` is how
// much sliding speed is lost for each unit of that impact.
#define_import_path emberscope::collide

#import emberscope::engine::contact::{ContactPlane, crossing_point, hardest_hit, height_above, is_first_tick, path_start, presses_on, resolve_contact, rounding_error}
#import emberscope::engine::scene_contact::resolve_scene_contacts
#import emberscope::engine::stage_depth::{can_unproject, clip_from_emitter, find_depth_contact, unproject}
#import forgeax_vfx::prelude::VfxParticle

// The plane holds the points whose distance along `normal` is `offset`.
fn collide_plane(particle: ptr<function, VfxParticle>, normal: vec3<f32>, offset: f32, bounce: f32, friction: f32) -> bool {
    if !(dot(normal, normal) > 1e-30) {
        return false;
    }
    let end = (*particle).position;
    let unit_normal = normalize(normal);
    let plane = ContactPlane(unit_normal, offset, rounding_error(dot(abs(end), abs(unit_normal))));
    if !presses_on(plane, end, (*particle).velocity) {
        return false;
    }
    let start = path_start(particle);
    return resolve_contact(particle, plane, crossing_point(plane, start, end), height_above(plane, start), bounce, friction);
}

// Keeps a particle outside a sphere.
fn collide_sphere(particle: ptr<function, VfxParticle>, center: vec3<f32>, radius: f32, bounce: f32, friction: f32) -> bool {
    let start = path_start(particle) - center;
    let end = (*particle).position - center;
    let tolerance = rounding_error(length(center) + radius);
    let start_height = length(start) - radius;

    // The path's line comes nearest to the centre at `nearest_along`, and is inside the sphere
    // for half a chord on each side of that.
    let path_length = length(end - start);
    let way = (end - start) / max(path_length, 1e-20);
    let nearest_along = -dot(start, way);
    let nearest = start + way * nearest_along;
    let half_chord_squared = radius * radius - dot(nearest, nearest);
    let entry_along = max(nearest_along - sqrt(max(half_chord_squared, 0.0)), 0.0);
    let enters = half_chord_squared > 0.0 && nearest_along > 0.0 && entry_along <= path_length;
    let ends_inside = length(end) < radius + tolerance;
    if !(radius > 0.0 && (enters || ends_inside)) {
        return false;
    }
    // A particle that is already on the surface follows its curve, unless that would take it through.
    let follows_surface = start_height <= tolerance && ends_inside && dot(start, end) > 0.9 * length(start) * length(end);
    let touched = select(start + way * entry_along, end, follows_surface || !enters);
    let normal = select(vec3(0.0, 1.0, 0.0), touched / max(length(touched), 1e-20), length(touched) > 1e-20);
    let plane = ContactPlane(normal, dot(center, normal) + radius, tolerance);
    if !presses_on(plane, (*particle).position, (*particle).velocity) {
        return false;
    }
    return resolve_contact(particle, plane, center + touched, start_height, bounce, friction);
}

// Collides a particle with the stage and the models, whether or not the camera sees them.
fn collide_scene(particle: ptr<function, VfxParticle>, bounce: f32, friction: f32) -> bool {
    return resolve_scene_contacts(particle, bounce, friction);
}

// How fast the particle has run into a surface in this tick, by the collisions called so far, or 0 if it has hit none.
fn hit_speed() -> f32 {
    return hardest_hit;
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
    let camera = clip_from_emitter(clip_from_world, 1.0);
    if !can_unproject(camera) {
        return false;
    }
    // A player that moves carries its local particles along, which is part of their path.
    var start = path_start(particle);
    let start_clip = clip_from_emitter(clip_from_world, 0.0) * vec4(start, 1.0);
    if !is_first_tick() && any(start_clip != camera * vec4(start, 1.0)) {
        start = unproject(camera, start_clip.xyw);
    }
    // A particle that slides along one surface can still run into another.
    for (var surfaces = 0u; surfaces < 3u; surfaces++) {
        let contact = find_depth_contact(depth, camera, start, (*particle).position, (*particle).velocity, thickness);
        if !contact.is_found {
            break;
        }
        if resolve_contact(particle, contact.plane, contact.crossing, height_above(contact.plane, start), bounce, friction) {
            return true;
        }
        start -= contact.plane.normal * min(height_above(contact.plane, start), 0.0);
    }
    return false;
}
