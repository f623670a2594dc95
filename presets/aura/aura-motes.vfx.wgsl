// Sparks that lift off the ground, faster and faster.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{gravity}
#import emberscope::blocks::look::{fade}
#import emberscope::blocks::shapes::{spawn_in_circle}
#import emberscope::blocks::start::{set_color, set_lifetime, set_size}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    spawn_in_circle(ctx, p, 800u, 0.85, 0.6);
    set_lifetime(ctx, p, random_range(ctx, 810u, 0.7, 1.3));
    set_size(ctx, p, random_range(ctx, 820u, 0.005, 0.012));
    set_color(ctx, p, vec4(1.0, 0.65, 0.2, 1.0), 6.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    gravity(ctx, p, particle_range(ctx, 830u, -3.4, -1.0));
    vfx_integrate(ctx, p);
    fade(ctx, p, 1.0, 0.2, 0.5);
}
