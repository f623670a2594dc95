// The first flash. It shrinks away at once, but its light stays on the stage while the fireball burns.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::curve::{ease_in, heat_color, life_fraction}
#import emberscope::player::{place_in_world}

const SIZE = 2.8; // 0..7

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position.y = 1.0;
    (*p).lifetime = 1.1;
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    (*p).sprite_size = vec2(SIZE * (1.0 - ease_in((*p).age / 0.16)));
    (*p).color = vec4(heat_color(1.0 - 0.5 * life) * 1.5, ease_in(1.0 - life));
}
