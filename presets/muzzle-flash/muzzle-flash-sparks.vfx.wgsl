// Grains of powder that are still burning when they leave the barrel.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::curve::{heat_color, life_fraction}
#import emberscope::forces::{apply_acceleration, apply_drag}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, sample_cone}

const SPREAD = 0.26; // 0..1.57
const DRAG = 6.0; // 0..12

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).velocity = sample_cone(vec3(1.0, 0.0, 0.0), SPREAD, random_vec2(ctx, 20u)) * random_range(ctx, 22u, 4.0, 14.0);
    (*p).lifetime = random_range(ctx, 23u, 0.1, 0.32);
    (*p).sprite_size = vec2(0.0035);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    apply_acceleration(ctx, p, vec3(0.0, -4.0, 0.0));
    apply_drag(ctx, p, DRAG);
    vfx_integrate(ctx, p);
    (*p).color = vec4(heat_color(1.0 - 0.6 * life_fraction(p)) * 2.0, 1.0);
}
