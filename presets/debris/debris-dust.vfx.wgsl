// The column of dust that is thrown up with the rocks.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{wind}
#import emberscope::blocks::look::{fade, frame_over_life, size_over_life}
#import emberscope::blocks::shapes::{offset_position, spawn_in_circle}
#import emberscope::blocks::start::{launch_in_cone, set_color, set_lifetime, set_rotation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, key, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 200u, 0.3, 1.0);
    launch_in_cone(ctx, p, 210u, vec3(0.0, 1.0, 0.0), 43.0, random_range(ctx, 220u, 0.5, 6.5));
    set_lifetime(ctx, p, random_range(ctx, 230u, 1.4, 2.8));
    set_rotation(ctx, p, random_range(ctx, 240u, -45.0, 45.0));
    set_color(ctx, p, vec4(0.72, 0.6, 0.48, 1.0), 1.0);
    offset_position(ctx, p, vec3(0.0, 0.15, 0.0));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    wind(ctx, p, vec3(0.15, -0.05, 0.0), 4.2);
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, 0.75, curve2(life_fraction(p), smooth_key(0.0, 0.3, 2.1), smooth_key(1.0, 1.0, 0.0)));
    fade(ctx, p, 0.3, 0.02, 0.95);
    frame_over_life(ctx, p, curve2(life_fraction(p), key(0.0, 2.0), key(1.0, 15.0)));
}
