// Moves a particle out of the scene's surfaces, for `collide_scene`. This is the engine's code and not the library's, so
// its loops do not count against the author's budget.
#define_import_path emberscope::engine::scene_contact

#import emberscope::engine::colliders::{cast_line, is_out_of_steps}
#import emberscope::engine::contact::{ContactPlane, height_above, is_first_tick, path_start, resolve_moving_contact}
#import emberscope::engine::job::{Pose, job, player_pose}
#import emberscope::engine::numbers::{is_finite, normalize_or}
#import emberscope::engine::poses::{point_from_world, point_to_world, unrotate, vector_from_world}
#import forgeax_vfx::prelude::VfxParticle

// The surfaces along which a particle may slide in one tick. At the next one it stops.
const MAX_SURFACES: u32 = 4u;

// The transform from the emitter's space to the world's, at a moment of the tick from 0 to 1.
fn emitter_pose(moment: f32) -> Pose {
    if job.is_local != 0u {
        return player_pose(moment);
    }
    return Pose(vec3(0.0), vec4(0.0, 0.0, 0.0, 1.0), vec3(1.0));
}

fn resolve_scene_contacts(particle: ptr<function, VfxParticle>, bounce: f32, friction: f32) -> bool {
    let pose = emitter_pose(1.0);
    // A player that moves carries its local particles along, which is part of their path.
    let first_start = point_to_world(emitter_pose(f32(is_first_tick())), path_start(particle));
    if any(pose.scale == vec3(0.0)) || !is_finite(vec4(first_start + (*particle).position, 0.0)) {
        return false;
    }
    var start = first_start;
    // A newborn has not been there for a moving surface to sweep up.
    var time_left = f32(!is_first_tick());
    var last_normal = vec3(0.0);
    var surfaces = 0u;
    var is_hit = false;
    var was_carried = false;
    var skips_moving_parts = false;
    loop {
        let found = cast_line(job.colliders, start, point_to_world(pose, (*particle).position), time_left, skips_moving_parts);
        if is_out_of_steps() {
            (*particle).position = point_from_world(pose, start);
            break;
        }
        var has_stopped = !found.is_found;
        if found.is_found {
            let unscaled = unrotate(pose, found.normal) * pose.scale;
            let units = 1.0 / length(unscaled);
            let normal = unscaled * units;
            let plane = ContactPlane(normal, (found.offset - dot(found.normal, pose.position)) * units, 0.6 * found.skin * units);
            let crossing = point_from_world(pose, found.point);
            let start_height = height_above(plane, point_from_world(pose, start + found.carried * time_left));
            let surface_velocity = select(vec3(0.0), vector_from_world(pose, found.carried) / job.delta, job.delta > 0.0);
            surfaces++;
            has_stopped = resolve_moving_contact(particle, plane, surface_velocity, crossing, start_height, bounce, friction);
            is_hit |= has_stopped;
            if !has_stopped && surfaces >= MAX_SURFACES {
                (*particle).position = crossing;
                has_stopped = true;
            } else if !has_stopped && dot(normal, last_normal) < -0.01 {
                // In a sharp groove, the slide along one side leads into the other, so the particle follows the groove.
                let groove = normalize_or(cross(normal, last_normal), vec3(0.0));
                (*particle).position = crossing + groove * dot(groove, (*particle).position - crossing);
                (*particle).velocity = groove * dot(groove, (*particle).velocity);
            }
            last_normal = normal;
            was_carried |= any(found.carried != vec3(0.0));
            // One that is born in the skin goes on from the skin's top, or it would catch on the edges of other triangles.
            start = found.point + found.normal * select(0.0, found.offset - dot(found.normal, found.point), is_first_tick());
            time_left *= saturate(1.0 - found.distance) * f32(!was_carried);
        }
        if has_stopped {
            if !was_carried || skips_moving_parts {
                break;
            }
            // A moving part must not push the particle through a wall, so the whole move is tested against what stands still.
            start = first_start;
            skips_moving_parts = true;
            last_normal = vec3(0.0);
            surfaces = 0u;
        }
    }
    return is_hit;
}
