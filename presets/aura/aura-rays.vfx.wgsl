// Rays that stream up from the ground. They are clear where they face the camera, so that the body shows.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{fade, mesh_height_over_life, mesh_size_over_life}
#import emberscope::blocks::start::{set_color, set_lifetime, set_orientation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, key, smooth_key}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    set_lifetime(ctx, p, 1.0);
    set_orientation(ctx, p, vec3(0.0, 1.0, 0.0), random_range(ctx, 200u, -180.0, 180.0));
    set_color(ctx, p, vec4(1.0, 0.45, 0.05, 1.0), 3.0);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    mesh_size_over_life(ctx, p, 1.05, curve2(life_fraction(p), key(0.0, 0.75), key(1.0, 1.1)), vec3(1.0, 1.0, 1.0));
    mesh_height_over_life(ctx, p, 2.6, curve2(life_fraction(p), smooth_key(0.0, 0.5, 1.5), smooth_key(1.0, 1.0, 0.0)));
    fade(ctx, p, 0.6, 0.3, 0.6);
}
