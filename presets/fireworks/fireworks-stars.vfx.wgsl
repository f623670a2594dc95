// The stars of a shell: a sphere in its rocket's colour, which droops and ends in crackles.
// Stars are children themselves, so their event needs a `recursionDepth` of 2.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::events::{event_on_death, inherit_parent_velocity}
#import emberscope::blocks::forces::{drag, gravity}
#import emberscope::blocks::look::{color_over_life}
#import emberscope::blocks::start::{launch_all_around, set_lifetime, set_size}
#import emberscope::curve::{life_fraction}
#import emberscope::events::{parent_color}
#import emberscope::keys::{color_key, curve4, gradient4, key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

struct VfxCustom {
    tint: vec3<f32>,
}

// Keeps the colour of the rocket.
// @block "Remember the rocket's color" in Color
fn remember_tint(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    (*custom).tint = parent_color().rgb;
}

// Adds the colour of the rocket to that of the block above.
// @block "Add the rocket's color" in Color
// @input brightness 0..16 = 4.0
fn add_tint(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>, brightness: f32) {
    (*p).color += vec4((*custom).tint * brightness, 0.0);
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    launch_all_around(ctx, p, 100u, random_range(ctx, 110u, 5.95, 7.0));
    set_lifetime(ctx, p, random_range(ctx, 120u, 1.1, 1.6));
    set_size(ctx, p, 0.075);
    remember_tint(ctx, p, custom);
    inherit_parent_velocity(ctx, p, 0.4);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>, custom: ptr<function, VfxCustom>) {
    gravity(ctx, p, 2.2);
    drag(ctx, p, 2.3);
    vfx_integrate(ctx, p);
    color_over_life(ctx, p, gradient4(
        life_fraction(p),
        color_key(0.0, vec4(1.0, 0.8, 0.6, 1.0)),
        color_key(0.12, vec4(0.0, 0.0, 0.0, 1.0)),
        color_key(0.65, vec4(0.0, 0.0, 0.0, 0.7)),
        color_key(1.0, vec4(0.3, 0.1, 0.02, 0.1)),
    ), 5.0);
    add_tint(ctx, p, custom, curve4(life_fraction(p), key(0.0, 0.0), key(0.12, 4.0), key(0.65, 2.8), key(1.0, 0.0)));
    event_on_death(ctx, p, 0u);
}
