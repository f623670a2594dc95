// The flash at the point of impact, which also lights the stage.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::curve::{ease_out, life_fraction}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

const SIZE = 0.6; // 0..2

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position.y = 0.14;
    (*p).lifetime = 0.14;
    (*p).sprite_rotation = random_range(ctx, 10u, 0.0, 6.28);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    (*p).sprite_size = vec2(SIZE * mix(0.6, 1.0, ease_out(life)));
    (*p).color = vec4(10.0, 5.5, 2.2, 1.0 - ease_out(life));
}
