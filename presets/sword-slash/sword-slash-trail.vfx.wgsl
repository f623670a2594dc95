// The arc of the cut: a ribbon that spans the blade, which runs along the player's Y axis.
// Its burst is timed to the cut of the figure's swing, and repeats with that clip.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext}
#import emberscope::blocks::look::{fade}
#import emberscope::blocks::start::{set_color, set_lifetime}
#import emberscope::curve::{speed_fraction}
#import emberscope::keys::{curve2, key}
#import emberscope::player::{inherit_velocity, place_in_world}
#import emberscope::ribbon::{span_ribbon}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    span_ribbon(p, vec3(0.0, 0.1, 0.0), vec3(0.0, 1.05, 0.0));
    inherit_velocity(ctx, p, 1.0);
    set_lifetime(ctx, p, 0.28);
    set_color(ctx, p, vec4(0.6, 0.8, 1.0, 1.0), 1.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    // The ribbon stays where it was laid. Its velocity only records how fast the blade was, so that both ends taper.
    fade(ctx, p, curve2(speed_fraction(p, 3.0, 21.0), key(0.0, 0.05), key(1.0, 1.0)), 0.0, 1.0);
}
