#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::curve::{curve_through, gradient_three, life_fraction}
#import emberscope::forces::{apply_acceleration, apply_wind}
#import emberscope::noise::{curl_noise}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, random_vec3, sample_ball, sample_cone}
#import emberscope::collide::{collide_plane}

const RADIUS = 0.05; // 0..2 Of the ball in which they start.
const SPREAD = 1.5; // 0..3.14 Radians from straight up.
const SPEED = 7.0; // 0..12
const LIFETIME = 1.0; // 0.05..4 Seconds.
const SIZE = 0.022; // 0..0.6
const LIFT = -7.0; // -12..12 Below 0 they fall.
const DRAG = 1.5; // 0..12
const TURBULENCE = 1.5; // 0..6

// Runs once for each particle, at its birth.
fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position = sample_ball(random_vec3(ctx, 800u)) * RADIUS;
    let direction = sample_cone(vec3(0.0, 1.0, 0.0), SPREAD, random_vec2(ctx, 803u));
    (*p).velocity = direction * SPEED * random_range(ctx, 805u, 0.4, 1.0);
    (*p).lifetime = LIFETIME * random_range(ctx, 806u, 0.6, 1.0);
    place_in_world(ctx, p);
}

// Runs for each particle on every tick.
fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    apply_acceleration(ctx, p, vec3(0.0, LIFT, 0.0));
    apply_wind(ctx, p, curl_noise((*p).position * 1.5) * TURBULENCE, DRAG);
    vfx_integrate(ctx, p);
    collide_plane(p, vec3(0.0, 1.0, 0.0), 0.02, 0.4, 0.3);
    (*p).sprite_size = vec2(SIZE * curve_through(life, 0.6, 1.0, 0.2, 0.2));
    (*p).color = gradient_three(life, vec4(3.0, 1.6, 0.5, 1.0), vec4(1.6, 0.35, 0.05, 0.8), vec4(0.4, 0.03, 0.01, 0.0), 0.35);
}
