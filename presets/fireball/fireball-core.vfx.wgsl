// The ball itself, which is in local space so that it keeps up with the player. It lights the stage,
// and its channel takes the impact.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{fade, spin}
#import emberscope::blocks::start::{set_color, set_frame, set_lifetime, set_rotation, set_size}
#import emberscope::sample::{particle_range, random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    set_lifetime(ctx, p, 0.14);
    set_size(ctx, p, 0.3);
    set_rotation(ctx, p, random_range(ctx, 600u, -180.0, 180.0));
    set_color(ctx, p, vec4(1.0, 0.36, 0.08, 1.0), 2.0);
    set_frame(ctx, p, 1.0);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    spin(ctx, p, particle_range(ctx, 610u, -500.0, 500.0));
    fade(ctx, p, 1.0, 0.15, 0.5);
}
