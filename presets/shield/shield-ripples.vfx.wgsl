// The ripple of a hit: a second copy of the tiles, on which the material's hook lights a ring that spreads from the hit.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{color_over_life}
#import emberscope::blocks::start::{set_lifetime, set_mesh_size}
#import emberscope::curve::{life_fraction}
#import emberscope::events::{event_position}
#import emberscope::keys::{color_key, curve2, gradient3, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::space::{from_player_point, player_size, to_player_point}

struct VfxCustom {
    // Where the hit was in the world, and in w how far the ring has spread from there.
    hit: vec4<f32>,
    hit_on_player: vec3<f32>,
}

// Keeps the place of the hit, so that the ripple moves with the player.
// @block "Remember the hit" in Inherit
fn remember_hit(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    (*custom).hit_on_player = to_player_point(event_position());
}

// Holds the mesh on the shield, and tells the material where the ring is.
// @block "Spread the ripple" in Size
// @input center -5..5 m = vec3(0.0, 0.8, 0.0); The middle of the shield.
// @input reach 0..3 m = 1.0; From the hit to the ring.
fn spread_ripple(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>, center: vec3<f32>, reach: f32) {
    (*p).position = from_player_point(center);
    (*custom).hit = vec4(from_player_point((*custom).hit_on_player), reach * player_size());
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    remember_hit(ctx, p, custom);
    set_lifetime(ctx, p, 0.9);
    set_mesh_size(ctx, p, 1.36, vec3(1.0, 1.0, 1.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    spread_ripple(ctx, p, custom, vec3(0.0, 0.8, 0.0), curve2(
        life_fraction(p),
        smooth_key(0.0, 0.05, 3.4),
        smooth_key(1.0, 1.9, 0.8),
    ));
    color_over_life(ctx, p, gradient3(
        life_fraction(p),
        color_key(0.0, vec4(0.4, 0.8, 1.0, 1.0)),
        color_key(0.4, vec4(0.1, 0.6, 1.0, 0.8)),
        color_key(1.0, vec4(0.03, 0.3, 1.0, 0.0)),
    ), 6.0);
}
