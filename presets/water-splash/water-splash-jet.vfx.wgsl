// The column that shoots up from the middle, and falls back.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::curve::{fade_in_out, life_fraction}
#import emberscope::forces::{apply_acceleration}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, sample_cone}

const SPEED = 5.6; // 0..20
const GRAVITY = vec3(0.0, -9.8, 0.0);

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    (*p).position.y = 0.1;
    (*p).velocity = sample_cone(vec3(0.0, 1.0, 0.0), 0.07, random_vec2(ctx, 20u)) * SPEED * random_range(ctx, 22u, 0.35, 1.0);
    // It lives until it lands.
    (*p).lifetime = 2.0 * (*p).velocity.y / -GRAVITY.y;
    (*p).sub_image = f32(ctx.particleId % 4u);
    (*p).sprite_rotation = random_range(ctx, 23u, -0.15, 0.15);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    apply_acceleration(ctx, p, GRAVITY);
    vfx_integrate(ctx, p);
    (*p).sprite_size = vec2(mix(0.1, 0.34, life), mix(0.28, 0.45, life));
    (*p).color = vec4(0.85, 0.95, 1.0, 0.8 * fade_in_out(life, 0.03, 0.6));
}
