// The distance to the stage and the models, in world space. It is exact, and has no grid to be outside of.
#define_import_path forgeax_vfx::data::scene_sdf

#import emberscope::engine::colliders::{find_nearest, floor_height, is_out_of_steps}
#import emberscope::engine::job::job
#import emberscope::engine::numbers::is_finite
#import emberscope::engine::sphere_sweep::sweep_sphere

// The values of `status`. ForgeaX also has 2, for a point outside its grid.
const STATUS_CLEAR: u32 = 0u;
const STATUS_CONTACT: u32 = 1u;
const STATUS_OUT_OF_WORK: u32 = 3u;
const STATUS_BAD_ARGUMENTS: u32 = 5u;

// The distance that a sample gives when nothing is nearer.
const DISTANCE_BAND: f32 = 1e6;

struct VfxSdfCollision {
    position: vec3<f32>,
    status: u32,
    velocity: vec3<f32>,
    samples: u32,
    normal: vec3<f32>,
    contacts: u32,
}

struct VfxSdfSample {
    distance: f32,
    // Is 0 where the distance has no sign, which is wherever the studio's floor is not the nearest surface.
    coverage: f32,
    status: u32,
    gradient: vec3<f32>,
    // The seconds for which the sphere can certainly move on without touching anything.
    advance_time: f32,
}

// Takes the place of `vfx_integrate`: moves a sphere for `delta` seconds, and bounces it. Copy the result's position and
// velocity back to the particle.
fn vfx_sdf_collide(position: vec3<f32>, velocity: vec3<f32>, delta: f32, radius: f32, restitution: f32, friction: f32) -> VfxSdfCollision {
    let numbers = vec4(delta, radius, restitution, friction);
    let are_finite = is_finite(vec4(position, 0.0)) && is_finite(vec4(velocity, 0.0)) && is_finite(numbers);
    if !(are_finite && all(numbers >= vec4(0.0)) && max(restitution, friction) <= 1.0 && radius < DISTANCE_BAND) {
        return VfxSdfCollision(position, STATUS_BAD_ARGUMENTS, velocity, 0u, vec3(0.0), 0u);
    }
    let sweep = sweep_sphere(position, velocity, delta, radius, restitution, friction);
    let status = select(STATUS_OUT_OF_WORK, select(STATUS_CLEAR, STATUS_CONTACT, sweep.contacts > 0u), sweep.is_finished);
    return VfxSdfCollision(sweep.position, status, sweep.velocity, sweep.samples, sweep.normal, sweep.contacts);
}

// The distance to the nearest surface, and the direction away from it.
fn vfx_sdf_sample(position: vec3<f32>, velocity: vec3<f32>, remaining: f32, surface_radius: f32) -> VfxSdfSample {
    if !is_finite(vec4(position, 0.0)) {
        return VfxSdfSample(0.0, 0.0, STATUS_BAD_ARGUMENTS, vec3(0.0), 0.0);
    }
    let nearest = find_nearest(job.colliders, position, DISTANCE_BAND);
    let is_floor = nearest.distance == position.y - floor_height(job.colliders);
    let free_seconds = max(nearest.distance - surface_radius, 0.0) / max(length(velocity), 1e-12);
    let status = select(STATUS_CLEAR, STATUS_OUT_OF_WORK, is_out_of_steps());
    return VfxSdfSample(nearest.distance, f32(is_floor), status, nearest.normal * f32(nearest.is_found), min(free_seconds, remaining));
}

// The direction away from the nearest surface, or zero if there is none.
fn vfx_sdf_normal(position: vec3<f32>) -> vec3<f32> {
    let sampled = vfx_sdf_sample(position, vec3(0.0), 0.0, 0.0);
    return select(vec3(0.0), sampled.gradient, sampled.status == STATUS_CLEAR);
}
