// A bed of coals, each of which breathes at its own pace.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::noise::{value_noise}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, random_vec3, sample_disc, sample_rotation}

const RADIUS = 0.55; // 0..2

struct VfxCustom {
    heat: f32,
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    let spot = sample_disc(random_vec2(ctx, 30u));
    (*p).position = spot * RADIUS + vec3(0.0, 0.03 + 0.16 * (1.0 - length(spot)), 0.0);
    (*p).mesh_orientation = sample_rotation(random_vec3(ctx, 32u));
    (*p).mesh_scale = vec3(random_range(ctx, 35u, 0.06, 0.12));
    (*p).color = vec4(0.03, 0.028, 0.027, 1.0);
    (*p).lifetime = 1e9;
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    (*custom).heat = 0.72 + 0.18 * value_noise(vec3((*p).age * 1.2, (*p).material_random * 50.0, 0.0));
}
