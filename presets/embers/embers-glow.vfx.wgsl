// The glow over the coals, which lights the stage.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::curve::{fade_in_out, life_fraction}
#import emberscope::player::{place_in_world}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position = vec3(0.0, 0.4, 0.0);
    (*p).sprite_size = vec2(0.9, 0.6);
    (*p).lifetime = 1.4;
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    (*p).color = vec4(1.0, 0.28, 0.05, 0.13 * fade_in_out(life_fraction(p), 0.4, 0.6));
}
