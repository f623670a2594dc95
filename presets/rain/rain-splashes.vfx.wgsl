// Droplets that jump from where a drop has hit.
// emberscope-accept out-of-bounds: they fall on through the floor, which hides them.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::events::{aim_along_parent}
#import emberscope::blocks::forces::{gravity}
#import emberscope::blocks::look::{opacity_over_life}
#import emberscope::blocks::shapes::{offset_position}
#import emberscope::blocks::start::{launch_in_cone, set_color, set_lifetime, set_size}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, smooth_key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    launch_in_cone(ctx, p, 100u, vec3(0.0, 1.0, 0.0), 52.0, random_range(ctx, 110u, 0.7, 1.6));
    set_lifetime(ctx, p, random_range(ctx, 120u, 0.15, 0.3));
    set_size(ctx, p, 0.004);
    set_color(ctx, p, vec4(0.8, 0.9, 1.0, 1.0), 1.0);
    offset_position(ctx, p, vec3(0.0, 0.01, 0.0));
    aim_along_parent(ctx, p);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    gravity(ctx, p, 9.8);
    vfx_integrate(ctx, p);
    opacity_over_life(ctx, p, curve2(life_fraction(p), smooth_key(0.0, 0.8, 0.0), smooth_key(1.0, 0.0, -2.4)));
}
