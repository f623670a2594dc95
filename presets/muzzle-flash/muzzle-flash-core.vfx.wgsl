// The white-hot star at the muzzle.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::curve::{life_fraction}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

const SIZE = 0.42; // 0..1

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position.x = 0.08;
    (*p).lifetime = 0.07;
    (*p).sprite_rotation = random_range(ctx, 10u, 0.0, 6.28);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    (*p).sprite_size = vec2(SIZE * (1.0 - 0.4 * life));
    (*p).color = vec4(14.0, 8.0, 3.5, 1.0 - life);
}
