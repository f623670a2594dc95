// Sweeps a sphere through the scene, for `vfx_sdf_collide`. This is the engine's code and not the library's, so its loop
// does not count against the author's budget.
#define_import_path emberscope::engine::sphere_sweep

#import emberscope::engine::colliders::{cast_line, find_nearest, is_out_of_steps}
#import emberscope::engine::job::job

// These limits are ForgeaX's.
const MAX_SAMPLES: u32 = 64u;
const MAX_CONTACTS: u32 = 4u;

struct Sweep {
    position: vec3<f32>,
    velocity: vec3<f32>,
    // The normal of the last contact.
    normal: vec3<f32>,
    samples: u32,
    contacts: u32,
    is_finished: bool,
}

// A sphere whose gap to a surface is at most this touches it. It allows for rounding, and for the surface's skin.
fn contact_gap(position: vec3<f32>) -> f32 {
    return 2e-4 + 4e-6 * length(position);
}

fn sweep_sphere(position: vec3<f32>, velocity: vec3<f32>, seconds: f32, radius: f32, restitution: f32, friction: f32) -> Sweep {
    var sweep = Sweep(position, velocity, vec3(0.0), 0u, 0u, false);
    var seconds_left = seconds;
    // Beside a surface, the distance to it would allow only tiny steps. The sphere then takes steps of this length, as
    // far as its centre has a free line. Its side may cut a corner by less than a step.
    let stride = max(0.25 * radius, length(velocity) * seconds / 16.0);
    while !sweep.is_finished && sweep.samples < MAX_SAMPLES {
        sweep.samples++;
        let gap = contact_gap(sweep.position);
        let nearest = find_nearest(job.colliders, sweep.position, radius + 2.0 * gap + length(sweep.velocity) * seconds_left);
        var clearance = nearest.distance - radius;
        if is_out_of_steps() || (clearance <= gap && sweep.contacts == MAX_CONTACTS) {
            break;
        }
        if clearance <= gap {
            sweep.contacts++;
            sweep.normal = nearest.normal;
            sweep.position += nearest.normal * (2.0 * gap - clearance);
            clearance = gap;
            let inward = nearest.normal * dot(sweep.velocity, nearest.normal);
            if dot(sweep.velocity, nearest.normal) < 0.0 {
                sweep.velocity = (sweep.velocity - inward) * (1.0 - friction) - inward * restitution;
            }
        }
        let speed = length(sweep.velocity);
        if seconds_left <= 0.0 || speed <= 1e-12 {
            sweep.is_finished = true;
            break;
        }
        let way = sweep.velocity / speed;
        let distance_left = speed * seconds_left;
        var advance = select(distance_left, clearance - 0.5 * gap, nearest.is_found);
        if advance < distance_left {
            // The step ends where the sphere would touch the plane of the nearest surface, or of the one ahead.
            let to_plane = (clearance - 0.5 * gap) / max(-dot(way, nearest.normal), 1e-9);
            var free = min(min(stride, to_plane), distance_left);
            let ahead = cast_line(job.colliders, sweep.position, sweep.position + way * (free + radius), 0.0, false);
            if ahead.is_found {
                let height = dot(sweep.position, ahead.normal) - ahead.offset;
                free = min(free, (height - radius - 0.5 * gap) / max(-dot(way, ahead.normal), 1e-9));
            }
            advance = max(advance, select(free, 0.0, is_out_of_steps()));
        }
        sweep.position += way * min(advance, distance_left);
        seconds_left = select(seconds_left - advance / speed, 0.0, advance >= distance_left);
        sweep.is_finished = !nearest.is_found;
    }
    return sweep;
}
