// Copies of the band that ride up the column.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{drag}
#import emberscope::blocks::look::{fade, size_over_life, spin}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{add_velocity, set_color, set_lifetime, set_orientation}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, smooth_key}
#import emberscope::player::{place_in_world}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    offset_position(ctx, p, vec3(0.0, 0.05, 0.0));
    add_velocity(ctx, p, vec3(0.0, 5.5, 0.0));
    set_lifetime(ctx, p, 1.0);
    set_orientation(ctx, p, vec3(1.0, 0.0, 0.0), -90.0);
    set_color(ctx, p, vec4(0.2, 1.0, 0.5, 1.0), 3.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    drag(ctx, p, 2.2);
    vfx_integrate(ctx, p);
    size_over_life(ctx, p, 1.35, curve2(life_fraction(p), smooth_key(0.0, 1.0, -0.8), smooth_key(1.0, 0.6, 0.0)));
    spin(ctx, p, 120.0);
    fade(ctx, p, 1.0, 0.05, 0.6);
}
