// Light that rises from the skin of the player's model, and lights the stage.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{wind}
#import emberscope::blocks::look::{color_over_life, fade, frame_over_life, set_aspect, size_over_life}
#import emberscope::blocks::shapes::{spawn_on_surface}
#import emberscope::blocks::start::{set_lifetime}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{color_key, curve2, curve3, gradient2, key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_on_surface(ctx, p, 400u, 0.02, 0.2);
    set_lifetime(ctx, p, random_range(ctx, 410u, 0.4, 0.7));
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    wind(ctx, p, vec3(0.0, 1.5, 0.0), 2.5);
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, particle_range(ctx, 420u, 0.25, 0.42), curve3(
        life_fraction(p),
        key(0.0, 0.6),
        key(0.4, 1.0),
        key(1.0, 0.8),
    ));
    set_aspect(ctx, p, 0.6);
    color_over_life(ctx, p, gradient2(
        life_fraction(p),
        color_key(0.0, vec4(1.0, 0.68, 0.18, 1.0)),
        color_key(1.0, vec4(1.0, 0.45, 0.04, 1.0)),
    ), 2.0);
    fade(ctx, p, 0.33, 0.25, 0.6);
    frame_over_life(ctx, p, curve2(life_fraction(p), key(0.0, 3.0), key(1.0, 15.0)));
}
