// The small puff of dust that the hit knocks loose.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{wind}
#import emberscope::blocks::look::{fade, frame_over_life, size_over_life}
#import emberscope::blocks::start::{launch_in_cone, set_color, set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, key, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    launch_in_cone(ctx, p, 200u, vec3(0.0, 1.0, 0.0), 52.0, random_range(ctx, 210u, 0.5, 2.6));
    set_lifetime(ctx, p, random_range(ctx, 220u, 0.8, 1.4));
    set_rotation(ctx, p, random_range(ctx, 230u, -180.0, 180.0));
    set_color(ctx, p, vec4(0.7, 0.68, 0.65, 1.0), 1.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    wind(ctx, p, vec3(0.05, 0.2, 0.0), 5.0);
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, 0.42, curve2(life_fraction(p), smooth_key(0.0, 0.19, 2.43), smooth_key(1.0, 1.0, 0.0)));
    fade(ctx, p, 0.3, 0.05, 0.9);
    frame_over_life(ctx, p, curve2(life_fraction(p), key(0.0, 4.0), key(1.0, 15.0)));
}
