// The glitter that a star leaves when it burns out.
// emberscope-accept out-of-bounds: the lowest fall on through the floor, which hides them.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::curve::{life_fraction}
#import emberscope::events::{parent_velocity}
#import emberscope::forces::{apply_drag}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec3, sample_ball}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).velocity = sample_ball(random_vec3(ctx, 0u)) * 1.3 + parent_velocity();
    (*p).lifetime = random_range(ctx, 3u, 0.25, 0.7);
    (*p).sprite_size = vec2(0.04);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    apply_drag(ctx, p, 3.0);
    vfx_integrate(ctx, p);
    let twinkle = saturate(sin((*p).age * 45.0 + (*p).material_random * 60.0));
    (*p).color = vec4(8.0, 6.0, 3.5, twinkle * (1.0 - life_fraction(p)));
}
