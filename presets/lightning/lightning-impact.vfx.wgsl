// The glare where the bolt meets the floor.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::curve::{life_fraction}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}
#import lightning::path::{bolt_brightness}

const SIZE = 0.8; // 0..3

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position.y = 0.2;
    (*p).sprite_size = vec2(SIZE);
    (*p).sprite_rotation = random_range(ctx, 0u, 0.0, 6.28);
    (*p).lifetime = 0.7;
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    (*p).color = vec4(vec3(3.0, 3.8, 8.0) * bolt_brightness(life_fraction(p)), 1.0);
}
