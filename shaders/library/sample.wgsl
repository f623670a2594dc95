// Turns uniform randoms in [0, 1) into points that are uniform over a shape.
#define_import_path emberscope::sample

#import forgeax_vfx::prelude::{VfxSpawnContext, VfxUpdateContext, vfx_random_spawn, vfx_random_words}

// Two independent randoms, from the keys `key` and `key + 1`.
fn random_vec2(ctx: VfxSpawnContext, key: u32) -> vec2<f32> {
    return vec2(vfx_random_spawn(ctx, key), vfx_random_spawn(ctx, key + 1u));
}

// Three independent randoms, from the keys `key` to `key + 2`.
fn random_vec3(ctx: VfxSpawnContext, key: u32) -> vec3<f32> {
    return vec3(random_vec2(ctx, key), vfx_random_spawn(ctx, key + 2u));
}

// A random between `low` and `high`.
fn random_range(ctx: VfxSpawnContext, key: u32, low: f32, high: f32) -> f32 {
    return mix(low, high, vfx_random_spawn(ctx, key));
}

// For `vfx_update`: a random that differs between particles, and stays the same for all of a particle's life.
fn particle_random(ctx: VfxUpdateContext, key: u32) -> f32 {
    // No emitter lives to see this tick, so the result is independent of the randoms of a birth.
    return vfx_random_words(ctx.seed, ctx.particleId, 0xfffffffeu, key);
}

// Three such randoms, from the keys `key` to `key + 2`.
fn particle_random_vec3(ctx: VfxUpdateContext, key: u32) -> vec3<f32> {
    return vec3(particle_random(ctx, key), particle_random(ctx, key + 1u), particle_random(ctx, key + 2u));
}

// Such a random between `low` and `high`.
fn particle_range(ctx: VfxUpdateContext, key: u32, low: f32, high: f32) -> f32 {
    return mix(low, high, particle_random(ctx, key));
}

// Like `random_vec2`, but any `count` particles in a row of one tick cover the square evenly,
// so that a small burst does not clump. Each has its own band, and golden-ratio steps spread the bands.
fn stratified_vec2(ctx: VfxSpawnContext, key: u32, count: u32) -> vec2<f32> {
    let shift = vfx_random_words(ctx.seed, 0u, ctx.tick, key + 1u);
    let number = ctx.particleId % max(count, 1u);
    let band = (f32(number) + vfx_random_spawn(ctx, key)) / f32(max(count, 1u));
    return vec2(min(band, 0.99999994), fract(f32((number * 0x9e3779b9u) >> 8u) / 16777216.0 + shift));
}

// Turns a point of a shape that stands on Y so that it stands on `axis`. It takes the shortest turn,
// which changes smoothly with every axis but -Y. A zero axis leaves the point as it is.
fn align_to(axis: vec3<f32>, point: vec3<f32>) -> vec3<f32> {
    if !(dot(axis, axis) > 1e-30) {
        return point;
    }
    let along = normalize(axis);
    // The way in which Y leans over, in XZ. Only the part of the point that lies that way is turned.
    var lean = vec2(1.0, 0.0);
    if dot(along.xz, along.xz) > 1e-30 {
        lean = normalize(along.xz);
    }
    let shrink = lean * (1.0 - along.y);
    let side = vec3(1.0 - shrink.x * lean.x, -along.x, -shrink.y * lean.x);
    let front = vec3(-shrink.x * lean.y, -along.z, 1.0 - shrink.y * lean.y);
    return side * point.x + front * point.z + along * point.y;
}

// On the circle of radius 1 in XZ.
fn sample_circle(u: f32) -> vec3<f32> {
    let angle = u * 6.283185307;
    return vec3(cos(angle), 0.0, sin(angle));
}

// In the flat ring between two radii, in XZ. Area grows with the square of the radius.
fn sample_ring(inner: f32, outer: f32, u: vec2<f32>) -> vec3<f32> {
    return sample_circle(u.y) * sqrt(mix(inner * inner, outer * outer, u.x));
}

// In the disc of radius 1, in XZ.
fn sample_disc(u: vec2<f32>) -> vec3<f32> {
    return sample_ring(0.0, 1.0, u);
}

// A direction within `half_angle` radians of `axis`, or of Y if `axis` is zero.
fn sample_cone(axis: vec3<f32>, half_angle: f32, u: vec2<f32>) -> vec3<f32> {
    // Equal steps in cosine cut equal areas from a sphere; equal steps in angle would crowd the
    // axis. 1 - cos is taken as twice a sine squared, which keeps narrow cones precise.
    let half_sine = sin(min(half_angle, 3.141592654) * 0.5);
    let drop = u.x * 2.0 * half_sine * half_sine;
    let around = sample_circle(u.y) * sqrt(max(drop * (2.0 - drop), 0.0));
    return align_to(axis, vec3(around.x, 1.0 - drop, around.z));
}

// On the sphere of radius 1.
fn sample_sphere(u: vec2<f32>) -> vec3<f32> {
    let height = 1.0 - 2.0 * u.x;
    return sample_circle(u.y) * sqrt(max(1.0 - height * height, 0.0)) + vec3(0.0, height, 0.0);
}

// On the half of that sphere that faces `axis`.
fn sample_hemisphere(axis: vec3<f32>, u: vec2<f32>) -> vec3<f32> {
    return sample_cone(axis, 1.570796327, u);
}

// In the hollow ball between two radii. Volume grows with the cube of the radius.
fn sample_shell(inner: f32, outer: f32, u: vec3<f32>) -> vec3<f32> {
    let cubed = mix(inner * inner * inner, outer * outer * outer, u.z);
    return sample_sphere(u.xy) * pow(max(cubed, 1e-30), 1.0 / 3.0);
}

// In the ball of radius 1.
fn sample_ball(u: vec3<f32>) -> vec3<f32> {
    return sample_shell(0.0, 1.0, u);
}

// In the cube from -1 to 1.
fn sample_box(u: vec3<f32>) -> vec3<f32> {
    return u * 2.0 - 1.0;
}

// In the cylinder of radius 1 from y = -1 to 1.
fn sample_cylinder(u: vec3<f32>) -> vec3<f32> {
    return sample_disc(u.xy) + vec3(0.0, u.z * 2.0 - 1.0, 0.0);
}

// On the line between two points.
fn sample_line(start: vec3<f32>, end: vec3<f32>, u: f32) -> vec3<f32> {
    return mix(start, end, u);
}

// A unit quaternion, with every orientation as likely as any other.
fn sample_rotation(u: vec3<f32>) -> vec4<f32> {
    return vec4(sample_circle(u.y).xz * sqrt(1.0 - u.x), sample_circle(u.z).xz * sqrt(u.x));
}
