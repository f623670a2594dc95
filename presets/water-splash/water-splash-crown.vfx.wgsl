// The crown: sheets of water that are pushed up and out around the impact, and collapse.
// emberscope-accept out-of-bounds: they fall on through the floor, which hides them.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate, vfx_random_spawn}
#import forgeax_vfx::data::camera
#import emberscope::curve::{ease_out, fade_in_out, life_fraction}
#import emberscope::forces::{apply_acceleration}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, sample_circle}

const RADIUS = 0.2; // 0..2
const GRAVITY = vec3(0.0, -6.5, 0.0);

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    let way = sample_circle(vfx_random_spawn(ctx, 10u));
    (*p).position = way * RADIUS + vec3(0.0, 0.1, 0.0);
    (*p).velocity = way * random_range(ctx, 11u, 0.6, 1.2) + vec3(0.0, random_range(ctx, 12u, 1.5, 2.5), 0.0);
    (*p).lifetime = random_range(ctx, 13u, 0.6, 0.85);
    (*p).sub_image = f32(ctx.particleId % 4u);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    apply_acceleration(ctx, p, GRAVITY);
    vfx_integrate(ctx, p);
    // A sheet leans outwards as the camera sees it, so the crown opens from any side.
    let ahead = (*p).position + (*p).velocity * vec3(0.1, 0.0, 0.1);
    let here = forgeax_vfx_camera * vec4((*p).position, 1.0);
    let there = forgeax_vfx_camera * vec4(ahead, 1.0);
    (*p).sprite_rotation = clamp((here.x / here.w - there.x / there.w) * here.w * 7.0, -1.0, 1.0) * mix(0.4, 1.2, life);
    (*p).sprite_size = vec2(0.85, 1.0) * mix(0.14, 0.46, ease_out(life));
    (*p).color = vec4(0.8, 0.92, 1.0, 0.75 * fade_in_out(life, 0.03, 0.55));
}
