// Forces in closed form, so that their result does not depend on the tick rate. Accelerations and winds grow with the
// player's scale.
#define_import_path emberscope::forces

#import emberscope::engine::frames::{emitter_from_acceleration, force_scale, multiply_rotations}
#import forgeax_vfx::prelude::{VfxParticle, VfxUpdateContext}

// Changes velocity by `acceleration` each second. Like gravity, it is along the world's axes however the player is
// turned.
fn apply_acceleration(ctx: VfxUpdateContext, particle: ptr<function, VfxParticle>, acceleration: vec3<f32>) {
    (*particle).velocity += emitter_from_acceleration * acceleration * ctx.delta;
}

// Eases velocity towards that of the air. The difference shrinks by e each `1 / rate` seconds.
fn apply_wind(ctx: VfxUpdateContext, particle: ptr<function, VfxParticle>, wind: vec3<f32>, rate: f32) {
    let air = wind * force_scale;
    (*particle).velocity = air + ((*particle).velocity - air) * exp(-rate * ctx.delta);
}

// Slows a particle in still air.
fn apply_drag(ctx: VfxUpdateContext, particle: ptr<function, VfxParticle>, rate: f32) {
    (*particle).velocity *= exp(-rate * ctx.delta);
}

// Accelerates towards a point, equally at any distance. A negative `strength` repels.
fn apply_attractor(ctx: VfxUpdateContext, particle: ptr<function, VfxParticle>, center: vec3<f32>, strength: f32) {
    let offset = center - (*particle).position;
    (*particle).velocity += offset * strength / max(length(offset), 1e-6) * force_scale * ctx.delta;
}

// The quaternion that turns by `angle` radians about `axis`. A zero axis gives no turn.
fn rotation_about(axis: vec3<f32>, angle: f32) -> vec4<f32> {
    if !(dot(axis, axis) > 1e-30) {
        return vec4(0.0, 0.0, 0.0, 1.0);
    }
    return vec4(normalize(axis) * sin(angle * 0.5), cos(angle * 0.5));
}

// Turns a vector by a unit quaternion.
fn rotate(rotation: vec4<f32>, vector: vec3<f32>) -> vec3<f32> {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

// Carries a particle around an axis through `center`, at `speed` radians a second. It turns the
// position itself, so the orbit keeps its radius where a sideways force would spiral outwards.
fn apply_vortex(ctx: VfxUpdateContext, particle: ptr<function, VfxParticle>, center: vec3<f32>, axis: vec3<f32>, speed: f32) {
    let turn = rotation_about(axis, speed * ctx.delta);
    (*particle).position = center + rotate(turn, (*particle).position - center);
    (*particle).velocity = rotate(turn, (*particle).velocity);
}

// Tumbles a mesh particle about `axis`, at `speed` radians a second.
fn apply_spin(ctx: VfxUpdateContext, particle: ptr<function, VfxParticle>, axis: vec3<f32>, speed: f32) {
    let a = rotation_about(axis, speed * ctx.delta);
    let orientation = (*particle).mesh_orientation;
    let b = select(vec4(0.0, 0.0, 0.0, 1.0), orientation, dot(orientation, orientation) > 1e-30);
    (*particle).mesh_orientation = normalize(multiply_rotations(a, b));
}
