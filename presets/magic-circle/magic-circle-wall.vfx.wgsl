// A curtain of light that stands on the circle.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{fade, mesh_height_over_life}
#import emberscope::blocks::start::{set_color, set_lifetime, set_mesh_size, set_orientation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    set_lifetime(ctx, p, 1.7);
    set_mesh_size(ctx, p, 1.44, vec3(1.0, 1.0, 1.0));
    set_orientation(ctx, p, vec3(0.0, 1.0, 0.0), random_range(ctx, 400u, -180.0, 180.0));
    set_color(ctx, p, vec4(0.04, 1.0, 0.45, 1.0), 1.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    mesh_height_over_life(ctx, p, 0.9, curve2(life_fraction(p), smooth_key(0.0, 0.2, 2.4), smooth_key(1.0, 1.0, 0.0)));
    fade(ctx, p, 0.4, 0.3, 0.5);
}
