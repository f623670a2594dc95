// A bed of coals, each of which breathes at its own pace.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{orient_randomly, set_color, set_lifetime, set_mesh_size}
#import emberscope::noise::{value_noise}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range, random_vec2, sample_disc}

struct VfxCustom {
    heat: f32,
}

// Starts particles on a low mound.
// @block "Heap" in Shape
// @input radius 0..2 m = 0.55
// @input height 0..1 m = 0.16
fn spawn_on_heap(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, key: u32, radius: f32, height: f32) {
    let spot = sample_disc(random_vec2(ctx, key));
    (*p).position += spot * radius + vec3(0.0, height * (1.0 - length(spot)), 0.0);
}

// Lets the heat that the material draws rise and fall.
// @block "Breathe" in Color
// @input heat 0..1 = 0.72
// @input depth 0..0.5 = 0.18; How far the heat strays.
fn breathe(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>, heat: f32, depth: f32) {
    (*custom).heat = heat + depth * value_noise(vec3((*p).age * 1.2, (*p).material_random * 50.0, 0.0));
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    spawn_on_heap(ctx, p, 100u, 0.55, 0.16);
    set_lifetime(ctx, p, 1e9);
    set_mesh_size(ctx, p, random_range(ctx, 110u, 0.06, 0.12), vec3(1.0, 1.0, 1.0));
    orient_randomly(ctx, p, 120u);
    set_color(ctx, p, vec4(0.03, 0.028, 0.027, 1.0), 1.0);
    offset_position(ctx, p, vec3(0.0, 0.03, 0.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    breathe(ctx, p, custom, 0.72, 0.18);
}
