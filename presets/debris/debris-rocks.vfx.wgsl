// Rocks that tumble, bounce and settle. A hard landing raises an event, which makes dust.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate, vfx_random_spawn}
#import emberscope::collide::{collide_plane}
#import emberscope::curve::{ease_in, life_fraction, remap}
#import emberscope::events::{emit_event}
#import emberscope::forces::{apply_acceleration, apply_spin}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, random_vec3, sample_cone, sample_disc, sample_rotation, sample_sphere}

const SIZE = vec2(0.06, 0.24);
const SPEED = vec2(3.2, 7.0);
const GRAVITY = vec3(0.0, -9.8, 0.0);
const SPREAD = 0.5; // 0..1.57
const BOUNCE = 0.3; // 0..1

struct VfxCustom {
    axis: vec3<f32>,
    size: f32,
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    let heft = pow(vfx_random_spawn(ctx, 0u), 2.5);
    (*custom).size = mix(SIZE.x, SIZE.y, heft);
    (*custom).axis = sample_sphere(random_vec2(ctx, 1u));
    (*p).position = sample_disc(random_vec2(ctx, 3u)) * 0.3 + vec3(0.0, (*custom).size, 0.0);
    // Heavy pieces fly less far.
    let speed = random_range(ctx, 5u, SPEED.x, SPEED.y) * (1.0 - 0.3 * heft);
    (*p).velocity = sample_cone(vec3(0.0, 1.0, 0.0), SPREAD, random_vec2(ctx, 6u)) * speed;
    (*p).mesh_orientation = sample_rotation(random_vec3(ctx, 8u));
    (*p).color = vec4(vec3(0.46, 0.38, 0.31) * random_range(ctx, 11u, 0.55, 1.15), 1.0);
    (*p).lifetime = random_range(ctx, 12u, 2.8, 3.6);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    apply_acceleration(ctx, p, GRAVITY);
    vfx_integrate(ctx, p);
    let size = (*custom).size * (1.0 - ease_in(remap(life_fraction(p), 0.85, 1.0)));
    let fall = -(*p).velocity.y;
    if collide_plane(p, vec3(0.0, 1.0, 0.0), size * 0.6, BOUNCE, 0.55) && fall > 2.0 {
        emit_event(0u, (*p).position, size);
    }
    // It tumbles as fast as it moves, and so comes to rest.
    apply_spin(ctx, p, (*custom).axis, length((*p).velocity.xz) * 7.0);
    (*p).mesh_scale = vec3(size);
}
