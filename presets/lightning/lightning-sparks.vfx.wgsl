// Sparks that the strike throws off the floor.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::collide::{collide_plane}
#import emberscope::curve::{gradient_three, life_fraction}
#import emberscope::forces::{apply_acceleration}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, sample_cone}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position.y = 0.03;
    (*p).velocity = sample_cone(vec3(0.0, 1.0, 0.0), 1.2, random_vec2(ctx, 10u)) * random_range(ctx, 12u, 1.0, 4.5);
    (*p).sprite_size = vec2(0.006);
    (*p).lifetime = random_range(ctx, 13u, 0.4, 1.1);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    apply_acceleration(ctx, p, vec3(0.0, -9.8, 0.0));
    vfx_integrate(ctx, p);
    collide_plane(p, vec3(0.0, 1.0, 0.0), 0.01, 0.4, 0.4);
    (*p).color = gradient_three(life_fraction(p), vec4(5.0, 6.0, 10.0, 1.0), vec4(5.0, 2.5, 0.8, 1.0), vec4(1.0, 0.2, 0.0, 0.0), 0.4);
}
