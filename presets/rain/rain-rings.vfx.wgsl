// A ring that spreads on whatever a drop has hit.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{mesh_size_over_life, opacity_over_life}
#import emberscope::blocks::start::{set_color, set_lifetime}
#import emberscope::curve::{life_fraction}
#import emberscope::events::{parent_velocity}
#import emberscope::keys::{curve2, key, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::space::{to_player_vector}

// Lays a quad on the surface that the parent has hit. The parent's bounce tells which way that faces.
// @block "Lie on the surface" in Placement
// @input lift 0..0.1 m = 0.012
fn lie_on_surface(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>, lift: f32) {
    let normal = normalize(to_player_vector(parent_velocity()) + vec3(0.0, 1e-4, 0.0));
    (*p).position += normal * lift;
    // The shortest turn from +Z, which the built-in quad faces, to the normal.
    (*p).mesh_orientation = normalize(vec4(-normal.y, normal.x, 0.0, 1.001 + normal.z));
}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    set_lifetime(ctx, p, 0.35);
    set_color(ctx, p, vec4(0.3, 0.38, 0.48, 1.0), 1.0);
    lie_on_surface(ctx, p, 0.012);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    mesh_size_over_life(ctx, p, 0.2, curve2(
        life_fraction(p),
        smooth_key(0.0, 0.2, 2.4),
        smooth_key(1.0, 1.0, 0.0),
    ), vec3(1.0, 1.0, 1.0));
    opacity_over_life(ctx, p, curve2(life_fraction(p), key(0.0, 0.7), key(1.0, 0.0)));
}
