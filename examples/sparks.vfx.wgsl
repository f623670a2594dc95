// The effect that `game.rs` fires. Change a number and save while the game runs.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::collide::{collide_plane}
#import emberscope::curve::{heat_color, life_fraction}
#import emberscope::forces::{apply_acceleration}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, sample_cone}

const SPEED = 8.0; // 0..20
const SIZE = 0.06; // 0..0.3

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position.y = SIZE;
    (*p).velocity = sample_cone(vec3(0.0, 1.0, 0.0), 0.6, random_vec2(ctx, 0u)) * SPEED * random_range(ctx, 2u, 0.3, 1.0);
    (*p).lifetime = random_range(ctx, 3u, 1.0, 2.2);
    (*p).sprite_size = vec2(SIZE);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    apply_acceleration(ctx, p, vec3(0.0, -9.8, 0.0));
    vfx_integrate(ctx, p);
    collide_plane(p, vec3(0.0, 1.0, 0.0), SIZE, 0.4, 0.3);
    let life = life_fraction(p);
    (*p).color = vec4(heat_color(0.8 - 0.6 * life), 1.0 - life * life);
}
