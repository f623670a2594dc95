// The blocks that push and carry particles. None depends on the tick rate, and all scale with the player. Gravity and
// wind keep to the world's axes, and the rest also move and turn with the player.
#define_import_path emberscope::blocks::forces

#import forgeax_vfx::prelude::{VfxParticle, VfxUpdateContext}
#import emberscope::forces::{apply_acceleration, apply_drag, rotate, rotation_about}
#import emberscope::noise::curl_noise
#import emberscope::space::{from_player_vector, from_world_axes, player_unit, to_player_point, to_player_vector}

// Pulls particles down. Below 0 it lifts them, as heat does.
// @block "Gravity" in Forces
// @input strength -20..20 m/s² = 9.8
fn gravity(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, strength: f32) {
    apply_acceleration(ctx, p, vec3(0.0, -strength, 0.0));
}

// Pushes particles steadily one way, which turns with the player.
// @block "Force" in Forces
// @input force -20..20 m/s² = vec3(0.0, 2.0, 0.0)
fn push(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, force: vec3<f32>) {
    (*p).velocity += from_player_vector(force * ctx.delta);
}

// Slows particles down, as still air does.
// @block "Drag" in Forces
// @input amount "Drag" 0..12 /s = 1.5; At 1, a particle loses 63% of its speed in a second.
fn drag(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, amount: f32) {
    apply_drag(ctx, p, amount);
}

// Carries particles along with moving air. It slows them too, so they need no drag.
// @block "Wind" in Forces
// @input velocity -6..6 m/s = vec3(1.0, 0.0, 0.0); Along the world's axes.
// @input grip 0..12 /s = 1.5; How quickly particles take on the speed of the air.
fn wind(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, velocity: vec3<f32>, grip: f32) {
    (*p).velocity = mix(from_world_axes(velocity), (*p).velocity, exp(-grip * ctx.delta));
}

// Stirs particles with swirling noise. Add drag or wind too, or they keep gaining speed.
// @block "Turbulence" in Forces
// @input strength 0..20 m/s² = 3.0
// @input size 0.05..4 m = 0.6; How large the eddies are.
// @input rise -4..4 m/s = 0.5; How fast the eddies travel upwards.
fn turbulence(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, strength: f32, size: f32, rise: f32) {
    // The eddies stand in the emitter's space, so that a fast player does not drag them through its trail.
    let unit = player_unit();
    let point = (*p).position / max(unit, 1e-6) - vec3(0.0, rise * ctx.time, 0.0);
    (*p).velocity += curl_noise(point / max(size, 1e-3)) * (strength * unit * ctx.delta);
}

// Whirls particles around an axis and draws them towards it, as a tornado does. Add drag to keep them together.
// @block "Vortex" in Forces
// @input center -5..5 m = vec3(0.0, 0.0, 0.0)
// @input axis -1..1 = vec3(0.0, 1.0, 0.0)
// @input swirl -30..30 m/s² = 6.0; The push around the axis.
// @input pull -30..30 m/s² = 8.0; The pull towards the axis.
fn vortex(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, center: vec3<f32>, axis: vec3<f32>, swirl: f32, pull: f32) {
    let along = axis / max(length(axis), 1e-20);
    let sideways = cross(along, to_player_point((*p).position) - center);
    // Both fade out within a centimetre of the axis, where their directions would flip with every tick.
    let around = sideways / max(length(sideways), 0.01);
    push(ctx, p, around * swirl + cross(along, around) * pull);
}

// Pulls particles towards a point, equally at any distance. Below 0 it repels them.
// @block "Attractor" in Forces
// @input center -5..5 m = vec3(0.0, 1.0, 0.0)
// @input strength -30..30 m/s² = 5.0
fn attract(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, center: vec3<f32>, strength: f32) {
    let offset = center - to_player_point((*p).position);
    push(ctx, p, offset * (strength / max(length(offset), 0.01)));
}

// Carries particles in circles around an axis, each at its own distance.
// @block "Orbit" in Forces
// @input center -5..5 m = vec3(0.0, 0.0, 0.0)
// @input axis -1..1 = vec3(0.0, 1.0, 0.0)
// @input speed -720..720 degrees/s = 120.0
fn orbit(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, center: vec3<f32>, axis: vec3<f32>, speed: f32) {
    // Only the change goes through the player's frame, so that rounding does not move a particle that stands still.
    let turn = rotation_about(axis, radians(speed) * ctx.delta);
    let offset = to_player_point((*p).position) - center;
    let velocity = to_player_vector((*p).velocity);
    (*p).position += from_player_vector(rotate(turn, offset) - offset);
    (*p).velocity += from_player_vector(rotate(turn, velocity) - velocity);
}

// Moves particles at a speed that no force or drag changes. As a curve, it is a velocity over life.
// @block "Drift" in Forces
// @input direction -1..1 = vec3(0.0, 1.0, 0.0)
// @input speed -6..6 m/s = 1.0
fn drift(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, direction: vec3<f32>, speed: f32) {
    (*p).position += from_player_vector(direction * (speed * ctx.delta / max(length(direction), 1e-20)));
}

// Keeps particles from going faster than a limit.
// @block "Speed limit" in Forces
// @input limit 0..20 m/s = 2.0
fn limit_speed(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, limit: f32) {
    (*p).velocity *= saturate(limit * player_unit() / max(length((*p).velocity), 1e-20));
}
