// A puff where a rock lands. The event's strength is the rock's size.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate, vfx_random_spawn}
#import emberscope::curve::{ease_out, fade_in_out, life_fraction}
#import emberscope::events::{event_strength, parent_velocity}
#import emberscope::forces::{apply_wind}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, sample_circle}

const OPACITY = 0.35; // 0..1

struct VfxCustom {
    size: f32,
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    (*custom).size = 0.14 + event_strength() * 1.6;
    (*p).velocity = sample_circle(vfx_random_spawn(ctx, 0u)) * 0.7 + parent_velocity() * 0.25;
    (*p).lifetime = random_range(ctx, 1u, 0.7, 1.2);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    let life = life_fraction(p);
    apply_wind(ctx, p, vec3(0.1, 0.1, 0.0), 4.0);
    vfx_integrate(ctx, p);
    (*p).sprite_size = vec2((*custom).size * mix(0.35, 1.0, ease_out(life)));
    (*p).sub_image = mix(4.0, 15.0, life);
    (*p).color = vec4(0.72, 0.6, 0.48, OPACITY * fade_in_out(life, 0.08, 0.9));
}
