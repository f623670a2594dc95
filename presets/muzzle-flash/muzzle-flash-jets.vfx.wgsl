// The flame: one long jet along +X, and five short ones out of the muzzle brake's slots.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate, vfx_random_spawn, vfx_random_words}
#import emberscope::blocks::forces::{drag}
#import emberscope::blocks::look::{frame_over_life, opacity_over_life}
#import emberscope::blocks::start::{set_lifetime}
#import emberscope::curve::{heat_color, life_fraction}
#import emberscope::keys::{curve2, key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec3, sample_ball, sample_circle}

// Starts half of the particles in a jet along the barrel, and the rest in jets to the sides. It also sizes them.
// @block "Jets" in Shape
// @input main_length "Length" 0..3 m = 1.15
// @input side_length 0..1.5 m = 0.36
// @input slots 1..9 = 5u
fn spawn_in_jets(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, key: u32, main_length: f32, side_length: f32, slots: u32) {
    let along = vfx_random_spawn(ctx, key);
    var way = vec3(1.0, 0.0, 0.0);
    var reach = main_length;
    if ctx.particleId % 2u == 1u {
        // The star is turned at random from shot to shot.
        let count = max(slots, 1u);
        let slot = sample_circle(f32(ctx.particleId % count) / f32(count) + vfx_random_words(ctx.seed, 0u, ctx.tick, key));
        way = normalize(vec3(0.5, slot.x, slot.z));
        reach = side_length;
    }
    // A jet is a teardrop: widest a third of the way out.
    let girth = sin(3.14 * pow(along + 0.01, 0.65)) * reach * 0.085 + 0.012;
    (*p).position += way * (along * reach + 0.05) + sample_ball(random_vec3(ctx, key + 1u)) * girth * 0.5;
    (*p).velocity += way * reach * mix(2.5, 6.0, along);
    (*p).sprite_size = vec2(girth * 1.3);
    (*p).material_random = along;
}

// Colours a jet by its heat, which is greatest at the muzzle.
// @block "Heat of the jets" in Color
// @sets color
// @input heat 0..1 = 1.0
// @input cooling 0..1 = 0.3; How much cooler the tip of a jet is.
fn glow_from_muzzle(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, heat: f32, cooling: f32) {
    (*p).color = vec4(heat_color(heat - cooling * (*p).material_random), (*p).color.a);
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_jets(ctx, p, 0u, 1.15, 0.36, 5u);
    set_lifetime(ctx, p, random_range(ctx, 10u, 0.05, 0.1));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    drag(ctx, p, 14.0);
    vfx_integrate(ctx, p);
    glow_from_muzzle(ctx, p, curve2(life_fraction(p), key(0.0, 1.0), key(1.0, 0.55)), 0.3);
    opacity_over_life(ctx, p, curve2(life_fraction(p), key(0.0, 0.42), key(1.0, 0.0)));
    frame_over_life(ctx, p, curve2(life_fraction(p), key(0.0, 0.0), key(1.0, 12.0)));
}
