// Burning scraps that outrun the fireball and rain down.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::collide::{collide_plane}
#import emberscope::curve::{ease_in, heat_color, life_fraction}
#import emberscope::forces::{apply_acceleration, apply_drag}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, sample_cone}

const SPEED = 12.0; // 0..20

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position.y = 0.4;
    (*p).velocity = sample_cone(vec3(0.0, 1.0, 0.0), 1.35, random_vec2(ctx, 20u)) * SPEED * random_range(ctx, 22u, 0.3, 1.0);
    (*p).lifetime = random_range(ctx, 23u, 0.7, 2.2);
    (*p).sprite_size = vec2(random_range(ctx, 24u, 0.007, 0.017));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    apply_acceleration(ctx, p, vec3(0.0, -7.0, 0.0));
    apply_drag(ctx, p, 2.6);
    vfx_integrate(ctx, p);
    collide_plane(p, vec3(0.0, 1.0, 0.0), 0.015, 0.3, 0.6);
    (*p).color = vec4(heat_color(1.0 - 0.65 * life) * 1.8, 1.0 - ease_in(life));
}
