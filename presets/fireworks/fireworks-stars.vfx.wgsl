// The stars of a shell: a sphere in its rocket's colour, which droops and ends in crackles.
// Stars are children themselves, so their event needs a `recursionDepth` of 2.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::curve::{gradient_four, life_fraction}
#import emberscope::events::{emit_event, parent_color, parent_velocity}
#import emberscope::forces::{apply_acceleration, apply_drag}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, sample_sphere}

const SPEED = 7.0; // 0..20
const DRAG = 2.3; // 0..8

struct VfxCustom {
    tint: vec3<f32>,
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    (*p).velocity = sample_sphere(random_vec2(ctx, 0u)) * SPEED * random_range(ctx, 2u, 0.85, 1.0) + parent_velocity() * 0.4;
    (*p).lifetime = random_range(ctx, 3u, 1.1, 1.6);
    (*p).sprite_size = vec2(0.075);
    (*custom).tint = parent_color().rgb;
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    let life = life_fraction(p);
    apply_acceleration(ctx, p, vec3(0.0, -2.2, 0.0));
    apply_drag(ctx, p, DRAG);
    vfx_integrate(ctx, p);
    let tint = vec4((*custom).tint * 4.0, 1.0);
    (*p).color = gradient_four(life, vec4(5.0, 4.0, 3.0, 1.0), tint, tint * 0.7, vec4(1.5, 0.5, 0.1, 0.1), vec2(0.12, 0.65));
    if (*p).age + ctx.delta >= (*p).lifetime {
        emit_event(0u, (*p).position, 1.0);
    }
}
