// The flame: one long jet along +X, and five short ones out of the muzzle brake's slots.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate, vfx_random_spawn}
#import emberscope::curve::{heat_color, life_fraction}
#import emberscope::forces::{apply_drag}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec3, sample_ball, sample_circle}

const LENGTH = 1.15; // 0..3
const SIDE_LENGTH = 0.36; // 0..1.5
const SLOTS = 5u; // 1..9

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    let along = vfx_random_spawn(ctx, 0u);
    var way = vec3(1.0, 0.0, 0.0);
    var reach = LENGTH;
    if ctx.particleId % 2u == 1u {
        // The tick turns the star a little from shot to shot.
        let slot = sample_circle(f32(ctx.particleId % SLOTS) / f32(SLOTS) + f32(ctx.tick) * 0.013);
        way = normalize(vec3(0.5, slot.x, slot.z));
        reach = SIDE_LENGTH;
    }
    // A jet is a teardrop: widest a third of the way out.
    let girth = sin(3.14 * pow(along + 0.01, 0.65)) * reach * 0.085 + 0.012;
    (*p).position = way * (along * reach + 0.05) + sample_ball(random_vec3(ctx, 1u)) * girth * 0.5;
    (*p).velocity = way * reach * mix(2.5, 6.0, along);
    (*p).sprite_size = vec2(girth * 1.3);
    (*p).lifetime = random_range(ctx, 4u, 0.05, 0.1);
    (*p).material_random = along;
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    let life = life_fraction(p);
    apply_drag(ctx, p, 14.0);
    vfx_integrate(ctx, p);
    (*p).sub_image = life * 12.0;
    // It is hottest at the muzzle.
    (*p).color = vec4(heat_color(1.0 - 0.3 * (*p).material_random - 0.45 * life), 0.42 * (1.0 - life));
}
