// Droplets that jump from where a drop has hit.
// emberscope-accept out-of-bounds: they fall on through the floor, which hides them.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::curve::{ease_in, life_fraction}
#import emberscope::events::{parent_velocity}
#import emberscope::forces::{apply_acceleration}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, sample_cone}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    let normal = normalize(parent_velocity() + vec3(0.0, 1e-4, 0.0));
    (*p).position = normal * 0.01;
    (*p).velocity = sample_cone(normal, 0.9, random_vec2(ctx, 0u)) * random_range(ctx, 2u, 0.7, 1.6);
    (*p).sprite_size = vec2(0.004);
    (*p).lifetime = random_range(ctx, 3u, 0.15, 0.3);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    apply_acceleration(ctx, p, vec3(0.0, -9.8, 0.0));
    vfx_integrate(ctx, p);
    (*p).color = vec4(0.8, 0.9, 1.0, 0.8 * (1.0 - ease_in(life_fraction(p))));
}
