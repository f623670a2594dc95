// The blocks that say where a particle starts. Each adds to the position, in the player's frame.
#define_import_path emberscope::blocks::shapes

#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, vfx_random_spawn}
#import emberscope::sample::{align_to, random_vec2, random_vec3, sample_box, sample_circle, sample_ring, sample_shell}
#import emberscope::space::{frame_from_world, player_frame}
#import emberscope::surface::sample_surface

// Starts particles in a ball, or on its surface.
// @block "Sphere" in Shape
// @input radius 0..5 m = 0.5
// @input thickness 0..1 = 1.0; 1 fills the ball, and 0 leaves only its surface.
fn spawn_in_sphere(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, key: u32, radius: f32, thickness: f32) {
    (*p).position += sample_shell(1.0 - saturate(thickness), 1.0, random_vec3(ctx, key)) * radius;
}

// Starts particles in the upper half of a ball, or on its dome.
// @block "Hemisphere" in Shape
// @input radius 0..5 m = 0.5
// @input thickness 0..1 = 1.0; 1 fills the dome, and 0 leaves only its surface.
fn spawn_in_hemisphere(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, key: u32, radius: f32, thickness: f32) {
    let point = sample_shell(1.0 - saturate(thickness), 1.0, random_vec3(ctx, key));
    (*p).position += vec3(point.x, abs(point.y), point.z) * radius;
}

// Starts particles in a level disc, or on a ring.
// @block "Circle" in Shape
// @input radius 0..5 m = 0.5
// @input thickness 0..1 = 1.0; 1 fills the disc, and 0 leaves only its rim.
fn spawn_in_circle(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, key: u32, radius: f32, thickness: f32) {
    (*p).position += sample_ring(1.0 - saturate(thickness), 1.0, random_vec2(ctx, key)) * radius;
}

// Starts particles at one angle of a level circle. A random angle makes an arc, and a curve over time sweeps around.
// @block "Arc" in Shape
// @input radius 0..5 m = 1.0
// @input angle 0..360 degrees = random_range(ctx, 0u, 0.0, 180.0); Measured from X towards Z.
fn spawn_on_arc(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, radius: f32, angle: f32) {
    (*p).position += sample_circle(angle / 360.0) * radius;
}

// Starts particles in a level donut.
// @block "Torus" in Shape
// @input radius 0..5 m = 1.0; From the middle of the hole to the middle of the tube.
// @input tube 0..2 m = 0.15; The radius of the tube.
fn spawn_in_torus(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, key: u32, radius: f32, tube: f32) {
    let u = random_vec3(ctx, key);
    let section = sample_ring(0.0, 1.0, u.xy) * tube;
    (*p).position += sample_circle(u.z) * (radius + section.x) + vec3(0.0, section.z, 0.0);
}

// Starts particles in a box. A side of 0 makes it a rectangle.
// @block "Box" in Shape
// @input size 0..10 m = vec3(1.0, 1.0, 1.0); The whole width, height and depth.
fn spawn_in_box(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, key: u32, size: vec3<f32>) {
    (*p).position += sample_box(random_vec3(ctx, key)) * size * 0.5;
}

// Starts particles in a standing cylinder, or on its wall.
// @block "Cylinder" in Shape
// @input radius 0..5 m = 0.5
// @input height 0..5 m = 1.8
// @input thickness 0..1 = 1.0; 1 fills the cylinder, and 0 leaves only its wall.
fn spawn_in_cylinder(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, key: u32, radius: f32, height: f32, thickness: f32) {
    let u = random_vec3(ctx, key);
    (*p).position += sample_ring(1.0 - saturate(thickness), 1.0, u.xy) * radius + vec3(0.0, u.z * height, 0.0);
}

// Starts particles in a cone that opens upwards from its tip.
// @block "Cone" in Shape
// @input radius 0..5 m = 0.5; At the wide end.
// @input height 0..5 m = 1.0
fn spawn_in_cone(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, key: u32, radius: f32, height: f32) {
    let u = random_vec3(ctx, key);
    // The volume below a height grows with the cube of that height.
    let along = pow(max(u.z, 1e-30), 1.0 / 3.0);
    (*p).position += (sample_ring(0.0, 1.0, u.xy) * radius + vec3(0.0, height, 0.0)) * along;
}

// Starts particles along a straight edge.
// @block "Line" in Shape
// @input start "From" -5..5 m = vec3(-1.0, 0.0, 0.0)
// @input end "To" -5..5 m = vec3(1.0, 0.0, 0.0)
fn spawn_on_line(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, key: u32, start: vec3<f32>, end: vec3<f32>) {
    (*p).position += mix(start, end, vfx_random_spawn(ctx, key));
}

// Starts particles on the skin of the player's model, as it is posed.
// @block "Model surface" in Shape
// @input lift 0..0.5 m = 0.01; How far outside the skin they start.
// @input speed 0..5 m/s = 0.1; How fast they leave the skin.
fn spawn_on_surface(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, key: u32, lift: f32, speed: f32) {
    let point = sample_surface(random_vec3(ctx, key));
    let frame = player_frame(true);
    let outwards = frame_from_world(frame, point.normal);
    let normal = outwards / max(length(outwards), 1e-20);
    (*p).position += frame_from_world(frame, point.position - frame.position) + normal * lift;
    (*p).velocity += normal * speed;
}

// Moves the place where particles start.
// @block "Offset" in Placement
// @input offset -5..5 m = vec3(0.0, 0.5, 0.0)
fn offset_position(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, offset: vec3<f32>) {
    (*p).position += offset;
}

// Tips over the shape and the velocities above it, so that what pointed up points another way.
// @block "Aim" in Placement
// @input direction -1..1 = vec3(1.0, 0.0, 0.0)
fn aim_along(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, direction: vec3<f32>) {
    (*p).position = align_to(direction, (*p).position);
    (*p).velocity = align_to(direction, (*p).velocity);
}
