// Large drops that the top of the column pinches off.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::forces::{gravity}
#import emberscope::blocks::kill::{kill_below}
#import emberscope::blocks::start::{launch_in_cone, set_color, set_lifetime, set_size}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    launch_in_cone(ctx, p, 1400u, vec3(0.0, 1.0, 0.0), 6.0, random_range(ctx, 1410u, 4.2, 6.2));
    set_lifetime(ctx, p, 1.4);
    set_size(ctx, p, random_range(ctx, 1420u, 0.015, 0.045));
    set_color(ctx, p, vec4(0.8, 0.9, 1.0, 1.0), 1.2);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    gravity(ctx, p, 9.8);
    vfx_integrate(ctx, p);
    kill_below(ctx, p, 0.0);
}
