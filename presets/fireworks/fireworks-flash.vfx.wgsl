// The flash of a bursting shell.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::curve::{ease_out, life_fraction}
#import emberscope::events::{parent_color}
#import emberscope::player::{place_in_world}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).lifetime = 0.22;
    (*p).color = vec4(parent_color().rgb * 2.0 + 1.5, 1.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    (*p).sprite_size = vec2(mix(0.8, 1.8, life));
    (*p).color.a = 1.0 - ease_out(life);
}
