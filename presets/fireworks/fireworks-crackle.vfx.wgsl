// The glitter that a star leaves when it burns out.
// emberscope-accept out-of-bounds: the lowest fall on through the floor, which hides them.
#import forgeax_vfx::prelude::{VfxParticle, VfxSpawnContext, VfxUpdateContext, vfx_integrate}
#import emberscope::blocks::events::{inherit_parent_velocity}
#import emberscope::blocks::forces::{drag}
#import emberscope::blocks::look::{twinkle}
#import emberscope::blocks::start::{launch_all_around, set_color, set_lifetime, set_size}
#import emberscope::curve::{life_fraction}
#import emberscope::keys::{curve2, key}
#import emberscope::player::{place_in_world}
#import emberscope::sample::{random_range}

fn vfx_spawn(ctx: VfxSpawnContext, p: ptr<function, VfxParticle>) {
    launch_all_around(ctx, p, 300u, random_range(ctx, 310u, 0.6, 1.3));
    set_lifetime(ctx, p, random_range(ctx, 320u, 0.25, 0.7));
    set_size(ctx, p, 0.04);
    set_color(ctx, p, vec4(1.0, 0.75, 0.44, 1.0), 8.0);
    inherit_parent_velocity(ctx, p, 1.0);
    place_in_world(ctx, p);
}

fn vfx_update(ctx: VfxUpdateContext, p: ptr<function, VfxParticle>) {
    drag(ctx, p, 3.0);
    vfx_integrate(ctx, p);
    twinkle(ctx, p, 330u, curve2(life_fraction(p), key(0.0, 0.75), key(1.0, 0.0)), 7.0, 1.0);
}
