// The small puff of dust that the hit knocks loose.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::curve::{ease_out, fade_in_out, life_fraction}
#import emberscope::forces::{apply_wind}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, sample_cone}

const OPACITY = 0.3; // 0..1

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).velocity = sample_cone(vec3(0.0, 1.0, 0.0), 0.9, random_vec2(ctx, 20u)) * random_range(ctx, 22u, 0.5, 2.6);
    (*p).lifetime = random_range(ctx, 23u, 0.8, 1.4);
    (*p).sprite_rotation = random_range(ctx, 24u, -3.1, 3.1);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    apply_wind(ctx, p, vec3(0.05, 0.2, 0.0), 5.0);
    vfx_integrate(ctx, p);
    (*p).sprite_size = vec2(mix(0.08, 0.42, ease_out(life)));
    (*p).sub_image = mix(4.0, 15.0, life);
    (*p).color = vec4(0.7, 0.68, 0.65, OPACITY * fade_in_out(life, 0.05, 0.9));
}
