// The glint that runs up to the tip and announces the cut.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::look::{size_over_life, spin}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{add_velocity, set_color, set_lifetime}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve3, key}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    offset_position(ctx, p, vec3(0.0, 0.4, 0.0));
    add_velocity(ctx, p, vec3(0.0, 2.2, 0.0));
    set_lifetime(ctx, p, 0.24);
    set_color(ctx, p, vec4(0.5, 0.8, 1.0, 1.0), 6.0);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, 0.35, curve3(life_fraction(p), key(0.0, 0.0), key(0.7, 1.0), key(1.0, 0.0)));
    spin(ctx, p, 240.0);
}
