// A puff where a rock lands.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::events::{inherit_parent_velocity}
#import emberscope::blocks::forces::{wind}
#import emberscope::blocks::look::{fade, frame_over_life, size_over_life}
#import emberscope::blocks::shapes::{spawn_in_circle}
#import emberscope::blocks::start::{launch_outward, set_color, set_lifetime}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, key, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 300u, 0.01, 0.0);
    launch_outward(ctx, p, 0.7);
    set_lifetime(ctx, p, random_range(ctx, 310u, 0.7, 1.2));
    set_color(ctx, p, vec4(0.72, 0.6, 0.48, 1.0), 1.0);
    inherit_parent_velocity(ctx, p, 0.25);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    wind(ctx, p, vec3(0.1, 0.1, 0.0), 4.0);
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, particle_range(ctx, 320u, 0.24, 0.42), curve2(
        life_fraction(p),
        smooth_key(0.0, 0.35, 1.95),
        smooth_key(1.0, 1.0, 0.0),
    ));
    fade(ctx, p, 0.35, 0.08, 0.9);
    frame_over_life(ctx, p, curve2(life_fraction(p), key(0.0, 4.0), key(1.0, 15.0)));
}
