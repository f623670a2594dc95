// Chips of hot metal: thrown up in a cone, bouncing off the floor, and cooling from white to red.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate, vfx_random_spawn}
#import emberscope::collide::{collide_plane}
#import emberscope::curve::{ease_in, heat_color, life_fraction}
#import emberscope::forces::{apply_acceleration, apply_drag}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, sample_cone}

const SPREAD = 1.05; // 0..1.57 Half the cone's angle, in radians.
const SPEED = 6.5; // 0..20
const GRAVITY = vec3(0.0, -9.8, 0.0);
const BOUNCE = 0.42; // 0..1

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    // Squaring makes most sparks slow and a few fast.
    let vigour = vfx_random_spawn(ctx, 2u);
    (*p).position.y = 0.02;
    (*p).velocity = sample_cone(vec3(0.0, 1.0, 0.0), SPREAD, random_vec2(ctx, 0u)) * SPEED * mix(0.22, 1.0, vigour * vigour);
    (*p).lifetime = random_range(ctx, 3u, 0.45, 1.6);
    (*p).sprite_size = vec2(random_range(ctx, 4u, 0.003, 0.008));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    apply_acceleration(ctx, p, GRAVITY);
    apply_drag(ctx, p, 0.9);
    vfx_integrate(ctx, p);
    collide_plane(p, vec3(0.0, 1.0, 0.0), 0.008, BOUNCE, 0.25);
    (*p).color = vec4(heat_color(1.0 - 0.72 * life) * 2.2, 1.0 - ease_in(life));
}
