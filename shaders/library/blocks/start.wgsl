// The blocks that give a newborn particle its velocity, its life and its look. Velocities add up, in the player's frame.
#define_import_path emberscope::blocks::start

#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext}
#import emberscope::forces::rotation_about
#import emberscope::sample::{random_vec2, random_vec3, sample_cone, sample_rotation, sample_sphere}

// Throws particles in a spray around one direction. This is their start speed.
// @block "Velocity in a cone" in Velocity
// @input direction -1..1 = vec3(0.0, 1.0, 0.0)
// @input spread 0..180 degrees = 25.0; From the middle of the cone to its side. 90 is a dome, and 180 is all around.
// @input speed 0..12 m/s = random_range(ctx, 0u, 1.0, 2.5)
fn launch_in_cone(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, key: u32, direction: vec3<f32>, spread: f32, speed: f32) {
    (*p).velocity += sample_cone(direction, radians(spread), random_vec2(ctx, key)) * speed;
}

// Throws particles evenly in all directions, as a burst does.
// @block "Velocity all around" in Velocity
// @input speed 0..12 m/s = random_range(ctx, 0u, 1.0, 2.5)
fn launch_all_around(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, key: u32, speed: f32) {
    (*p).velocity += sample_sphere(random_vec2(ctx, key)) * speed;
}

// Throws particles away from the middle of their shape. A speed below 0 draws them in.
// @block "Velocity outward" in Velocity
// @input speed -12..12 m/s = 2.0
fn launch_outward(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, speed: f32) {
    (*p).velocity += (*p).position * (speed / max(length((*p).position), 1e-20));
}

// Throws particles along the level circle that they start on. Above 0, they go clockwise when seen from above.
// @block "Velocity around" in Velocity
// @input speed -6..6 m/s = 1.0
fn launch_around(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, speed: f32) {
    let along = cross((*p).position, vec3(0.0, 1.0, 0.0));
    (*p).velocity += along * (speed / max(length(along), 1e-6));
}

// Gives particles a start speed along each axis.
// @block "Velocity" in Velocity
// @input velocity -12..12 m/s = vec3(0.0, 1.0, 0.0)
fn add_velocity(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, velocity: vec3<f32>) {
    (*p).velocity += velocity;
}

// Sets how long particles live.
// @block "Lifetime" in Life
// @sets lifetime
// @input lifetime 0.02..6 s = random_range(ctx, 0u, 0.8, 1.2)
fn set_lifetime(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, lifetime: f32) {
    (*p).lifetime = lifetime;
}

// Gives sprites a size that they keep.
// @block "Size" in Size
// @sets size
// @input size 0..1 m = 0.05; From the middle of the sprite to its edge.
fn set_size(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, size: f32) {
    (*p).sprite_size = vec2(size);
}

// Gives meshes a size that they keep.
// @block "Mesh size" in Size
// @sets mesh_size
// @input size 0..2 = 0.1; Multiplies the size that the mesh has in its file.
// @input proportions 0..4 = vec3(1.0, 1.0, 1.0)
fn set_mesh_size(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, size: f32, proportions: vec3<f32>) {
    (*p).mesh_scale = proportions * size;
}

// Turns sprites in the picture's plane.
// @block "Rotation" in Rotation
// @input angle -180..180 degrees = random_range(ctx, 0u, -180.0, 180.0)
fn set_rotation(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, angle: f32) {
    (*p).sprite_rotation = radians(angle);
}

// Turns meshes, and sprites with a fixed facing, about an axis.
// @block "Orientation" in Rotation
// @sets orientation
// @input axis -1..1 = vec3(1.0, 0.0, 0.0)
// @input angle -180..180 degrees = -90.0; About X, -90 lays a quad flat on the floor.
fn set_orientation(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, axis: vec3<f32>, angle: f32) {
    (*p).mesh_orientation = rotation_about(axis, radians(angle));
}

// Turns each mesh its own way.
// @block "Random orientation" in Rotation
// @sets orientation
fn orient_randomly(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, key: u32) {
    (*p).mesh_orientation = sample_rotation(random_vec3(ctx, key));
}

// Gives particles a colour that they keep.
// @block "Color" in Color
// @sets color opacity
// @input color = vec4(1.0, 0.5, 0.2, 1.0)
// @input brightness 0..16 = 1.0; Above 1, it glows.
fn set_color(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, color: vec4<f32>, brightness: f32) {
    (*p).color = vec4(color.rgb * brightness, color.a);
}

// Shows one frame of a texture sheet, or a random one.
// @block "Frame" in Flipbook
// @sets frame
// @input frame 0..64 = random_range(ctx, 0u, 0.0, 4.0); Counts from 0, and is rounded down.
fn set_frame(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, frame: f32) {
    (*p).sub_image = floor(frame);
}
