// What all colliders share: the path that a particle has taken in this tick, and what happens when
// that path meets a surface. Nothing here needs a binding, so an exported pack can hold a copy.
#define_import_path emberscope::engine::contact

#import forgeax_vfx::prelude::VfxParticle

// A particle stays on the surface if a bounce would rise for less than this many seconds. This is
// a time and not a number of ticks, so that a particle bounces as often at any tick rate.
const SHORTEST_RISE: f32 = 0.04;
// An arrival faster than this, in units a second, is a hit however strong the pull on the particle.
const CERTAIN_HIT_SPEED: f32 = 0.4;

// The particle as it was when `vfx_update` began.
struct TickStart {
    is_known: bool,
    is_newborn: bool,
    position: vec3<f32>,
    velocity: vec3<f32>,
    delta: f32,
}

var<private> tick_start: TickStart;
// The velocity that colliders have added to the particle in this tick.
var<private> contact_impulse: vec3<f32>;
// The speed into the surface of the particle's hardest hit in this tick, or 0 if it has had none.
var<private> hardest_hit: f32;

// The engine calls this just before `vfx_update`.
fn record_tick_start(particle: ptr<function, VfxParticle>, delta: f32) {
    tick_start = TickStart(true, (*particle).age == 0.0, (*particle).position, (*particle).velocity, delta);
    contact_impulse = vec3(0.0);
    hardest_hit = 0.0;
}

// Where the particle's path in this tick began. A move against its velocity is a jump, as when
// rain wraps around to the top, and has no path on which anything could be hit.
fn path_start(particle: ptr<function, VfxParticle>) -> vec3<f32> {
    let travel = (*particle).position - tick_start.position;
    let velocity = (*particle).velocity - contact_impulse;
    let is_jump = dot(travel, velocity) < -0.7 * length(travel) * length(velocity);
    return select(tick_start.position, (*particle).position, is_jump || !tick_start.is_known);
}

// Whether the particle was born in this tick.
fn is_first_tick() -> bool {
    return tick_start.is_newborn || !tick_start.is_known;
}

// A flat piece of a collider.
struct ContactPlane {
    normal: vec3<f32>,
    offset: f32,
    // A point that is nearer than this touches the plane. It allows for rounding.
    tolerance: f32,
}

// How far rounding can move a point with coordinates of this size.
fn rounding_error(size: f32) -> f32 {
    return 1e-6 * size + 1e-7;
}

fn height_above(plane: ContactPlane, point: vec3<f32>) -> f32 {
    return dot(point, plane.normal) - plane.offset;
}

// Whether a point is under the plane, or has just arrived on it. One that slides along it is neither.
fn presses_on(plane: ContactPlane, point: vec3<f32>, velocity: vec3<f32>) -> bool {
    let height = height_above(plane, point);
    let is_arriving = dot(velocity, plane.normal) < -0.02 * length(velocity);
    return height < -plane.tolerance || (height < plane.tolerance && is_arriving);
}

// Where a line that ends on or under the plane meets it; its start, if that is not above the plane.
fn crossing_point(plane: ContactPlane, start: vec3<f32>, end: vec3<f32>) -> vec3<f32> {
    let above = max(height_above(plane, start), 0.0);
    return mix(start, end, above / max(above + max(-height_above(plane, end), 0.0), 1e-20));
}

// Puts a particle that presses on a plane back on it, and says whether that is a hit. A hit stops
// it at `crossing`, so that the next collider sees only the part of the path that really happened.
// Otherwise it rests or slides. `start_height` is how far above the collider its path began.
fn resolve_contact(
    particle: ptr<function, VfxParticle>,
    plane: ContactPlane,
    crossing: vec3<f32>,
    start_height: f32,
    bounce: f32,
    friction: f32,
) -> bool {
    let inward_speed = max(-dot((*particle).velocity, plane.normal), 0.0);
    var acceleration = vec3(0.0);
    if tick_start.delta > 0.0 {
        acceleration = ((*particle).velocity - contact_impulse - tick_start.velocity) / tick_start.delta;
    }
    let pull = max(-dot(acceleration, plane.normal), 0.0);
    let gained_speed = min(pull * tick_start.delta, inward_speed);
    let approach_speed = inward_speed - gained_speed;
    // The square of the speed that the fall from the start of the path adds.
    let fall = 2.0 * pull * max(start_height - plane.tolerance, 0.0);

    // Between two colliders a particle at rest starts each tick a little inside one of them.
    let is_inside = start_height < -plane.tolerance;
    let least_speed = select(min(pull * SHORTEST_RISE, CERTAIN_HIT_SPEED), length(acceleration) * SHORTEST_RISE, is_inside);
    let has_moved = any((*particle).position != tick_start.position);
    let was_on_surface = abs(start_height) <= plane.tolerance && has_moved && !is_first_tick();
    let is_hit = !was_on_surface && inward_speed > 0.0 && sqrt(approach_speed * approach_speed + fall) > least_speed + 1e-5;

    // A stored velocity is that of the middle of the last tick. Allowing for the other half, on
    // the way in and on the way out, keeps the height of a bounce the same at any tick rate.
    let half_step = 0.5 * gained_speed;
    let rebound = bounce * sqrt((approach_speed + half_step) * (approach_speed + half_step) + fall);
    // A speed that arose within this one tick comes from a kick, and says nothing of a steady pull.
    let steady_pull = select(0.0, pull, approach_speed > 0.0);
    let leaves = is_hit && rebound > steady_pull * SHORTEST_RISE;
    let outward_speed = select(0.0, select(bounce * inward_speed, rebound + half_step, approach_speed > 0.0), leaves);

    // Friction in proportion to the impulse slows a sliding particle alike at any tick rate.
    let slide = (*particle).velocity + plane.normal * inward_speed;
    let kept = max(1.0 - friction * (inward_speed + outward_speed) / max(length(slide), 1e-6), 0.0);
    let velocity = slide * kept + plane.normal * outward_speed;
    contact_impulse += velocity - (*particle).velocity;
    (*particle).velocity = velocity;

    let point = select((*particle).position, crossing, is_hit);
    (*particle).position = point - plane.normal * height_above(plane, point);
    hardest_hit = max(hardest_hit, select(0.0, inward_speed, is_hit));
    return is_hit;
}

// The same for a plane that moves with a velocity of its own, which it passes on to the particle.
fn resolve_moving_contact(
    particle: ptr<function, VfxParticle>,
    plane: ContactPlane,
    plane_velocity: vec3<f32>,
    crossing: vec3<f32>,
    start_height: f32,
    bounce: f32,
    friction: f32,
) -> bool {
    (*particle).velocity -= plane_velocity;
    tick_start.velocity -= plane_velocity;
    let is_hit = resolve_contact(particle, plane, crossing, start_height, bounce, friction);
    (*particle).velocity += plane_velocity;
    tick_start.velocity += plane_velocity;
    return is_hit;
}
